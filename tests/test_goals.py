"""Goal trees against brute force, and the cases that other tools got wrong."""

from contextlib import suppress
from itertools import combinations, islice, pairwise, permutations, product

import numpy as np
import pytest
from random_goals import PlainGoals, RandomGoals
from random_models import in_order, rows_of

import solver
from solver import (
    Relation,
    Var,
    _,
    all_different,
    all_of,
    any_of,
    element,
    maximum,
    predicate,
    query,
    rule,
    variables,
)
from solver.compiler import builder, predicates, shapes, tabulation
from solver.language import rules
from solver.native import engine, labeling, layout

WIDE = range(10**9 + 1)
x, y, z = variables("x y z", WIDE)


@pytest.fixture(params=["tabulated", "taken apart"])
def route(request, monkeypatch):
    """Small goals become tables. Without that, they take the route of large ones."""
    if request.param == "taken apart":
        monkeypatch.setattr(shapes, "MOST_NODES", 0)
        monkeypatch.setattr(builder, "MOST_REIFIED_CELLS", 0)
        monkeypatch.setattr(predicates, "MOST_CALLS", 0)


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("seed", range(120))
def test_answers_match_brute_force(backend, seed):
    goals = RandomGoals(seed)
    assert rows_of(goals.query().using(backend)) == goals.brute_force()


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("seed", range(120, 150))
def test_optima_match_brute_force(backend, seed):
    goals = RandomGoals(seed)
    cost, value = goals.expression(2)
    costs = []
    for labels in goals.solutions():
        with suppress(ZeroDivisionError, KeyError):
            costs.append(value(labels))
    asked = goals.query().using(backend)
    lowest, highest = asked.minimize(cost), asked.maximize(cost)
    assert (lowest.value, highest.value) == (min(costs, default=None), max(costs, default=None))
    assert bool(lowest) == lowest.optimal == bool(costs)
    assert not lowest or tuple(lowest.answer.values()) in goals.brute_force()


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("seed", range(150, 450))
def test_native_with_intervals_pauses_and_restarts(seed, monkeypatch):
    monkeypatch.setattr(layout, "_MOST_BITS", 2)
    monkeypatch.setattr(layout, "_affordable", lambda _: 0)
    monkeypatch.setattr(engine, "_WORK_BETWEEN_PAUSES", 3)
    monkeypatch.setattr(labeling, "_FIRST_PLAIN_RUN", 1)
    goals = RandomGoals(seed)
    assert rows_of(goals.query().using("native")) == goals.brute_force()


@pytest.mark.parametrize("seed", range(450, 500))
@pytest.mark.parametrize("order", ["wdeg", "ff", "input", "random"])
def test_labeling_options_keep_the_answers_and_repeat(seed, order):
    goals = RandomGoals(seed)
    options = {"order": order, "values": ["up", "down", "random"][seed % 3], "seed": seed}
    asked = goals.query().using("native", restarts=seed % 2 == 0, **options)
    assert rows_of(asked) == goals.brute_force()
    assert list(asked) == list(asked)


@pytest.mark.parametrize("backend", ["auto", "native", "dfs"])
@pytest.mark.parametrize("values", ["up", "down"])
def test_input_order_is_lexicographic(backend, values):
    x, y = Var("x", range(100)), Var("y", range(5))
    rows = [(b, a) for b, a in product(range(5), range(100)) if a + b > 50]
    asked = query(x + y > 50).select(y, x).using(backend, order="input", values=values)
    assert asked.to_array().tolist() == sorted(map(list, rows), reverse=values == "down")


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("seed", range(150))
def test_plain_goals_match_brute_force(backend, seed):
    goals = PlainGoals(seed)
    assert rows_of(goals.query().using(backend)) == goals.brute_force()


@pytest.mark.parametrize("seed", range(60))
def test_large_grids_match_brute_force(seed, monkeypatch):
    monkeypatch.setattr(tabulation, "MOST_CELLS", 12)
    goals = RandomGoals(seed)
    assert rows_of(goals.query().using("native")) == goals.brute_force()


def test_a_long_clause_is_one_forbidden_row():
    values = Var.array("value", 40, range(3))
    (clause,) = (
        query(any_of(value != at % 3 for at, value in enumerate(values))).model().constraints
    )
    assert (clause.forbidding, clause.rows().tolist()) == (True, [[at % 3 for at in range(40)]])


def test_counted_conditions_share_one_unguarded_table():
    values = Var.array("value", 9, range(20))
    *truths, _sum = query(sum(value == 3 for value in values) == 2).model().constraints
    assert {(len(table.scope), table.guard, table.facts) for table in truths} == {
        (2, None, truths[0].facts)
    }


def test_arithmetic_is_exact_around_32_bits(backend):
    labels = [-(2**31), -46341, 46341, 2**30, 2**31 - 1]
    a, b = Var("a", labels), Var("b", labels[1:4])
    expected = [(p, q) for p, q in product(labels, labels[1:4]) if abs(p) + q * q - p > 2**31]
    assert rows_of(query(abs(a) + b * b - a > 2**31).using(backend)) == in_order(expected)


