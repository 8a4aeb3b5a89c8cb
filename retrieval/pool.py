"""Worker processes that start on demand, use one core each, and end when their parent does."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from multiprocessing.connection import Connection, wait
from traceback import walk_stack
from types import FrameType
from typing import Any, TypeVar

Result = TypeVar("Result")

_BETWEEN_INTERRUPTS = 0.02  # Seconds.


class ProcessPool(ProcessPoolExecutor):
    """Ctrl-C reaches only the parent, and cannot break off the start or the end of a worker."""

    def __init__(self, jobs: int) -> None:
        context = multiprocessing.get_context("spawn")
        workers_end, self._leash = context.Pipe(duplex=False)
        super().__init__(jobs, context, _start_worker, (workers_end,))
        self._jobs = jobs

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        """After an exception, the tasks in hand are broken off, not waited for."""
        if kind is not None:
            self._leash.close()
        self.shutdown()

    def submit(self, task: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        may_start_one = len(multiprocessing.active_children()) < self._jobs
        with _interrupts_deferred() if may_start_one else nullcontext():
            return super().submit(_run, task, *args, **kwargs)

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


def _run(task: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
    """Only under this frame may a worker be interrupted. Elsewhere it may hold a queue's lock."""
    return task(*args, **kwargs)


def _start_worker(leash: Connection) -> None:
    released = threading.Event()

    def break_off(_: int, frame: FrameType | None) -> None:
        if released.is_set() and any(each.f_code is _run.__code__ for each, _ in walk_stack(frame)):
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, break_off)
    threading.Thread(target=_follow_parent, args=(leash, released), daemon=True).start()
    logging.getLogger("vision").disabled = True  # Each would announce its compiling, over any bar.
    import cv2

    cv2.setNumThreads(1)


def _follow_parent(leash: Connection, released: threading.Event) -> None:
    """The leash closes when the parent gives up its tasks, or ends."""
    wait([leash])
    released.set()
    sys.unraisablehook = lambda _: None  # Where an interrupt lands in a finalizer.
    while (parent := multiprocessing.parent_process()) and parent.is_alive():
        interrupt_main()
        parent.join(_BETWEEN_INTERRUPTS)
    os._exit(1)
