"""A search's options and shown variables, written into its state."""

import numpy as np

from solver.backends.protocol import Search
from solver.model import Model
from solver.native.kernels import state as codes
from solver.native.kernels.state import State

_FIRST_RESTART_FAILURES = 100
_NEVER = 2**62
_ORDERS = {"wdeg": codes.BY_CONFLICTS, "ff": codes.FIRST_FAIL}
_VALUE_ORDERS = {
    None: codes.BY_PHASE,
    "up": codes.UP,
    "down": codes.DOWN,
    "random": codes.AT_RANDOM,
    "rows": codes.BY_ROWS,
}


def configure(state: State, model: Model, search: Search) -> None:
    options, counters, variables = search.options, state.counters, state.variables
    order, seed = options.get("order", "wdeg"), options.get("seed")
    restarts = options.get("restarts", order == "wdeg")
    settled = model.settled_by(search.shown)
    variables["settled"][np.fromiter(settled, np.int64)] = True
    counters["hiding"] = len(settled) < len(variables) and not search.first_only
    counters["probing"] = order == "wdeg" or restarts
    counters["restart_after"] = _FIRST_RESTART_FAILURES if restarts else _NEVER
    counters["order"] = _ORDERS.get(order, codes.BY_PRIORITY)
    counters["value_order"] = _VALUE_ORDERS[options.get("values")]
    if options:
        random = np.random.RandomState((seed or 0) % 2**32)  # Its stream is frozen for good.
        counters["random"] = random.randint(1, 2**31 - 1)
        # Values drawn from rows fit together best when neighbours are decided in turn.
        shuffled = seed is not None and order != "input" and options.get("values") != "rows"
        if order == "random" or shuffled:
            variables["priority"] = random.permutation(len(variables))
        elif order == "input":
            ranked = list(dict.fromkeys([*search.shown, *range(len(variables))]))
            variables["priority"][ranked] = np.arange(len(variables))
