"""Every backend gives exactly the answers of brute force."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, islice

import pytest
from random_models import large_model, pigeons, rows_of, small_model

from solver import Relation, Var, query, variables


def all_different_query():
    five = variables("a b c d e", range(6))
    same = Relation("same", [(value, value) for value in range(6)])
    return query(*five, *(~same(x, y) for x, y in combinations(five, 2)))


@pytest.mark.parametrize("seed", range(250))
def test_answers_match_brute_force(backend, seed):
    model = small_model(seed)
    asked, expected = model.query().using(backend), model.brute_force()
    assert rows_of(asked) == expected
    assert asked.count() == len(expected)


@pytest.mark.parametrize("seed", range(8))
def test_answers_match_a_join(backend, seed):
    asked, expected = large_model(seed)
    assert rows_of(asked.using(backend)) == expected


@pytest.mark.parametrize("seed", range(30))
def test_exact_domains_are_the_labels_in_some_answer(backend, seed):
    model = small_model(seed)
    expected = model.brute_force()
    found = model.query().using(backend).domains(exact=True)
    assert [set(found[variable]) for variable in model.shown] == [
        {row[position] for row in expected} for position in range(len(model.shown))
    ]


def test_a_repeated_variable_takes_one_label(backend):
    p = Var("p")
    assert query(Relation("r", [(5, 6), (7, 5)])(p, p)).using(backend).first() is None


def test_an_empty_table_allows_and_forbids_nothing(backend):
    x, empty = Var("x", range(1, 4)), Relation("r", [])
    assert query(empty(x)).using(backend).count() == 0
    assert query(~empty(x)).using(backend).count() == 3


def test_a_ground_query_has_one_empty_answer_or_none(backend):
    r = Relation("r", [(1, 2)])
    assert list(query(r(1, 2)).using(backend)) == [{}]
    assert query(r(1, 2)).using(backend).first()
    assert query(r(2, 1)).using(backend).count() == 0


def test_enumeration_is_complete(backend):
    assert all_different_query().using(backend).count() == 720


def test_hidden_variables_do_not_multiply_answers(backend):
    many = [Var(f"v{number}", range(10)) for number in range(30)]
    assert rows_of(query(*many).select("v7").using(backend)) == [(value,) for value in range(10)]


def test_taking_a_few_answers_leaves_no_search_running(backend):
    threads = threading.active_count()
    many = [Var(f"v{number}", range(10)) for number in range(30)]
    assert len(set(islice(query(*many).using(backend), 3))) == 3
    assert threading.active_count() == threads


def test_an_open_iterator_does_not_hold_up_exit(backend):
    program = (
        "from solver import *\n"
        f"answers = iter(query(*variables('a b c d', range(99))).using({backend!r}))\n"
        "print(len(next(answers)))"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=200)
    assert (done.returncode, done.stdout.split()) == (0, [b"4"])


def test_a_timeout_is_not_an_answer(backend):
    many = query(*(Var(f"v{number}", range(10)) for number in range(30)))
    with pytest.raises(TimeoutError, match=r"0\.01 s"):
        many.using(backend, timeout=0.01).count()


@pytest.mark.parametrize("backend", ["native", "dfs"])
def test_a_timeout_is_not_a_refutation(backend):
    with pytest.raises(TimeoutError):
        pigeons(70).using(backend, timeout=0.01).first()


@pytest.mark.parametrize("backend", ["auto", "native", "cpsat", "dfs"])
def test_a_wide_range_is_not_spelled_out(backend):
    x, y = Var("x", range(10**15)), Var("y", "ab")
    banned = Relation("banned", [(0, "a"), (0, "b"), (1, "a"), (10**14, "b")])
    answers = list(islice(query(~banned(x, y)).using(backend), 5))
    assert len(set(answers)) == 5
    assert not {(answer[x], answer[y]) for answer in answers} & set(banned)


def test_iterators_interleave_and_run_in_threads(backend):
    asked = all_different_query().using(backend)
    expected = rows_of(asked)
    assert all(one == other for one, other in zip(asked, asked, strict=True))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(rows_of, [asked] * 3)) == [expected] * 3


def test_answers_carry_names_and_labels(backend):
    cell = [[Var(f"cell[{r}][{c}]", ["red", "blue"]) for c in range(2)] for r in range(2)]
    differ = Relation("differ", [("red", "blue"), ("blue", "red")])
    lines = [*cell, *zip(*cell, strict=True)]
    assert sorted(map(repr, query(*(differ(*line) for line in lines)).using(backend))) == [
        "Answer(cell[0][0]='blue', cell[0][1]='red', cell[1][0]='red', cell[1][1]='blue')",
        "Answer(cell[0][0]='red', cell[0][1]='blue', cell[1][0]='blue', cell[1][1]='red')",
    ]
