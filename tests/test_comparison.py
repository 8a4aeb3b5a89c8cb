"""Comparing backends, and the independent check of their answers."""

from itertools import product

import pytest
from random_goals import RandomGoals

from solver import Var, backends, compare, query
from solver.checking import Checker
from solver.deadline import Deadline

x, y = Var.array("v", 2, range(4))
ASKED = query(x < y)


class Tampered:
    """The reference backend, with a function applied to its list of batches."""

    def __init__(self, name, change):
        self.name, self._change = name, change

    def solve(self, model, search):
        yield from self._change(list(backends.load("dfs").solve(model, search)))


def broken(_batches):
    raise RuntimeError("out of\nluck")


def late(batches):
    yield from batches[:2]
    raise TimeoutError


@pytest.mark.parametrize("seed", range(150))
def test_the_checker_accepts_exactly_the_answers(seed):
    goals = RandomGoals(seed)
    asked = goals.query()
    checker = Checker(asked.inferred_domains(), Deadline())
    rows = product(*(goals.domains[variable] for variable in goals.shown))
    accepted = [
        row
        for row in rows
        if checker.accepts(asked.goals, dict(zip(goals.shown, row, strict=True)))
    ]
    assert sorted(accepted, key=repr) == goals.brute_force()


def test_a_comparison_reports_each_backend():
    comparison = compare(ASKED, count=True)
    assert [
        (run.backend, run.verdict, run.outcome.count, run.checked) for run in comparison.runs
    ] == [(name, "sat", 6, True) for name in ("native", "cpsat", "dfs", "python-constraint")]
    assert comparison.agreement == "agree"
    assert min(map(comparison.relative_time, comparison.runs)) == 1
    assert all(run.outcome.statistics.nodes is not None for run in comparison.runs)


def test_backends_take_options():
    runs = compare(ASKED, ["Native:order=input:values=down", ("dfs", {"values": "up"})]).runs
    assert [(run.backend, run.outcome.answers[0][x]) for run in runs] == [
        ("native:order=input:values=down", 2),
        ("dfs:values=up", 0),
    ]
    with pytest.raises(ValueError, match="cpsat cannot honour restarts"):
        compare(ASKED, ["cpsat:restarts=false"])


@pytest.mark.parametrize(
    ("change", "verdict", "agreement"),
    [
        (lambda batches: batches, "sat", "agree"),
        (lambda batches: batches[1:], "sat", "disagree"),
        (lambda batches: [], "unsat", "disagree"),
        (lambda batches: [*batches[1:], [[3, 3]]], "wrong", "disagree"),
        (lambda batches: [*batches[1:], batches[1]], "wrong", "disagree"),
        (broken, "error", "unconfirmed"),
        (late, "timeout", "unconfirmed"),
    ],
)
def test_a_faulty_backend_is_a_row(change, verdict, agreement):
    comparison = compare(ASKED, [Tampered("mine", change), "native"], count=True)
    assert (comparison.runs[0].verdict, comparison.agreement) == (verdict, agreement)
    assert comparison.runs[1].outcome.count == 6


def test_answers_found_before_a_timeout_refute_a_claim_of_none():
    contenders = [Tampered("none", lambda _: []), Tampered("late", late)]
    assert compare(ASKED, contenders, count=True).agreement == "disagree"
    assert compare(ASKED, contenders[1:], count=True).agreement == "unfinished"


def test_optima_are_compared():
    lazy = Tampered("lazy", lambda batches: [batch for batch in batches if batch[0][0] < 2])
    best = ASKED.maximizing(x)
    assert [run.outcome.objective for run in compare(best).runs] == [2] * 4
    assert compare(best, ["native", lazy]).agreement == "disagree"


def test_a_comparison_prints_a_line_for_each_run():
    lines = str(compare(query(Var("x", range(3))), ["native", "dfs"])).splitlines()
    assert [line.split(" in ")[0] for line in lines] == ["native: sat", "dfs: sat", "agree"]
