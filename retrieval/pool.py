"""Worker processes that start on demand, use one core each, and end when their parent does."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any, TypeVar

Result = TypeVar("Result")


class ProcessPool(ProcessPoolExecutor):
    """Ctrl-C reaches only the parent, and cannot break off the start or the end of a worker."""

    def __init__(self, jobs: int) -> None:
        super().__init__(jobs, multiprocessing.get_context("spawn"), _start_worker)
        self._jobs = jobs

    def submit(self, task: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        may_start_one = len(multiprocessing.active_children()) < self._jobs
        with _interrupts_deferred() if may_start_one else nullcontext():
            return super().submit(task, *args, **kwargs)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        with _interrupts_deferred():
            super().shutdown(wait, cancel_futures=cancel_futures)


@contextmanager
def _interrupts_deferred() -> Iterator[None]:
    """A process that is started meanwhile inherits the blocked signal, where systems have that."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupts = []
    with ExitStack() as undo:
        handler = signal.signal(signal.SIGINT, lambda number, _: interrupts.append(number))
        undo.callback(signal.signal, signal.SIGINT, handler)
        if hasattr(signal, "pthread_sigmask"):
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
    if interrupts:
        signal.raise_signal(signal.SIGINT)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_follow_parent, daemon=True).start()
    import cv2

    cv2.setNumThreads(1)


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
