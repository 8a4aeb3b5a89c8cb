"""Listing answers case by case gives the same ones, however soon it starts or gives up."""

from itertools import product
from math import inf

import numpy as np
import pytest
from random_goals import RandomGoals
from random_models import rows_of

from solver import Relation, Var, all_of, cases, projection, query, rule, variables


@pytest.fixture(params=["cases", "turns", "giving up"])
def hasty(request, monkeypatch):
    """The whole loses its first turn at once, or after an answer."""
    turn, turns = cases._turn, iter([-1, 10**9] if request.param == "cases" else [0.5, 0.5, -1, -1])
    monkeypatch.setattr(
        cases,
        "_turn",
        lambda search, given: turn(search, given if given == inf else next(turns, given)),
    )
    monkeypatch.setattr(projection, "_FAILURES_AN_ANSWER", -1)
    if request.param == "giving up":
        monkeypatch.setattr(projection, "_REPEATS_AT_FIRST", -1)
        monkeypatch.setattr(projection, "_REPEATS_AN_ANSWER", 0)


@pytest.mark.usefixtures("hasty")
@pytest.mark.parametrize("seed", range(200))
def test_cases_match_brute_force(seed):
    goals = RandomGoals(seed)
    assert rows_of(goals.query().using("native")) == goals.brute_force()


def test_a_hard_case_does_not_hold_an_easy_one_up():
    weights = np.random.default_rng(1).integers(100, size=(7, 60))

    @rule
    def plan(kind):
        bits = Var.array("bit", 60, range(2))
        return ((kind == 1) & all_of(bits @ row == row.sum() // 2 for row in weights)) | (kind == 0)

    kind = Var("kind", range(2))
    asked = query(plan(kind)).using("native", timeout=60)
    assert (asked.first()[kind], asked.minimize(kind).optimal) == (0, True)


def test_trips_match_following_every_path():
    rows = np.random.default_rng(0).integers([60, 60, 300], size=(300, 3)).tolist()
    flight = Relation("flight", rows)

    @rule
    def trip(a, b, cost, *, legs):
        if legs == 1:
            return flight(a, b, cost)
        via, first, rest = variables("via first rest")
        onward = flight(a, via, first) & trip(via, b, rest, legs=legs - 1)
        return flight(a, b, cost) | (onward & (cost == first + rest))

    reached, expected = {(1, 0)}, set()
    for _leg in range(4):
        steps = product(reached, rows)
        reached = {(to, paid + price) for (at, paid), (start, to, price) in steps if start == at}
        expected |= reached
    city, cost = variables("city cost")
    asked = query(trip(1, city, cost, legs=4)).using("native")
    outcome = asked.run(limit=None)
    assert rows_of(outcome.answers) == sorted(expected, key=repr)
    assert outcome.statistics.failures < 10 * len(expected)
    assert asked.minimize(cost - city).value == min(paid - at for at, paid in expected)
    assert asked.maximize(cost).value == max(paid for _, paid in expected)
