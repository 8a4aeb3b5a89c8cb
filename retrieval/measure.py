"""The measure of Vázquez and Sossa: mean precision over every query of their form."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from vision.arrays import Mask

_MOST_TERMS = 5


class PaperQuery(NamedTuple):
    """Such as `A=1 & C=0 | E=1`, with the objects in their taught order."""

    objects: tuple[int, ...]
    present: tuple[bool, ...]
    operators: tuple[str, ...]

    def answers(self, presence: Mask) -> Mask:
        """For each row of a (photos, objects) table. & binds tighter than |."""
        terms = presence[:, self.objects] == self.present
        starts = [0, *(place + 1 for place, sign in enumerate(self.operators) if sign == "|")]
        return np.asarray(np.logical_and.reduceat(terms, starts, axis=1).any(axis=1))


@dataclass(frozen=True)
class QueryScores:
    """Means over the queries. Precision leaves out empty results, and recall empty truths."""

    precision: float | None
    recall: float | None
    f1: float | None
    empty: int
    """The queries that returned nothing."""


@dataclass(frozen=True)
class QueryMeasure:
    queries: int
    detected: QueryScores
    return_everything: QueryScores
    detect_nothing: QueryScores


def paper_queries(objects: int) -> Iterator[PaperQuery]:
    """All of them for up to five objects, and a seeded sample for more."""
    if objects > _MOST_TERMS:
        draw = random.Random(0)
        for like in paper_queries(_MOST_TERMS):
            yield like._replace(
                objects=tuple(sorted(draw.sample(range(objects), len(like.objects))))
            )
        return
    for terms in range(1, objects + 1):
        choices = (
            combinations(range(objects), terms),
            product([True, False], repeat=terms),
            product("&|", repeat=terms - 1),
        )
        yield from map(PaperQuery._make, product(*choices))


def measure_queries(
    names: Sequence[str], photos: Sequence[tuple[Collection[str], Collection[str]]]
) -> QueryMeasure:
    """photos has the names detected and the names truly present in each."""
    table = np.array(
        [[[name in side for name in names] for side in photo] for photo in photos], bool
    )
    detected, true = table.reshape(len(photos), 2, len(names)).transpose(1, 0, 2)
    queries = list(paper_queries(len(names)))
    returned, relevant, blind = (
        np.array([query.answers(presence) for query in queries])
        for presence in (detected, true, np.zeros_like(true))
    )
    return QueryMeasure(
        len(queries),
        *(_scores(each, relevant) for each in (returned, np.ones_like(relevant), blind)),
    )


def _scores(returned: Mask, relevant: Mask) -> QueryScores:
    right, given, wanted = (each.sum(axis=1) for each in (returned & relevant, returned, relevant))
    means = [
        float((right[totals > 0] / totals[totals > 0]).mean()) if totals.any() else None
        for totals in (given, wanted, (given + wanted) / 2)
    ]
    return QueryScores(means[0], means[1], means[2], int((given == 0).sum()))
