"""Bounds on a linear cost, each from one inequality on the same variables, as in a knapsack.

Adding the right multiple of the inequality to the cost gives a sum that is as tight as their
linear relaxation. The engine propagates it like any other.
"""

from dataclasses import replace
from fractions import Fraction

from solver.deadline import Deadline
from solver.labels import LARGEST_INTEGER
from solver.model import Linear, Model

_MOST_BOUNDS = 8
_FEWEST_TERMS = 8

Terms = dict[int, int]


def with_cost_bounds(model: Model, cost: int, deadline: Deadline) -> tuple[Model, list[int]]:
    """The model with those sums added, and the variables that are cheapest at their highest."""
    sums = [one for one in model.constraints if isinstance(one, Linear) and one.guard is None]
    definition = next((one for one in sums if _defines(one, cost)), None)
    if definition is None:
        return model, []
    sign = -definition.weights[definition.scope.index(cost)]
    prices, constant = _terms(definition, sign), sign * definition.low
    bounds: list[Linear] = []
    for one in sums:
        deadline.check()
        is_long = len(one.scope) >= max(_FEWEST_TERMS, len(prices) // 2)
        for side, limit in ((1, one.high), (-1, -one.low)):
            if is_long and cost not in one.scope and len(bounds) < _MOST_BOUNDS:
                bounds += _bound(model, prices, constant, _terms(one, side), limit)
    guide = _terms(bounds[0], 1) if bounds else prices
    highest = [number for number, price in guide.items() if price < 0 and number != cost]
    return replace(model, constraints=(*model.constraints, *bounds)) if bounds else model, highest


def _defines(linear: Linear, cost: int) -> bool:
    return linear.low == linear.high and abs(_terms(linear, 1).get(cost, 0)) == 1


def _terms(linear: Linear, sign: int) -> Terms:
    return {n: sign * weight for n, weight in zip(linear.scope, linear.weights, strict=True)}


def _bound(model: Model, prices: Terms, constant: int, loads: Terms, limit: int) -> list[Linear]:
    """The prices add up to the constant, and the loads to at most the limit."""
    rate = _critical_rate(model, prices, loads, limit)
    if not rate:
        return []
    mixed = {
        number: rate.denominator * prices.get(number, 0) + rate.numerator * loads.get(number, 0)
        for number in prices | loads
    }
    terms = {number: weight for number, weight in mixed.items() if weight}
    reach = sum(abs(w) * max(1, *map(abs, _ends(model, n))) for n, w in terms.items())
    high = rate.denominator * constant + rate.numerator * limit
    fits = max(reach, abs(high)) <= LARGEST_INTEGER
    return [Linear(tuple(terms), tuple(terms.values()), min(-reach, high), high)] if fits else []


def _critical_rate(model: Model, prices: Terms, loads: Terms, limit: int) -> Fraction | None:
    """The lowest price on load at which the cheapest choice of each variable keeps the limit."""
    excess, switches = -limit, []
    for number, load in loads.items():
        price = prices.get(number, 0)
        lightest, heaviest = sorted(load * end for end in _ends(model, number))
        excess += heaviest if price * load < 0 else lightest
        if price * load < 0:
            switches.append((Fraction(-price, load), heaviest - lightest))
    for rate, relief in sorted(switches) if excess > 0 else ():
        excess -= relief
        if excess <= 0:
            return rate
    return None


def _ends(model: Model, number: int) -> tuple[int, int]:
    numbers = model.numbers(number)
    return numbers[0], numbers[-1]
