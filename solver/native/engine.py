"""Driving the kernels. They pause often, which gives laziness, timeouts and Ctrl-C."""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from solver.backends.protocol import Search
from solver.deadline import Deadline
from solver.labels import Ranks
from solver.model import Model
from solver.native.arrays import BLANK, with_more_room, working_copy
from solver.native.boxes import Boxes
from solver.native.distinct import with_cliques
from solver.native.kernels import search as searching
from solver.native.kernels.jit import compiled
from solver.native.kernels.state import ASKING, FINISHED, FULL, PAUSED, State
from solver.native.labeling import configure
from solver.native.layout import lay_out
from solver.native.relaxation import with_cost_bounds

_MOST_VALUES_PER_BATCH = 2**17
_WORK_BETWEEN_PAUSES = 2_000_000  # A few milliseconds.
_FIRST_WORK = 50_000
_FAILURES_BEFORE_CLIQUES = 50

_layouts: WeakKeyDictionary[Model, State] = WeakKeyDictionary()

_words, _rows = np.empty(0, np.int64), np.empty((0, 0), np.int64)
_search = compiled(searching.search, BLANK, _words, _rows, 0, 0)


def solve(model: Model, search: Search) -> Generator[Boxes]:
    """Cliques are looked for only once the search has cost more than finding them will."""
    run = _started(model, search)
    if not run.reaches_answer(_FAILURES_BEFORE_CLIQUES + len(model.constraints) // 2):
        with search.statistics.building():
            stronger = with_cliques(model, run.state, search.deadline)
        run = run if stronger is model else _started(stronger, search)
    yield from run.answers()


def improve(model: Model, search: Search) -> Generator[Ranks]:
    cost = search.shown[-1]
    with search.statistics.building():
        model, best_high = with_cost_bounds(model, cost, search.deadline)
        model = with_cliques(model, shared_layout(model, search.deadline), search.deadline)
    run = _started(model, replace(search, first_only=True))
    run.minimize(cost, best_high)
    with closing(run.answers()) as batches:
        for batch in batches:
            yield np.asarray(batch)[-1]


def shared_layout(model: Model, deadline: Deadline) -> State:
    if model not in _layouts:
        _layouts[model] = lay_out(model, deadline)
    return _layouts[model]


def _started(model: Model, search: Search) -> "_SearchRun":
    with search.statistics.building():
        return _SearchRun(model, shared_layout(model, search.deadline), search)


class Run:
    """A copy of a laid-out model, and what the kernels need from Python when they pause."""

    def __init__(self, model: Model, layout: State, deadline: Deadline) -> None:
        self.state = working_copy(layout)
        self._model = model
        self._deadline = deadline
        self._tests: dict[int, Callable[..., bool]] = {}

    def propagate(self, work: int = _WORK_BETWEEN_PAUSES) -> int:
        """Propagate for a while, and return the status."""
        status, _ = _search(self.state, _words, _rows, 0, work)
        self._attend_to(status)
        return status

    def _attend_to(self, status: int) -> None:
        self._deadline.check()
        if status == FULL:
            self.state = with_more_room(self.state)
        elif status == ASKING:
            self._answer_check()

    def _answer_check(self) -> None:
        state, counters = self.state, self.state.counters
        position = int(state.constraints["position"][counters["running"]])
        asked = int(counters["asked"])
        check = self._model.constraints[position]
        if position not in self._tests:
            self._tests[position] = self._model.test(check)
        values = state.chosen[: len(check.scope)].tolist()
        for place, value in enumerate(state.picks[: counters["candidates"]].tolist()):
            values[asked] = value
            self._deadline.check()
            if not self._tests[position](*values):
                state.scratch[place] = True


class _SearchRun(Run):
    def __init__(self, model: Model, layout: State, search: Search) -> None:
        super().__init__(model, layout, search.deadline)
        configure(self.state, model, search)
        self._layout, self._statistics = layout, search.statistics
        self._shown = np.array(search.shown, np.int64)
        self._status, self._wanted, self._given, self._failures = PAUSED, 1, 0, 0
        self._ready: Boxes | None = None

    def minimize(self, cost: int, best_high: list[int]) -> None:
        counters, variables = self.state.counters, self.state.variables
        variables["phase"][best_high] = variables["label_count"][best_high] - 1
        counters["cost"], counters["probing"] = cost, True
        counters["aim"] = self._model.domains[cost].size

    def reaches_answer(self, most_failures: int) -> bool:
        """Whether it gets to its first answer, or to the end, within about so many failures."""
        work = min(_FIRST_WORK, _WORK_BETWEEN_PAUSES)
        while not self._ready and self._status != FINISHED and self._failures < most_failures:
            self._advance(work)
            work = min(work + work // 2, _WORK_BETWEEN_PAUSES)
        return bool(self._ready) or self._status == FINISHED

    def answers(self) -> Generator[Boxes]:
        while self._ready or self._status != FINISHED:
            batch, self._ready = self._ready, None
            if batch:
                yield batch
            else:
                self._advance(_WORK_BETWEEN_PAUSES)

    def _advance(self, work: int) -> None:
        self._attend_to(self._status)
        counters, width = self.state.counters, self._shown.size
        boxes = np.empty((self._wanted, width), np.int64)
        self._status, written = _search(
            self.state, self._shown, boxes, self._given + self._wanted, work
        )
        if self._status != ASKING:
            self._failures += (failures := int(counters["failures"]))
            self._statistics.add(int(counters["nodes"]), failures)
            counters["nodes"] = counters["failures"] = 0
        if written:
            count = int(counters["answers"]) - self._given
            kept = boxes if written == len(boxes) else boxes[:written].copy()
            self._ready = Boxes(self._layout, self._shown, kept, count)
            self._given += count
            self._wanted = min(8 * count, _MOST_VALUES_PER_BATCH // (width + 1) + 1)
