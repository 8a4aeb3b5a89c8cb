"""Listing each answer once when a query has hidden variables.

A backend tries labels for the shown variables and then looks for a witness. Where few labels have
one, as for the cost of a trip, it is quicker to go through all the witnesses and drop the repeats.
"""

import math
from collections.abc import Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from solver import backends, cases
from solver.backends import Backend, Packed, Search
from solver.compiler import Compiled
from solver.labels import Labels, Ranks
from solver.problem import Problem

_FAILURES_AT_FIRST, _FAILURES_AN_ANSWER = 200, 4
_REPEATS_AT_FIRST, _REPEATS_AN_ANSWER = 100_000, 200
_MOST_ANSWERS_TO_HAND_OVER = 100_000
_MOST_SHOWN = 32


def batches(problem: Problem, backend: Backend, search: Search) -> Generator[Ranks | Packed]:
    """Witnesses come first if there are several cases, and else once the backend fails often."""
    with search.statistics.building():
        compiled = problem.compiled(search.deadline)
        domains = [compiled.model.domains[number] for number in search.shown]
        can_track = len(domains) < len(compiled.variables) and _fit_a_word(domains)
        parts = cases.split(problem, backend, search) if can_track else []
    given: list[Ranks | Packed] = []
    count, is_watching = 0, can_track and not parts
    with closing(backends.batches(backend, compiled.model, search)) as own:
        for batch in own if is_watching else ():
            yield batch
            given.append(batch)
            count += len(batch)
            if count > _MOST_ANSWERS_TO_HAND_OVER:
                break
            if (search.statistics.failures or 0) > _FAILURES_AT_FIRST + _FAILURES_AN_ANSWER * count:
                parts = cases.split(problem, backend, search, fewest=1)
                break
        if not parts:
            given.clear()
            yield from own
            return
        seen = _Seen(domains, given)
        if not (yield from _by_witnesses(parts, backend, search, seen)):
            yield from filter(len, map(seen.fresh, own))


def _fit_a_word(domains: Sequence[Labels]) -> bool:
    return 0 < len(domains) <= _MOST_SHOWN and math.prod(each.size for each in domains) < 2**63


class _Seen:
    def __init__(self, domains: Sequence[Labels], given: Iterable[Ranks | Packed]) -> None:
        self.domains = domains
        self.repeats = 0
        self.keys: set[int] = set()
        self._shape = [domain.size for domain in domains]
        for batch in given:
            self.fresh(batch)

    def fresh(self, batch: Ranks | Packed) -> Ranks:
        """The batch's answers that are new, and from now on seen."""
        keys = np.ravel_multi_index(tuple(np.asarray(batch).T), self._shape)
        new = set(keys.tolist()).difference(self.keys)
        self.keys |= new
        self.repeats += keys.size - len(new)
        return np.column_stack(np.unravel_index(np.sort(np.fromiter(new, np.int64)), self._shape))


def _by_witnesses(
    parts: Sequence[Compiled], backend: Backend, search: Search, seen: _Seen
) -> Generator[Ranks, None, bool]:
    """Return whether it has given all the answers that were left, or else has given up."""
    for part in parts:
        whole = replace(search, shown=tuple(range(len(part.variables))))
        with closing(backends.answers(backend, part.model, whole)) as found:
            for rows in found:
                pairs = zip(search.shown, seen.domains, strict=True)
                values = [_moved(rows[:, at], part.model.domains[at], home) for at, home in pairs]
                if len(fresh := seen.fresh(np.array(values).T)):
                    yield fresh
                if seen.repeats > _REPEATS_AT_FIRST + _REPEATS_AN_ANSWER * len(seen.keys):
                    return False
    return True


def _moved(values: Ranks, source: Labels, target: Labels) -> Ranks:
    """The values in another domain that has their labels."""
    used, places = np.unique(values, return_inverse=True)
    return target.ranks_of(source.subset(used))[places]
