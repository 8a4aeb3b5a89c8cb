"""Large queries, large relations and explanations, at a usual size and at ten times that.

Usage: python benchmarks/scaling.py [WORD], to run only the jobs whose names have that word.
All of them take several minutes.
Each job is a function of the size that prepares its input and returns our run and a peer's.
"""

import argparse
import csv
import operator
import sqlite3
from collections import deque
from functools import cache, partial, reduce
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import constraint
import numpy as np
from measure import print_table, shortest_times
from ortools.sat.python import cp_model

from solver import PixlogSolver, Relation, Var, _, backends, query, rule, variables

ROWS = [(a, b) for a in range(10) for b in range(10) if (a + 2 * b) % 3]
STEP = Relation("step", ROWS)
LOOKUPS = 200


@rule
def two_steps(start, end):
    via = Var("via")
    return STEP(start, via) & STEP(via, end)


def add_two_steps(model, start, end):
    via = model.new_int_var(0, 9, "")
    model.add_allowed_assignments([start, via], ROWS)
    model.add_allowed_assignments([via, end], ROWS)


def add_either(model, a, b):
    first = model.new_bool_var("")
    model.add(a < b).only_enforce_if(first)
    model.add(a == 3).only_enforce_if(~first)


def building(domain, goal, add, join, size):
    """From nothing to a model with a goal for each two neighbours in a row of variables."""

    def ours():
        query(join([goal(*pair) for pair in pairwise(Var.array("x", size + 1, domain))])).model()

    def peer():
        model, last = cp_model.CpModel(), (domain or range(10))[-1]
        row = [model.new_int_var(0, last, f"x[{at}]") for at in range(size + 1)]
        for pair in pairwise(row):
            add(model, *pair)

    return ours, peer


def one_sum(size):
    def peer():
        model = cp_model.CpModel()
        model.add(sum(model.new_int_var(0, 9, f"x[{at}]") for at in range(size)) == size)

    return lambda: query(sum(Var.array("x", size, range(10))) == size).model(), peer


