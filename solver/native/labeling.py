"""A search's options and shown variables, written into its state."""

import numpy as np

from solver.backends.protocol import Search
from solver.model import Model
from solver.native.kernels import state as codes
from solver.native.kernels.state import State

_FIRST_PLAIN_RUN = 30  # In failures.
_FIRST_LEARNING_RUN = 50
_FAILURES_BEFORE_PROBING = (1000, 32)  # With no hidden variables, and with some.
_CLAUSES_BEFORE_TIDYING = 2000
_MOST_VALUES_IN_BOX, _NARROW_BOX = 2**17, 16  # So that opening one stays quick.
_NEVER = 2**60
_ORDERS = {"wdeg": codes.BY_CONFLICTS, "ff": codes.FIRST_FAIL}
_VALUE_ORDERS = {
    None: codes.BY_PHASE,
    "up": codes.UP,
    "down": codes.DOWN,
    "random": codes.AT_RANDOM,
    "rows": codes.BY_ROWS,
}


def configure(state: State, model: Model, search: Search) -> None:
    options, counters, count = search.options, state.counters, state.variables.size
    order = options.get("order", "wdeg")
    restarts = options.get("restarts", order == "wdeg")
    settled = range(count) if len(search.shown) == count else model.settled_by(search.shown)
    state.settled[np.fromiter(settled, np.int64, len(settled))] = True
    counters["hiding"] = len(settled) < count and not search.first_only
    counters["probing"] = order == "wdeg" or restarts or options.get("learning", False)
    counters["restart_after"] = counters["plain_length"] = _FIRST_PLAIN_RUN if restarts else _NEVER
    counters["learning_length"] = _FIRST_LEARNING_RUN
    counters["patience"] = _FAILURES_BEFORE_PROBING[len(settled) < count]
    counters["tidy_after"] = _CLAUSES_BEFORE_TIDYING
    counters["order"] = counters["run_order"] = _ORDERS.get(order, codes.BY_PRIORITY)
    counters["value_order"] = _VALUE_ORDERS[options.get("values")]
    if "order" not in options and "values" not in options:  # A box would break their order.
        counters["most_in_box"] = _MOST_VALUES_IN_BOX // (len(search.shown) + _NARROW_BOX)
    # The holes of a sparse set have no literals, so nothing that rests on them can be explained.
    can_learn = state.sizes["widest_set"] == 0
    if options.get("learning"):
        if not can_learn:
            raise ValueError(
                "native cannot honour learning=True where a variable with over 64 labels is in a "
                "table, an all_different or a predicate; leave the option out"
            )
        counters["policy"], counters["restart_after"] = codes.ALWAYS, 0
    elif can_learn and options.get("learning", restarts and order == "wdeg"):
        counters["policy"] = codes.WHILE_IT_PAYS
    if options:
        _set_priorities(state, search, order)


def _set_priorities(state: State, search: Search, order: str) -> None:
    seed, count = search.options.get("seed"), state.variables.size
    random = np.random.RandomState((seed or 0) % 2**32)  # Its stream is frozen for good.
    state.counters["random"] = random.randint(1, 2**31 - 1)
    # Values drawn from rows fit together best when neighbours are decided in turn.
    shuffled = seed is not None and order != "input" and search.options.get("values") != "rows"
    if order == "random" or shuffled:
        state.by_priority[:] = random.permutation(count)
    elif order == "input":
        state.by_priority[:] = list(dict.fromkeys([*search.shown, *range(count)]))
    state.priorities[state.by_priority] = np.arange(count)
