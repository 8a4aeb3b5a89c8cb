"""Intersections and unions of domains. On wide ranges they may keep too many labels."""

from collections.abc import Iterable, Sequence

import numpy as np

from solver.compiler.memo import Memo
from solver.deadline import Deadline
from solver.encoding import distinct_labels, shared_range
from solver.facts import Facts
from solver.labels import ABSENT, LARGEST_INTEGER, Ascending, Labels, Range, Ranks

Bounds = tuple[int, int]

WIDE = 4096
_LEAST_GAIN_OF_A_CUT = 32
_LABELS_PER_STEP = 50_000
_MOST_MIXED_LABELS = 1_000_000


class LabelSets:
    """Remembers its results, so that equal work is done once and gives the very same objects."""

    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self.ranks_within = Memo(self._match)
        """Of a domain and a column: for each label of the column, its rank there or ABSENT."""
        self.intersection = Memo(self._intersection)
        """Of a domain and other labels: always a subset of the domain."""
        self.ranks_of_columns = Memo(self._match_each)
        self._identities = Memo(np.arange)
        self._cuts = Memo(self._cut)

    def cut(self, facts: Facts, domains: Sequence[Labels | None]) -> Facts:
        """Large facts without most rows that lie outside the domains, if one has few labels."""
        if not facts.is_large:
            return facts
        gain, position = max(
            (column.size / (domain.size or 1) if domain else 0, position)
            for position, (column, domain) in enumerate(zip(facts.columns, domains, strict=True))
        )
        if gain < _LEAST_GAIN_OF_A_CUT:
            return facts
        return self._cuts[facts, position, domains[position]]

    def _cut(self, facts: Facts, position: int, domain: Labels) -> Facts:
        codes = self.ranks_within[facts.columns[position], domain]
        return facts.having(position, codes[codes != ABSENT])

    def _match_each(
        self, domains: Sequence[Labels], columns: Sequence[Labels]
    ) -> tuple[Ranks, ...]:
        return tuple(map(self.ranks_within.__getitem__, zip(domains, columns, strict=True)))

    def _match(self, domain: Labels, column: Labels) -> Ranks:
        if column is domain:
            return self._identities[(column.size,)]
        if column.size <= _LABELS_PER_STEP:
            return domain.ranks_of(column)
        parts = []
        for ranks in np.array_split(np.arange(column.size), column.size // _LABELS_PER_STEP):
            self._deadline.check()
            parts.append(domain.ranks_of(column.subset(ranks)))
        return np.concatenate(parts)

    def _intersection(self, domain: Labels, other: Labels) -> Labels:
        if isinstance(domain, Range) and is_wide(domain) and is_wide(other):
            return domain.between(*other.bounds)  # type: ignore[attr-defined]
        if is_wide(other) or other.size > WIDE > domain.size:
            kept = np.flatnonzero(self.ranks_within[other, domain] != ABSENT)
        else:
            ranks = self.ranks_within[domain, other]
            kept = ranks[ranks != ABSENT]
            kept.sort()
        return domain if kept.size == domain.size else domain.subset(kept)


def is_wide(labels: Labels) -> bool:
    return labels.size > WIDE and isinstance(labels, Range)


def union(sets: Iterable[Labels]) -> Labels:
    distinct = [labels for labels in dict.fromkeys(sets) if labels.size]
    if len(distinct) == 1:
        return distinct[0]
    if any(map(is_wide, distinct)) and None not in (each := list(map(integer_bounds, distinct))):
        return span(hull(list(filter(None, each))))
    if any(labels.size > _MOST_MIXED_LABELS and is_wide(labels) for labels in distinct):
        raise ValueError(
            f"a range of over {_MOST_MIXED_LABELS:,} integers cannot share a domain with other "
            "labels; narrow it, or use an integer for each of those"
        )
    return distinct_labels([label for labels in distinct for label in labels.to_list()])


def hull(all_bounds: Sequence[Bounds]) -> Bounds:
    return min(low for low, _ in all_bounds), max(high for _, high in all_bounds)


def span(bounds: Bounds) -> Range:
    """The integers from low to high."""
    require_no_overflow(max(-bounds[0], bounds[1]))
    return shared_range(range(bounds[0], bounds[1] + 1))


def require_no_overflow(magnitude: int) -> None:
    if magnitude > LARGEST_INTEGER:
        raise OverflowError(
            f"this arithmetic could reach about 2**{magnitude.bit_length()}, and would overflow "
            "past 2**61; narrow the domains or use smaller units"
        )


def integer_bounds(labels: Labels) -> Bounds | None:
    """None unless there are labels and they are all integers, which includes True and False."""
    if labels.size and isinstance(labels, Ascending):
        return labels.bounds
    if labels.size == 0 or not all(issubclass(kind, int | np.integer) for kind in labels.types):
        return None
    return int(min(labels.to_list())), int(max(labels.to_list()))
