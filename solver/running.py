"""Putting a query's problem to a backend, and recording what comes back."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np

from solver import backends, cases, projection
from solver.backends import Backend, Search
from solver.backends.improving import with_ceiling
from solver.backends.protocol import Patience
from solver.batch import Batch
from solver.compiler import Compiled
from solver.outcomes import Objective, Outcome
from solver.problem import Problem


def batches(problem: Problem, backend: Backend, search: Search) -> Generator[Batch]:
    with search.statistics.building():
        model = problem.compiled(search.deadline).model
    domains = [model.domains[number] for number in search.shown]
    with closing(projection.batches(problem, backend, search)) as found:
        for values in found:
            yield Batch(domains, values)


def list_into(
    outcome: Outcome, found: Generator[Batch], names: Sequence[str], limit: int | None, count: bool
) -> None:
    """Keep up to limit answers, and with count go on to the end."""
    seen = 0
    with closing(found):
        for batch in found:
            if limit is None or seen < limit:
                outcome.answers += islice(batch.answers(names), limit and limit - seen)
            seen += len(batch)
            if not count and limit is not None and seen >= limit:
                break
        else:
            outcome.count = seen
    outcome.status = "sat" if seen else "unsat"


def optimize_into(
    outcome: Outcome, problem: Problem, objective: Objective, backend: Backend, search: Search
) -> None:
    """Keep the best answer so far, so that a timeout loses nothing."""
    sign = -1 if objective.maximizing else 1
    with search.statistics.building():
        costed = Problem(problem.parts, objective.expression * sign)
        has_locals = len(costed.compiled(search.deadline).variables) > len(problem.variables)
    names = [problem.variables[number].name for number in search.shown]

    def improvements(part: Compiled, search: Search, _: Patience) -> Iterator[tuple[Batch, int]]:
        model, cost = part.model, part.objective
        if cost is None:
            return
        if outcome.objective is not None:
            if sign * outcome.objective <= model.numbers(cost)[0]:
                return
            model = with_ceiling(model, cost, sign * outcome.objective - 1)
        domains = [model.domains[number] for number in search.shown]
        with_cost = replace(search, shown=(*search.shown, cost))
        with closing(backends.improvements(backend, model, with_cost)) as rows:
            for row in rows:
                yield Batch(domains, row[np.newaxis, :-1]), sign * model.numbers(cost)[row[-1]]

    parts = cases.split(costed, backend, search) if has_locals else []
    for best, value in cases.in_turns(
        costed, parts if len(parts) > 1 else [], search, improvements
    ):
        outcome.answers, outcome.objective = list(best.answers(names)), value
    outcome.status, outcome.count = ("optimal", None) if outcome.answers else ("unsat", 0)
