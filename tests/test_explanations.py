"""Domains, traces and clashes, and how they are shown."""

import pytest
from random_goals import PlainGoals, RandomGoals
from rich.console import Console

from solver import Relation, Var, all_different, query, variables
from solver.compiler import shapes


def shown(renderable):
    console = Console(width=80, color_system=None)
    with console.capture() as captured:
        console.print(renderable)
    return [" ".join(line.split()) for line in captured.get().splitlines() if "─" not in line]


@pytest.mark.parametrize("seed", range(200))
def test_the_trace_leads_to_domains_that_keep_every_answer(seed, monkeypatch):
    monkeypatch.setattr(shapes, "MOST_NODES", seed % 2 * 2000)
    goals = (RandomGoals if seed % 3 else PlainGoals)(seed)
    asked = goals.query()
    domains, trace = asked.domains(), asked.trace()
    left = {variable: set(goals.domains[variable]) for variable in goals.shown}
    for goal, variable, labels in trace:
        assert any(goal is each for each in asked.goals)
        assert labels
        assert left[variable] >= set(labels)
        left[variable] -= set(labels)
    if trace.failure is None:
        assert left == {variable: set(labels) for variable, labels in domains.items()}
    else:
        assert (goals.brute_force(), any(domains.values())) == ([], False)
    for labels in goals.solutions():
        assert all(labels[variable] in domains[variable] for variable in goals.shown)


@pytest.mark.parametrize("seed", range(40))
def test_exact_domains_are_the_labels_of_the_answers(backend, seed):
    goals = (RandomGoals if seed % 2 else PlainGoals)(seed)
    solutions = goals.solutions()
    found = goals.query().using(backend).domains(exact=True)
    assert {variable: sorted(labels) for variable, labels in found.items()} == {
        variable: sorted({labels[variable] for labels in solutions}) for variable in goals.shown
    }


def test_exact_domains_of_wide_ranges_and_rare_labels():
    bits, wide = Var.array("bit", 30, range(3)), Var("wide", range(10**6))
    found = query(sum(bits) == 1, wide == 1000 * bits[0] + 7).domains(exact=True)
    assert list(found.values()) == [[0, 1]] * 30 + [[7, 1007]]


@pytest.mark.parametrize("seed", range(150))
def test_a_clash_has_no_answer_and_no_spare_goal(seed):
    goals = RandomGoals(seed)
    clash = goals.query().why_not()
    assert bool(clash) == (not goals.brute_force())
    if clash:
        assert query(list(goals.domains), clash).using("dfs").first() is None
    for position in range(len(clash)):
        assert query(list(goals.domains), clash[:position], clash[position + 1 :]).first()


def test_why_not_names_exactly_the_goals_that_clash(backend):
    x, y = variables("x y", range(1, 10))
    goals = [x < y, y < 3, x > 4, y != 7]
    clash = query(goals[0] & goals[1], goals[2:]).using(backend).why_not()
    assert clash == goals[:3]
    assert goals[3] not in clash
    assert shown(clash) == ["These cannot all hold:", "x < y", "y < 3", "x > 4"]


def test_why_not_keeps_the_facts_that_a_domain_comes_from():
    city, fare, other = variables("city fare other")
    flight = Relation("flight", [("oslo", 90), ("lima", 700)])
    trips = query(other > 0, flight(city, fare), fare <= 300, other.is_in([1]))
    assert (
        repr(trips.why_not(city == "lima")) == "[flight(city, fare), fare <= 300, city == 'lima']"
    )
    assert repr(trips.why_not(city == "riga")) == "[flight(city, fare), city == 'riga']"
    assert trips.why_not(city == "oslo") == []
    assert repr(query(Var("empty", [])).why_not()) == "[empty]"


def test_a_trace_speaks_in_the_users_names():
    x, y = variables("x y", range(1, 4))
    trace = query(x < y, y != 3).trace()
    assert repr(trace[0]) == "<x < y removes 3 from x>"
    assert shown(trace)[1:] == ["x < y x 3", "x < y y 1", "y != 3 y 3", "x < y x 2"]
    assert shown(query(x < y, y < x).trace())[-1].endswith("fails")


def test_wide_ranges_are_traced_as_ranges():
    x = Var("x", range(10**9))
    trace = query(x > 10**6, x < 10**8).trace()
    assert [removal.labels for removal in trace] == [range(10**6 + 1), range(10**8, 10**9)]
    assert shown(query(x > 5).domains())[1:] == ["x 6..999999999"]


def test_all_different_places_a_number_that_only_one_can_take():
    a, b, c, d = Var("a", range(4)), *variables("b c d", range(3))
    assert query(all_different(a, b, c, d)).domains()[a] == [3]


def test_queries_and_answers_show_users_text_as_text():
    word, grid = Var("[bold]word", ["[red]:smile:\x1b"]), Var.array("grid", (2, 2), [7])
    asked = query(word != "[/]", grid)
    assert shown(asked.first()) == [
        r"[bold]word = [red]:smile:\x1b",
        "grid[0] = 7 7",
        "grid[1] = 7 7",
    ]
    assert shown(asked.select(word)) == ["Find [bold]word, where", "[bold]word != '[/]'"]
    assert asked.first()[grid].tolist() == [[7, 7], [7, 7]]


def test_a_large_goal_is_not_blamed_for_what_others_remove():
    a, b, c, d, e, f = variables("a b c d e f", range(10))
    large = (a * b * c + d * e * f) % 7 == 0
    trace = query(large, a < b, b < c).trace()
    assert trace
    assert not any(removal.goal is large for removal in trace)
