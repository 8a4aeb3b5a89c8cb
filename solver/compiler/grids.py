"""A pattern's value for every combination of its variables' labels, worked out with NumPy."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solver.compiler.label_sets import require_no_overflow
from solver.compiler.shapes import Pattern
from solver.labels import LARGEST_INTEGER, Ascending

Grid: TypeAlias = NDArray[Any]

_TESTS: dict[str, Callable[..., Any]] = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "not": np.logical_not,
    "all": lambda *truths: reduce(np.logical_and, truths) if truths else np.True_,
    "any": lambda *truths: reduce(np.logical_or, truths) if truths else np.False_,
}
# Each operation's function, and the reach of its result given those of its operands.
_OPERATIONS: dict[str, tuple[Callable[..., Any], Callable[[list[int]], int]]] = {
    "+": (np.add, sum),
    "-": (np.subtract, sum),
    "*": (np.multiply, math.prod),
    "neg": (np.negative, max),
    "abs": (np.absolute, max),
    "minimum": (np.minimum, max),
    "maximum": (np.maximum, max),
    "//": (np.floor_divide, max),
    "%": (np.mod, max),
    "div": (lambda a, b, dtype: (a - np.fmod(a, b, dtype=dtype)) // b, max),
    "mod": (np.fmod, max),
}


class Cells(NamedTuple):
    """Arrays that broadcast to the grid, which has an axis for each variable."""

    values: Any
    reach: int
    """At least 1, and no less than the magnitude of any value."""
    defined: Any = None
    """Where there is a value; None for everywhere, as for any goal."""


def evaluate(pattern: Pattern, domains: Sequence[Ascending]) -> Cells:
    axes = [_axis(domain, len(domains) - 1 - at) for at, domain in enumerate(domains)]
    # Going backwards level by level, operands are used in the order in which they were made.
    made: deque[Cells] = deque()
    for name, detail in reversed(pattern):
        if name == "variable":
            made.append(axes[detail])
        elif name == "constant":
            made.append(Cells(_integer_type(abs(detail))(detail), abs(detail) or 1))
        else:
            operands = [made.popleft() for _ in range(1 if name == "in" else detail)]
            made.append(_apply(name, detail, operands[::-1]))
    return made.pop()


def _axis(domain: Ascending, later_axes: int) -> Cells:
    low, high = domain.bounds
    reach = max(1, -low, high)
    return Cells(domain.values.astype(_integer_type(reach)).reshape(-1, *[1] * later_axes), reach)


def _integer_type(reach: int) -> Any:
    return np.int32 if reach < 2**31 else np.int64


def _apply(name: str, detail: Any, operands: list[Cells]) -> Cells:
    if name == "element":
        return _picked(*operands)
    values, defined = [], None
    for operand in operands:
        values.append(operand.values)
        defined = _both(defined, operand.defined)
    if name not in _OPERATIONS:
        truth = np.isin(values[0], detail.values) if name == "in" else _TESTS[name](*values)
        return Cells(_both(truth, defined), 1)
    function, reach_of = _OPERATIONS[name]
    reach = reach_of([operand.reach for operand in operands])
    if reach > LARGEST_INTEGER:
        reach = reach_of([max(1, int(np.abs(value).max())) for value in values])
        require_no_overflow(reach)
    if name in ("//", "%", "div", "mod") and not values[1].all():
        defined = _both(defined, values[1] != 0)
        values[1] = np.where(values[1], values[1], 1)
    typed = partial(function, dtype=_integer_type(reach))
    result = typed(*values) if name in ("neg", "abs") else reduce(typed, values)
    return Cells(result, reach, defined)


def _both(one: Any, other: Any) -> Any:
    return other if one is None else one if other is None else one & other


def _picked(index: Cells, *items: Cells) -> Cells:
    defined = _both((index.values >= 0) & (index.values < len(items)), index.defined)
    reach = max((item.reach for item in items), default=1)
    if items and all(item.values.ndim == 0 and item.defined is None for item in items):
        constants = np.array([item.values for item in items])
        return Cells(constants.take(index.values, mode="clip"), reach, defined)
    picked: Any = np.int32(0)
    for position, item in enumerate(items):
        chosen = index.values == position
        picked = np.where(chosen, item.values, picked)
        if item.defined is not None:
            defined = defined & (item.defined | ~chosen)
    return Cells(picked, reach, defined)
