"""Progress on standard error, shown only in a terminal."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TypeVar

from rich.console import Console
from rich.progress import track

Item = TypeVar("Item")


def tracked(items: Iterable[Item], activity: str) -> Iterator[Item]:
    console = Console(stderr=True)
    yield from track(
        items, activity, console=console, transient=True, disable=not console.is_terminal
    )


def working(activity: str) -> AbstractContextManager[object]:
    return Console(stderr=True).status(activity)
