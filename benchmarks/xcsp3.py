"""A folder of XCSP3 instances on `native`, on CP-SAT modelled directly, and on `auto`.

Usage: python benchmarks/xcsp3.py DATA, where DATA/xcsp3/manifest.csv has the columns file, group
and status (SAT, UNSAT, OPTIMUM n or UNKNOWN). Times run from the query to the answer.
"""

import argparse
import csv
import multiprocessing
from collections import defaultdict
from copy import copy
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from measure import print_table, ratio, seconds

from solver import backends, read_xcsp3

CAP = 10
REPEATED_UNDER = 0.2  # Shorter times are the best of three.


def verdict(status, objective):
    return f"OPTIMUM {objective}" if status == "optimal" else status.upper()


def best_time(run):
    result, time = seconds(run)
    if time < REPEATED_UNDER:
        time = min(time, seconds(run)[1], seconds(run)[1])
    return result, time


def ours(asked, backend):
    def run():
        uncompiled = replace(asked, _problem=copy(asked._problem))
        return uncompiled.using(backend, timeout=CAP).run()

    outcome, time = best_time(run)
    found = verdict(outcome.status, outcome.objective)
    return found, CAP if found == "TIMEOUT" else min(time, CAP)


def time_cpsat(path, setting, limit, pipe):
    import cpsat_direct

    asked = read_xcsp3(path)
    pipe.send("started")
    result, time = best_time(lambda: cpsat_direct.solve(asked, setting, limit))
    pipe.send((verdict(*result), time))


def cpsat(path):
    """Its better setting. Each runs in a process, since on large tables it overruns its limit."""
    found, best = "TIMEOUT", CAP
    for setting in ("lean", "default"):
        pipe, other_end = multiprocessing.Pipe()
        worker = multiprocessing.Process(target=time_cpsat, args=(path, setting, best, other_end))
        worker.start()
        pipe.recv()
        if pipe.poll(best + 4 * REPEATED_UNDER):
            result, time = pipe.recv()
            if result != "TIMEOUT" and time < best:
                found, best = result, time
        worker.kill()
    return found, best


def measure(path, expected):
    asked = read_xcsp3(path)
    results = {"native": ours(asked, "native"), "cpsat": cpsat(path), "auto": ours(asked, "auto")}
    found = {expected, *(result for result, _ in results.values())} - {"UNKNOWN", "TIMEOUT"}
    if len(found) > 1:
        raise SystemExit(f"{path} has the answer {expected}, and got {results}")
    return {name: time for name, (_, time) in results.items()}


def summary(group, instances):
    speeds = {name: times["cpsat"] / times["native"] for name, times in instances.items()}
    losses = (f"{name} {ratio(speed)}" for name, speed in speeds.items() if speed < 1)
    timeouts = (
        str(sum(times[solver] == CAP for times in instances.values()))
        for solver in ("native", "cpsat")
    )
    mean = ratio(geometric_mean(speeds.values()))
    return group, str(len(instances)), mean, *timeouts, ", ".join(losses) or "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", default="", help="a group, or a part of the file's name")
    options = parser.parse_args()
    with (options.data / "xcsp3" / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if options.only in row["file"] + row["group"]]
    backends.load("auto")
    groups, slack = defaultdict(dict), {}
    for row in rows:
        name = Path(row["file"]).name.partition(".")[0]
        times = measure(options.data / "xcsp3" / row["file"], row["status"])
        print(f"{name:45}", *(f"{who} {1000 * time:9.1f} ms " for who, time in times.items()))
        better = min(times["native"], times["cpsat"])
        if better < CAP:
            groups[row["group"]][name] = times
            slack[name] = 2 * better + 0.5 - times["auto"]
    print_table(
        ("Group", "Instances", "native against CP-SAT", "Its timeouts", "CP-SAT's", "Its losses"),
        [summary(*pair) for pair in groups.items()],
    )
    late = [name for name in slack if slack[name] < 0]
    print("\nauto is later than twice the better time plus 0.5 s on:", ", ".join(late) or "none")


if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    main()
