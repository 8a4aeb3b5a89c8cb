"""OR-Tools CP-SAT, which pushes its solutions from a thread, as a lazy backend."""

import atexit
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from queue import Empty, Queue
from threading import Thread
from typing import Any

import numpy as np
from ortools.sat.python import cp_model

from solver.backends import improving
from solver.backends.cpsat_model import Translation
from solver.backends.protocol import Search
from solver.labels import Ranks
from solver.model import Check, Model

LEAN = {
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
    "symmetry_level": 0,
    "linearization_level": 0,
}
_POLL_SECONDS = 0.005
_MOST_WAITING_SOLUTIONS = 256
_TOLERATED_REPEATS = 64


def solve(model: Model, search: Search) -> Generator[Ranks]:
    with search.statistics.building():
        translation = Translation(model, search.deadline)
    all_settled = len(model.settled_by(search.shown)) == len(model.domains)
    if all_settled or search.first_only:
        yield from _checked_solutions(model, translation, search)
    else:
        yield from _distinct_solutions(model, translation, search)


def improve(model: Model, search: Search) -> Generator[Ranks]:
    cost = search.shown[-1]
    if any(isinstance(constraint, Check) for constraint in model.constraints):
        yield from improving.improve(model, cost, improving.prober(solve, model, search))
        return
    with search.statistics.building():
        translation = Translation(model, search.deadline)
    translation.minimize(cost)
    with closing(_solutions(translation, search, search.shown, every=False)) as batches:
        for batch in batches:
            yield from batch


def _distinct_solutions(model: Model, translation: Translation, search: Search) -> Generator[Ranks]:
    """CP-SAT repeats an answer for every labelling of the hidden variables.

    When repeats pile up, the search starts again with the answers so far forbidden.
    """
    seen: set[tuple[int, ...]] = set()
    while True:
        found: list[tuple[int, ...]] = []
        repeats = 0
        with closing(_checked_solutions(model, translation, search)) as batches:
            for batch in batches:
                fresh = [
                    row for row in dict.fromkeys(map(tuple, batch.tolist())) if row not in seen
                ]
                seen.update(fresh)
                found += fresh
                repeats += len(batch) - len(fresh)
                yield np.array(fresh, np.int64)
                if fresh and not search.shown:
                    return
                if repeats > _TOLERATED_REPEATS + len(seen):
                    break
            else:
                return
        translation.add_table(search.shown, np.array(found, np.int64), forbidding=True)


def _checked_solutions(model: Model, translation: Translation, search: Search) -> Generator[Ranks]:
    """CP-SAT cannot call Python functions, so its solutions are put to those afterwards."""
    checks = [(one.scope, model.test(one)) for one in model.constraints if isinstance(one, Check)]
    if not checks:
        yield from _solutions(translation, search, search.shown, every=not search.first_only)
        return
    with closing(_solutions(translation, search, range(len(model.domains)), every=True)) as batches:
        for batch in batches:
            passing = [all(holds(*row[list(scope)]) for scope, holds in checks) for row in batch]
            yield batch[passing][:, list(search.shown)]


def _solutions(
    translation: Translation, search: Search, variables: Sequence[int], *, every: bool
) -> Generator[Ranks]:
    run = _Run(translation.problem, variables, every, search.options)
    # An iterator that is still open at exit would leave its thread inside CP-SAT.
    atexit.register(run.stop)
    try:
        run.thread.start()
        while not run.ended:
            search.deadline.check()
            if batch := run.take():
                yield translation.values(variables, batch)
    finally:
        run.stop()
        atexit.unregister(run.stop)
        search.statistics.add(*run.effort)
    if run.status == cp_model.MODEL_INVALID:
        cause = translation.problem.validate().partition("\n")[0]
        raise ValueError(f"CP-SAT cannot take this model: {cause}")
    if run.status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
        raise RuntimeError(f"CP-SAT stopped before it had finished ({run.status})")


class _Run(cp_model.CpSolverSolutionCallback):
    """One search in a thread, which waits while its solutions are not being taken."""

    def __init__(
        self,
        problem: cp_model.CpModel,
        shown: Sequence[int],
        every: bool,
        options: Mapping[str, Any],
    ) -> None:
        super().__init__()
        self.thread = Thread(target=self._run, args=(problem,), daemon=True)
        self.status = cp_model.UNKNOWN
        self.ended = False
        self.effort = (0, 0)
        self._shown = shown
        self._waiting: Queue[tuple[int, ...] | None] = Queue(_MOST_WAITING_SOLUTIONS)
        self._solver = cp_model.CpSolver()
        self._solver.parameters.enumerate_all_solutions = every
        self._solver.parameters.num_workers = 1  # More workers lose and repeat solutions.
        self._solver.parameters.catch_sigint_signal = False
        if "seed" in options:
            self._solver.parameters.random_seed = options["seed"] % 2**31
        for name, value in LEAN.items() if options.get("lean") else ():
            setattr(self._solver.parameters, name, value)

    def _run(self, problem: cp_model.CpModel) -> None:
        try:
            self.status = self._solver.solve(problem, self)
            self.effort = self._solver.num_branches, self._solver.num_conflicts
        finally:
            self._waiting.put(None)

    def on_solution_callback(self) -> None:
        self._waiting.put(tuple(map(self.SolutionIntegerValue, self._shown)))

    def take(self) -> list[tuple[int, ...]]:
        """The solutions that are ready, after a short wait if there is none."""
        taken = []
        with suppress(Empty):
            taken.append(self._waiting.get(timeout=_POLL_SECONDS))
            taken += [self._waiting.get() for _ in range(self._waiting.qsize())]
        self.ended |= None in taken
        return [solution for solution in taken if solution is not None]

    def stop(self) -> None:
        # Asked again and again, because a request that comes before the search starts is lost.
        while self.thread.is_alive() and not self.ended:
            self._solver.stop_search()
            self.take()
        if self.thread.is_alive():
            self.thread.join()
