"""The rows of a relation, encoded once and shared by every goal and query that uses them."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.labels import ABSENT, FEW, Labels, Objects, Ranks

MOST_AXES = 32  # Of a grid; NumPy allows few more.
MOST_SCANNED_CELLS = 2**14
_MOST_PROJECTIONS = 8


class _Index(NamedTuple):
    """The rows that have a code in one column are `rows[starts[code] : starts[code + 1]]`."""

    starts: Ranks
    rows: Ranks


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

    @property
    def is_large(self) -> bool:
        """Whether some rows are better looked up in an index than scanned for."""
        return self.codes.size > MOST_SCANNED_CELLS and any(
            column.size > FEW for column in self.columns
        )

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
        if constants or not self.is_large:
            return self._select(constants, repeats, kept)
        key = tuple(repeats), tuple(kept)
        if (projection := self._projections.get(key)) is None:
            if len(self._projections) >= _MOST_PROJECTIONS:
                self._projections.clear()
            projection = self._projections[key] = self._select((), repeats, kept)
        return projection

    def having(self, position: int, codes: Ranks) -> "Facts":
        """The rows that have one of these codes in a column, at a cost in proportion to them."""
        starts, rows = self._index(position)
        counts = starts[codes + 1] - starts[codes]
        ends = counts.cumsum()
        found = rows[(starts[codes + 1] - ends).repeat(counts) + np.arange(counts.sum())]
        found.sort()
        return Facts._from_sorted(self.columns, self.codes.take(found, axis=1))

    def _select(
        self,
        constants: Sequence[tuple[int, Hashable]],
        repeats: Sequence[tuple[int, int]],
        kept: Sequence[int],
    ) -> "Facts":
        wanted = {position: self.columns[position].rank_of(label) for position, label in constants}
        if ABSENT in wanted.values():
            return Facts.empty(len(kept))
        codes = self.codes
        if wanted and self.is_large:
            position = max(wanted, key=lambda position: self.columns[position].size)
            if self.columns[position].size > FEW:
                (starts, rows), code = self._index(position), wanted[position]
                codes = codes.take(rows[starts[code] : starts[code + 1]], axis=1)
        matches = np.ones(codes.shape[1], bool)
        for position, code in wanted.items():
            matches &= codes[position] == code
        for first, again in repeats:
            labels, ranks = _used(self.columns[again], codes[again])
            matches &= codes[first] == self.columns[first].ranks_of(labels)[ranks]
        codes = codes.compress(matches, axis=1).take(np.array(kept, int), axis=0)
        columns = [self.columns[position] for position in kept]
        # Dropping a column that the others determine leaves the rows distinct and in order.
        if len({*kept, *wanted, *(again for _, again in repeats)}) == len(self.columns):
            return Facts._from_sorted(columns, codes)
        return Facts.from_ranks(columns, codes)

    @classmethod
    def _from_sorted(cls, labels: Sequence[Labels], ranks: NDArray[np.int32]) -> "Facts":
        """As `from_ranks`, for rows that are distinct and in order. It overwrites ranks."""
        columns = list(labels)
        for position, column in enumerate(labels):
            columns[position], ranks[position] = _used(column, ranks[position])
        return cls(tuple(columns), ranks)

    def _index(self, position: int) -> _Index:
        if position not in self._indexes:
            codes = self.codes[position]
            keys = codes.astype(np.int64) << 32 | np.arange(self.row_count)
            if position > 0:  # The first column is in order already.
                keys.sort()
            starts = np.concatenate([[0], np.bincount(codes).cumsum()])
            self._indexes[position] = _Index(starts, keys.astype(np.int32))
        return self._indexes[position]

    @cached_property
    def _indexes(self) -> dict[int, _Index]:
        return {}

    @cached_property
    def _projections(self) -> dict[Hashable, "Facts"]:
        return {}


def _used(labels: Labels, ranks: Ranks) -> tuple[Labels, Ranks]:
    """The labels that ranks has, and ranks renumbered for those."""
    if labels.size > 4 * ranks.size:
        used = np.sort(ranks)
        used = np.concatenate([used[:1], used[1:][used[1:] != used[:-1]]])
        return labels.subset(used), used.searchsorted(ranks)
    occurs = np.zeros(labels.size, bool)
    occurs[ranks] = True
    used = occurs.nonzero()[0]
    if used.size == labels.size:
        return labels, ranks
    return labels.subset(used), (occurs.cumsum() - 1)[ranks]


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
