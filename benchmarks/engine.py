"""The native engine's overheads: compiling, memory on a key column, and stopping.

Usage: python benchmarks/engine.py
"""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import tracemalloc
from contextlib import suppress
from functools import partial
from itertools import combinations

import numpy as np
from measure import print_table, seconds

from solver import Relation, Var, backends, query, variables

STOP_AFTER = 0.3


def start_up():
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", "import solver.native.engine"]
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
        print(f"first start {seconds(run)[1]:.1f} s, later starts {seconds(run)[1]:.1f} s")


def keyed_rows(count):
    random = np.random.default_rng(0)
    others = [random.integers(labels, size=count) for labels in (10, 100, 1000, count // 10)]
    return np.column_stack([random.permutation(count), *others])


def keyed_query(rows):
    return query(Relation("keyed", rows)(*variables("key a b c d")))


def key_column(count):
    rows = keyed_rows(count)
    _, first = seconds(lambda: keyed_query(rows).first())
    tracemalloc.start()
    answers, counting = seconds(lambda: keyed_query(rows).count())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    figures = (peak / 1e6, peak / count, first * 1000, counting * 1000)
    return f"{answers:,}", *(f"{figure:,.0f}" for figure in figures)


def endless_queries():
    birds = [Var(f"pigeon{number}", range(69)) for number in range(70)]
    same = Relation("same", [(hole, hole) for hole in range(69)])
    yield "70 pigeons in 69 holes", query(*(~same(*pair) for pair in combinations(birds, 2)))
    free = Var("free", range(10**9))
    yield "1,000,000 rows and a free variable", keyed_query(keyed_rows(10**6)).where(free)


def lateness(asked):
    def until_timeout():
        with suppress(TimeoutError):
            asked.using("native", timeout=STOP_AFTER).count()

    def until_ctrl_c():
        threading.Timer(STOP_AFTER, signal.raise_signal, [signal.SIGINT]).start()
        with suppress(KeyboardInterrupt):
            asked.count()

    worst = (max(seconds(run)[1] for _ in range(5)) for run in (until_timeout, until_ctrl_c))
    return [f"{(time - STOP_AFTER) * 1000:.0f}" for time in worst]


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    start_up()
    backends.load("native")
    print_table(
        ("Rows", "Peak MB", "Bytes a row", "First answer, ms", "Count, ms"),
        [key_column(count) for count in (10**5, 10**6, 10**7)],
    )
    print_table(
        ("Search", "Timeout, ms late", "Ctrl-C, ms late"),
        [(name, *lateness(asked)) for name, asked in endless_queries()],
    )
