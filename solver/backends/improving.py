"""Minimising by asking again and again for one solution below a ceiling."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from solver.backends.protocol import Search, nonempty
from solver.labels import Ranks
from solver.model import Linear, Model

Probe = Callable[[int], Ranks | None]

_STEADY_STEPS = 8


def improve(model: Model, cost: int, probe: Probe) -> Generator[Ranks]:
    """Yield ever cheaper rows; the last is optimal.

    A probe returns a row, which ends in the value of cost, whose cost is at most a ceiling.
    """
    costs = model.numbers(cost)
    lowest, best = costs[0], costs[-1] + 1
    successes = 0
    while lowest < best:
        # A failed probe is a whole proof, so strides grow only once single steps prove slow.
        stride = 2 ** max(0, successes - _STEADY_STEPS)
        ceiling = best - min(stride, (best - lowest + 1) // 2)
        row = probe(ceiling)
        if row is None:
            lowest, successes = ceiling + 1, successes // 2
        else:
            best, successes = costs[row[-1]], successes + 1
            yield row


def prober(
    solve: Callable[[Model, Search], Iterator[ArrayLike]], model: Model, search: Search
) -> Probe:
    """A probe that solves the model afresh each time."""

    def probe(ceiling: int) -> Ranks | None:
        capped = with_ceiling(model, search.shown[-1], ceiling)
        with closing(nonempty(solve(capped, replace(search, first_only=True)))) as batches:
            return next((np.asarray(batch)[0] for batch in batches), None)

    return probe


def with_ceiling(model: Model, cost: int, ceiling: int) -> Model:
    """The model with a last constraint that caps the cost."""
    cap = Linear((cost,), (1,), model.numbers(cost)[0], ceiling)
    return replace(model, constraints=(*model.constraints, cap))
