"""The paths of the native engine that small models do not reach."""

import signal
import threading
import tracemalloc
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from random_models import large_model, pigeons, rows_of, small_model, tight_query

from solver import Relation, Var, query, variables
from solver.native import engine, labeling, layout


@pytest.fixture(params=["as shipped", "restless", "masks", "row lists"])
def tuning(request, monkeypatch):
    """Settings that change the route to the answers, and never the answers."""
    if request.param == "restless":
        monkeypatch.setattr(engine, "_WORK_BETWEEN_PAUSES", 3)
        monkeypatch.setattr(labeling, "_FIRST_PLAIN_RUN", 1)
        monkeypatch.setattr(labeling, "_FIRST_LEARNING_RUN", 2)
        monkeypatch.setattr(layout, "_SMALLEST_BLOCK", 1)
    if request.param in ("masks", "row lists"):
        monkeypatch.setattr(layout, "_MOST_PACKED_ROWS", 0)
    if request.param == "row lists":
        monkeypatch.setattr(layout, "_MOST_MASKED_LABELS", 0)


@pytest.mark.usefixtures("tuning")
@pytest.mark.parametrize("seed", range(60))
def test_large_tables_match_a_join(seed):
    asked, expected = large_model(seed)
    assert rows_of(asked) == expected


@pytest.mark.usefixtures("tuning")
@pytest.mark.parametrize("seed", range(40))
def test_searches_that_fail_often_match_depth_first_search(seed):
    asked = tight_query(seed)
    assert rows_of(asked) == rows_of(asked.using("dfs"))


def consistent_domains(model):
    """Drop labels until each has, in every goal, a labelling of that goal that holds."""
    domains = {variable: set(labels) for variable, labels in model.domains.items()}
    for _pass in range(sum(map(len, domains.values()))):
        for use in model.uses:
            scope = list({term: None for term in use.arguments if isinstance(term, Var)})
            rows = product(*(domains[variable] for variable in scope))
            rows = [row for row in rows if use.holds(dict(zip(scope, row, strict=True)))]
            if not rows:
                return {variable: set() for variable in domains}
            domains.update(zip(scope, map(set, zip(*rows, strict=True)), strict=True))
    return domains


@pytest.mark.usefixtures("tuning")
@pytest.mark.parametrize("seed", range(100))
def test_propagation_reaches_arc_consistency(seed):
    model = small_model(seed)
    expected = consistent_domains(model)
    found = model.query().domains()
    assert {variable: set(labels) for variable, labels in found.items()} == {
        variable: expected[variable] for variable in model.shown
    }


@pytest.mark.parametrize("seed", range(10))
def test_intervals_respect_forbidden_rows(seed, monkeypatch):
    monkeypatch.setattr(layout, "_MOST_LISTED_FOR_TABLES", 0)
    rows = np.random.default_rng(seed).integers([70, 2], size=(65, 2)).tolist()
    x, y = Var("x", range(-1, 69)), Var("y", range(2))
    asked = query(~Relation("r", rows)(x, y))
    expected = {row for row in product(range(-1, 69), range(2)) if list(row) not in rows}
    assert rows_of(asked) == sorted(expected, key=repr)
    assert asked.select(x).count() == len({row[0] for row in expected})
    assert asked.select(y).count() == 2


def test_a_wide_variable_does_not_delay_a_refutation():
    wide = Var("wide", range(10**15))
    assert pigeons(5).where(wide).select(wide).using("native", timeout=60).first() is None


def test_a_long_propagation_outgrows_the_trail():
    chain = [Var(f"v{number}") for number in range(120)]
    less = Relation("less", [(low, high) for high in range(120) for low in range(high)])
    asked = query(*(less(*pair) for pair in pairwise(chain)))
    assert list(asked.domains().values()) == [[number] for number in range(120)]
    assert rows_of(asked) == [tuple(range(120))]


def test_the_trail_does_not_grow_with_the_width_of_a_range():
    def peak_bytes(width):
        x, y = variables("x y", range(width))
        tracemalloc.start()
        try:
            assert query(x + y == width).using("native").count() == width - 1
            assert query(2 * x < 3 * y, 3 * y < 2 * x).using("native").count() == 0
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(2_000_000) < 2 * peak_bytes(200_000)


