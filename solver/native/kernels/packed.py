"""REMOVE and assignment in one pass, for a short table whose rows are a byte a column.

In `packed`, the table has the addresses of eight domains, and rows that its twins may share. Those
that survive a turn are copied to the top of that array, once for each decision, so undo restores
two numbers.
"""

from typing import Any

from solver.native.kernels.domains import keep_bits
from solver.native.kernels.jit import kernel
from solver.native.kernels.lanes import (
    LANE_COUNT,
    bytes_as_bits,
    chosen_first,
    differing,
    empty_planes,
    gather_lanes,
    having_several_bits,
    load_lanes,
    merged,
    store_lanes,
    unions,
    within,
)
from solver.native.kernels.state import Record, State
from solver.native.kernels.tables import retire
from solver.native.kernels.trail import write
from solver.native.kernels.words import bits_up_to, count_ones, lowest_bit, without_lowest

_FEW_COLUMNS = 5  # Such tables get a quicker copy of the loop.


@kernel
def propagate_packed(state: State, table: Record) -> bool:
    counters, at = state.counters, state.cells[table.words_at]
    domains = gather_lanes(state.cells, load_lanes(state.packed, table.first))
    start = at if at >= counters.packed_mark else counters.packed_top
    stop, arity = at + state.cells[table.live_at], table.column_stop - table.column_start
    counters.work += 32 + ((stop - at) >> 1)
    if arity <= _FEW_COLUMNS:
        top, supported = _sift(state, domains, at, stop, start, _FEW_COLUMNS)
    else:
        top, supported = _sift(state, domains, at, stop, start, LANE_COUNT)
    if top == start:
        return False
    counters.packed_top = max(counters.packed_top, (top + LANE_COUNT - 1) & -LANE_COUNT)
    write(state, table.words_at, start)
    write(state, table.live_at, top - start)
    store_lanes(state.extents, 0, supported)
    narrowed = differing(supported, domains) & bits_up_to(arity - 1)
    while narrowed != 0:
        offset, narrowed = lowest_bit(narrowed), without_lowest(narrowed)
        column = state.columns[table.column_start + offset]
        keep_bits(state, column.variable, state.extents[offset])
        write(state, column.seen_at, state.extents[offset])
    unfixed = having_several_bits(supported)
    if without_lowest(unfixed) == 0:
        last_open = table.column_start + lowest_bit(unfixed | (unfixed == 0))
        retire(state, table, state.columns[last_open].variable)
    return True


@kernel
def _sift(state: State, domains: Any, at: int, stop: int, top: int, width: int) -> tuple[int, Any]:
    """Copy the rows that fit the domains to top; return where they end, and their values."""
    found = empty_planes()
    while at < stop:
        rows = load_lanes(state.packed, at)
        values = bytes_as_bits(rows, width)
        fitting = within(values, domains, stop - at)
        found = merged(found, values, fitting)
        store_lanes(state.packed, top, chosen_first(rows, fitting))
        at, top = at + LANE_COUNT, top + count_ones(fitting)
    return top, unions(found)
