"""Goals defined by Python functions."""

import inspect
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial, wraps
from itertools import filterfalse
from typing import Any, overload

import numpy as np

from solver.language.functions import spread
from solver.language.nodes import Call, Expression, Goal, Predicate, Term, _, require_goal, term
from solver.language.variables import Var, made_in_rule
from solver.language.walking import free_variables

MOST_DEPTH = 100
MOST_CALLS = 100_000


@dataclass
class _Expansion:
    depth: int = 0
    calls: int = 0


_expansion: ContextVar[_Expansion | None] = ContextVar("expansion", default=None)


def rule(definition: Callable[..., Goal]) -> Callable[..., Goal]:
    """Make a function that returns a goal into a rule, whose own variables stay hidden.

    Its positional arguments arrive as terms, constants too. Keyword-only ones stay plain Python,
    and are what can end a recursion.
    """
    signature = inspect.signature(definition)
    kinds = [parameter.kind for parameter in signature.parameters.values()]
    plain_count = kinds.count(inspect.Parameter.POSITIONAL_OR_KEYWORD)

    @wraps(definition)
    def call(*arguments: Any, **keywords: Any) -> Goal:
        expansion = _expansion.get() or _Expansion()
        _require_bounded(expansion, definition.__name__)
        made: set[Var] = set()
        tokens = _expansion.set(expansion), made_in_rule.set(made)
        expansion.depth += 1
        expansion.calls += 1
        try:
            positional, named = arguments, keywords
            if keywords or not len(arguments) == plain_count == len(kinds):
                bound = signature.bind(*arguments, **keywords)
                bound.apply_defaults()
                positional, named = bound.args, bound.kwargs
            body = require_goal(definition(*map(_as_terms, positional), **named))
        finally:
            expansion.depth -= 1
            _expansion.reset(tokens[0])
            made_in_rule.reset(tokens[1])
        given = spread([*arguments, *keywords.values()])
        operands = [value for value in given if isinstance(value, Expression)]
        return hiding(
            body, made, operands, partial(_text, definition.__name__, arguments, keywords)
        )

    return call


def hiding(
    body: Goal, made: set[Var], operands: Iterable[Expression], describe: Callable[[], str]
) -> Goal:
    """Holds when the body does for some labels of the variables made for it."""
    used = free_variables(body)
    hidden = tuple(filter(made.__contains__, used))
    free = tuple(filterfalse(made.__contains__, used))
    return Call(tuple(operands), body, hidden, free, describe)


@overload
def predicate(function: Callable[..., object], /) -> Callable[..., Goal]: ...
@overload
def predicate(function: Callable[..., object], first: Term, /, *others: Term) -> Goal: ...
def predicate(function: Callable[..., object], /, *terms: Term) -> Any:
    """The goal that a function of plain labels returns something true. Also a decorator."""
    if not callable(function):
        raise TypeError("predicate takes the function first, as in predicate(is_prime, x)")

    @wraps(function)
    def call(*arguments: Term) -> Goal:
        return Predicate(tuple(map(term, arguments)), function)

    return call(*terms) if terms else call


def _require_bounded(expansion: _Expansion, name: str) -> None:
    if expansion.depth >= MOST_DEPTH or expansion.calls >= MOST_CALLS:
        raise ValueError(
            f"the rule {name} goes past the limit of {MOST_DEPTH} levels or {MOST_CALLS:,} calls; "
            "end its recursion with a keyword-only counter, or use relation.closure()"
        )


def _as_terms(argument: Any) -> Any:
    """An argument as a term, or as a collection of terms. `_` is a variable of this call."""
    if argument is _:
        return Var("_")
    if isinstance(argument, Expression):
        return argument
    if isinstance(argument, np.ndarray):
        return np.fromiter(map(_as_terms, argument.flat), object).reshape(argument.shape)
    if isinstance(argument, list):
        return list(map(_as_terms, argument))
    if isinstance(argument, tuple) and any(
        isinstance(part, Expression) for part in spread(argument)
    ):
        return tuple(map(_as_terms, argument))
    return argument if callable(argument) else term(argument)


def _text(name: str, arguments: Iterable[Any], keywords: dict[str, Any]) -> str:
    plain = (value.tolist() if isinstance(value, np.ndarray) else value for value in arguments)
    words = [*map(repr, plain), *(f"{key}={value!r}" for key, value in keywords.items())]
    return f"{name}({', '.join(words)})"


def judge(function: Callable[..., object], *labels: Any) -> bool:
    """A predicate's verdict. As everywhere, a zero divisor makes it false."""
    try:
        return bool(function(*labels))
    except ZeroDivisionError:
        return False