def edges(size, text):
    """About five rows for each node."""
    pairs = np.random.default_rng(0).integers(size // 5, size=(size, 2)).tolist()
    return [(f"n{a}", f"n{b}") for a, b in pairs] if text else list(map(tuple, pairs))


@cache
def graph(size, text):
    """The same rows as a relation and in a database, and some nodes to ask about."""
    rows = edges(size, text)
    return Relation("edge", rows), indexed(rows), [row[0] for row in rows[:LOOKUPS]]


def indexed(rows):
    database = sqlite3.connect(":memory:")
    database.execute("create table edge (a, b, primary key (a, b)) without rowid")
    database.executemany("insert or ignore into edge values (?, ?)", rows)
    database.execute("create index backwards on edge (b)")
    return database


def lookups(goal, sql, text, size):
    """Small queries on one relation, after the first has made any index."""
    edge, database, nodes = graph(size, text)

    def ours(node):
        return [answer.values() for answer in query(goal(edge, node, *variables("x y")))]

    def peer(node):
        return database.execute(sql, [node]).fetchall()

    if len(ours(nodes[0])) != len(peer(nodes[0])):
        raise SystemExit(f"we and sqlite3 disagree on {sql}")
    return lambda: list(map(ours, nodes)), lambda: list(map(peer, nodes))


def loading(text, size):
    folder = TemporaryDirectory()
    with Path(folder.name, "edges.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("source", "target"), *edges(size, text)])

    def peer():
        with Path(folder.name, "edges.csv").open(newline="") as file:
            deque(csv.reader(file), maxlen=0)

    return lambda: Relation.from_csv(Path(folder.name, "edges.csv")), peer


def from_rows(text, size):
    rows = edges(size, text)
    return partial(Relation, "edge", rows), partial(set, rows)


def closure(size):
    """A random tree, whose closure has about ten rows for each of its own."""
    children = np.arange(1, size + 1)
    rows = np.column_stack([np.random.default_rng(0).integers(children), children])
    database = indexed(rows.tolist())
    sql = """with recursive path as (
        select a, b from edge union select path.a, edge.b from path join edge on path.b = edge.a
    ) select count(*) from path"""
    return Relation("parent", rows).closure, lambda: database.execute(sql).fetchall()


def exact_domains(size):
    goals = [a != b for a, b in pairwise(Var.array("x", size, range(5)))]
    return lambda: query(goals).domains(exact=True), None


def why_not(size):
    row = Var.array("x", size + 1, range(5))
    goals, middle = [a != b for a, b in pairwise(row)], size // 2
    return lambda: query(goals).why_not(row[middle] == 1, row[middle + 1] == 1), None


def products(size):
    def solutions(make_solver):
        problem = constraint.Problem(make_solver())
        problem.addVariables("abc", range(1, size + 1))
        problem.addConstraint(constraint.MinProdConstraint(size), "abc")
        problem.addConstraint(constraint.MaxProdConstraint(4 * size), "abc")
        return problem.getSolutions()

    solvers = PixlogSolver, constraint.OptimizedBacktrackingSolver
    return [partial(solutions, make_solver) for make_solver in solvers]


GOALS = {
    "atoms, no declared domains": (
        None,
        STEP,
        lambda model, *pair: model.add_allowed_assignments(pair, ROWS),
        list,
    ),
    "x != y": (range(10), operator.ne, lambda model, a, b: model.add(a != b), list),
    "x != y, one & chain": (
        range(10),
        operator.ne,
        lambda model, a, b: model.add(a != b),
        partial(reduce, operator.and_),
    ),
    "sums over wide ranges": (
        range(10**6),
        lambda a, b: 2 * a + 3 * b <= 4 * 10**6,
        lambda model, a, b: model.add(2 * a + 3 * b <= 4 * 10**6),
        list,
    ),
    "disjunctions": (range(10), lambda a, b: (a < b) | (a == 3), add_either, list),
    "rule calls": (range(10), two_steps, add_two_steps, list),
}
JOIN = "select one.b, two.b from edge one join edge two on one.b = two.a where one.a = ?"
QUERIES = {
    "edge(n, y)": (lambda edge, n, x, y: edge(n, y), "select b from edge where a = ?"),
    "edge(x, n)": (lambda edge, n, x, y: edge(x, n), "select a from edge where b = ?"),
    "edge(x, y) & (x == n)": (
        lambda edge, n, x, y: edge(x, y) & (x == n),
        "select a, b from edge where a = ?",
    ),
    "edge(n, x) & edge(x, y)": (lambda edge, n, x, y: edge(n, x) & edge(x, y), JOIN),
    "edge(x, y) & edge(n, x)": (lambda edge, n, x, y: edge(x, y) & edge(n, x), JOIN),
    "edge(x, _) & edge(n, x)": (
        lambda edge, n, x, y: edge(x, _) & edge(n, x),
        "select b from edge one where a = ? and exists (select * from edge where a = one.b)",
    ),
}
LABELS = {"integers": False, "text": True}
# Each job's function, usual size and peer.
JOBS = {
    **{
        f"goals: {name}": (partial(building, *job), 100_000, "CP-SAT")
        for name, job in GOALS.items()
    },
    "goals: terms of one sum": (one_sum, 100_000, "CP-SAT"),
    **{
        f"{LOOKUPS} queries: {name}, {kind}": (partial(lookups, *job, text), 100_000, "sqlite3")
        for name, job in QUERIES.items()
        for kind, text in LABELS.items()
    },
    **{
        f"rows: from_csv, {kind}": (partial(loading, text), 100_000, "csv")
        for kind, text in LABELS.items()
    },
    **{
        f"rows: Relation, {kind}": (partial(from_rows, text), 100_000, "set")
        for kind, text in LABELS.items()
    },
    "rows: closure of a tree": (closure, 10_000, "sqlite3"),
    "variables: exact domains": (exact_domains, 100, ""),
    "goals in why_not": (why_not, 1000, ""),
    "values: PixlogSolver on products": (products, 10, "python-constraint"),
}


def measure(name, job, size, peer_name):
    cells = []
    for count in (size, 10 * size):
        ours, peer = job(count)
        runs = {"ours": ours, "peer": peer} if peer else {"ours": ours}
        times = shortest_times(runs, repeats=3 if count == size else 1)
        cells += [f"{times[side]:.3g}" if side in times else "" for side in ("ours", "peer")]
    return name, f"{size:,}", peer_name, *cells


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="")
    word = parser.parse_args().word
    backends.load("auto")
    print_table(
        ("Job", "Size", "Peer", "Ours, s", "Peer, s", "Ours at 10x, s", "Peer at 10x, s"),
        [measure(name, *job) for name, job in JOBS.items() if word in name],
    )
