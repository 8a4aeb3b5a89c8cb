"""Keeping Python's cycle collector out of work that makes many objects and no garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Its passes over the growing heap would take as long as the work itself."""
    was_running = gc.isenabled()
    try:
        if was_running:  # If another thread has paused it, that one will restart it.
            gc.disable()
        yield
    finally:
        if was_running:
            gc.enable()
