"""Timing and tables for the benchmarks."""

import sys
from time import perf_counter


def seconds(run):
    """What run returns, and how long it took."""
    start = perf_counter()
    result = run()
    return result, perf_counter() - start


def shortest_times(runs, repeats=5):
    """Each run's best time. They take turns, so that noise falls on all alike."""
    rounds = [{name: seconds(run)[1] for name, run in runs.items()} for _ in range(repeats)]
    return {name: min(times[name] for times in rounds) for name in runs}


def ratio(value):
    return f"{value:,.0f}x" if value >= 10 else f"{value:.2g}x"


def peak_resident_megabytes():
    import resource  # Windows lacks it, and most benchmarks need no more than the clock.

    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * bytes_per_unit / 1e6


def print_table(header, rows):
    print()
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(row), "|")
