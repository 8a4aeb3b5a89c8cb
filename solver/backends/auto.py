"""Native first. Whenever it has gone too long with no result, CP-SAT races it in threads.

CP-SAT runs lean at first and then also with its defaults, since each is at times far the quicker.
If it is the first to find a new answer, or to show that there is none, it gives all the rest.
In an optimisation both keep going, and either can improve the result or prove it.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cached_property, partial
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

HEAD_START_SECONDS = 0.1
_RIVALS = ((1, {"lean": True}), (3, {"lean": False}))  # Each joins after some head starts.
# CP-SAT expands a table into clauses, which is slow and takes gigabytes past this size.
_MOST_TABLE_CELLS = 1_500_000
_SECONDS_A_CELL = 2e-6
_SECONDS_TO_STOP = 0.05
_MOST_ANSWERS_TO_HAND_OVER = 10_000


Work = Callable[[Search], Iterator[Ranks]]


class _OvertakenError(Exception):
    pass


class _Rival:
    """CP-SAT's work in a thread."""

    def __init__(self, search: Search, work: Work) -> None:
        self.deadline = Deadline(within=search.deadline)
        self.result: Iterator[Ranks] | None = None
        own_search = replace(search, deadline=self.deadline, statistics=Statistics())
        self.thread = Thread(target=self._compete, args=(work, own_search))
        self.thread.start()

    def _compete(self, work: Work, search: Search) -> None:
        with suppress(TimeoutError, ValueError):  # Native carries on with a model CP-SAT refuses.
            self.result = work(search)


class _Race(Deadline):
    """Native's deadline. Each check is a chance to start a rival, or to find that one has won."""

    def __init__(self, model: Model, search: Search) -> None:
        self._model = model
        self._search = search
        self._head_start = HEAD_START_SECONDS
        self.rest: Iterator[Ranks] = iter(())
        self._begun = 0.0
        self._rivals: list[_Rival] = []
        self._waiting: list[tuple[int, dict[str, bool], Work]] = []

    def begin(self, work: Work) -> None:
        if not self._search.options:
            self._begun = monotonic()
            self._waiting = [(turns, options, work) for turns, options in _RIVALS]

    def check(self) -> None:
        for rival in self._rivals:
            if rival.result is not None:
                self._rivals.remove(rival)
                self.rest, rival.result = rival.result, None
                raise _OvertakenError
        self._search.deadline.check()
        if self._waiting and self._is_due(self._waiting[0][0]):
            _, options, work = self._waiting.pop(0)
            self._rivals.append(_Rival(replace(self._search, options=options), work))

    def _is_due(self, turns: int) -> bool:
        waited = (monotonic() - self._begun) / turns
        return waited >= self._head_start and waited >= self._cpsat_setup

    @cached_property
    def _cpsat_setup(self) -> float:
        """The seconds that CP-SAT needs at least. Until native has had as long, it races alone."""
        constraints = self._model.constraints
        cells = sum(one.facts.codes.size for one in constraints if isinstance(one, Table))
        if cells > _MOST_TABLE_CELLS or any(isinstance(one, Check) for one in constraints):
            return math.inf
        return cells * _SECONDS_A_CELL

    def call_off(self) -> None:
        for rival in self._rivals:
            rival.deadline.expire()
        for rival in self._rivals:
            rival.thread.join(_SECONDS_TO_STOP)
        self._head_start *= 2 if self._rivals else 1
        self._rivals, self._waiting = [], []


def solve(model: Model, search: Search) -> Generator[Ranks | Packed]:
    race = _Race(model, search)
    batches = native.solve(model, replace(search, deadline=race))
    given: list[Packed] = []
    search.statistics.solved_by = "native"
    try:
        while sum(map(len, given)) <= _MOST_ANSWERS_TO_HAND_OVER:
            race.begin(partial(_first_of_the_rest, model, tuple(given)))
            batch = next(batches, None)
            race.call_off()
            if batch is None:
                return
            given.append(batch)
            yield batch
        yield from batches
    except _OvertakenError:
        race.call_off()
        search.statistics.solved_by = "cpsat"
        yield from race.rest
    finally:
        race.rest = iter(())  # Dropping CP-SAT's answers stops it.
        race.call_off()


def _first_of_the_rest(model: Model, given: Sequence[Packed], search: Search) -> Iterator[Ranks]:
    """Wait for CP-SAT's first answer beyond those given, and return all of them."""
    if given and not search.shown:
        model = replace(model, refuted=True)
    elif given:
        values = np.concatenate(given).T
        facts = Facts.from_columns(map(encode, values), values.shape)
        ranks = tuple(np.array(column.to_list()) for column in facts.columns)
        unseen = Table(search.shown, facts, ranks, forbidding=True)
        model = replace(model, constraints=(*model.constraints, unseen))
    batches = backends.answers(backends.load("cpsat"), model, search)
    return chain(list(islice(batches, 1)), batches)


def improve(model: Model, search: Search) -> Generator[Ranks]:
    found: SimpleQueue[Ranks] = SimpleQueue()

    def all_improvements(rival: Search) -> Iterator[Ranks]:
        for row in backends.improvements(backends.load("cpsat"), model, rival):
            found.put(row)
        return iter(())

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
