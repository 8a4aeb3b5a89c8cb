"""Domains from goals: intersected over &, united over |, carried through equalities.

A domain here may keep too many labels, never too few: the goals are still posted afterwards.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import NamedTuple, cast

from solver.compiler.intervals import Estimator, weighted_sum
from solver.compiler.label_sets import LabelSets, is_wide, span, union
from solver.compiler.normal_form import Formula, Junction, Leaf, Match
from solver.deadline import Deadline
from solver.facts import Facts
from solver.labels import Labels, Range
from solver.language.nodes import Comparison, Expression, Membership
from solver.language.variables import Var

_MOST_TIGHTENINGS = 8
# What left - right may be, where None is no limit.
DIFFERENCES = {"==": (0, 0), "<": (None, -1), "<=": (None, 0), ">": (1, None), ">=": (0, None)}


class NoFiniteDomainError(ValueError):
    def __init__(self, variable: Var) -> None:
        super().__init__(
            f"{variable.name} has no finite domain; declare one, as in Var({variable.name!r}, "
            "range(10)), or give it one by a relation or an equality in every branch, outside ~"
        )
        self.variable = variable


class Narrowing(NamedTuple):
    variable: Var
    before: Labels | None
    after: Labels
    cause: int
    """The position of the goal that did it."""


class Inference:
    """Narrows domains in place, and takes a branch's narrowings back off its log."""

    def __init__(self, given: Mapping[Var, Labels], sets: LabelSets, deadline: Deadline) -> None:
        self.log: list[Narrowing] = []
        self.cause = 0
        self._domains = dict(given)
        self._sets = sets
        self._deadline = deadline

    def domain_of(self, variable: Var) -> Labels | None:
        return self._domains.get(variable, variable.domain)

    def restrict(self, narrowings: Iterable[tuple[int, Var, Labels]]) -> bool:
        """Keep each variable within its labels, for a cause; return False if one has none left."""
        for cause, variable, labels in narrowings:
            self.cause = cause
            if self._domains.get(variable) is not labels and not self._narrow(variable, labels):
                return False
        return True

    def assume(self, formulas: Sequence[Formula], causes: Sequence[int] = ()) -> bool:
        """Narrow to what all the formulas allow; return False if they cannot hold.

        An atom over large facts goes last, unless a domain is small enough to cut it down by.
        """
        leaves = deque(at for at, formula in enumerate(formulas) if type(formula) is Leaf)
        junctions = deque(at for at, formula in enumerate(formulas) if type(formula) is Junction)
        last: deque[int] = deque()
        queued = [True] * len(formulas)
        runs = [0] * len(formulas)
        waiting: defaultdict[Var, list[int]] = defaultdict(list)
        while queue := leaves or junctions or last:
            self._deadline.check()
            position = queue.popleft()
            formula, mark = formulas[position], len(self.log)
            self.cause = causes[position] if causes else self.cause
            large = _large_match(formula)
            if large and queue is not last and self._cut(large) is large.facts:
                if runs[position] == 0:
                    last.append(position)
            elif not self._assume_one(formula):
                return False
            for variable, before, after, _ in self.log[mark:]:
                is_news = before is None or 2 * after.size <= before.size
                for other in waiting.get(variable, ()) if is_news else ():
                    is_leaf = type(formulas[other]) is Leaf
                    worthwhile = before is None or (is_leaf and runs[other] < _MOST_TIGHTENINGS)
                    if worthwhile and not queued[other]:
                        queued[other] = True
                        (leaves if is_leaf else junctions).append(other)
            queued[position] = False
            runs[position] += 1
            if runs[position] == 1 and (large or _reads_domains(formula)):
                for variable in (
                    formula.variables if large else filter(self._is_open, formula.variables)
                ):
                    waiting[variable].append(position)
        return True

    def prune(self, formula: Formula, branch_domains: dict[Var, list[Labels]]) -> Formula:
        """The formula without its impossible branches.

        A variable that has a domain only within branches gets each of those listed.
        """
        if isinstance(formula, Leaf):
            for variable in formula.variables:
                domain = self.domain_of(variable)
                if domain is None:
                    raise NoFiniteDomainError(variable)
                if variable in branch_domains:
                    branch_domains[variable].append(domain)
            return formula
        is_open = any(map(self._is_open, formula.variables))
        if not is_open and branch_domains.keys().isdisjoint(formula.variables.keys()):
            return formula
        parts = []
        for part in formula.parts:
            mark = len(self.log)
            if formula.every or not is_open or self._assume_one(part):
                parts.append(self.prune(part, branch_domains))
            self._take_back(mark)
        return parts[0] if len(parts) == 1 else Junction(formula.every, parts)

    def _is_open(self, variable: Var) -> bool:
        domain = self.domain_of(variable)
        return domain is None or domain.size == 0 or is_wide(domain)

    def _assume_one(self, formula: Formula) -> bool:
        if isinstance(formula, Leaf):
            return self._assume_leaf(formula)
        if formula.every:
            return self.assume(formula.parts)
        if formula.parts and not any(map(self._is_open, formula.variables)):
            return True
        branches = []
        for part in formula.parts:
            mark = len(self.log)
            if self._assume_one(part):
                branches.append({step.variable: step.after for step in self.log[mark:]})
            self._take_back(mark)
        if not branches:
            return False
        everywhere = [key for key in branches[0] if all(key in branch for branch in branches)]
        return all(
            self._narrow(variable, union(branch[variable] for branch in branches))
            for variable in everywhere
        )

    def _take_back(self, mark: int) -> None:
        while len(self.log) > mark:
            variable, before, _, _ = self.log.pop()
            if before is None:
                del self._domains[variable]
            else:
                self._domains[variable] = before

    def _narrow(self, variable: Var, labels: Labels) -> bool:
        before = self.domain_of(variable)
        fresh = before is None or before is labels
        after = labels if fresh else self._sets.intersection[before, labels]
        if after is not before:
            self._domains[variable] = after
            self.log.append(Narrowing(variable, before, after, self.cause))
        return after.size > 0

    def _assume_leaf(self, leaf: Leaf) -> bool:
        for variable in leaf.variables:
            if variable.domain and variable.domain.size == 0:
                return False
        if leaf.negated:
            return True
        if leaf.match is None:
            return all(starmap(self._narrow, self._implied(leaf)))
        facts = self._cut(leaf.match)
        pairs = zip(leaf.match.terms, facts.columns, strict=True)
        return facts.row_count > 0 and all(
            self._narrow(term, column) for term, column in pairs if isinstance(term, Var)
        )

    def _cut(self, match: Match) -> Facts:
        domains = [self.domain_of(term) if isinstance(term, Var) else None for term in match.terms]
        return self._sets.cut(match.facts, domains)

    def _implied(self, leaf: Leaf) -> Iterator[tuple[Var, Labels]]:
        goal = leaf.goal
        if isinstance(goal, Membership) and isinstance(goal.operands[0], Var):
            yield goal.operands[0], goal.labels
        elif isinstance(goal, Comparison) and goal.name in DIFFERENCES:
            if goal.name == "==":
                yield from self._implied_by_equality(*goal.operands)
                yield from self._implied_by_equality(*goal.operands[::-1])
            if any(map(self._is_open, leaf.variables)):
                yield from self._implied_bounds(*leaf.difference(), goal.name)

    def _implied_by_equality(
        self, one: Expression, other: Expression
    ) -> Iterator[tuple[Var, Labels]]:
        worthwhile = isinstance(one, Var) and (self._is_open(one) or not other.operands)
        if worthwhile and (labels := Estimator(self.domain_of).labels(other)):
            yield cast(Var, one), labels

    def _implied_bounds(
        self, weights: Mapping[Expression, int], constant: int, name: str
    ) -> Iterator[tuple[Var, Labels]]:
        """For each open variable of a sum, the bounds that the other terms leave it."""
        known = dict(zip(weights, map(Estimator(self.domain_of).bounds, weights), strict=True))
        unknown = [part for part in weights if known[part] is None]
        if len(unknown) > (name == "=="):
            return
        terms = {part: (bounds, weights[part]) for part, bounds in known.items() if bounds}
        least, most = weighted_sum(terms.values(), constant)
        lowest, highest = DIFFERENCES[name]
        low, high = least if lowest is None else lowest, most if highest is None else highest
        room = min(most - low, high - least)
        for part in unknown or weights:
            if (own := known[part]) and abs(weights[part]) * (own[1] - own[0]) <= room:
                continue
            if not (isinstance(part, Var) and weights[part] and self._is_open(part)):
                continue
            own_least, own_most = weighted_sum([terms[part]] if part in terms else [], 0)
            ends = (low - (most - own_most), high - (least - own_least))
            bottom, top = ends if weights[part] > 0 else ends[::-1]
            bounds = -(-bottom // weights[part]), top // weights[part]
            domain = self.domain_of(part)
            yield part, domain.between(*bounds) if isinstance(domain, Range) else span(bounds)


def _large_match(formula: Formula) -> Match | None:
    match = formula.match if isinstance(formula, Leaf) and not formula.negated else None
    return match if match and match.facts.is_large else None


def _reads_domains(formula: Formula) -> bool:
    return isinstance(formula, Junction) or isinstance(formula.goal, Comparison)
