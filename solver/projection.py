"""Listing each answer once when a query has hidden variables.

A backend tries labels for the shown variables and then looks for a witness. Where few labels have
one, as for the cost of a trip, it is quicker to go through all the witnesses and drop the repeats.
"""

import math
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from solver import backends, cases
from solver.backends import Backend, Packed, Search
from solver.backends.protocol import Patience
from solver.compiler import Compiled
from solver.labels import Labels, Ranks
from solver.problem import Problem

_FAILURES_AN_ANSWER = 4
_REPEATS_AT_FIRST, _REPEATS_AN_ANSWER = 100_000, 200
_MOST_ANSWERS_TO_HAND_OVER = 100_000
_MOST_SHOWN = 32


def batches(problem: Problem, backend: Backend, search: Search) -> Generator[Ranks | Packed]:
    whole = problem.compiled(search.deadline)
    domains = [whole.model.domains[number] for number in search.shown]
    can_track = 0 < len(domains) < len(whole.variables) and _fit_a_word(domains)
    parts = cases.split(problem, backend, search) if can_track else []
    if len(parts) <= search.first_only:
        return backends.batches(backend, whole.model, search)
    return cases.in_turns(problem, parts, search, _Listing(whole, backend, domains).attempt)


def _fit_a_word(domains: Sequence[Labels]) -> bool:
    return len(domains) <= _MOST_SHOWN and math.prod(each.size for each in domains) < 2**63


class _Listing:
    """Each answer earns a turn more failures, so a way that gives answers goes on."""

    def __init__(self, whole: Compiled, backend: Backend, domains: Sequence[Labels]) -> None:
        self._whole, self._backend, self._domains = whole, backend, domains
        self._first_given: list[Ranks | Packed] | None = None
        self._seen: set[int] = set()
        self._repeats = 0

    def attempt(self, part: Compiled, search: Search, turn: Patience) -> Iterator[Ranks | Packed]:
        if self._first_given is None:
            self._first_given = []
            yield from self._begin(search, turn, self._first_given)
            return
        while self._first_given:
            self._fresh(np.asarray(self._first_given.pop()))
        with closing(self._rows(part, search)) as found:
            for rows in found:
                fresh = self._fresh(rows)
                turn.most_failures += _FAILURES_AN_ANSWER * len(fresh)
                if len(fresh):
                    yield fresh
                if part is not self._whole:
                    self._count_repeats(len(rows) - len(fresh))

    def _begin(
        self, search: Search, turn: Patience, given: list[Ranks | Packed]
    ) -> Iterator[Ranks | Packed]:
        """Most queries end here, so their answers are only put by, and only so many of them."""
        count = 0
        with closing(backends.batches(self._backend, self._whole.model, search)) as found:
            for batch in found:
                count += len(batch)
                turn.most_failures += _FAILURES_AN_ANSWER * len(batch)
                given.append(batch)
                if count > _MOST_ANSWERS_TO_HAND_OVER:
                    turn.most_failures = math.inf
                    given.clear()
                yield batch

    def _rows(self, part: Compiled, search: Search) -> Generator[Ranks]:
        """A case gives a row for every witness."""
        shown = search.shown if part is self._whole else tuple(range(len(part.variables)))
        columns = list(map(shown.index, search.shown))
        sources = [part.model.domains[number] for number in search.shown]
        wanted = replace(search, shown=shown)
        with closing(backends.answers(self._backend, part.model, wanted)) as found:
            for rows in found:
                yield np.array(list(map(_moved, rows.T[columns], sources, self._domains))).T

    def _fresh(self, rows: Ranks) -> Ranks:
        """The answers that are new, and from now on seen."""
        shape = [domain.size for domain in self._domains]
        new = set(np.ravel_multi_index(tuple(rows.T), shape).tolist()).difference(self._seen)
        self._seen |= new
        return np.column_stack(np.unravel_index(np.sort(np.fromiter(new, np.int64)), shape))

    def _count_repeats(self, count: int) -> None:
        self._repeats += count
        if self._repeats > _REPEATS_AT_FIRST + _REPEATS_AN_ANSWER * len(self._seen):
            raise cases.UnhelpfulCasesError


def _moved(values: Ranks, source: Labels, target: Labels) -> Ranks:
    """The values in another domain that has their labels."""
    used, places = np.unique(values, return_inverse=True)
    return target.ranks_of(source.subset(used))[places]
