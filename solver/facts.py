"""The rows of a relation, encoded once and shared by every goal and query that uses them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.encoding import encode
from solver.labels import ABSENT, Labels, Objects, Ranks


@dataclass(frozen=True, eq=False)
class Facts:
    """Distinct rows in lexicographic order of their codes.

    `codes[column, row]` is a rank in `columns[column]`, and every such rank occurs.
    """

    columns: tuple[Labels, ...]
    codes: NDArray[np.int32]

    @classmethod
    def from_columns(
        cls, columns: Iterable[tuple[Labels, Ranks]], shape: tuple[int, int]
    ) -> "Facts":
        """Gather encoded columns; shape is (columns, rows) before duplicates are dropped."""
        codes = np.empty(shape, np.int32)
        labels: list[Labels] = []
        for position, (column, ranks) in enumerate(columns):
            labels.append(column)
            codes[position] = ranks
        return cls(tuple(labels), codes.take(_distinct_rows(labels, codes), axis=1))

    @classmethod
    def from_ranks(cls, labels: Sequence[Labels], ranks: Ranks) -> "Facts":
        """The rows of a (columns, rows) array of ranks in these labels."""
        columns = (_used(*pair) for pair in zip(labels, ranks, strict=True))
        return cls.from_columns(columns, (len(labels), ranks.shape[1]))

    @classmethod
    def from_grid(cls, axes: Sequence[Labels], holds: NDArray[Any]) -> "Facts":
        """The true cells of an array with an axis for each set of labels."""
        columns = []
        later: Any = holds
        for axis, labels in enumerate(axes):
            slabs: Any = later.reshape(labels.size, -1)
            used = slabs.any(axis=1).nonzero()[0]
            if used.size == 0:
                return cls.empty(len(axes))
            if used.size < labels.size:
                labels, holds = labels.subset(used), holds.take(used, axis)
            columns.append(labels)
            later = slabs.any(axis=0)
        cells = holds.ravel().nonzero()[0].astype(np.int32)
        codes = np.empty((len(axes), cells.size), np.int32)
        for axis in reversed(range(len(axes))):
            earlier = cells // holds.shape[axis]
            np.subtract(cells, earlier * holds.shape[axis], out=codes[axis])
            cells = earlier
        return cls(tuple(columns), codes)

    @classmethod
    def from_function(cls, axes: Sequence[Labels], results: Labels, ranks: Ranks) -> "Facts":
        """Every combination of the axes' labels, in order, followed by its result."""
        codes = np.empty((len(axes) + 1, ranks.size), np.int32)
        codes[:-1] = np.indices([labels.size for labels in axes]).reshape(len(axes), ranks.size)
        codes[-1] = ranks
        return cls((*axes, results), codes)

    @classmethod
    def one_of(cls, labels: Labels) -> "Facts":
        """One column, with a row for each label."""
        return cls((labels,), np.arange(labels.size, dtype=np.int32)[np.newaxis])

    @classmethod
    def empty(cls, arity: int) -> "Facts":
        return cls((Objects([]),) * arity, np.empty((arity, 0), np.int32))

    @property
    def row_count(self) -> int:
        return self.codes.shape[1]

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        if not self.columns:
            return iter([()] * self.row_count)
        cells = (column.at(codes) for column, codes in zip(self.columns, self.codes, strict=True))
        return zip(*cells, strict=True)

    def select(
        self,
        constants: Sequence[tuple[int, Hashable]],
        repeats: Sequence[tuple[int, int]],
        kept: Sequence[int],
    ) -> "Facts":
        """The kept columns of the rows that have the constants and agree on each repeat."""
        if len(kept) == len(self.columns):
            return self
        matches = np.ones(self.row_count, bool)
        for position, label in constants:
            matches &= self.codes[position] == self.columns[position].rank_of(label)
        for first, again in repeats:
            as_first = self.columns[first].ranks_of(self.columns[again])
            matches &= self.codes[first] == as_first[self.codes[again]]
        codes = self.codes[:, matches.nonzero()[0]][list(kept)]
        return Facts.from_ranks([self.columns[position] for position in kept], codes)


def _used(labels: Labels, ranks: Ranks) -> tuple[Labels, Ranks]:
    """The labels that ranks has, and ranks renumbered for those."""
    used, renumbered = encode(ranks)
    if used.size < labels.size:
        labels = labels.subset(np.array(used.to_list(), np.int64))
    return labels, renumbered


def _distinct_rows(columns: Sequence[Labels], codes: NDArray[np.int32]) -> Ranks:
    """One position for each distinct row, in lexicographic order.

    Rows are packed into one integer key, which is renumbered whenever it would overflow.
    """
    row_count = codes.shape[1]
    keys = np.zeros(row_count, np.int64)
    key_count = 1
    for column, column_codes in zip(columns, codes, strict=True):
        if key_count * column.size >= 2**63:
            distinct, keys = np.unique(keys, return_inverse=True)
            key_count = distinct.size
            if key_count == row_count:
                break
        keys *= column.size
        keys += column_codes
        key_count *= column.size
    order = keys.argsort()
    return order[np.diff(keys[order], prepend=ABSENT) != 0]
