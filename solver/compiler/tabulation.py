"""Integer goals and expressions over few values, each worked out whole into one table."""

import math
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from solver.compiler.grids import Grid, evaluate
from solver.compiler.label_sets import WIDE
from solver.compiler.memo import Memo
from solver.compiler.normal_form import Formula, Junction, Leaf
from solver.compiler.shapes import LARGEST_GRID, Pattern, Shape, shape_of
from solver.encoding import encode
from solver.facts import Facts
from solver.labels import FEW, Labels
from solver.language.nodes import (
    Comparison,
    Conjunction,
    Disjunction,
    Expression,
    Goal,
    Membership,
    Negation,
)
from solver.language.variables import Var
from solver.language.walking import chain, free_variables, linear_parts

MOST_CELLS = 2**18
_MOST_AXES_OF_A_LARGE_GOAL = 8
_MOST_GOALS_AROUND_A_LARGE_ONE = 64
_MOST_CELLS_OF_A_CLAUSE = 256
_MOST_CELLS_IN_ALL = 2**26


class Rows(NamedTuple):
    """Holds when the scope is among the facts or, if forbidding, is not."""

    scope: Sequence[int]
    facts: Facts
    forbidding: bool = False


class Tabulator:
    """A variable with one label counts as a constant, and is in no table."""

    def __init__(self, domains: Mapping[Var, Labels], numbers: Mapping[Var, int]) -> None:
        self._domain_of = domains.__getitem__
        self._number_of = numbers.__getitem__
        self._spare_cells = _MOST_CELLS_IN_ALL
        self._truths: dict[tuple[Pattern, tuple[Labels, ...]], tuple[Facts, bool] | None] = {}
        self._results = Memo(self._result_table)

    def goal(self, goal: Formula | Goal, shape: Shape | None = None) -> Rows | None:
        """The rows where it holds or, if those are the most, where it does not."""
        shape = shape or shape_of(goal, self._domain_of, MOST_CELLS)
        if shape is None:
            return None
        variables, pattern = shape
        domains = tuple(map(self._domain_of, variables))
        try:
            table = self._truths[pattern, domains]
        except KeyError:
            table = self._truths[pattern, domains] = self._truth_table(goal, pattern, domains)
        if table is None:
            return None
        facts, forbidding = table
        return Rows(self._scope(variables, len(facts.columns)), facts, forbidding)

    def large_goal(
        self, goal: Goal, shape: Shape, required: Sequence[tuple[int, Goal, Shape]]
    ) -> Rows | None:
        """In a small query, a goal over a few short axes may have a larger grid.

        Its rows are thinned by the required goals that have no other variables.
        """
        own, _ = shape
        domains: list[Any] = list(map(self._domain_of, own))
        sizes = [domain.size for domain in domains if domain.size > 1]
        if (
            len(required) > _MOST_GOALS_AROUND_A_LARGE_ONE
            or math.prod(sizes) <= MOST_CELLS
            or len(sizes) > _MOST_AXES_OF_A_LARGE_GOAL
            or max(sizes, default=1) > FEW
            or _most_cells(goal, domains) < MOST_CELLS
            or not self._affords(math.prod(sizes), LARGEST_GRID)
        ):
            return None
        axes = {variable: axis for axis, variable in enumerate(own)}
        holds: Any = np.True_
        for _, _, (variables, pattern) in required:
            if all(variable in axes for variable in variables):
                aligned = [
                    (name, axes[variables[detail]] if name == "variable" else detail)
                    for name, detail in pattern
                ]
                holds = holds & evaluate(tuple(aligned), domains).values
        if np.count_nonzero(holds) > MOST_CELLS:
            return None
        facts = Facts.from_grid(*_without_constants(domains, holds))
        return Rows(self._scope(own, len(sizes)), facts)

    def expression(self, node: Expression) -> tuple[Sequence[int], Facts] | None:
        """Its variables, and the rows of those and then its result, if it always has one."""
        shape = shape_of(node, self._domain_of, MOST_CELLS)
        if shape is None:
            return None
        variables, pattern = shape
        facts = self._results[pattern, tuple(map(self._domain_of, variables))]
        if facts is None:
            return None
        return self._scope(variables, len(facts.columns) - 1), facts

    def _scope(self, variables: Sequence[Var], count: int) -> tuple[int, ...]:
        if count < len(variables):
            variables = [each for each in variables if self._domain_of(each).size > 1]
        return tuple(map(self._number_of, variables))

    def _affords(self, cells: int, most_cells: int) -> bool:
        if cells > (most_cells if self._spare_cells > 0 else min(most_cells, WIDE)):
            return False
        self._spare_cells -= cells
        return True

    def _truth_table(
        self, goal: Formula | Goal, pattern: Pattern, domains: Sequence[Any]
    ) -> tuple[Facts, bool] | None:
        cells = math.prod(domain.size for domain in domains)
        if cells > MOST_CELLS or not self._affords(cells, _most_cells(goal, domains)):
            return None
        return facts_of_grid(*_without_constants(domains, evaluate(pattern, domains).values))

    def _result_table(self, pattern: Pattern, domains: Sequence[Any]) -> Facts | None:
        if not self._affords(math.prod(domain.size for domain in domains), MOST_CELLS // 4):
            return None
        values, _, defined = evaluate(pattern, domains)
        if defined is not None and not defined.all():
            return None
        axes, results = _without_constants(domains, values)
        return Facts.from_function(axes, *encode(results.astype(np.int64).ravel()))


def facts_of_grid(domains: Sequence[Labels], holds: Grid) -> tuple[Facts, bool]:
    """The cells that hold, or else those that do not if they are far fewer, and True for that."""
    forbidding = bool(4 * np.count_nonzero(holds) > 3 * holds.size)
    return Facts.from_grid(domains, ~holds if forbidding else holds), forbidding


def _without_constants(domains: Sequence[Labels], values: Grid) -> tuple[list[Labels], Grid]:
    """Every variable occurs in a pattern, so its values span the whole grid."""
    varies = [domain.size > 1 for domain in domains]
    return list(compress(domains, varies)), np.asarray(values).squeeze()


def _most_cells(goal: Formula | Goal, domains: Sequence[Labels]) -> int:
    """A linear constraint or a clause is cheap as it is, so only a small table improves on it."""
    if any(domain.size > FEW for domain in domains) and _is_about_bounds(goal, len(domains) > 1):
        return 0
    if sum(domain.size > 1 for domain in domains) > 2 and _is_clause(goal):
        return _MOST_CELLS_OF_A_CLAUSE
    node = goal.goal if isinstance(goal, Leaf) else goal
    if isinstance(node, Comparison | Membership):
        parts, _ = linear_parts(*((operand, 1) for operand in node.operands))
        if all(isinstance(part, Var | Goal) for part in parts):
            equation = isinstance(node, Membership) or node.name in ("==", "!=")
            if len(parts) <= 2:
                return MOST_CELLS // 4 if equation else WIDE
            return WIDE if equation and len(parts) == 3 else 1
    return MOST_CELLS


def _is_about_bounds(goal: Formula | Expression, may_join: bool) -> bool:
    """Whether it has only linear inequalities, as a schedule does. The search learns from those."""
    node = goal.goal if isinstance(goal, Leaf) else goal
    if isinstance(node, Junction | Conjunction | Disjunction | Negation):
        parts = node.parts if isinstance(node, Junction) else node.operands
        return may_join and all(_is_about_bounds(part, may_join) for part in parts)
    if not isinstance(node, Comparison) or node.name in ("==", "!="):
        return False
    terms, _ = linear_parts(*((operand, 1) for operand in node.operands))
    return all(isinstance(term, Var) for term in terms)


def _is_clause(goal: Formula | Goal) -> bool:
    """Whether it is a disjunction of conditions on one variable each."""
    if isinstance(goal, Junction):
        return not goal.every and all(len(part.variables) == 1 for part in goal.parts)
    if isinstance(goal, Disjunction):
        return all(len(free_variables(part)) == 1 for part in chain(goal, Disjunction))
    return False
