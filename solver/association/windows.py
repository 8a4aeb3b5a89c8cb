"""The windows of some examples, and the model that holds a picture to them."""

from itertools import chain
from operator import getitem

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from solver.association.images import Image, Mask
from solver.encoding import encode_columns
from solver.facts import Facts
from solver.labels import ABSENT, Integers, Ranks
from solver.model import Model, Table

MOST_WINDOWS = 5000
_CHUNK_LABELS = 2**18
_COMMONNESS_POWER = 0.3


class Windows:
    def __init__(self, examples: list[Image], side: int) -> None:
        self.side = side
        counts = _counted(examples, side)
        rows = np.frombuffer(b"".join(counts), np.int64).reshape(len(counts), -1)
        self.count = len(rows)
        self.palette = np.unique(rows)
        # The search picks rows evenly, so a common window is repeated. With its whole count, the
        # background would crowd out the rest.
        repeats = np.rint(np.array(list(counts.values())) ** _COMMONNESS_POWER).astype(int)
        self._overlaps = _overlaps(rows.reshape(-1, *(side,) * examples[0].ndim))
        table = np.column_stack([rows, *chain(*self._overlaps)]).repeat(repeats, axis=0)
        columns, codes = zip(*encode_columns(table), strict=True)
        self._linked_facts = Facts(columns, np.array(codes, np.int32))
        self._facts = Facts(columns[: rows.shape[1]], self._linked_facts.codes[: rows.shape[1]])
        self._ranks = [_RanksByKind(np.unique(column), self.palette) for column in rows.T]
        # A pixel's kind is 0 if it is open, or n if it has label n - 1 of the palette.
        self._domains = [Integers(self.palette), *map(Integers, self.palette[:, np.newaxis])]
        self._kind_rows = set(map(tuple, (self.palette.searchsorted(rows) + 1).tolist()))

    def model(self, labels: Image, known: Mask, *, linked: bool = False) -> Model:
        """A variable for each pixel, and one table on each window that has an open pixel.

        If linked, neighbouring windows also share a variable for their overlap. That costs more,
        but a window then loses any row that its neighbour cannot continue.
        """
        if not np.isin(labels[known], self.palette).all():
            return Model((), (), refuted=True)
        kinds = np.where(known, self.palette.searchsorted(labels) + 1, 0)
        scopes, scope_kinds = (
            sliding_window_view(each, (self.side,) * labels.ndim).reshape(-1, len(self._ranks))
            for each in (np.arange(labels.size).reshape(labels.shape), kinds)
        )
        settled = scope_kinds.all(axis=1)
        if not self._kind_rows.issuperset(map(tuple, scope_kinds[settled].tolist())):
            return Model((), (), refuted=True)
        domains = list(map(self._domains.__getitem__, kinds.ravel().tolist()))
        places = np.array(labels.shape) - self.side + 1
        overlaps = self._overlaps if linked else []
        for axis, pair in enumerate(overlaps):
            shape = places + (np.arange(labels.ndim) == axis)
            numbers = len(domains) + np.arange(shape.prod()).reshape(shape)
            scopes = np.column_stack([scopes, sliding_window_view(numbers, 2, axis).reshape(-1, 2)])
            domains += [Integers(np.unique(pair))] * numbers.size
        facts = self._linked_facts if linked else self._facts
        overlap_ranks = list(map(np.unique, chain(*overlaps)))
        tables = (
            Table(
                tuple(scope),
                facts,
                (*map(getitem, self._ranks, each), *overlap_ranks),
                forbidding=False,
            )
            for scope, each in zip(
                scopes[~settled].tolist(), scope_kinds[~settled].tolist(), strict=True
            )
        )
        return Model(tuple(domains), tuple(tables))

    def variety(self, picture: Image) -> float:
        """The share of the windows that occur in a completed picture."""
        return len(_counted([picture], self.side)) / self.count


class _RanksByKind(dict[int, Ranks]):
    def __init__(self, column: Image, palette: Image) -> None:
        super().__init__({0: palette.searchsorted(column)})

    def __missing__(self, kind: int) -> Ranks:
        return self.setdefault(kind, np.where(self[0] == kind - 1, 0, ABSENT))


def _overlaps(windows: Image) -> list[Ranks]:
    """For each axis, a number for each window without its last slice, and without its first."""
    pairs = []
    for axis in range(1, windows.ndim if windows.shape[1] > 1 else 1):
        parts = np.array([np.delete(windows, end, axis) for end in (-1, 0)])
        numbers = np.unique(parts.reshape(2 * len(windows), -1), axis=0, return_inverse=True)[1]
        pairs.append(numbers.reshape(2, -1))
    return pairs


def _counted(pictures: list[Image], side: int) -> dict[bytes, int]:
    """How often each window occurs. A photograph is refused after a few of its rows."""
    counts: dict[bytes, int] = {}
    size = side ** pictures[0].ndim
    for picture in pictures:
        blocks = sliding_window_view(picture, (side,) * picture.ndim)
        step = 1 + _CHUNK_LABELS // blocks[0].size
        for start in range(0, len(blocks), step):
            rows = np.ascontiguousarray(blocks[start : start + step], np.int64).reshape(-1, size)
            distinct, repeats = np.unique(rows.view(f"V{8 * size}"), return_counts=True)
            for row, count in zip(distinct.tolist(), repeats.tolist(), strict=True):
                counts[row] = counts.get(row, 0) + count
            if len(counts) > MOST_WINDOWS:
                raise ValueError(
                    f"the examples have over {MOST_WINDOWS:,} distinct windows, as a photograph "
                    "has; use pixel art or a tile map, fewer colours or a smaller window"
                )
    return counts
