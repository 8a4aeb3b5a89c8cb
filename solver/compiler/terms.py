"""Expressions as sums and variables of the flat model.

An expression may have no value. Each method adds the truths under which it has one to a list of
conditions, and returns something harmless for when it has none.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from solver.compiler import arithmetic
from solver.compiler.builder import FALSE, TRUE, Builder, Sum, negation, total
from solver.compiler.label_sets import WIDE, integer_bounds, is_wide, span, union
from solver.compiler.memo import Memo
from solver.compiler.tabulation import Tabulator
from solver.encoding import distinct_labels, encode, single
from solver.facts import Facts
from solver.labels import ABSENT, Ascending, Labels
from solver.language.nodes import Constant, Expression, Goal, Operation
from solver.language.variables import Var
from solver.language.walking import linear_parts


class Terms:
    def __init__(
        self,
        builder: Builder,
        numbers: Mapping[Var, int],
        tabulator: Tabulator,
        count: Callable[[Goal], Sum],
    ) -> None:
        self._builder = builder
        self._numbers = numbers
        self._tabulator = tabulator
        self._count = count
        self._lowered: dict[Expression, tuple[Sum, Sum]] = {}
        self.equal_pairs = Memo(self._equal_pairs)
        self.one_of = Memo(Facts.one_of)

    def forget(self) -> None:
        self._lowered.clear()

    def is_integer(self, node: Expression) -> bool:
        if isinstance(node, Var):
            return isinstance(self._builder.domains[self._numbers[node]], Ascending)
        if isinstance(node, Operation) and node.name == "element":
            return all(map(self.is_integer, node.operands[1:]))
        return not isinstance(node, Constant) or isinstance(node.label, int)

    def number(self, node: Expression, conditions: list[Sum]) -> Sum:
        return self.weighted(*linear_parts((node, 1)), conditions)

    def weighted(
        self, parts: Mapping[Expression, int], constant: int, conditions: list[Sum]
    ) -> Sum:
        weights, others = {}, []
        for part, weight in parts.items():
            if type(part) is Var and isinstance(
                self._builder.domains[self._numbers[part]], Ascending
            ):
                if weight:
                    weights[self._numbers[part]] = weight
            else:
                others.append((self._part(part, conditions), weight))
        plain = Sum(weights, constant)
        return total([(plain, 1), *others]) if others else plain

    def shifted(self, node: Expression, conditions: list[Sum]) -> tuple[int, int]:
        """A variable and a constant that add up to an integer expression."""
        if type(node) is Var:
            return self._numbers[node], 0
        weights, constant = self.number(node, conditions)
        return self._builder.variable(Sum(weights)), constant

    def variable(self, node: Expression, conditions: list[Sum]) -> int:
        """A variable with the expression's label, which need not be an integer."""
        match node:
            case Var():
                return self._numbers[node]
            case Constant(label):
                return self._builder.helper(distinct_labels([label]), ())
            case Operation((index, *items), "element") if items:
                return self._element(index, items, conditions)
        return self._builder.variable(self.number(node, conditions))

    def copy(self, variable: int, domain: Labels) -> int:
        """The variable again, over a domain that has all its labels."""
        if self._builder.domains[variable] is domain:
            return variable
        copy = self._builder.helper(domain, [variable])
        self._require_equal(variable, copy, TRUE)
        return copy

    def _part(self, node: Expression, conditions: list[Sum]) -> Sum:
        if node not in self._lowered:
            own_conditions: list[Sum] = []
            value = self._lower(node, own_conditions)
            self._lowered[node] = value, self._builder.every(own_conditions)
        value, defined = self._lowered[node]
        if defined is not TRUE:
            conditions.append(defined)
        return value

    def _lower(self, node: Expression, conditions: list[Sum]) -> Sum:
        if isinstance(node, Goal):
            return self._count(node)
        if not isinstance(node, Operation):
            return self._as_integer(self.variable(node, conditions), node)
        if tabled := self._tabulator.expression(node):
            return Sum({self._builder.result(*tabled): 1})
        if node.name != "element":
            operands = [self.number(operand, conditions) for operand in node.operands]
            return arithmetic.apply(self._builder, node.name, operands, conditions)
        if len(node.operands) == 1:
            conditions.append(FALSE)
            return FALSE
        return self._as_integer(self.variable(node, conditions), node)

    def _as_integer(self, variable: int, node: Expression) -> Sum:
        domain = self._builder.domains[variable]
        if isinstance(domain, Ascending):
            return Sum({variable: 1})
        bounds = integer_bounds(domain)
        if bounds is None:
            odd = next(label for label in domain.to_list() if not isinstance(label, int))
            raise TypeError(f"arithmetic needs integers, but {node!r} can be {odd!r}")
        return Sum({self.copy(variable, span(bounds)): 1})

    def _element(
        self, index: Expression, items: Sequence[Expression], conditions: list[Sum]
    ) -> int:
        position = self._builder.variable(self._within(index, len(items), conditions))
        if all(isinstance(item, Constant) for item in items):
            labels: list[Any] = [item.label for item in items]  # type: ignore[attr-defined]
            columns = [encode(np.arange(len(items))), encode(labels)]
            return self._builder.result([position], Facts.from_columns(columns, (2, len(items))))
        choices = []
        for number, item in enumerate(items):
            chosen = self._builder.matches([position], self.one_of[(single(number),)])
            item_conditions: list[Sum] = []
            choices.append((self.variable(item, item_conditions), chosen))
            if item_conditions:
                missing = negation(self._builder.every(item_conditions))
                conditions.append(negation(self._builder.every([chosen, missing])))
        variables = [variable for variable, _ in choices]
        domain = union(self._builder.domains[variable] for variable in variables)
        result = self._builder.helper(domain, [position, *variables])
        for variable, chosen in choices:
            self._require_equal(variable, result, chosen)
        return result

    def _within(self, index: Expression, count: int, conditions: list[Sum]) -> Sum:
        """The index if it lies in 0..count-1, and else 0."""
        builder = self._builder
        given = self.number(index, conditions)
        fits = builder.every(
            [builder.at_least(given, 0), builder.at_least(given.times(-1), 1 - count)]
        )
        if fits == TRUE:
            return given
        conditions.append(fits)
        safe = builder.integer((0, count - 1), given)
        builder.require(safe.minus(given), 0, 0, when=fits)
        builder.require(safe, 0, 0, when=negation(fits))
        return safe

    def _require_equal(self, left: int, right: int, when: Sum) -> None:
        domains = self._builder.domains[left], self._builder.domains[right]
        if all(isinstance(domain, Ascending) and domain.size > WIDE for domain in domains):
            self._builder.require(Sum({left: 1, right: -1}), 0, 0, when=when)
        else:
            self._builder.table([left, right], self.equal_pairs[domains], False, when)

    def _equal_pairs(self, left: Labels, right: Labels) -> Facts:
        swapped = is_wide(right) or left.size < right.size
        larger, smaller = (right, left) if swapped else (left, right)
        ranks = self._builder.sets.ranks_within[larger, smaller]
        shared = np.flatnonzero(ranks != ABSENT)
        pairs = np.array([ranks[shared], shared])
        return Facts.from_ranks([left, right], pairs[::-1] if swapped else pairs)
