"""Ordered sets of labels. A label's position in its set is its rank; backends see only ranks."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property
from itertools import repeat
from numbers import Number
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Ranks: TypeAlias = NDArray[np.signedinteger[Any]]

ABSENT = -1
# Differences between two integers of this size, and so their ranks, still fit in int64.
LARGEST_INTEGER = 2**61
_MOST_SPELLED_OUT = 2**16
# Up to this many labels, plain Python is quicker than NumPy.
FEW = 64


class Labels:  # With ABC as a base, isinstance would be several times slower.
    """Distinct labels in a fixed order. They compare as in Python: 1, 1.0 and True are one."""

    size: int

    @abstractmethod
    def at(self, ranks: Ranks) -> list[Any]:
        """The labels of these ranks, as Python values."""

    @abstractmethod
    def subset(self, ranks: Ranks) -> "Labels":
        """The labels of these ascending ranks, in the same order."""

    @abstractmethod
    def ranks_of(self, other: "Labels") -> Ranks:
        """For each label of other, its rank here or ABSENT."""

    @abstractmethod
    def rank_of(self, label: Hashable) -> int: ...

    @abstractmethod
    def to_list(self) -> list[Any]: ...

    @cached_property
    def types(self) -> frozenset[type]:
        return frozenset(map(type, self.to_list()))

    def listing(self) -> Sequence[Any]:
        """The labels as a list or, for a very wide range, as that range."""
        return self.to_list()


class Objects(Labels):
    """Any hashable labels, in the order given."""

    def __init__(self, distinct: Iterable[Hashable]) -> None:
        self._labels = np.fromiter(distinct, object)
        self.size = self._labels.size

    @cached_property
    def _ranks(self) -> dict[Hashable, int]:
        return dict(zip(self._labels, range(self.size), strict=True))

    def rank_of(self, label: Hashable) -> int:
        return self._ranks.get(label, ABSENT)

    def to_list(self) -> list[Any]:
        return self._labels.tolist()

    def at(self, ranks: Ranks) -> list[Any]:
        return self._labels[ranks].tolist()

    def subset(self, ranks: Ranks) -> Labels:
        return Objects(self._labels[ranks])

    def ranks_of(self, other: Labels) -> Ranks:
        ranks = map(self._ranks.get, other.to_list(), repeat(ABSENT))
        return np.fromiter(ranks, np.int64, other.size)


class Ascending(Labels):
    """Integers in ascending order, so that ranks compare as their labels do."""

    types = frozenset([int])

    bounds: tuple[int, int]
    """The lowest and the highest label of a set that is not empty."""

    @property
    @abstractmethod
    def values(self) -> NDArray[np.int64]: ...

    def rank_of(self, label: Hashable) -> int:
        value = label if type(label) is int else _as_integer(label)
        rank = self.count_below(value)
        return rank if self.count_below(value + 1) > rank else ABSENT

    def to_list(self) -> list[Any]:
        return self.values.tolist()

    def between(self, low: int, high: int) -> "Ascending":
        start, stop = self.count_below(low), self.count_below(high + 1)
        return self if (start, stop) == (0, self.size) else self.stretch(start, max(start, stop))

    @abstractmethod
    def count_below(self, label: int) -> int: ...

    @abstractmethod
    def stretch(self, start: int, stop: int) -> "Ascending":
        """The labels of the ranks start..stop-1."""

    @abstractmethod
    def values_at(self, ranks: Ranks) -> NDArray[np.int64]: ...

    @abstractmethod
    def _nearby_ranks(self, values: NDArray[np.int64]) -> Ranks:
        """For each value, its rank if it is here, and any integer if not."""

    def at(self, ranks: Ranks) -> list[Any]:
        return self.values_at(ranks).tolist()

    def subset(self, ranks: Ranks) -> Labels:
        return Integers(self.values_at(ranks))

    def ranks_of(self, other: Labels) -> Ranks:
        if self.size == 0:
            return np.full(other.size, ABSENT)
        if isinstance(other, Ascending):
            if self.size + other.size <= FEW:
                rank_of = dict(zip(self.to_list(), range(self.size), strict=True))
                return np.array([rank_of.get(label, ABSENT) for label in other.to_list()], np.int64)
            values = other.values
        else:
            values = np.array([_as_integer(label) for label in other.to_list()], np.int64)
        ranks = self._nearby_ranks(values) % self.size
        return np.where(self.values_at(ranks) == values, ranks, ABSENT)


class Integers(Ascending):
    """Integers held in an ascending array."""

    def __init__(self, values: NDArray[np.int64]) -> None:
        self._values = values
        self.size = values.size
        if values.size:
            self.bounds = values.item(0), values.item(-1)

    @property
    def values(self) -> NDArray[np.int64]:
        return self._values

    def values_at(self, ranks: Ranks) -> NDArray[np.int64]:
        return self.values[ranks]

    def count_below(self, label: int) -> int:
        return int(self.values.searchsorted(max(-(2**62), min(label, 2**62))))

    def stretch(self, start: int, stop: int) -> Ascending:
        return Integers(self.values[start:stop])

    def _nearby_ranks(self, values: NDArray[np.int64]) -> Ranks:
        return np.searchsorted(self.values, values)


class Range(Ascending):
    """Evenly spaced integers, at a cost that does not depend on their number."""

    def __init__(self, span: range) -> None:
        if span and max(abs(span[0]), abs(span[-1]), abs(span.step)) > LARGEST_INTEGER:
            raise ValueError(f"{span} is too wide; keep its bounds within ±2**61")
        self.span = span if span.step > 0 else span[::-1]
        self.size = len(span)
        if span:
            self.bounds = self.span[0], self.span[-1]

    @property
    def values(self) -> NDArray[np.int64]:
        return self.values_at(np.arange(self.size))

    def to_list(self) -> list[Any]:
        return list(self.span)

    def listing(self) -> Sequence[Any]:
        return self.span if self.size > _MOST_SPELLED_OUT else list(self.span)

    def count_below(self, label: int) -> int:
        return max(0, min(-((self.span.start - label) // self.span.step), self.size))

    def stretch(self, start: int, stop: int) -> Ascending:
        return Range(self.span[start:stop] or range(0))

    def values_at(self, ranks: Ranks) -> NDArray[np.int64]:
        return self.span.start + ranks.astype(np.int64) * self.span.step

    def _nearby_ranks(self, values: NDArray[np.int64]) -> Ranks:
        return (values - self.span.start) // self.span.step


def _as_integer(label: Any) -> int:
    """The integer that equals label, or else one that no set of integers holds."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, Number):
        real = label.real  # type: ignore[attr-defined]
        if real == label and abs(real) <= LARGEST_INTEGER and int(real) == real:
            return int(real)
    return LARGEST_INTEGER + 1
