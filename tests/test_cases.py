"""Listing answers case by case gives the same ones, however soon it starts or gives up."""

from itertools import product

import numpy as np
import pytest
from random_goals import RandomGoals
from random_models import rows_of

from solver import Relation, projection, query, rule, variables


@pytest.mark.parametrize("most_repeats", [-1, 2, 10**6])
@pytest.mark.parametrize("seed", range(200))
def test_cases_match_brute_force(seed, most_repeats, monkeypatch):
    monkeypatch.setattr(projection, "_FAILURES_AT_FIRST", -(10**6))
    monkeypatch.setattr(projection, "_REPEATS_AT_FIRST", most_repeats)
    monkeypatch.setattr(projection, "_REPEATS_AN_ANSWER", 0)
    goals = RandomGoals(seed)
    assert rows_of(goals.query().using("native")) == goals.brute_force()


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
    assert outcome.statistics.failures < len(expected)
    assert asked.minimize(cost - city).value == min(paid - at for at, paid in expected)
    assert asked.maximize(cost).value == max(paid for _, paid in expected)
