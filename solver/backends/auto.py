"""Native first. Whenever it has gone too long with no result, CP-SAT races it in a thread.

If CP-SAT is the first to find a new answer, or to show that there is none, it gives all the rest.
In an optimisation both keep going, and either can improve the result or prove it.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from queue import SimpleQueue
from threading import Thread
from time import monotonic

import numpy as np

from solver import backends
from solver.backends.protocol import Packed, Search, Statistics
from solver.deadline import Deadline
from solver.encoding import encode
from solver.facts import Facts
from solver.labels import Ranks
from solver.model import Check, Model, Table
from solver.native import engine as native

HEAD_START_SECONDS = 0.4
# CP-SAT expands a table into clauses, which is slow and takes gigabytes past this size.
_MOST_TABLE_CELLS = 1_500_000
_SECONDS_TO_STOP = 0.1
_MOST_ANSWERS_TO_HAND_OVER = 10_000


class _OvertakenError(Exception):
    pass


class _Rival(Deadline):
    """CP-SAT's work in a thread. As that work's deadline, it can be made to expire early."""

    def __init__(self, search: Search, work: Callable[[Search], None]) -> None:
        super().__init__()
        self.won = False
        self._outer = search.deadline
        own_search = replace(search, deadline=self, statistics=Statistics())
        self._thread = Thread(target=self._compete, args=(work, own_search))
        self._thread.start()

    def check(self) -> None:
        self._outer.check()
        super().check()

    def stop(self) -> None:
        self.expire()
        self._thread.join(_SECONDS_TO_STOP)

    def _compete(self, work: Callable[[Search], None], search: Search) -> None:
        with suppress(TimeoutError, ValueError):  # Native carries on with a model CP-SAT refuses.
            work(search)
            self.won = True


class _Race(Deadline):
    """Native's deadline. Each check is a chance to start a rival, or to find that it has won."""

    def __init__(self, model: Model, search: Search) -> None:
        self._model = model
        self._search = search
        self._head_start = HEAD_START_SECONDS
        self._rival: _Rival | None = None
        self._next: tuple[float, Callable[[Search], None]] | None = None

    def begin(self, work: Callable[[Search], None]) -> None:
        if not self._search.options:
            self._next = monotonic() + self._head_start, work

    def check(self) -> None:
        if self._rival and self._rival.won:
            raise _OvertakenError
        self._search.deadline.check()
        if self._next and monotonic() >= self._next[0]:
            work, self._next = self._next[1], None
            self._rival = _Rival(self._search, work) if _suits_cpsat(self._model) else None

    def call_off(self) -> None:
        if self._rival:
            self._rival.stop()
            self._head_start *= 2
        self._rival = self._next = None


def solve(model: Model, search: Search) -> Generator[Ranks | Packed]:
    race = _Race(model, search)
    batches = native.solve(model, replace(search, deadline=race))
    given: list[Packed] = []
    search.statistics.solved_by = "native"
    try:
        while sum(map(len, given)) <= _MOST_ANSWERS_TO_HAND_OVER:
            rest: list[Iterator[Ranks]] = []
            race.begin(partial(_first_of_the_rest, model, tuple(given), rest))
            batch = next(batches, None)
            race.call_off()
            if batch is None:
                return
            given.append(batch)
            yield batch
        yield from batches
    except _OvertakenError:
        search.statistics.solved_by = "cpsat"
        yield from rest[0]
    finally:
        race.call_off()


def _first_of_the_rest(
    model: Model, given: Sequence[Packed], rest: list[Iterator[Ranks]], search: Search
) -> None:
    """Wait for CP-SAT's first answer beyond those given, and put all of them in rest."""
    if given and not search.shown:
        model = replace(model, refuted=True)
    elif given:
        values = np.concatenate(given).T
        facts = Facts.from_columns(map(encode, values), values.shape)
        ranks = tuple(np.array(column.to_list()) for column in facts.columns)
        unseen = Table(search.shown, facts, ranks, forbidding=True)
        model = replace(model, constraints=(*model.constraints, unseen))
    batches = backends.answers(backends.load("cpsat"), model, search)
    rest.append(chain(list(islice(batches, 1)), batches))


def improve(model: Model, search: Search) -> Generator[Ranks]:
    found: SimpleQueue[Ranks] = SimpleQueue()

    def all_improvements(rival: Search) -> None:
        for row in backends.improvements(backends.load("cpsat"), model, rival):
            found.put(row)

    race = _Race(model, search)
    race.begin(all_improvements)
    best = np.inf

    def better_rows() -> Iterator[Ranks]:
        nonlocal best
        while not found.empty():
            if (row := found.get())[-1] < best:
                best = row[-1]
                yield row

    search.statistics.solved_by = "native"
    try:
        with closing(native.improve(model, replace(search, deadline=race))) as rows:
            for row in rows:
                found.put(row)
                yield from better_rows()
    except _OvertakenError:
        search.statistics.solved_by = "cpsat"
        yield from better_rows()
    except TimeoutError:
        yield from better_rows()
        raise
    finally:
        race.call_off()


def _suits_cpsat(model: Model) -> bool:
    if any(isinstance(constraint, Check) for constraint in model.constraints):
        return False
    tables = (constraint for constraint in model.constraints if isinstance(constraint, Table))
    return sum(table.facts.codes.size for table in tables) <= _MOST_TABLE_CELLS
