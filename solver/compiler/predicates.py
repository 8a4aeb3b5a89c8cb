"""Python functions as constraints: a table if that takes few calls, and else a check in search."""

import gc
import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice, product, starmap
from typing import Any

import numpy as np

from solver.compiler.builder import BIT, Builder, Sum
from solver.compiler.tabulation import facts_of_grid
from solver.deadline import Deadline
from solver.facts import MOST_AXES, Facts
from solver.labels import Labels
from solver.language.rules import judge
from solver.model import Check

MOST_CALLS = 100_000
_MOST_CALLS_IN_ALL = 5_000_000
_CALLS_PER_STEP = 256

Function = Callable[..., object]


class Predicates:
    def __init__(self, builder: Builder, deadline: Deadline) -> None:
        self._builder = builder
        self._deadline = deadline
        self._spare_calls = _MOST_CALLS_IN_ALL
        self._table = cache(self._tabulate)

    def table(self, function: Function, scope: Sequence[int]) -> tuple[Facts, bool] | None:
        """The rows that it accepts, or those it rejects and True; None if that costs too much."""
        return self._table(function, tuple(self._builder.domains[variable] for variable in scope))

    def checked(self, function: Function, scope: Sequence[int]) -> Sum:
        """The truth of the function, which the search will call."""
        distinct = list(dict.fromkeys(scope))
        truth = self._builder.helper(BIT, distinct)
        agrees = partial(_agrees, function, list(map(distinct.index, scope)))
        self._builder.constraints.append(Check((*distinct, truth), agrees))
        return Sum({truth: 1})

    def _tabulate(self, function: Function, domains: Sequence[Labels]) -> tuple[Facts, bool] | None:
        shape = [domain.size for domain in domains]
        count = math.prod(shape)
        if count > min(MOST_CALLS, max(self._spare_calls, 1)) or len(shape) > MOST_AXES:
            return None
        self._spare_calls -= count
        rows = product(*(domain.to_list() for domain in domains))
        verdicts: list[bool] = []
        while len(verdicts) < count:
            self._deadline.check()
            gc.collect(0)  # The collector is paused, and a user's function may leave cycles.
            verdicts += starmap(partial(judge, function), islice(rows, _CALLS_PER_STEP))
        return facts_of_grid(domains, np.reshape(verdicts, shape))


def _agrees(function: Function, positions: Sequence[int], *labels: Any) -> bool:
    return judge(function, *map(labels.__getitem__, positions)) == labels[-1]
