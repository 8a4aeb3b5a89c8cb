"""Handing photos to an executor, a few at a time."""

import os
import uuid
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice

from retrieval.analysis import Analysis, Detector, analyse, analyse_in_worker
from retrieval.walking import File

Outcome = Analysis | str

_FIRST_WINDOW = 4
_WIDEST_WINDOW = 256
"""Enough to keep a cluster busy. It bounds the memory that waiting results take."""


def analyse_all(
    files: Iterable[tuple[File, bytes]],
    detector: Detector,
    executor: Executor | None,
    most_pixels: int,
) -> Generator[tuple[File, bytes, Outcome], None, None]:
    """Each file and its digest, with its outcome, in the order in which they are done."""
    if executor is None:
        for file, digest in files:
            yield file, digest, analyse(os.fsdecode(file.path), file.stamp, detector, most_pixels)
        return
    job, waiting = uuid.uuid4().hex, iter(files)
    running: dict[Future[Outcome | None], tuple[File, bytes]] = {}

    def submit(file: File, digest: bytes, sent: Detector | None) -> None:
        future = executor.submit(
            analyse_in_worker, job, os.fsdecode(file.path), file.stamp, sent, most_pixels
        )
        running[future] = file, digest

    # The window opens gradually, since each task in it may have to be sent again with the detector.
    window = _FIRST_WINDOW
    try:
        while True:
            for file, digest in islice(waiting, max(0, window - len(running))):
                submit(file, digest, detector if window == _FIRST_WINDOW else None)
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                file, digest = running.pop(future)
                if (outcome := future.result()) is None:
                    submit(file, digest, detector)
                else:
                    window = min(window + 1, _WIDEST_WINDOW)
                    yield file, digest, outcome
    finally:
        for future in running:
            future.cancel()
