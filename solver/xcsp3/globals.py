"""XCSP3's global constraints that take more than a line of our language."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise
from operator import ne

import numpy as np

from solver.language.functions import all_different, all_of, any_of, element, is_in
from solver.language.nodes import Expression, Goal
from solver.language.relations import Relation
from solver.language.rules import rule
from solver.language.variables import Var
from solver.xcsp3.expressions import highest
from solver.xcsp3.names import MOST_VARIABLES, require_listable

Terms = Sequence[Expression]


@rule
def regular(word: Terms, *, transition: Relation, start: str, finals: Sequence[str]) -> Goal:
    """Holds when some path from the start to a final state spells the word."""
    states = [start, *Var.array("state", len(word))]
    steps = zip(states, word, states[1:], strict=False)
    return all_of(transition(*step) for step in steps) & is_in(states[-1], finals)


@rule
def lex(low: Terms, high: Terms, *, strictly: bool) -> Goal:
    """Holds when low comes before high in a dictionary or, unless strictly, equals it."""
    tied = Var.array("tied", len(low) + 1, range(2))
    goals = [tied[0] == 1, tied[-1] <= int(not strictly)]
    for a, b, (before, after) in zip(low, high, pairwise(tied), strict=True):
        goals += [(before == 0) | (a <= b), after == ((before == 1) & (a == b))]
    return all_of(goals)


@rule
def channel(forth: Terms, back: Terms, *, forth_start: int, back_start: int) -> Goal:
    """Holds when each of forth gives the position in back of the one that gives its own."""
    if len(forth) * len(back) > MOST_VARIABLES:
        raise ValueError(f"a <channel> may link at most {MOST_VARIABLES:,} pairs of positions")
    if not forth:
        return all_of()
    linked = Var.array("linked", (len(forth), len(back)), range(2))
    goals = [all_different(forth)]
    goals += map(_marks(len(back), back_start), forth, *linked.T)
    if len(forth) == len(back):
        return all_of(goals, map(_marks(len(forth), forth_start), back, *linked))
    nobody = forth_start + len(forth)
    sources = Var.array("source", len(back), range(forth_start, nobody + 1))
    goals += map(_marks(len(forth), forth_start, or_none=True), sources, *linked)
    pairs = zip(sources, back, strict=True)
    return all_of(goals, ((source == nobody) | (source == term) for source, term in pairs))


def _marks(count: int, start: int, *, or_none: bool = False) -> Relation:
    """A position, and a row of bits in which its own alone is 1. One past the last has no bit."""
    bits = np.eye(count + or_none, count, dtype=np.int64)
    return Relation("marks", np.column_stack([np.arange(len(bits)) + start, bits]))


def different_except(terms: Terms, excepted: Sequence[int]) -> Goal:
    """Each excepted value is swapped for a spare number that no other term can have."""
    spare = 1 + max(map(highest, terms), default=0)
    return all_different(
        element([term, spare + position], term.is_in(excepted))
        for position, term in enumerate(terms)
    )


def equal_except(terms: Terms, excepted: Sequence[int]) -> Goal:
    require_listable(math.comb(len(terms), 2))
    return all_of(
        (a == b) | a.is_in(excepted) | b.is_in(excepted) for a, b in combinations(terms, 2)
    )


def different_lists(lists: Sequence[Terms], excepted: Relation) -> Goal:
    require_listable(math.comb(len(lists), 2) * len(lists[0]))
    return all_of(
        any_of(map(ne, one, other)) | excepted(*one) for one, other in combinations(lists, 2)
    )
