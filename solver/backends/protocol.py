"""What a backend is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from solver.deadline import Deadline
from solver.labels import Ranks
from solver.model import Model


@dataclass
class Statistics:
    """What a run cost. A backend that does not count nodes and failures leaves them None."""

    build_seconds: float = 0.0
    search_seconds: float = 0.0
    nodes: int | None = None
    failures: int | None = None
    solved_by: str | None = None
    """Which backend `auto` took the result from."""

    @contextmanager
    def building(self) -> Iterator[None]:
        """Count the time spent in this block as building."""
        start = perf_counter()
        try:
            yield
        finally:
            self.build_seconds += perf_counter() - start

    def add(self, nodes: int, failures: int) -> None:
        self.nodes = (self.nodes or 0) + nodes
        self.failures = (self.failures or 0) + failures


class OutOfPatienceError(TimeoutError):
    pass


class Patience(Deadline):
    """Also ends after some more failures, which, unlike seconds, are the same in every run."""

    def __init__(self, within: Deadline, statistics: Statistics, failures: float) -> None:
        super().__init__(within=within)
        self._statistics = statistics
        self.most_failures = (statistics.failures or 0) + failures

    def check(self) -> None:
        super().check()
        if (self._statistics.failures or 0) > self.most_failures:
            raise OutOfPatienceError


@dataclass(frozen=True)
class Search:
    """One request to a backend."""

    shown: tuple[int, ...]
    deadline: Deadline
    options: Mapping[str, Any] = field(default_factory=dict)
    statistics: Statistics = field(default_factory=Statistics)
    first_only: bool = False
    """Whether only one answer will be taken."""


class Packed(ABC):
    """A batch in a backend's own form, which can be counted without spelling its rows out."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __array__(self, *_: Any, **__: Any) -> Ranks: ...

    @abstractmethod
    def write_numbers(self, rows: NDArray[np.int64]) -> None:
        """Fill a contiguous array with the number that each value stands for."""


class Backend(Protocol):
    """A solver of flat models.

    It may also have `options`, which maps the name of each option that it honours to the values
    or the type allowed, and `improve(model, search)`, which yields rows whose last shown
    variable falls ever lower.
    """

    def solve(self, model: Model, search: Search) -> Iterator[ArrayLike]:
        """Yield, once each, the values of `search.shown` that extend to a solution.

        They come in batches of rows. Call `search.deadline.check()` often.
        """


def nonempty(batches: Iterator[ArrayLike]) -> Generator[Ranks | Packed]:
    """A backend's batches without the empty ones. Closing this stops the backend."""
    try:
        for batch in batches:
            if len(rows := batch if isinstance(batch, Packed) else np.asarray(batch, np.int64)):
                yield rows
    finally:
        if isinstance(batches, Generator):
            batches.close()
