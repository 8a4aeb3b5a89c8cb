"""Progress on standard error, shown only in a terminal."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from solver.plain_text import printable

Item = TypeVar("Item")


@contextmanager
def progress_bar(activity: str, *, counted: bool = True) -> Iterator[Callable[[int, int], None]]:
    """A function to tell how many steps are done, and of how many."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return
    from rich import progress
    from rich.console import Console

    counts = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    with progress.Progress(
        progress.SpinnerColumn("line"),  # The one that every encoding can show.
        progress.TextColumn("{task.description}", markup=False),
        *(counts if counted else [progress.TimeElapsedColumn()]),
        console=Console(stderr=True, markup=False, emoji=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(printable(activity), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def tracked(items: Sequence[Item], activity: str) -> Iterator[Item]:
    with progress_bar(activity) as progress:
        for done, item in enumerate(items):
            progress(done, len(items))
            yield item


def working(activity: str) -> AbstractContextManager[object]:
    """For work whose length is not known."""
    return progress_bar(activity, counted=False)
