"""Expressions and goals: frozen trees that Python's operators build.

Nodes hash by identity, since `==` makes a goal.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from solver.encoding import finite_labels
from solver.labels import Labels

if TYPE_CHECKING:
    from solver.language.relations import Relation
    from solver.language.variables import Var

Term: TypeAlias = "Expression | Hashable"

_MOST_EXPONENT = 64
_PARENTHESES = (
    "&, | and ~ join goals, and bind tighter than comparisons; "
    "add parentheses, as in (x == 1) & (y == 2), and compare even a boolean variable"
)


def _arithmetic(name: str) -> tuple[Callable[[Any, Term], "Expression"], ...]:
    """An operator and its reflection."""
    return (lambda a, b: operation(name, a, b)), (lambda b, a: operation(name, a, b))


def _comparison(name: str) -> Callable[[Any, Term], "Goal"]:
    return lambda a, b: Comparison((term(a), term(b)), name)


class Expression:
    """Something that has a label once its variables do."""

    __slots__ = ()
    __array_ufunc__ = None  # So that a NumPy number on the left defers to our operators.
    __hash__ = object.__hash__
    is_pixlog_term = True
    operands: tuple["Expression", ...]

    __eq__, __ne__ = _comparison("=="), _comparison("!=")  # type: ignore[assignment]
    __lt__, __le__ = _comparison("<"), _comparison("<=")
    __gt__, __ge__ = _comparison(">"), _comparison(">=")
    __add__, __radd__ = _arithmetic("+")
    __sub__, __rsub__ = _arithmetic("-")
    __mul__, __rmul__ = _arithmetic("*")
    __floordiv__, __rfloordiv__ = _arithmetic("//")
    __mod__, __rmod__ = _arithmetic("%")

    def __neg__(self) -> "Expression":
        return operation("neg", self)

    def __abs__(self) -> "Expression":
        return operation("abs", self)

    def __pow__(self, exponent: Term) -> "Expression":
        times = exponent.label if isinstance(exponent, Constant) else exponent
        if not isinstance(times, Integral) or not 0 <= int(times) <= _MOST_EXPONENT:
            raise TypeError(f"an exponent must be a constant from 0 to {_MOST_EXPONENT}")
        return operation("*", *[self] * int(times)) if times else self * 0 + 1

    def is_in(self, labels: Iterable[Hashable]) -> "Goal":
        """Holds when this has one of the labels."""
        labels = labels.label if isinstance(labels, Constant) else labels  # As given to a rule.
        return Membership((term(self),), finite_labels(labels, f"the set for {self!r}"))

    def __truediv__(self, other: object) -> NoReturn:
        raise TypeError("arithmetic is on integers; use // or multiply both sides")

    __rtruediv__ = __truediv__

    def __and__(self, other: Any) -> "Goal":
        raise TypeError(_PARENTHESES)

    __rand__ = __or__ = __ror__ = __and__

    def __invert__(self) -> "Goal":
        raise TypeError(_PARENTHESES)

    def implies(self, other: "Goal") -> "Goal":
        raise TypeError(f"{self!r} is not a goal; compare it, as in (x == 1).implies(...)")

    def __xor__(self, other: object) -> NoReturn:
        raise TypeError(
            "there is no ^; write a != b for exactly one of two goals, and ** for a power"
        )

    __rxor__ = __xor__

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "goals and variables have no truth value; use &, | and ~ for and, or and not, "
            "(1 < x) & (x < 5) for 1 < x < 5, x.is_in(...) for in, "
            "all_of, any_of, minimum and maximum for all, any, min and max, "
            "and a list of goals to compare the cells of an array"
        )

    def __index__(self) -> NoReturn:
        raise TypeError(f"{self!r} has no value yet; to index by it, use element(items, {self!r})")

    def __repr__(self) -> str:
        from solver.language.printing import text_of

        return text_of(self)


class Wildcard(Expression):
    """Stands for any label, and never shows in an answer."""

    operands = ()

    def __reduce__(self) -> str:
        return "_"  # There is only one, even in a copy of a goal.


_ = Wildcard()


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Constant(Expression):
    label: Any
    operands = ()

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"a term has no {name}; a rule gets plain Python values only as keyword-only arguments"
        )


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Operation(Expression):
    """One of + - * // % neg abs minimum maximum, or:

    `div` and `mod`, which round towards zero, and `element`, whose first operand picks another.
    """

    operands: tuple[Expression, ...]
    name: str


class Goal(Expression):
    """Something that holds or not once its variables have labels. It counts as 1 or 0."""

    __slots__ = ()

    def __and__(self, other: "Goal") -> "Goal":
        return Conjunction((self, _joinable(other)))

    def __or__(self, other: "Goal") -> "Goal":
        return Disjunction((self, _joinable(other)))

    def __rand__(self, other: "Goal") -> "Goal":
        return _joinable(other) & self

    def __ror__(self, other: "Goal") -> "Goal":
        return _joinable(other) | self

    def __invert__(self) -> "Goal":
        return Negation((self,))

    def implies(self, other: "Goal") -> "Goal":
        return ~self | other


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Conjunction(Goal):
    operands: tuple[Goal, ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Disjunction(Goal):
    operands: tuple[Goal, ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Negation(Goal):
    operands: tuple[Goal]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Comparison(Goal):
    operands: tuple[Expression, Expression]
    name: str


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Membership(Goal):
    operands: tuple[Expression]
    labels: Labels


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Distinct(Goal):
    operands: tuple[Expression, ...]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Atom(Goal):
    """Holds when the operands match a row of the relation."""

    operands: tuple[Expression, ...]
    relation: "Relation"


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Predicate(Goal):
    """Holds when a Python function of the operands' labels returns something true."""

    operands: tuple[Expression, ...]
    function: Callable[..., object]


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Call(Goal):
    """Holds when some labels of its hidden variables make the body hold.

    The operands are the terms that it was given, and `free` the body's other variables.
    """

    operands: tuple[Expression, ...]
    body: Goal
    hidden: tuple["Var", ...]
    free: tuple["Var", ...]
    describe: Callable[[], str]


