"""Which all-different constraints get a matching, and finding those spelled out pair by pair.

Pairs alone cannot see that five variables do not fit into four values; a matching can.
"""

from collections import defaultdict
from dataclasses import replace
from typing import NamedTuple

from solver.deadline import Deadline
from solver.labels import Ascending
from solver.model import AllDifferent, Model
from solver.native.kernels.state import WORD_BITS, State

_STEPS_PER_PAIR = 4


class Spread(NamedTuple):
    """The ends of the numbers that must all differ or, if the domains are alike, of the values."""

    low: int
    high: int
    alike: bool

    def is_tight(self, count: int, most: int = WORD_BITS) -> bool:
        """For a pair, or with many numbers to spare, a matching seldom finds anything."""
        return count > 2 and self.high - self.low < min(most, 2 * count)


def spread_of(model: Model, constraint: AllDifferent) -> Spread:
    shifted = set(
        zip(map(model.domains.__getitem__, constraint.scope), constraint.offsets, strict=True)
    )
    if len(shifted) == 1:
        return Spread(0, shifted.pop()[0].size - 1, alike=True)
    ends = [
        end + offset
        for domain, offset in shifted
        for end in (domain.bounds if isinstance(domain, Ascending) else (0, domain.size - 1))
    ]
    return Spread(min(ends), max(ends), alike=False)


def with_cliques(model: Model, layout: State, deadline: Deadline) -> Model:
    """The model with its tight cliques added, or the very same model if it has none."""
    arcs = layout.arcs[layout.arcs["differs"] != 0]
    neighbours: defaultdict[int, set[int]] = defaultdict(set)
    for owner, other in zip(arcs["owner"].tolist(), arcs["other"].tolist(), strict=True):
        neighbours[owner].add(other)
    uncovered = {number: set(others) for number, others in neighbours.items()}
    spare_steps, found = _STEPS_PER_PAIR * len(arcs), []
    for number, others in uncovered.items():
        deadline.check()
        while others and spare_steps > 0:
            clique, steps = _grown([number, others.pop()], neighbours)
            spare_steps -= steps
            for member in clique:
                uncovered[member].difference_update(clique)
            constraint = AllDifferent(tuple(clique), (0,) * len(clique))
            if spread_of(model, constraint).is_tight(len(clique)):
                found.append(constraint)
    return replace(model, constraints=(*model.constraints, *found)) if found else model


def _grown(clique: list[int], neighbours: dict[int, set[int]]) -> tuple[list[int], int]:
    """A maximal clique that has a pair, with the best-linked first, and the steps that it took."""
    candidates = neighbours[clique[0]] & neighbours[clique[1]]
    ranked = sorted(candidates, key=lambda number: -len(neighbours[number] & candidates))
    for number in ranked:
        if neighbours[number].issuperset(clique):
            clique.append(number)
    return clique, 1 + len(ranked)
