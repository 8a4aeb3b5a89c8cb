"""The flat model that every query compiles to and every backend solves.

A variable is a position in `Model.domains`, and its values are the ranks 0..size-1 of its labels.
Constraints are never changed. They are not frozen only because that makes them slow to create.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import getitem
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from solver.facts import Facts
from solver.labels import ABSENT, Ascending, Integers, Labels, Range, Ranks


class Guard(NamedTuple):
    """A constraint with a guard need hold only while this 0/1 variable has this value."""

    variable: int
    value: int


@dataclass(slots=True, eq=False)
class Table:
    """Holds when the scope takes one of the rows or, if forbidding, none of them.

    `ranks[column][code]` is the value that a code of the facts stands for, or ABSENT if the
    variable's domain lacks that label.
    """

    scope: tuple[int, ...]
    facts: Facts
    ranks: tuple[Ranks, ...]
    forbidding: bool
    guard: Guard | None = None

    def rows(self) -> Ranks:
        """The (rows, len(scope)) values of the facts that lie within the domains."""
        pairs = zip(self.ranks, self.facts.codes, strict=True)
        columns = np.array([ranks[codes] for ranks, codes in pairs])
        return columns.T[(columns != ABSENT).all(axis=0)]


@dataclass(slots=True, eq=False)
class Linear:
    """Holds when the weighted sum of the scope's numbers lies in low..high."""

    scope: tuple[int, ...]
    weights: tuple[int, ...]
    low: int
    high: int
    guard: Guard | None = None


@dataclass(slots=True, eq=False)
class AllDifferent:
    """Holds when the scope's numbers, each plus its offset, all differ."""

    scope: tuple[int, ...]
    offsets: tuple[int, ...]
    guard = None


@dataclass(slots=True, eq=False)
class Product:
    """Holds when the first number times the second is the third. The first two may be one."""

    scope: tuple[int, int, int]
    guard = None


@dataclass(slots=True, eq=False)
class Check:
    """Holds when a Python function of the scope's labels returns something true."""

    scope: tuple[int, ...]
    function: Callable[..., object]
    guard = None


Constraint: TypeAlias = Table | Linear | AllDifferent | Product | Check


@dataclass(frozen=True, eq=False)
class Model:
    """Variables and constraints.

    Backends never see a refuted model, an empty domain or an empty scope, nor a variable twice in
    a scope other than a product's. No sum or product can leave ±2**61.
    """

    domains: tuple[Labels, ...]
    constraints: tuple[Constraint, ...]
    inputs: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For each helper variable, the earlier ones whose values leave it at most one."""
    refuted: bool = False

    def numbers(self, variable: int) -> Sequence[int]:
        """What each value counts as: its label if that is an integer, and else itself."""
        domain = self.domains[variable]
        if isinstance(domain, Range):
            return domain.span
        return domain.values.data if isinstance(domain, Integers) else range(domain.size)

    def labels(self, variable: int) -> Sequence[Any]:
        domain = self.domains[variable]
        return self.numbers(variable) if isinstance(domain, Ascending) else domain.to_list()

    def settled_by(self, shown: Sequence[int]) -> set[int]:
        """The variables that have one value at most once the shown ones have theirs."""
        settled = set(shown)
        settled.update(number for number, domain in enumerate(self.domains) if domain.size == 1)
        for helper, inputs in self.inputs.items():
            if settled.issuperset(inputs):
                settled.add(helper)
        return settled

    def plain_order(self, shown: Sequence[int]) -> list[int]:
        """The shown variables and then the others, with each helper just after its inputs."""
        given = dict.fromkeys([*shown, *range(len(self.domains))])
        stage = {number: place for place, number in enumerate(given) if number not in self.inputs}
        for helper, inputs in self.inputs.items():
            stage[helper] = max((stage[number] for number in inputs), default=-1)
        return sorted(stage, key=stage.__getitem__)

    def test(self, constraint: Constraint) -> Callable[..., bool]:
        """A function of a value for each variable of the scope. It ignores the guard."""
        if isinstance(constraint, Table):
            rows = set(map(tuple, constraint.rows().tolist()))
            return lambda *values: (values in rows) != constraint.forbidding
        meanings = list(map(self.labels, constraint.scope))
        if isinstance(constraint, Check):
            return lambda *values: bool(constraint.function(*map(getitem, meanings, values)))
        if isinstance(constraint, Product):
            return lambda a, b, product: meanings[0][a] * meanings[1][b] == meanings[2][product]
        scope, numbers = constraint.scope, list(map(self.numbers, constraint.scope))
        return lambda *values: self.can_hold(
            constraint, dict(zip(scope, map(getitem, numbers, values), strict=True))
        )

    def can_hold(self, constraint: Linear | AllDifferent, chosen: Mapping[int, int]) -> bool:
        """Whether the numbers chosen for some variables leave a constraint any hope."""
        if isinstance(constraint, AllDifferent):
            pairs = zip(constraint.scope, constraint.offsets, strict=True)
            taken = [chosen[variable] + offset for variable, offset in pairs if variable in chosen]
            return len(set(taken)) == len(taken)
        least = most = 0
        for variable, weight in zip(constraint.scope, constraint.weights, strict=True):
            low, high = (chosen[variable],) * 2 if variable in chosen else self._bounds[variable]
            least += weight * (low if weight > 0 else high)
            most += weight * (high if weight > 0 else low)
        return least <= constraint.high and most >= constraint.low

    @cached_property
    def _bounds(self) -> list[tuple[int, int]]:
        return [(each[0], each[-1]) for each in map(self.numbers, range(len(self.domains)))]
