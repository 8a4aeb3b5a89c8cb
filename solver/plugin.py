"""Our engine as a solver for python-constraint's `Problem`."""

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from numbers import Integral
from typing import Any

import constraint as peer
import numpy as np

from solver import backends
from solver.compiler.tabulation import facts_of_grid
from solver.encoding import distinct_labels
from solver.facts import MOST_AXES
from solver.labels import LARGEST_INTEGER, Labels
from solver.language.functions import all_different, all_of, element
from solver.language.nodes import Expression, Goal, Predicate, operation
from solver.language.relations import Relation
from solver.language.variables import Var
from solver.queries import Query, query

Solution = dict[Hashable, Any]
Posted = tuple[Any, Sequence[Hashable]]

_CELLS_PER_CALL = 32
_MOST_CALLS_FOR_ALL = 1_000_000
_MOST_CALLS_FOR_ONE = 20_000
_DECIMALS = 6
_MOST_DECIMAL_SUM = 10_000
_MOST_GRIDS = 64
_SUMS = {
    peer.ExactSumConstraint: (operator.eq, "_exactsum"),
    peer.MaxSumConstraint: (operator.le, "_maxsum"),
    peer.MinSumConstraint: (operator.ge, "_minsum"),
    peer.VariableExactSumConstraint: (operator.eq, None),
    peer.VariableMaxSumConstraint: (operator.le, None),
    peer.VariableMinSumConstraint: (operator.ge, None),
}
_PRODUCTS = {
    peer.ExactProdConstraint: (operator.eq, "_exactprod"),
    peer.MaxProdConstraint: (operator.le, "_maxprod"),
    peer.MinProdConstraint: (operator.ge, "_minprod"),
    peer.VariableExactProdConstraint: (operator.eq, None),
    peer.VariableMaxProdConstraint: (operator.le, None),
    peer.VariableMinProdConstraint: (operator.ge, None),
}


class PixlogSolver(peer.Solver):  # type: ignore[misc]
    """Pass it to `constraint.Problem`. Its arguments are those of `Query.using`."""

    def __init__(
        self, backend: str = "native", *, timeout: float | None = None, **options: Any
    ) -> None:
        backends.require_known(backend, options)
        self._backend, self._settings = backend, {"timeout": timeout, **options}
        backends.load(backend)

    def getSolution(self, domains: Any, constraints: Any, vconstraints: Any) -> Solution | None:
        return next(self._solutions(domains, constraints, _MOST_CALLS_FOR_ONE), None)

    def getSolutions(self, domains: Any, constraints: Any, vconstraints: Any) -> list[Solution]:
        return list(self._solutions(domains, constraints, _MOST_CALLS_FOR_ALL))

    def getSolutionIter(
        self, domains: Any, constraints: Any, vconstraints: Any
    ) -> Iterator[Solution]:
        return self._solutions(domains, constraints, _MOST_CALLS_FOR_ALL)

    def _solutions(self, domains: Any, constraints: Any, most_calls: int) -> Iterator[Solution]:
        translation = _Translation(domains, most_calls)
        goals = translation.goals(constraints)
        asked = query(*translation.variables.values(), *goals).using(
            self._backend, **self._settings
        )
        return chain.from_iterable(translation.solutions(asked))


