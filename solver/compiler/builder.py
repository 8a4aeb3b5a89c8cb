"""Assembling a flat model. Every helper variable is a function of earlier variables."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from solver.compiler.intervals import weighted_sum
from solver.compiler.label_sets import Bounds, LabelSets, require_no_overflow, span
from solver.compiler.memo import Memo
from solver.deadline import Deadline
from solver.facts import MOST_AXES, MOST_SCANNED_CELLS, Facts
from solver.labels import FEW, Ascending, Labels
from solver.model import Constraint, Guard, Linear, Model, Table

BIT = span((0, 1))
MOST_REIFIED_CELLS = 1024


class Sum(NamedTuple):
    """A weight for each of some integer variables, and a constant.

    A truth is a sum that is 0, 1, a 0/1 variable, or one minus such a variable.
    """

    weights: dict[int, int]
    constant: int = 0

    def plus(self, other: "Sum | int", times: int = 1) -> "Sum":
        return total([(self, 1), (other if isinstance(other, Sum) else Sum({}, other), times)])

    def minus(self, other: "Sum | int") -> "Sum":
        return self.plus(other, -1)

    def times(self, factor: int) -> "Sum":
        return total([(self, factor)])


FALSE, TRUE = Sum({}, 0), Sum({}, 1)


def total(terms: Iterable[tuple[Sum, int]], constant: int = 0) -> Sum:
    weights: dict[int, int] = {}
    for term, factor in terms:
        constant += factor * term.constant
        for variable, weight in term.weights.items():
            weights[variable] = weights.get(variable, 0) + factor * weight
    if 0 in weights.values():
        weights = {variable: weight for variable, weight in weights.items() if weight}
    return Sum(weights, constant)


def negation(truth: Sum) -> Sum:
    return Sum({bit: -weight for bit, weight in truth.weights.items()}, 1 - truth.constant)


class Builder:
    def __init__(self, domains: Iterable[Labels], sets: LabelSets, deadline: Deadline) -> None:
        self.domains: list[Any] = list(domains)
        self.sets = sets
        self.constraints: list[Constraint] = []
        self.causes: list[int] = []
        """Of each constraint, and below of the refutation: the position of a goal."""
        self.refuted_by: int | None = None
        self.refuted = False
        self._deadline = deadline
        self._inputs: dict[int, tuple[int, ...]] = {}
        self._with_truth = Memo(self._tabulate_truth)
        self._single = Memo(_just)
        self._rows = Memo(_one_row)

    def model(self) -> Model:
        return Model(tuple(self.domains), tuple(self.constraints), self._inputs, self.refuted)

    def blame(self, cause: int) -> None:
        """Put all that was added since the last call down to this goal."""
        self._deadline.check()
        self.causes += [cause] * (len(self.constraints) - len(self.causes))
        if self.refuted and self.refuted_by is None:
            self.refuted_by = cause

    def helper(self, domain: Labels, inputs: Iterable[int]) -> int:
        self._deadline.check()
        self._inputs[len(self.domains)] = tuple(inputs)
        self.domains.append(domain)
        return len(self.domains) - 1

    def integer(self, bounds: Bounds, *inputs: Sum) -> Sum:
        variables = (variable for term in inputs for variable in term.weights)
        return Sum({self.helper(span(bounds), variables): 1})

    def bounds(self, term: Sum) -> Bounds:
        pairs = [
            (self.domains[variable].bounds, weight) for variable, weight in term.weights.items()
        ]
        return weighted_sum(pairs, term.constant)

    def variable(self, term: Sum) -> int:
        """A variable that equals term."""
        if term.constant or list(term.weights.values()) != [1]:
            equal = self.integer(self.bounds(term), term)
            self.require(term.minus(equal), 0, 0)
            term = equal
        return next(iter(term.weights))

    def require(
        self, term: Sum, low: int | None, high: int | None = None, *, when: Sum = TRUE
    ) -> None:
        """Keep term within low..high, where None is no limit, while a truth holds."""
        least, most = self.bounds(term)
        low = least if low is None else max(low, least)
        high = most if high is None else min(high, most)
        if when == FALSE or (low, high) == (least, most):
            return
        unit = math.gcd(*term.weights.values()) or 1
        low, high = -((term.constant - low) // unit), (high - term.constant) // unit
        if low > high:
            self.refute(when)
            return
        scope, weights = tuple(term.weights), tuple(term.weights.values())
        reach = 0
        for variable, weight in term.weights.items():
            least, most = self.domains[variable].bounds
            reach += abs(weight) * (most if most > -least else -least or 1)
        require_no_overflow(reach // unit)
        if unit > 1:
            weights = tuple(weight // unit for weight in weights)
        self.constraints.append(Linear(scope, weights, low, high, _guard(when)))

    def refute(self, truth: Sum) -> None:
        if truth.weights:
            self.require(truth, 0, 0)
        else:
            self.refuted |= truth == TRUE

    def at_least(self, term: Sum, low: int) -> Sum:
        """The truth of term >= low."""
        least, most = self.bounds(term)
        if least >= low or most < low:
            return TRUE if least >= low else FALSE
        variable, *others = term.weights
        if not others and self.domains[variable].bounds == (0, 1):
            bit = Sum({variable: 1})
            return bit if term.weights[variable] > 0 else negation(bit)
        truth = self.integer((0, 1), term)
        self.require(term, low, when=truth)
        self.require(term, None, low - 1, when=negation(truth))
        return truth

    def every(self, truths: Sequence[Sum]) -> Sum:
        if len(truths) <= 1:
            return truths[0] if truths else TRUE
        return self.at_least(total((truth, 1) for truth in truths), len(truths))

    def table(self, scope: Sequence[int], facts: Facts, forbidding: bool, when: Sum = TRUE) -> None:
        domains = tuple(map(self.domains.__getitem__, scope))
        if facts.codes.size > MOST_SCANNED_CELLS:
            facts = self.sets.cut(facts, domains)
        if facts.codes.size == 0:
            if forbidding == (facts.row_count > 0):
                self.refute(when)
        elif len(set(scope)) < len(scope):
            self.table(*_without_repeats(scope, facts), forbidding, when)
        elif when is TRUE or when != FALSE:
            guard = None if when is TRUE else _guard(when)
            if guard and guard.variable in scope:
                twin = self.integer((0, 1), when)
                self.require(twin.minus(when), 0, 0)
                guard = _guard(twin)
            ranks = self.sets.ranks_of_columns[domains, facts.columns]
            self.constraints.append(Table(tuple(scope), facts, ranks, forbidding, guard))

    def result(self, scope: Sequence[int], facts: Facts) -> int:
        """A variable for the last column of facts, which the other columns determine."""
        result = self.helper(facts.columns[-1], scope)
        self.table((*scope, result), facts, False)
        return result

    def matches(self, scope: Sequence[int], facts: Facts) -> Sum:
        """The truth of the scope being one of the rows."""
        domains = tuple(map(self.domains.__getitem__, scope))
        if facts.codes.size > MOST_SCANNED_CELLS:
            facts = self.sets.cut(facts, domains)
        if facts.codes.size == 0:
            return TRUE if facts.row_count else FALSE
        with_truth = self._with_truth[domains, facts]
        if isinstance(with_truth, Facts):
            return Sum({self.result(scope, with_truth): 1})
        if with_truth:
            weight, constant = with_truth
            return Sum({scope[0]: weight} if weight else {}, constant)
        truth = Sum({self.helper(BIT, scope): 1})
        self.table(scope, facts, False, truth)
        self.table(scope, facts, True, negation(truth))
        return truth

    def _tabulate_truth(
        self, domains: tuple[Labels, ...], facts: Facts
    ) -> Facts | tuple[int, int] | None:
        """Each combination of labels with its truth, unless there are too many.

        A truth that needs no variable of its own comes as the first's weight and a constant.
        """
        sizes = [domain.size for domain in domains]
        if max(sizes) > FEW or math.prod(sizes) > MOST_REIFIED_CELLS or len(sizes) > MOST_AXES:
            return None
        ranks = self.sets.ranks_of_columns[domains, facts.columns]
        holds = np.zeros(sizes, np.int32)
        holds[tuple(Table((), facts, ranks, False).rows().T)] = 1
        first = int(holds.flat[0])
        if np.count_nonzero(holds) in (0, holds.size):
            return 0, first
        if len(sizes) == 1 and isinstance(domains[0], Ascending) and domains[0].bounds == (0, 1):
            return 1 - 2 * first, first
        return Facts.from_function(domains, BIT, holds.ravel())

    def forbid(self, ranks: dict[int, int]) -> None:
        """A clause: some variable must have another value than the one given here."""
        columns = (self._single[self.domains[variable], rank] for variable, rank in ranks.items())
        self.table(tuple(ranks), self._rows[tuple(columns)], True)


def _one_row(*columns: Labels) -> Facts:
    return Facts(columns, np.zeros((len(columns), 1), np.int32))


def _just(domain: Labels, rank: int) -> Labels:
    return domain.subset(np.array([rank]))


def _without_repeats(scope: Sequence[int], facts: Facts) -> tuple[list[int], Facts]:
    first_at = {variable: at for at, variable in reversed(list(enumerate(scope)))}
    kept = sorted(first_at.values())
    repeats = [(first_at[variable], at) for at, variable in enumerate(scope)]
    return [scope[at] for at in kept], facts.select((), repeats, kept)


def _guard(truth: Sum) -> Guard | None:
    for variable, weight in truth.weights.items():
        return Guard(variable, int(weight > 0))
    return None