_integer = lru_cache(1024)(Constant)


def term(value: Term) -> Expression:
    """An expression as it is, and a label as a constant."""
    if type(value) is int:
        return _integer(value)
    if value is _:
        raise TypeError("_ stands only as an argument of a relation or a rule; use a variable")
    if isinstance(value, Expression):
        return value
    if isinstance(value, tuple) and any(isinstance(part, Expression) for part in value):
        raise TypeError(f"{value!r} is not a label, as it holds a variable; take its parts singly")
    try:
        hash(value)
    except TypeError:
        kind = type(value).__name__
        raise TypeError(f"expected a variable or a hashable label, not a {kind}") from None
    plain = isinstance(value, np.generic) and value.dtype.kind in "biufU"
    return Constant(value.item() if plain else value)  # type: ignore[attr-defined]


def operation(name: str, *values: Term) -> Expression:
    operands = tuple(map(term, values))
    for operand in operands[:1] if name == "element" else operands:
        if type(operand) is Constant and not isinstance(operand.label, int):
            raise TypeError(f"arithmetic needs integers, and {operand.label!r} is not one")
    return Operation(operands, name)


def require_goal(candidate: object) -> Goal:
    if isinstance(candidate, Goal):
        return candidate
    if isinstance(candidate, bool | np.bool_):
        remedy = (
            "Python decided it, so no variable was in it; all_of() always holds, any_of() never"
        )
    elif callable(candidate):
        remedy = "call it with its arguments"
    else:
        remedy = "compare it, as in x > 0, or use a relation, as in edge(x, y)"
    raise TypeError(f"{candidate!r} is not a goal; {remedy}")


def _joinable(other: object) -> Goal:
    if isinstance(other, Goal):
        return other
    if isinstance(other, Expression | int) and not isinstance(other, bool):
        raise TypeError(f"{other!r} is not a goal: {_PARENTHESES}")
    return require_goal(other)
