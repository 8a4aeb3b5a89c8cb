"""Turning users' cells into labels and ranks.

Small sets of integers that are equal are one object, so that work keyed on them is done once.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence, Set, Sized
from contextlib import suppress
from functools import lru_cache
from itertools import count, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.labels import FEW, LARGEST_INTEGER, Integers, Labels, Objects, Range, Ranks

MOST_GENERATED = 10_000_000
_FEW_ROWS = 256
_CELLS_PER_SORT = 2**18

shared_range = lru_cache(1024)(Range)


def encode(cells: Sequence[Hashable] | NDArray[Any]) -> tuple[Labels, Ranks]:
    """The distinct labels among cells, and the rank of each cell."""
    if len(cells) == 0:
        return Objects([]), np.empty(0, np.int64)
    if isinstance(cells, np.ndarray):
        if _holds_integers(cells):
            return _encode_integers(cells.astype(np.int64))
        cells = list(cells) if cells.dtype.kind in "mM" else cells.tolist()  # Keep times as times.
    if _is_integer_type(type(cells[0])) and all(map(_is_integer_type, set(map(type, cells)))):
        with suppress(OverflowError):  # Larger integers are labels like any other object.
            array = np.fromiter(cells, np.int64, len(cells))
            if _holds_integers(array):
                return _encode_integers(array)
    rank_of: defaultdict[Hashable, int] = defaultdict(count().__next__)
    ranks = np.fromiter(map(rank_of.__getitem__, cells), np.int64, len(cells))
    return Objects(rank_of), ranks


@lru_cache(1024)
def single(label: int) -> Labels:
    """The set of just this integer."""
    return distinct_labels([label])


def distinct_labels(cells: Sequence[Any]) -> Labels:
    if 0 < len(cells) <= FEW and set(map(type, cells)) == {int}:
        values = sorted(set(cells))
        if max(-values[0], values[-1]) <= LARGEST_INTEGER:
            return _integers(np.array(values, np.int64))
    return encode(cells)[0]


def encode_columns(rows: NDArray[Any]) -> Iterator[tuple[Labels, Ranks]]:
    """Encode each column of a 2-D array. Short ones, such as pixels, go many at a time."""
    if not (0 < len(rows) <= _FEW_ROWS and rows.size and _holds_integers(rows)):
        yield from map(encode, rows.T)
        return
    step = _CELLS_PER_SORT // len(rows)
    for start in range(0, rows.shape[1], step):
        yield from _encode_by_sorting(rows.T[start : start + step].astype(np.int64, order="C"))


def _is_integer_type(kind: type) -> bool:
    return kind is int or (issubclass(kind, np.integer) and np.dtype(kind).kind in "iu")


def _holds_integers(cells: NDArray[Any]) -> bool:
    if cells.dtype.kind not in "iu":
        return False
    return cells.itemsize < 8 or max(-int(cells.min()), int(cells.max())) <= LARGEST_INTEGER


def _encode_integers(cells: NDArray[np.int64]) -> tuple[Labels, Ranks]:
    low = cells.min()
    span = cells.max() - low + 1
    if span > 4 * cells.size:
        return next(_encode_by_sorting(cells[np.newaxis]))
    offsets = cells - low
    occurs = np.zeros(span, bool)
    occurs[offsets] = True
    return _integers(occurs.nonzero()[0] + low), (occurs.cumsum() - 1)[offsets]


def _encode_by_sorting(columns: NDArray[np.int64]) -> Iterator[tuple[Labels, Ranks]]:
    order = columns.argsort()
    ascending = np.take_along_axis(columns, order, axis=1)
    is_new = np.ones(columns.shape, bool)
    is_new[:, 1:] = ascending[:, 1:] != ascending[:, :-1]
    ranks = np.empty_like(order)
    np.put_along_axis(ranks, order, is_new.cumsum(axis=1) - 1, axis=1)
    values = ascending[is_new]
    stretches = pairwise([0, *is_new.sum(axis=1).cumsum().tolist()])
    return zip((_integers(values[start:stop]) for start, stop in stretches), ranks, strict=True)


def _integers(values: NDArray[np.int64]) -> Integers:
    return _shared_integers(values.tobytes()) if values.size <= FEW else Integers(values)


@lru_cache(1024)
def _shared_integers(values: bytes) -> Integers:
    return Integers(np.frombuffer(values, np.int64))


def finite_labels(given: Iterable[Hashable], owner: str) -> Labels:
    """The labels of a domain that a user wrote for owner."""
    if isinstance(given, range):
        return shared_range(given)
    if hasattr(given, "is_pixlog_term"):
        raise TypeError(f"the domain of {owner} is a term; pass it to the rule as keyword-only")
    if not isinstance(given, Iterable):
        raise TypeError(f"the domain of {owner} must be a range or a list of labels, not {given!r}")
    if isinstance(given, Set):
        cells = sorted(given, key=repr)  # A set's own order changes from run to run.
    else:
        cells = list(given if isinstance(given, Sized) else islice(given, MOST_GENERATED + 1))
        if len(cells) > MOST_GENERATED and not isinstance(given, Sized):
            raise ValueError(
                f"{owner} has no finite domain: its iterator ran past {MOST_GENERATED:,} labels; "
                "give it a range or a list"
            )
    try:
        labels = distinct_labels(cells)
    except TypeError as error:
        raise TypeError(f"the labels of {owner} must be hashable ({error}); use tuples") from None
    require_plain(labels, f"the labels of {owner}")
    return labels


def require_plain(labels: Labels, subject: str) -> None:
    if isinstance(labels, Objects) and any(
        hasattr(kind, "is_pixlog_term") for kind in labels.types
    ):
        raise TypeError(f"{subject} hold a variable, a goal or _; give only plain labels")
