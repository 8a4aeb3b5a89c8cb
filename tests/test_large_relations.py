"""Queries that look rows up in an index, against plain scans."""

from itertools import permutations
from random import Random

import numpy as np
import pytest
from random_goals import PlainGoals, RandomGoals
from random_models import in_order, rows_of

from solver import Relation, Var, _, query, rule, variables


@pytest.fixture(scope="module", params=[int, "n{}".format], ids=["integers", "text"])
def graph(request):
    random = Random(0)
    nodes = list(map(request.param, range(3000)))
    rows = {(random.choice(nodes), random.choice(nodes), random.randrange(3)) for _ in range(9000)}
    rows |= {(node, node, 1) for node in nodes[::7]}
    return Relation("edge", sorted(rows)), rows, nodes


def answers(goals, *shown):
    asked = query(*goals).select(*shown).using("native")
    tables = asked.model().constraints
    assert all(table.facts.row_count < 500 for table in tables if hasattr(table, "facts"))
    assert all(table.facts.codes.flags.c_contiguous for table in tables if hasattr(table, "facts"))
    return rows_of(asked)


@pytest.mark.parametrize("at", range(0, 40, 7))
def test_small_queries_see_only_the_rows_that_match(graph, at):
    edge, rows, nodes = graph
    node, (x, y, cost) = nodes[at], variables("x y cost")
    onward = {b for a, b, _cost in rows if a == node}
    assert answers([edge(node, y, _)], y) == in_order({(b,) for b in onward})
    assert answers([edge(x, node, 1)], x) == in_order({r[:1] for r in rows if r[1:] == (node, 1)})
    assert answers([edge(x, x, _), x == node], x) == [(node,)]
    two_steps = in_order({row for row in rows if row[0] in onward})
    for goals in permutations([edge(node, x, _), edge(x, y, cost)]):
        assert answers(goals, x, y, cost) == two_steps
    start = Var("start")
    for goals in permutations([start == node, edge(start, x, _), edge(x, y, cost)]):
        assert answers(goals, x, y, cost) == two_steps


@pytest.mark.parametrize("at", range(0, 40, 7))
def test_negated_counted_and_alternative_atoms(graph, at):
    edge, rows, nodes = graph
    pairs, few = {row[:2] for row in rows}, nodes[at : at + 8]
    a, b = variables("a b", few)
    apart = in_order({(p, q) for p in few for q in few if (p, q) not in pairs})
    assert answers([~edge(a, b, _)], a, b) == answers([edge(a, b, _) + 0 == 0], a, b) == apart

    @rule
    def near(start, end):
        via = Var("via")
        return edge(start, end, _) | (edge(via, end, _) & edge(start, via, _))

    end, first = Var("end"), {q for p, q in pairs if p == few[0]}
    reached = first | {q for p, q in pairs if p in first}
    assert answers([near(few[0], end)], end) == in_order({(node,) for node in reached})


@pytest.mark.parametrize("seed", range(200))
def test_random_goals_when_every_relation_counts_as_large(seed, monkeypatch):
    for module in ("facts", "compiler.builder", "compiler.sorting"):
        monkeypatch.setattr(f"solver.{module}.MOST_SCANNED_CELLS", 0)
    monkeypatch.setattr("solver.facts.FEW", 0)
    monkeypatch.setattr("solver.compiler.label_sets._LEAST_GAIN_OF_A_CUT", 1)
    goals = (RandomGoals if seed % 2 else PlainGoals)(seed)
    assert rows_of(goals.query().using("native")) == goals.brute_force()


def test_a_label_that_no_row_has_and_a_whole_join(graph):
    edge, rows, _nodes = graph
    x, y = variables("x y")
    assert query(edge(None, y, _)).count() == query(edge(x, y, _), x.is_in([None])).count() == 0
    pairs = {row[:2] for row in rows}
    both_ways = in_order({pair for pair in pairs if pair[::-1] in pairs})
    assert rows_of(query(edge(x, y, _), edge(y, x, _))) == both_ways


def test_looked_up_rows_keep_the_order_of_facts(graph):
    edge = graph[0]
    codes = np.array([900, 3, 41])
    wanted = edge.facts.columns[1].at(codes)
    found = edge.facts.having(1, codes)
    assert list(found) == [row for row in edge if row[1] in wanted]
    assert [set(column.to_list()) for column in found.columns] == list(
        map(set, zip(*found, strict=True))
    )