def test_a_negated_rule_may_negate_another_about_its_local(backend):
    @rule
    def has_exit(node):
        return EDGE(node, Var("next")) & (node != "b")

    @rule
    def leads_to_dead_end(node):
        step = Var("step")
        return EDGE(node, step) & ~has_exit(step)

    node = Var("node", "abcd")
    assert rows_of(query(~leads_to_dead_end(node)).using(backend)) == [("b",), ("c",), ("d",)]


def test_a_guard_does_not_multiply_answers(backend):
    x = Var("x", range(3))
    assert query((x <= 1) | (x >= 1)).using(backend).count() == 3


def test_all_different_is_enumerated_whole(backend):
    assert query(all_different(Var.array("v", 5, range(6)))).using(backend).count() == 720


def test_a_sum_keeps_its_valid_values(backend):
    (a, b), c = variables("a b", [2, 4]), Var("c", [6])
    assert rows_of(query(a + b == c).select(a, b).using(backend)) == [(2, 4), (4, 2)]


def test_division_rounds_down(backend):
    v = Var("v", range(-4, 5))
    assert sorted(answer[v] for answer in query(v // 3 == -1).using(backend)) == [-3, -2, -1]


def test_goal_order_never_changes_the_answers(backend):
    x, y = variables("x y")
    for goals in permutations([y == x + 2, y < 6, x > 1, x.is_in(range(10))]):
        assert rows_of(query(*goals).select(x, y).using(backend)) == [(2, 4), (3, 5)]


def test_a_zero_divisor_is_false_and_its_negation_true(backend):
    d = Var("d", range(3))
    assert query(6 // d >= 0).using(backend).count() == 2
    assert rows_of(query(~(6 // d >= 0)).using(backend)) == [(0,)]
    assert rows_of(query(~(element([5, 5], d) == 5)).using(backend)) == [(2,)]


def test_domains_unite_over_branches_and_cross_equalities(backend):
    colour, size, area = variables("colour size area")
    sizes = Relation("sizes", [(2,), (3,)])
    asked = query(((colour == "red") & sizes(size)) | ((colour == "blue") & (size == 5)))
    asked = asked.where(size * size == area + 1).select(colour, area).using(backend)
    assert rows_of(asked) == [("blue", 24), ("red", 3), ("red", 8)]


def test_a_local_with_no_value_fails_only_its_branch(backend):
    @rule
    def small_or_listed(value):
        local, empty = Var("local"), Var("empty", [])
        listed = Relation("nothing", [])(local) & (value == local + 1)
        return listed | (value == empty) | (value < 1)

    assert rows_of(query(small_or_listed(Var("x", range(3)))).using(backend)) == [(0,)]


EDGE = Relation("edge", [("a", "b"), ("b", "c"), ("c", "a"), ("d", "a")])


@rule
def reach(start, end):
    step = Var("step")
    return EDGE(start, end) | (EDGE(start, step) & reach(step, end))


@rule
def within(start, end, *, steps):
    step = Var("step")
    further = EDGE(start, step) & within(step, end, steps=steps - 1) if steps > 1 else any_of()
    return EDGE(start, end) | further


def test_recursion_is_bounded_or_named(backend):
    x = Var("x")
    with pytest.raises(ValueError, match=r"the rule reach .*closure\(\)"):
        reach("a", x)
    for goal in (EDGE.closure()("a", x), within("a", x, steps=3)):
        assert rows_of(query(goal).using(backend)) == [("a",), ("b",), ("c",)]
    assert rows_of(query(EDGE(x, _), ~within(x, x, steps=3)).using(backend)) == [("d",)]


def test_the_deepest_recursion_allowed_works():
    assert query(within("d", Var("x"), steps=rules.MOST_DEPTH)).count() == 3


def test_a_rule_that_branches_without_end_is_named(monkeypatch):
    @rule
    def tree(x, *, depth):
        return tree(x, depth=depth - 1) | tree(x, depth=depth - 1) if depth else x == 0

    monkeypatch.setattr(rules, "MOST_CALLS", 500)
    with pytest.raises(ValueError, match="the rule tree"):
        tree(1, depth=50)


def test_rules_take_constants_lists_and_the_wildcard():
    @rule
    def ascending(first, others):
        return all_of(a < b for a, b in pairwise([first, *others]))

    @rule
    def loop(node):
        return EDGE(node, node)

    x = Var("x", range(9))
    assert rows_of(query(ascending(1, [2, x, 5]))) == [(3,), (4,)]
    assert query(loop(_)).count() == 0


@pytest.mark.parametrize("seed", range(20))
def test_closure_matches_repeated_joining(seed):
    pairs = set(map(tuple, np.random.default_rng(seed).integers(9, size=(seed, 2)).tolist()))
    expected = set(pairs)
    for _round in range(9):
        expected |= {(a, d) for a, b in expected for c, d in pairs if b == c}
    assert sorted(Relation("r", sorted(pairs)).closure()) == sorted(expected)


def test_a_predicate_too_large_to_tabulate_is_called_in_search(backend):
    digits = Var.array("digit", 6, range(10))
    ordered = [a < b for a, b in pairwise(digits)]
    asked = query(predicate(lambda *row: sum(row) == 17, *digits), ordered).using(backend)
    assert rows_of(asked) == [(0, 1, 2, 3, 4, 7), (0, 1, 2, 3, 5, 6)]


def test_booleans_count_and_fractions_compare(backend):
    a, b = variables("a b", [False, True])
    x = Var("x", range(10**4))
    asked = query(a + b == 1, x < 1.5, x > 0.5, x == a).using(backend)
    assert [repr(answer) for answer in asked] == ["Answer(a=True, b=False, x=1)"]


def test_a_timeout_keeps_the_best_answer_without_calling_it_optimal():
    marks = Var.array("mark", 16, range(600))
    gaps = [later - earlier for earlier, later in combinations(marks, 2)]
    ruler = query([a < b for a, b in pairwise(marks)], all_different(gaps))
    ruler.using("native").first()
    best = ruler.using("native", timeout=1.5).minimize(maximum(marks))
    assert (best.optimal, best.value) == (False, max(best.answer.values()))
    with pytest.raises(TimeoutError):
        ruler.using("native", timeout=0).minimize(maximum(marks))


def test_shared_parts_are_read_once():
    a, b = variables("a b", range(3))
    for _step in range(60):
        a, b = b, a + b
    assert query(b == 2504730781961).count() == 1
    square = Var("n", range(7))
    for _step in range(40):
        square = square * square % 7
    assert sorted(query(x == square).select(x).to_array().flat) == [0, 1, 2, 4]


def test_shared_goals_are_read_once():
    bits = Var.array("bit", 36, range(2))
    at_least = [all_of(), *[any_of()] * 18]
    for bit in bits:
        at_least[1:] = [more | (fewer & (bit == 1)) for fewer, more in pairwise(at_least)]
    twice = at_least[18]
    for _step in range(60):
        twice &= twice
    assert query(twice, [bit == 0 for bit in bits[:18]]).count() == 1


def test_times_and_booleans_are_labels_like_any_other():
    days = list(np.array(["2020-01-01", "2020-01-02"], "datetime64[D]"))
    day, flag = Var("day", days), Var("flag", [False, True])
    assert [answer[day] for answer in query(day == days[0])] == days[:1]
    assert query(all_different(x, flag), x < 2).count() == 2


def test_using_keeps_what_it_is_not_told():
    asked = query(x).using("native", timeout=5, seed=1)
    assert (asked.using("dfs").timeout, asked.using("dfs").options) == (5, {})
    assert (asked.using(timeout=None).backend, asked.using(timeout=1).options) == (
        "native",
        {"seed": 1},
    )


def test_long_sums_and_chains_need_no_recursion():
    bits = Var.array("bit", 3000, range(2))
    some = bits[0] == 1
    for bit in bits[1:]:
        some |= bit == 1
    assert len(list(islice(query(sum(bits) == 1, some), 3))) == 3
    assert repr(sum(bits) == 1).startswith("bit[0] + bit[1] + ")


def test_to_array_has_a_column_for_each_variable():
    number, word = Var("number", [5]), Var("word", [("a", 1)])
    assert (query(number).to_array().dtype, query(number).to_array().tolist()) == (np.int64, [[5]])
    assert query(word, number).to_array().tolist() == [[("a", 1), 5]]
    assert query(number > 5).to_array().shape == (0, 1)


@pytest.mark.parametrize(
    "text",
    [
        "(x < y) & ((x == 1) | ~(y != 2))",
        "x - (y - 1) * 2 <= -(x + y) // 3",
        "x + (x > 1) == abs(y) % 2",
        "all_different(x, y + 1) | x.is_in([1, 2])",
        "element([1, y], x) > minimum(x, 2)",
    ],
)
def test_a_goal_prints_as_it_was_written(text):
    assert repr(eval(text, vars(solver) | {"x": x, "y": y})) == text


def test_numpy_numbers_defer_to_variables():
    small = Var("small", range(4))
    assert rows_of(query(np.int64(2) * small == np.int8(4), np.int64(1) < small)) == [(2,)]


def test_arithmetic_sees_only_the_labels_that_other_goals_leave():
    x, y = variables("x y", [None, 1, 2, 3])
    assert query(Relation("r", [(1, 2), (3, 3)])(x, y)).minimize(x + y).value == 3
    wide, narrow = Var("wide", range(4000)), Var("narrow", range(3))
    assert rows_of(query(wide == narrow, wide**6 == 64)) == [(2, 2)]
