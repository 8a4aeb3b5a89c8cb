"""Formulas as constraints of the flat model."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from solver.compiler import arithmetic
from solver.compiler.builder import TRUE, Builder, Sum, negation, total
from solver.compiler.inference import DIFFERENCES
from solver.compiler.label_sets import WIDE, Bounds, is_wide, require_no_overflow, union
from solver.compiler.memo import Memo
from solver.compiler.normal_form import Formula, Junction, Leaf, Normaliser
from solver.compiler.predicates import Predicates
from solver.compiler.tabulation import Rows, Tabulator
from solver.compiler.terms import Terms
from solver.deadline import Deadline
from solver.facts import Facts
from solver.labels import ABSENT, Labels, Range
from solver.language import nodes
from solver.language.functions import all_of
from solver.language.nodes import Call, Comparison, Constant, Expression, Goal
from solver.language.variables import Var
from solver.model import AllDifferent

_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class _Relation(NamedTuple):
    """Holds when a sum compares with 0 in this way."""

    difference: Sum
    name: str


_Primitive = Rows | _Relation | Sum


class Lowering:
    def __init__(
        self,
        builder: Builder,
        numbers: Mapping[Var, int],
        tabulator: Tabulator,
        normaliser: Normaliser,
        solve_apart: Memo[Facts],
        deadline: Deadline,
    ) -> None:
        self._builder = builder
        self._numbers = numbers
        self._normaliser = normaliser
        self._solve_apart = solve_apart
        self._deadline = deadline
        self._tabulator = tabulator
        self._predicates = Predicates(builder, deadline)
        self._truths: dict[Formula, Sum] = {}
        self._falsifiers = Memo(self._false_ranks)
        self._terms = Terms(builder, numbers, self._tabulator, self._count)

    def post(self, formula: Formula) -> None:
        """Make the formula hold."""
        self._deadline.check()
        conditions: list[Sum] = []
        if isinstance(formula, Junction) and formula.every:
            for part in formula.parts:
                self.post(part)
        elif isinstance(formula, Leaf) and _is_plain_distinct(formula):
            self._post_distinct(formula.goal.operands, conditions)
        elif rows := self._tabulator.goal(formula):
            self._builder.table(*rows)
        elif isinstance(formula, Junction):
            self._post_clause(formula.parts)
        elif bounds := self._bounds_on_sum(formula):
            self._builder.require(self._terms.number(formula.goal.operands[0], conditions), *bounds)
        else:
            self._require(self._taken_apart(formula, conditions))
        for condition in conditions:
            self._builder.require(condition, 1)

    def objective(self, cost: Expression) -> int:
        """A variable for the cost, which must have a value."""
        conditions: list[Sum] = []
        variable = self._builder.variable(self._terms.number(cost, conditions))
        self._builder.require(self._builder.every(conditions), 1)
        return variable

    def truth(self, formula: Formula) -> Sum:
        if formula not in self._truths:
            self._deadline.check()
            conditions: list[Sum] = []
            primitive = self._tabulator.goal(formula) or self._taken_apart(formula, conditions)
            self._truths[formula] = self._builder.every([self._reify(primitive), *conditions])
        return self._truths[formula]

    def forget(self) -> None:
        """Share no helper with earlier goals, so that each removal has one goal to blame."""
        self._truths.clear()
        self._terms.forget()

    def _count(self, goal: Goal) -> Sum:
        if rows := self._tabulator.goal(goal):
            return self._reify(rows)
        return self.truth(self._normaliser.formula(goal, counted=True))

    def _post_clause(self, parts: Sequence[Formula]) -> None:
        """Forbid the one row of values that makes every part false."""
        falsifying: dict[int, int] = {}
        for part in parts:
            variable, rank = self._literal(part)
            if variable is None:
                if rank:
                    return
            elif falsifying.setdefault(variable, rank) != rank:
                return
        self._builder.forbid(falsifying)

    def _literal(self, formula: Formula) -> tuple[int | None, int]:
        """A variable and the one value that makes the formula false, or else None and its truth."""
        rows = self._tabulator.goal(formula)
        if rows and len(rows.scope) == 1:
            variable = rows.scope[0]
            false = self._falsifiers[self._builder.domains[variable], rows.facts, rows.forbidding]
            if len(false) == 1:
                return variable, false[0]
        truth = self._reify(rows) if rows else self.truth(formula)
        return next(iter(truth.weights), None), truth.constant

    def _false_ranks(self, domain: Labels, facts: Facts, forbidding: bool) -> list[int]:
        listed = self._builder.sets.ranks_within[facts.columns[0], domain] != ABSENT
        return (listed == forbidding).nonzero()[0].tolist()

    def _bounds_on_sum(self, leaf: Leaf) -> Bounds | None:
        """The ends of the range in a goal such as `(x + y).is_in(range(5))`."""
        match leaf.goal:
            case nodes.Membership((nodes.Operation() as operand,), Range() as labels):
                is_interval = labels.size > 0 and labels.span.step == 1
                if is_interval and not leaf.negated and self._terms.is_integer(operand):
                    return labels.bounds
        return None

    def _require(self, primitive: _Primitive) -> None:
        match primitive:
            case Rows(scope, facts, forbidding):
                self._builder.table(scope, facts, forbidding)
            case _Relation(difference, name) if name != "!=":
                self._builder.require(difference, *DIFFERENCES[name])
            case _Relation(Sum(weights, constant)) if self._is_narrow_difference(weights):
                scope = sorted(weights, key=weights.__getitem__)
                self._all_different(zip(scope, [0, constant], strict=True))
            case _:
                self._builder.require(self._reify(primitive), 1)

    def _is_narrow_difference(self, weights: Mapping[int, int]) -> bool:
        narrow = any(self._builder.domains[variable].size <= WIDE for variable in weights)
        return narrow and sorted(weights.values()) == [-1, 1]

    def _reify(self, primitive: _Primitive) -> Sum:
        if isinstance(primitive, Rows):
            truth = self._builder.matches(primitive.scope, primitive.facts)
            return negation(truth) if primitive.forbidding else truth
        match primitive:
            case _Relation(difference, "==" | "!=" as name):
                truth = arithmetic.equals_zero(self._builder, difference)
                return truth if name == "==" else negation(truth)
            case _Relation(difference, name):
                excess = difference.times(1 if ">" in name else -1)
                return self._builder.at_least(excess, 0 if "=" in name else 1)
        return primitive

    def _taken_apart(self, formula: Formula, conditions: list[Sum]) -> _Primitive:
        """What the formula comes to, given that the truths added to conditions hold."""
        if isinstance(formula, Junction):
            truths = [(self.truth(part), 1) for part in formula.parts]
            return _Relation(total(truths, -len(truths) if formula.every else -1), ">=")
        if not formula.negated:
            return self._leaf(formula, conditions)
        own_conditions: list[Sum] = []
        positive = self._leaf(formula, own_conditions)
        defined = self._builder.every(own_conditions) if own_conditions else TRUE
        if defined == TRUE and isinstance(positive, Rows):
            return positive._replace(forbidding=not positive.forbidding)
        return negation(self._builder.every([self._reify(positive), defined]))

    def _leaf(self, leaf: Leaf, conditions: list[Sum]) -> _Primitive:
        if leaf.match:
            return Rows(self._scope(leaf.match.terms, conditions), leaf.match.facts)
        if isinstance(leaf.goal, Comparison):
            return self._comparison(leaf, leaf.goal.name, conditions)
        match leaf.goal:
            case nodes.Membership((operand,), labels):
                return self._membership(operand, labels, conditions)
            case nodes.Predicate(operands, function):
                return self._predicate(function, self._scope(operands, conditions))
            case Call() as call:
                scope = self._scope(call.free, conditions)
                domains = tuple(self._builder.domains[variable] for variable in scope)
                return Rows(scope, self._solve_apart[call, domains])
        operands = leaf.goal.operands
        self._scope(operands[:1], conditions)  # A lone term must have a value too.
        return self._count(all_of(one != other for one, other in combinations(operands, 2)))

    def _scope(self, operands: Sequence[Expression], conditions: list[Sum]) -> list[int]:
        return [self._terms.variable(operand, conditions) for operand in operands]

    def _comparison(self, leaf: Leaf, name: str, conditions: list[Sum]) -> _Primitive:
        left, right = leaf.goal.operands
        if self._terms.is_integer(left) and self._terms.is_integer(right):
            return _Relation(self._terms.weighted(*leaf.difference(), conditions), name)
        if name in _ORDERS:
            if (rounded := self._against_fraction(left, right, name)) is not None:
                return self._comparison(Leaf(rounded, False), name, conditions)
            return self._predicate(_ORDERS[name], self._scope([left, right], conditions))
        scope = self._scope([left, right], conditions)
        pairs = self._terms.equal_pairs[
            tuple(self._builder.domains[variable] for variable in scope)
        ]
        return Rows(scope, pairs, forbidding=name == "!=")

    def _against_fraction(self, left: Expression, right: Expression, name: str) -> Goal | None:
        """`x < 2.5` as `x < 3`, which costs nothing on a wide range."""
        if isinstance(right, Constant) and isinstance(right.label, float):
            finite = abs(right.label) < float("inf")
            if finite and self._terms.is_integer(left):
                rounded = -(-right.label // 1) if name in ("<", ">=") else right.label // 1
                return Comparison((left, Constant(int(rounded))), name)
        return None

    def _membership(self, operand: Expression, labels: Labels, conditions: list[Sum]) -> _Primitive:
        if isinstance(labels, Range) and is_wide(labels) and self._terms.is_integer(operand):
            low, high = labels.bounds
            inside = (operand >= low) & (operand <= high)
            if labels.span.step > 1:
                inside &= (operand - low) % labels.span.step == 0
            return self._count(inside)
        variable = self._terms.variable(operand, conditions)
        if is_wide(labels):
            labels = self._builder.sets.intersection[self._builder.domains[variable], labels]
        return Rows([variable], self._terms.one_of[(labels,)])

    def _predicate(self, function: Callable[..., object], scope: Sequence[int]) -> _Primitive:
        table = self._predicates.table(function, scope)
        return Rows(scope, *table) if table else self._predicates.checked(function, scope)

    def _post_distinct(self, operands: Sequence[Expression], conditions: list[Sum]) -> None:
        domains = self._builder.domains
        if all(map(self._terms.is_integer, operands)):
            shifted = [self._terms.shifted(operand, conditions) for operand in operands]
            self._all_different(shifted)
        else:
            scope = self._scope(operands, conditions)
            labels = union(domains[variable] for variable in scope)
            copies = [self._terms.copy(variable, labels) for variable in scope]
            self._all_different((copy, 0) for copy in copies)

    def _all_different(self, shifted: Iterable[tuple[int, int]]) -> None:
        builder = self._builder
        distinct: dict[int, int] = {}
        for variable, offset in shifted:
            if offset:
                require_no_overflow(max(map(abs, builder.bounds(Sum({variable: 1}, offset)))))
            if distinct.get(variable) == offset:
                builder.refute(TRUE)
                return
            if variable in distinct:
                variable, offset = builder.variable(Sum({variable: 1}, offset)), 0
            distinct[variable] = offset
        if len(distinct) > 1:
            builder.constraints.append(AllDifferent(tuple(distinct), tuple(distinct.values())))


def _is_plain_distinct(leaf: Leaf) -> bool:
    return isinstance(leaf.goal, nodes.Distinct) and not leaf.negated
