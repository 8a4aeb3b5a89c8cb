"""Making a State's arrays, each as large as the kernels can need, since they check no bounds."""

from typing import Any

import numpy as np

from solver.native.kernels import state as kinds
from solver.native.kernels.clauses import LITERALS
from solver.native.kernels.decisions import MOST_NOGOOD_DEPTH
from solver.native.kernels.lanes import LANE_COUNT
from solver.native.kernels.state import NONE, WORD_BITS, Records, State, Words

_WRITES_PER_CHANGE = 16
_MOST_HALVINGS = 64
_MOST_REFUTATIONS = 2048
_EVENTS_PER_INTERVAL = 512
_FIRST_CLAUSE_WORDS = 2**13
_NO_WEIGHT = 2.0**-64

_TYPES = {
    **dict.fromkeys(State._fields, np.int32),
    **dict.fromkeys(("cells", "trail", "clauses", "reasons", "supports", "constants"), np.int64),
    **dict.fromkeys(("scratch", "picks", "chosen", "extents", "masks", "packed"), np.int64),
    "weights": np.float64,
    "variables": kinds.VARIABLE,
    "constraints": kinds.CONSTRAINT,
    "columns": kinds.COLUMN,
    "watches": kinds.WATCH,
    "arcs": kinds.ARC,
    "rings": kinds.RING,
    "decisions": kinds.DECISION,
    "refutations": kinds.REFUTATION,
    "events": kinds.EVENT,
    "slots": kinds.SLOT,
}
BLANK = State(**{name: np.zeros(0, kind) for name, kind in _TYPES.items()})._replace(
    counters=np.zeros((), kinds.COUNTERS), sizes=np.zeros((), kinds.SIZES)
)
"""A state that shows Numba the types."""
BLANK.counters[["asked", "last_conflict", "cost", "random", "bump"]] = NONE, NONE, NONE, 1, 1.0


def with_planned_arrays(state: State) -> State:
    """The arrays that the second pass of the layout fills."""
    sizes, count, constraints = _sizes(state), state.variables.size, state.constraints.size
    state.counters["first_clause_at"] = state.counters["clause_top"] = sizes["heads"]
    state.counters["most_pushes"] = 2 * sizes["intervals"]
    cells = np.zeros(2 * sizes["cells"], np.int64)
    cells[sizes["cells"] :] = NONE
    first, second = 1 << count.bit_length(), 1 << constraints.bit_length()
    rings = [(0, first), (first, second), (first + second, second)]
    planned = ("members", "watches", "arcs", "supports", "code_of", "masks", "row_lists")
    return state._replace(
        cells=cells,
        packed=np.zeros(sizes["packed"], np.int64),
        places=np.empty(sizes["members"], np.int32),
        rings=np.array([(start, size - 1, 0, 0, 0) for start, size in rings], kinds.RING),
        queue=np.empty(first + 2 * second, np.int32),
        queued=np.zeros(count + constraints, np.int32),
        weights=np.full(count, _NO_WEIGHT),
        clauses=np.empty(sizes["heads"] + sizes["clauses"], np.int64),
        **{name: np.zeros(sizes[name], _TYPES[name]) for name in planned},
    )


def working_copy(layout: State) -> State:
    sizes, count, counters = _sizes(layout), layout.variables.size, copy_records(layout.counters)
    slots, values = 3 * count + 1, max(sizes["widest_set"], 2 * WORD_BITS)
    scope, depth = sizes["widest_scope"] + 1, count + 1 + _MOST_HALVINGS * sizes["intervals"]
    # One step changes each of the bits, each variable or each of one variable's columns.
    changes = sizes["heads"] + count + sizes["watches"] + scope
    counters["trail_limit"] = headroom = 2 * (sizes["most_rows"] + _WRITES_PER_CHANGE * changes)
    counters["clause_limit"] = layout.clauses.size + _FIRST_CLAUSE_WORDS
    longest_clause = LITERALS + 2 * max(slots, 2 * MOST_NOGOOD_DEPTH + 2)
    counters["packed_top"] = counters["packed_mark"] = sizes["packed"]
    counters["packed_limit"] = sizes["packed"] + 3 * sizes["packed_rows"]
    slot_records = np.zeros(slots, kinds.SLOT)
    slot_records["latest"] = NONE
    return layout._replace(
        counters=counters,
        trail=np.empty(2 * headroom, np.int64),
        residues=np.zeros(sizes["residues"], np.int32),
        credits=np.zeros(layout.columns.size, np.int32),
        decisions=np.empty(depth, kinds.DECISION),
        refutations=np.empty(_MOST_REFUTATIONS, kinds.REFUTATION),
        weights=np.concatenate([layout.weights] * 2),
        settled=np.zeros(count, np.int32),
        priorities=np.arange(count, dtype=np.int32),
        by_priority=np.arange(count, dtype=np.int32),
        clauses=_extended(layout.clauses, _FIRST_CLAUSE_WORDS + longest_clause),
        packed=_extended(
            layout.packed, 3 * sizes["packed_rows"] + sizes["most_packed_rows"] + LANE_COUNT
        ),
        events=np.empty(sizes["heads"] + _EVENTS_PER_INTERVAL * sizes["intervals"], kinds.EVENT),
        slots=slot_records,
        reasons=np.empty(longest_clause + 4 * scope + 4, np.int64),
        blamed_slots=np.empty(slots, np.int32),
        open_counts=np.zeros(depth + 1, np.int32),
        scratch=np.zeros(max(values, scope, sizes["most_rows"] // WORD_BITS + 1), np.int64),
        picks=np.empty(values + scope, np.int64),
        chosen=np.empty(scope, np.int64),
        extents=np.zeros(scope + LANE_COUNT, np.int64),
        listed_rows=np.empty(sizes["most_rows"], np.int32),
        variables=copy_records(layout.variables),
        rings=copy_records(layout.rings),
        cells=layout.cells.copy(),
        members=layout.members.copy(),
        places=layout.places.copy(),
        queue=layout.queue.copy(),
        queued=layout.queued.copy(),
    )


def with_more_room(state: State) -> State:
    """Double whichever stack is full."""
    counters = state.counters
    name, limit = next(
        (name, f"{stem}_limit")
        for name, stem in (("trail", "trail"), ("clauses", "clause"), ("packed", "packed"))
        if counters[f"{stem}_top"] > counters[f"{stem}_limit"]
    )
    stack: Any = getattr(state, name)
    counters[limit] += stack.size
    stack = _extended(stack, stack.size)
    return state._replace(**{name: stack})


def copy_records(records: Records) -> Records:
    """NumPy's own copy goes field by field, which takes longer than a small search does."""
    return np.ndarray(records.shape, records.dtype, bytearray(records.tobytes()))


def _extended(words: Words, room: int) -> Words:
    """A copy with room after it. It starts on a cache line, where vector instructions like it."""
    block = np.empty(words.size + room + LANE_COUNT, np.int64)
    start = -block.__array_interface__["data"][0] // block.itemsize % LANE_COUNT
    block[start : start + words.size] = words
    return block[start : start + words.size + room]


def _sizes(state: State) -> dict[str, int]:
    return dict(zip(kinds.SIZES.names or (), state.sizes.item(), strict=True))
