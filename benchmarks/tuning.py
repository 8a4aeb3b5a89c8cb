"""GPU auto-tuning spaces on python-constraint, through PixlogSolver, and in our language.

Usage: python benchmarks/tuning.py DATA, where each DATA/tuning/*.json has parameters,
restrictions and count. python-constraint runs the restrictions as code, so trust the files.
"""

import argparse
import ast
import json
import operator
from functools import partial, reduce
from itertools import pairwise
from pathlib import Path

from constraint import OptimizedBacktrackingSolver, Problem
from measure import print_table, ratio, shortest_times

from solver import PixlogSolver, Var, query

SOLVERS = {
    "Its default": OptimizedBacktrackingSolver,
    "No forward checking": partial(OptimizedBacktrackingSolver, forwardcheck=False),
    "PixlogSolver": PixlogSolver,
}
OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,  # The solutions are compared, so this changes none.
    ast.Mod: operator.mod,
    ast.And: operator.and_,
    ast.Or: operator.or_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def solutions(space, make_solver):
    problem = Problem(make_solver())
    for name, values in space["parameters"].items():
        problem.addVariable(name, values)
    problem.addConstraint(space["restrictions"])
    return problem.getSolutions()


def in_our_language(node, variables):
    """A restriction as a user would write it."""
    written = partial(in_our_language, variables=variables)
    match node:
        case ast.Name(name):
            return variables[name]
        case ast.BinOp(left, sign, right):
            return OPERATORS[type(sign)](written(left), written(right))
        case ast.BoolOp(sign, parts):
            return reduce(OPERATORS[type(sign)], map(written, parts))
        case ast.Compare(left, signs, others):
            pairs = zip(signs, pairwise(map(written, [left, *others])), strict=True)
            return reduce(operator.and_, (OPERATORS[type(sign)](*two) for sign, two in pairs))
    return ast.literal_eval(node)


def array(space, restrictions):
    variables = {name: Var(name, values) for name, values in space["parameters"].items()}
    goals = [in_our_language(restriction, variables) for restriction in restrictions]
    return query(*variables.values(), goals).using("native").to_array()


def measure(space):
    restrictions = [ast.parse(text, mode="eval").body for text in space["restrictions"]]
    runs = {name: partial(solutions, space, make) for name, make in SOLVERS.items()}
    found = [
        sorted([row[name] for name in space["parameters"]] for row in run())
        for run in runs.values()
    ]
    runs["to_array"] = partial(array, space, restrictions)
    found.append(sorted(runs["to_array"]().tolist()))
    if any(rows != found[0] for rows in found) or len(found[0]) != space["count"]:
        raise SystemExit(f"{space['name']}: the solutions differ")
    del found
    *peers, plugin, ours = shortest_times(runs, repeats=3).values()
    times = (f"{1000 * time:,.1f}" for time in peers)
    speeds = (f"{ratio(min(peers) / time)} ({1000 * time:,.1f})" for time in (plugin, ours))
    return space["name"], f"{space['count']:,}", *times, *speeds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    files = sorted((parser.parse_args().data / "tuning").glob("*.json"))
    print_table(
        ("Space", "Solutions", *(f"{name}, ms" for name in (*SOLVERS, "`to_array`"))),
        [measure(json.loads(file.read_bytes())) for file in files],
    )