class _Translation:
    """A variable's labels are its values, or their positions if those cannot serve as labels."""

    def __init__(self, domains: dict[Hashable, list[Any]], most_calls: int) -> None:
        self._domains = domains
        self._most_calls = most_calls
        self._labels: dict[Hashable, Labels] = {}
        self._values: dict[Hashable, list[Any]] = {}
        self._by_position: set[Hashable] = set()
        for name, values in domains.items():
            if _can_be_labels(values):
                self._labels[name] = distinct_labels(values)
                self._values[name] = self._labels[name].to_list()
            else:
                self._labels[name], self._values[name] = (
                    distinct_labels(range(len(values))),
                    list(values),
                )
                self._by_position.add(name)
        self.variables = {
            name: Var(f"v{at}", self._labels[name]) for at, name in enumerate(domains)
        }
        self._positions = {name: position for position, name in enumerate(domains)}
        self._grids: list[tuple[list[Hashable], Any]] = []
        self._doubted: list[Posted] = []

    def goals(self, constraints: Sequence[Posted]) -> list[Goal]:
        """Small scopes go first, so that their tables spare the larger ones many calls."""
        goals = []
        for posted in sorted(constraints, key=lambda posted: self._cell_count(posted[1])):
            built_in = self._built_in(*posted)
            goals.append(self._by_calling(*posted) if built_in is None else built_in)
        return goals

    def solutions(self, asked: Query) -> Iterator[Iterable[Solution]]:
        names = list(self.variables)
        for batch in asked.batches():
            solutions = batch.dicts(names)
            for name in self._by_position:
                for solution in solutions:
                    solution[name] = self._values[name][solution[name]]
            yield filter(self._passes_doubted, solutions) if self._doubted else solutions

    def _passes_doubted(self, solution: Solution) -> bool:
        return all(
            constraint(scope, self._domains, solution) for constraint, scope in self._doubted
        )

    def _cell_count(self, scope: Sequence[Hashable]) -> int:
        return math.prod(len(self._values[name]) for name in set(scope))

    def _value(self, name: Hashable) -> Expression:
        """It raises TypeError if the variable's values are not hashable."""
        variable = self.variables[name]
        return element(self._values[name], variable) if name in self._by_position else variable

    def _built_in(self, constraint: Any, scope: Sequence[Hashable]) -> Goal | None:
        kind = type(constraint)
        try:
            terms = list(map(self._value, scope))
        except TypeError:
            return None
        if kind is peer.AllDifferentConstraint:
            return all_different(*terms)
        if kind is peer.AllEqualConstraint:
            same = Relation("same", [(value, value) for value in self._values[scope[0]]])
            return all_of(same(terms[0], term) for term in terms[1:])
        if kind in (peer.SomeInSetConstraint, peer.SomeNotInSetConstraint):
            in_set = Relation(
                "in_set",
                [
                    (value,)
                    for name in scope
                    for value in self._values[name]
                    if value in constraint._set
                ],
            )
            hits = operation("+", *map(in_set, terms))
            count = hits if kind is peer.SomeInSetConstraint else len(terms) - hits
            return count == constraint._n if constraint._exact else count >= constraint._n
        if kind in _PRODUCTS:
            return self._product(constraint, scope)
        return self._sum(constraint, scope) if kind in _SUMS else None

    def _product(self, constraint: Any, scope: Sequence[Hashable]) -> Goal | None:
        """None unless all is in integers, and small enough for our arithmetic."""
        compare, attribute = _PRODUCTS[type(constraint)]
        factors = scope if attribute else constraint.product_vars
        limit = getattr(constraint, attribute) if attribute else 0
        values = [value for name in scope for value in self._values[name]]
        if not all(isinstance(value, Integral) for value in [limit, *values]):
            return None
        largest = int(max(map(abs, [1, *values])))
        if largest ** len(factors) + largest + abs(int(limit)) > LARGEST_INTEGER:
            return None
        product = operation("*", 1, *map(self._value, factors))
        return compare(product, limit if attribute else self._value(constraint.target_var))

    def _sum(self, constraint: Any, scope: Sequence[Hashable]) -> Goal | None:
        """None unless the values are integers, and the sum can be made exactly in integers."""
        compare, attribute = _SUMS[type(constraint)]
        summed = scope if attribute else constraint.sum_vars
        values = [value for name in scope for value in self._values[name]]
        if not all(isinstance(value, Integral) for value in values):
            return None
        weights = constraint._multipliers or [1] * len(summed)
        factors = [getattr(constraint, attribute) if attribute else 1, *weights]
        whole = _as_integers(factors, int(max(map(abs, values))))
        if whole is None:
            return None
        limit = whole[0] if attribute else whole[0] * self._value(constraint.target_var)
        terms = map(operator.mul, whole[1:], map(self._value, summed))
        return compare(operation("+", 0, *terms), limit)

    def _by_calling(self, constraint: Any, scope: Sequence[Hashable]) -> Goal:
        """A constraint too large for a table is also put to each start of its variables.

        That is how it gets to reject partial assignments, as it would in python-constraint.
        """
        is_function = type(constraint) is peer.FunctionConstraint and constraint._assigned
        if is_function and len(set(scope)) == len(scope):
            return self._on(list(scope), constraint._func, (constraint, scope))
        names = sorted(set(scope), key=self._positions.__getitem__)
        small = is_function or self._cell_count(names) <= self._most_calls
        starts = (names[:count] for count in range(len(names) if small else 1, len(names) + 1))
        call = partial(_call_constraint, constraint, scope, self._domains)
        return all_of(
            self._on(start, partial(call, start), (constraint, scope)) for start in starts
        )

    def _on(self, names: list[Hashable], function: Callable[..., object], posted: Posted) -> Goal:
        terms = tuple(self.variables[name] for name in names)
        tolerant = partial(self._tolerate, function, posted)
        wanted = self._cells_to_try(names)
        if wanted is None or np.count_nonzero(wanted) > self._most_calls:
            return Predicate(terms, partial(self._with_values, tolerant, names))
        holds = wanted.copy()
        try:
            holds[wanted] = np.fromiter(map(function, *self._columns(names, wanted)), bool)
        except Exception:
            holds[wanted] = np.fromiter(map(tolerant, *self._columns(names, wanted)), bool)
        self._grids.append((names, holds))
        facts, forbidding = facts_of_grid([self._labels[name] for name in names], holds)
        goal = Relation("constraint", facts)(*terms)
        return ~goal if forbidding else goal

    def _cells_to_try(self, names: list[Hashable]) -> Any:
        """The combinations that the tables within this scope allow; None if there are too many."""
        if len(names) > MOST_AXES or self._cell_count(names) > _CELLS_PER_CALL * self._most_calls:
            return None
        wanted = np.ones([len(self._values[name]) for name in names], bool)
        for inner, holds in self._grids[-_MOST_GRIDS:]:
            if set(inner) <= set(names):
                axes = list(map(names.index, inner))
                wanted &= np.expand_dims(
                    holds.transpose(np.argsort(axes)), tuple(set(range(len(names))) - set(axes))
                )
        return wanted

    def _columns(self, names: list[Hashable], wanted: Any) -> list[list[Any]]:
        pairs = zip(names, wanted.nonzero(), strict=True)
        return [np.fromiter(self._values[name], object)[at].tolist() for name, at in pairs]

    def _with_values(
        self, function: Callable[..., object], names: list[Hashable], *labels: Any
    ) -> object:
        if self._by_position:
            pairs = zip(names, labels, strict=True)
            labels = tuple(
                self._values[name][at] if name in self._by_position else at for name, at in pairs
            )
        return function(*labels)

    def _tolerate(self, function: Callable[..., object], posted: Posted, *values: Any) -> bool:
        """A program may count on another constraint to keep bad values from its function.

        So an error counts as a pass here, and is raised only if it recurs on a whole solution.
        """
        try:
            return bool(function(*values))
        except Exception:
            if posted not in self._doubted:
                self._doubted.append(posted)
            return True


def _as_integers(factors: Sequence[Any], largest_value: int) -> list[int] | None:
    """The factors of a sum, scaled to integers if that cannot change its verdict.

    python-constraint rounds a float sum to 10 places, which is exact for small sums of decimals.
    """
    reach = sum(map(abs, factors)) * max(1, largest_value)
    if all(isinstance(factor, Integral) for factor in factors):
        return list(map(int, factors)) if reach <= LARGEST_INTEGER else None
    if reach < _MOST_DECIMAL_SUM and all(round(factor, _DECIMALS) == factor for factor in factors):
        return [round(factor * 10**_DECIMALS) for factor in factors]
    return None


def _call_constraint(
    constraint: Any, scope: Sequence[Hashable], domains: Any, names: list[Hashable], *values: Any
) -> object:
    return constraint(scope, domains, dict(zip(names, values, strict=True)))


def _can_be_labels(values: list[Any]) -> bool:
    """Labels are distinct and hashable, and come back as the very values that went in."""
    try:
        return len(set(values)) == len(values) and not any(
            isinstance(v, np.generic) for v in values
        )
    except TypeError:
        return False
