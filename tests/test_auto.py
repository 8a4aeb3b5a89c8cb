"""The race between the native engine and CP-SAT."""

import gc
import threading
from itertools import combinations, islice

import pytest
from random_goals import RandomGoals
from random_models import rows_of

from solver import Var, predicate, query
from solver.backends import auto
from solver.native import engine as native


@pytest.fixture
def stuck_native(monkeypatch):
    def stall(model, search):
        while True:
            search.deadline.check()
        yield

    monkeypatch.setattr(auto, "HEAD_START_SECONDS", 0)
    monkeypatch.setattr(native, "solve", stall)
    monkeypatch.setattr(native, "improve", stall)


@pytest.mark.parametrize("seed", range(30))
def test_either_winner_gives_the_same_answers(seed, monkeypatch):
    monkeypatch.setattr(auto, "HEAD_START_SECONDS", 0)
    goals = RandomGoals(seed)
    assert rows_of(goals.query()) == goals.brute_force()


@pytest.mark.usefixtures("stuck_native")
def test_cpsat_takes_over_a_search_and_an_optimisation():
    x, y = Var.array("v", 2, range(9))
    asked = query(x + y == 9, x < y)
    outcome = asked.run(limit=None)
    assert (outcome.count, outcome.statistics.solved_by) == (4, "cpsat")
    assert (asked.maximize(x).value, asked.maximize(x).optimal) == (4, True)
    assert asked.where(x > y).first() is None


@pytest.mark.usefixtures("stuck_native")
def test_options_and_python_checks_keep_it_native():
    digits = Var.array("digit", 7, range(10))
    for asked in (
        query(digits).using(timeout=0.3, seed=1),
        query(predicate(lambda *row: True, *digits)).using(timeout=0.3),
    ):
        with pytest.raises(TimeoutError):
            asked.first()


@pytest.mark.parametrize("seed", range(30))
def test_cpsat_takes_over_in_the_middle(seed, monkeypatch):
    solve = native.solve

    def stall_after_one_batch(model, search):
        racing = isinstance(search.deadline, auto._Race)
        yield from islice(solve(model, search), 1 if racing else None)
        while racing:
            search.deadline.check()

    monkeypatch.setattr(auto, "HEAD_START_SECONDS", 0.01)
    monkeypatch.setattr(native, "solve", stall_after_one_batch)
    goals = RandomGoals(seed)
    assert rows_of(goals.query()) == goals.brute_force()


@pytest.mark.parametrize("seed", range(120))
def test_lean_cpsat_matches_brute_force(seed):
    goals = RandomGoals(seed)
    assert rows_of(goals.query().using("cpsat", lean=True)) == goals.brute_force()


def test_an_easy_query_stays_native():
    birds = Var.array("bird", 4, range(3))
    outcome = query(a != b for a, b in combinations(birds, 2)).run()
    assert (outcome.status, outcome.count, outcome.statistics.solved_by) == ("unsat", 0, "native")
    assert outcome.statistics.failures > 0


@pytest.mark.usefixtures("stuck_native")
def test_dropping_the_answers_stops_cpsat():
    threads = set(threading.enumerate())
    gc.disable()
    try:
        assert next(iter(query(Var.array("digit", 12, range(10)))))
        for thread in set(threading.enumerate()) - threads:
            thread.join(30)
        assert set(threading.enumerate()) <= threads
    finally:
        gc.enable()
