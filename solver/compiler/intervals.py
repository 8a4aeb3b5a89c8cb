"""Bounds on what an expression can be, given the domains known so far."""

from collections.abc import Callable, Iterable, Sequence
from functools import reduce

from solver.compiler.label_sets import Bounds, hull, integer_bounds, span, union
from solver.encoding import distinct_labels
from solver.labels import Labels
from solver.language.nodes import Constant, Expression, Goal, Operation
from solver.language.variables import Var
from solver.language.walking import linear_parts

_HOPELESS = 2**1024


class Estimator:
    """It remembers the bounds of shared parts, so it serves for one state of the domains."""

    def __init__(self, domain_of: Callable[[Var], Labels | None]) -> None:
        self._domain_of = domain_of
        self._known: dict[Expression, Bounds | None] = {}

    def labels(self, node: Expression) -> Labels | None:
        """At least the labels that node can have, or None if that is not yet known."""
        match node:
            case Var():
                return self._domain_of(node)
            case Constant(label):
                return distinct_labels([label])
            case Operation((_, *items), "element"):
                each = list(map(self.labels, items))
                return None if None in each else union(filter(None, each))
        bounds = self.bounds(node)
        return None if bounds is None else span(bounds)

    def bounds(self, node: Expression) -> Bounds | None:
        """None if some variable has no domain yet, or one that is not of integers."""
        if isinstance(node, Var):
            domain = self._domain_of(node)
            return None if domain is None else integer_bounds(domain)
        parts, constant = linear_parts((node, 1))
        for part in parts:
            if part not in self._known:
                self._known[part] = self._bounds_of_part(part)
        each = list(map(self._known.get, parts))
        if None in each:
            return None
        return weighted_sum(zip(filter(None, each), parts.values(), strict=True), constant)

    def _bounds_of_part(self, node: Expression) -> Bounds | None:
        if isinstance(node, Goal):
            return 0, 1
        if not isinstance(node, Operation) or node.name == "element":
            labels = self.labels(node)
            return None if labels is None else integer_bounds(labels)
        operands = list(map(self.bounds, node.operands))
        if None in operands:
            return None
        low, high = result_bounds(node.name, list(filter(None, operands)))
        # Other goals may yet narrow the operands, so this is not the place to refuse an overflow.
        return (low, high) if max(-low, high) < _HOPELESS else None


def weighted_sum(terms: Iterable[tuple[Bounds, int]], constant: int) -> Bounds:
    low = high = constant
    for (least, most), weight in terms:
        low += weight * (least if weight > 0 else most)
        high += weight * (most if weight > 0 else least)
    return low, high


def result_bounds(name: str, operands: Sequence[Bounds]) -> Bounds:
    lows, highs = zip(*operands, strict=True)
    match name:
        case "*":
            return reduce(_product, operands)
        case "abs":
            return max(0, lows[0], -highs[0]), max(-lows[0], highs[0])
        case "minimum":
            return min(lows), min(highs)
        case "maximum":
            return max(lows), max(highs)
        case "//" | "div":
            return _quotient(*operands, towards_zero=name == "div")
        case "%":
            return min(0, lows[1] + 1), max(0, highs[1] - 1)
    most = max(1, -lows[1], highs[1]) - 1
    return max(-most, min(0, lows[0])), min(most, max(0, highs[0]))


def _product(left: Bounds, right: Bounds) -> Bounds:
    corners = [a * b for a in left for b in right]
    return min(corners), max(corners)


def _quotient(dividend: Bounds, divisor: Bounds, *, towards_zero: bool) -> Bounds:
    extremes = [d for d in (*divisor, -1, 1) if d and divisor[0] <= d <= divisor[1]] or [1]
    return hull(
        [(a // d, -(-a // d) if towards_zero else a // d) for a in dividend for d in extremes]
    )
