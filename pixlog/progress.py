"""Progress on standard error, shown only in a terminal."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

Item = TypeVar("Item")


@contextmanager
def progress_bar(activity: str) -> Iterator[Callable[[int, int], None]]:
    """A function to tell how many steps are done, and of how many."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task(activity, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def tracked(items: Sequence[Item], activity: str) -> Iterator[Item]:
    with progress_bar(activity) as progress:
        for done, item in enumerate(items):
            progress(done, len(items))
            yield item


def working(activity: str) -> AbstractContextManager[object]:
    return Console(stderr=True).status(activity)
