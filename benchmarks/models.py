"""Models in our language, timed from the query to the count or the optimum, beside direct peers.

Usage: python benchmarks/models.py DATA, where DATA/glyphs/words.txt exists.
"""

import argparse
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path

import constraint
import cpsat_direct
import numpy as np
from measure import print_table, ratio, seconds, shortest_times

from solver import Relation, Var, all_different, backends, maximum, query

CAP = 10


def queens(size):
    row, columns = Var.array("row", size, range(size)), range(size)
    return query(all_different(row), all_different(row + columns), all_different(row - columns))


def magic_square(side):
    cell = Var.array("cell", (side, side), range(1, side * side + 1))
    lines = [*cell, *cell.T, cell.diagonal(), cell[::-1].diagonal()]
    return query(
        all_different(cell), [sum(line) == side * (side * side + 1) // 2 for line in lines]
    )


def golomb_ruler(marks):
    mark = Var.array("mark", marks, range(marks * marks))
    gaps = [later - earlier for earlier, later in combinations(mark, 2)]
    rising = [a < b for a, b in pairwise(mark)]
    return query(mark[0] == 0, rising, all_different(gaps)).minimizing(mark[-1])


def knapsack(seed, count, dimensions=1):
    values, *weights = np.random.default_rng(seed).integers(10, 100, size=(1 + dimensions, count))
    taken = Var.array("taken", count, range(2))
    return query(taken @ each <= each.sum() // 3 for each in weights).maximizing(taken @ values)


def independent_set(seed, count):
    random, chosen = np.random.default_rng(seed), Var.array("chosen", count, range(2))
    edges = (a + b <= 1 for a, b in combinations(chosen, 2) if random.random() < 0.1)
    return query(chosen, edges).maximizing(sum(chosen))


def job_shop(seed, side):
    random = np.random.default_rng(seed)
    length = random.integers(1, 100, size=(side, side))
    machine = np.array([random.permutation(side) for _ in range(side)])
    start = Var.array("start", (side, side), range(length.sum()))
    end = start + length
    in_order = [a <= b for a, b in zip(end[:, :-1].flat, start[:, 1:].flat, strict=True)]
    pairs = (pair for pair in combinations(np.ndindex(side, side), 2))
    apart = [
        (end[a] <= start[b]) | (end[b] <= start[a]) for a, b in pairs if machine[a] == machine[b]
    ]
    return query(in_order, apart).minimizing(maximum(end[:, -1]))


def word_grid(words, height, width):
    cells = Var.array("cell", (height, width), range(ord("a"), ord("z") + 1))
    word = {
        length: Relation("word", [tuple(word.encode()) for word in words if len(word) == length])
        for length in (height, width)
    }
    return query(*(word[len(line)](*line) for line in (*cells, *cells.T)))


def random_tables(seed, variable_count, labels, table_count, arity, rows):
    random = np.random.default_rng(seed)
    unknowns = [Var(f"v{number}", range(labels)) for number in range(variable_count)]
    tables = (
        Relation("r", random.integers(labels, size=(rows, arity))) for _ in range(table_count)
    )
    return query(*(table(*random.choice(unknowns, arity, replace=False)) for table in tables))


def ours(asked, backend):
    asked = asked.using(backend, timeout=CAP)
    outcome = asked.run() if asked.objective else asked.run(limit=0, count=True)
    return outcome.status, outcome.objective if asked.objective else outcome.count


def compare(name, build):
    runs = {backend: partial(ours, build(), backend) for backend in ("native", "auto")}
    results = {backend: seconds(run) for backend, run in runs.items()}
    best, asked = CAP, build()
    for setting in cpsat_direct.SETTINGS:
        run = partial(cpsat_direct.solve, asked, setting, best, count=not asked.objective)
        results[setting] = (status, _), time = seconds(run)
        best = best if status == "timeout" else min(best, time)
    found = {figure for (status, figure), _ in results.values() if status != "timeout"}
    if len(found) > 1:
        raise SystemExit(f"the solvers disagree on {name}: {results}")
    native, auto = (min(CAP, results[backend][1]) for backend in runs)
    cells = (f"{time:.3f}" if time < CAP else "-" for time in (native, auto, best))
    bound = "under " if native == CAP else "over " if best == CAP else ""
    return name, f"{found.pop():,}" if found else "-", *cells, bound + ratio(best / native)


def peer_queens(size):
    problem = constraint.Problem()
    problem.addVariables(range(size), range(size))
    for one, other in combinations(range(size), 2):
        problem.addConstraint(
            lambda a, b, gap=other - one: a != b and abs(a - b) != gap, (one, other)
        )
    return problem.getSolutions()


def listing(words):
    answers, peer = seconds(partial(peer_queens, 12))
    runs = {
        "queens": lambda: list(queens(12).using("native")),
        "grid": lambda: word_grid(words, 4, 5).using("native").count(),
    }
    if len(runs["queens"]()) != len(answers):
        raise SystemExit("the solvers disagree on 12 queens")
    times, count = shortest_times(runs), runs["grid"]()
    print(
        f"12 queens: {len(answers):,} answers in {times['queens']:.2f} s, "
        f"{ratio(peer / times['queens'])} python-constraint's {peer:.1f} s\n"
        f"4x5 word grid: {count:,} answers, {count / times['grid']:,.0f} a second"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    words = (options.data / "glyphs" / "words.txt").read_text(encoding="utf-8").split()
    backends.load("auto")
    listing(words)
    models = {
        "3x4 word grid": partial(word_grid, words, 3, 4),
        "160 random pairs": partial(random_tables, options.seed, 35, 15, 160, 2, 190),
        "50 random triples": partial(random_tables, options.seed, 25, 8, 50, 3, 220),
        "10 random 7-column tables": partial(random_tables, options.seed, 20, 6, 10, 7, 8000),
        "8 queens": partial(queens, 8),
        "11 queens": partial(queens, 11),
        "4x4 magic squares": partial(magic_square, 4),
        "shortest ruler of 8 marks": partial(golomb_ruler, 8),
        "shortest ruler of 9 marks": partial(golomb_ruler, 9),
        "best knapsack of 60": partial(knapsack, options.seed, 60),
        "best knapsack of 50 in 5 dimensions": partial(knapsack, options.seed, 50, 5),
        "largest independent set of 70": partial(independent_set, options.seed, 70),
        "best 6x6 job shop": partial(job_shop, options.seed, 6),
        "best 10x10 job shop": partial(job_shop, options.seed, 10),
    }
    header = ("Model", "Result", "native", "auto", "CP-SAT", "native against CP-SAT")
    print_table(header, [compare(name, build) for name, build in models.items()])


if __name__ == "__main__":
    main()
