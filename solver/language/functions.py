"""Goals and expressions over many terms. Each takes them one by one, or in lists and arrays."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from solver.language.nodes import (
    Conjunction,
    Disjunction,
    Distinct,
    Expression,
    Goal,
    Term,
    operation,
    require_goal,
    term,
)


def all_different(*terms: Any) -> Goal:
    """Holds when no two of the terms have the same label."""
    return Distinct(tuple(map(term, spread(terms))))


def all_of(*goals: Any) -> Goal:
    """Holds when every goal does, and so always if there is none."""
    return Conjunction(tuple(map(require_goal, spread(goals))))


def any_of(*goals: Any) -> Goal:
    """Holds when some goal does, and so never if there is none."""
    return Disjunction(tuple(map(require_goal, spread(goals))))


def is_in(value: Term, labels: Iterable[Hashable]) -> Goal:
    """Holds when value has one of the labels."""
    return term(value).is_in(labels)


def minimum(*terms: Any) -> Expression:
    return _extreme("minimum", terms)


def maximum(*terms: Any) -> Expression:
    return _extreme("maximum", terms)


def element(items: Sequence[Any], index: Term, *more_indexes: Term) -> Expression:
    """`items[index]`, counted from 0. An index out of range makes the goal around it false."""
    if not isinstance(items, Sequence | np.ndarray):
        raise TypeError(f"element takes a list and then the index, not {items!r} first")
    if more_indexes:
        items = [element(row, *more_indexes) for row in items]
    return operation("element", index, *items)


def spread(items: Iterable[Any]) -> Iterator[Any]:
    """The items, with collections opened. A tuple is a label unless it holds an expression."""
    for item in items:
        if isinstance(item, Expression):
            yield item
        elif isinstance(item, np.ndarray):
            yield from item.flat
        elif _is_collection(item):
            yield from spread(item)
        else:
            yield item


def _is_collection(item: object) -> bool:
    if isinstance(item, tuple):
        return not item or any(
            isinstance(part, Expression) or _is_collection(part) for part in item
        )
    unhashable = isinstance(item, Iterable) and not isinstance(item, Hashable)
    return unhashable or isinstance(item, Iterator | type({}.values()))


def _extreme(name: str, terms: Iterable[Any]) -> Expression:
    operands = list(spread(terms))
    if not operands:
        raise ValueError(f"{name} needs at least one term")
    return operation(name, *operands)