def test_ctrl_c_stops_a_search():
    asked = pigeons(70).using("native", timeout=60)
    asked.domains()
    interrupt = threading.Timer(0.05, signal.raise_signal, [signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):  # noqa: PT012
        interrupt.start()
        asked.first()


def test_a_key_column_takes_memory_in_proportion():
    def peak_bytes(row_count):
        rows = np.random.default_rng(0).integers(50, size=(row_count, 5))
        rows[:, 2] = np.arange(row_count)
        tracemalloc.start()
        try:
            assert query(Relation("r", rows)(*variables("a b key d e"))).count() == row_count
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(200_000) < 12 * peak_bytes(20_000)


def test_learning_refutes_a_ring_of_parities():
    count = 60
    bit = Var.array("bit", 3 * count, range(2))
    even, odd = (
        Relation("parity", [row for row in product(range(2), repeat=3) if sum(row) % 2 == rest])
        for rest in range(2)
    )
    # Each bit is in two of the goals, so their parities cannot add up to an odd number.
    rungs = [*bit[2 * count :], *bit[2 * count :][::-1]]
    goals = [
        (even if at else odd)(bit[at], bit[(at + 1) % (2 * count)], rung)
        for at, rung in enumerate(rungs)
    ]
    outcome = query(goals).using("native", timeout=60).run()
    assert (outcome.status, outcome.statistics.failures < 10_000) == ("unsat", True)


@pytest.mark.parametrize("step", [1, 100])
def test_a_clique_of_pairs_is_refuted_by_counting(step):
    birds = Var.array("bird", 40, range(0, 39 * step, step))
    outcome = query(a != b for a, b in combinations(birds, 2)).using("native", timeout=60).run()
    assert (outcome.status, outcome.statistics.failures < 100_000) == ("unsat", True)


@pytest.mark.parametrize("seed", range(20))
def test_knapsacks_match_dynamic_programming(seed):
    weights, values = np.random.default_rng(seed).integers(-5, 60, size=(2, 50))
    weights, room = abs(weights), 400 + seed
    best = np.zeros(room + 1, int)
    for weight, value in zip(weights.repeat(2), values.repeat(2), strict=True):
        best[weight:] = np.maximum(best[weight:], best[: room + 1 - weight] + value)
    taken = Var.array("taken", 50, range(3))
    asked = query(taken @ weights <= room).using("native", timeout=60)
    assert asked.maximize(taken @ values).value == best[-1]


@pytest.mark.parametrize("seed", range(6))
def test_long_tables_that_sit_out_still_hold(seed):
    random, bits = np.random.default_rng(seed), Var.array("bit", 15, range(2))
    every = np.array(list(product(range(2), repeat=15)))
    allowed = random.random((2,) * 11) < 0.8
    relation, holds, goals = Relation("r", np.argwhere(allowed)), True, []
    for _table in range(30):
        scope = random.choice(15, 11, replace=False)
        goals.append(relation(*bits[scope]))
        holds &= allowed[tuple(every[:, scope].T)]
    assert sorted(query(bits, goals).using("native").to_array().tolist()) == every[holds].tolist()


def test_free_variables_are_counted_and_listed_in_full():
    sizes = [64, 3, 63, 2, 5]
    terms = [Var(f"v{number}", range(0, 2 * size, 2)) for number, size in enumerate(sizes)]
    asked = query(terms, terms[1] < terms[4]).using("native")
    expected = [
        row for row in product(*(range(0, 2 * size, 2) for size in sizes)) if row[1] < row[4]
    ]
    assert sorted(map(tuple, asked.to_array().tolist())) == expected
    outcome = asked.run(limit=0, count=True)
    assert (outcome.count, outcome.statistics.nodes < len(expected) / 100) == (len(expected), True)


def test_a_query_has_no_truth_value():
    with pytest.raises(TypeError, match=r"\.first\(\)"):
        bool(query(Var("x", range(3)) > 5))
