"""Numbers that must all differ: one that is fixed is taken from the others.

The columns that have not yet been dealt with so are a sparse set.
"""

from solver.native.kernels.bounds import number_of, value_for
from solver.native.kernels.domains import drop, ends, permits, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.queues import queue_constraint
from solver.native.kernels.sparse_sets import move
from solver.native.kernels.state import INTERVAL, Record, State
from solver.native.kernels.trail import write

_MOST_WORK = 1_000_000  # In one turn.


@subroutine
def propagate_all_different(state: State, constraint: Record) -> bool:
    counters, live = state.counters, state.cells[constraint.live_at]
    most_work = counters.work + _MOST_WORK
    for place in range(live - 1, -1, -1):
        offset = state.members[constraint.first + place]
        column = state.columns[constraint.column_start + offset]
        if size_of(state, column.variable) == 1:
            must_pause = counters.trail_top > counters.trail_limit or counters.work > most_work
            if must_pause:
                queue_constraint(state, column.constraint, constraint.kind, True)
                break
            live -= 1
            move(state, constraint.first, offset, live)
            write(state, column.seen_at, state.cells[column.variable])
            if not _take_from_others(state, constraint, column, live):
                return False
    write(state, constraint.live_at, live)
    return constraint.column_stop - constraint.column_start <= constraint.high - constraint.low + 1


@kernel
def _take_from_others(state: State, constraint: Record, owner: Record, live: int) -> bool:
    """An interval has no holes, so it may come to the number later. It looks back once fixed."""
    number = owner.variable
    taken = number_of(state, state.variables[number], ends(state, number)[0]) + owner.constant
    count = constraint.column_stop - constraint.column_start
    state.counters.work += 2 * live
    for place in range(count if state.kinds[number] == INTERVAL else live):
        column = state.columns[constraint.column_start + state.members[constraint.first + place]]
        value = value_for(state, state.variables[column.variable], taken - column.constant)
        if permits(state, column.variable, value) and place != live:
            if size_of(state, column.variable) == 1:
                state.counters.emptied = column.variable
                return False
            drop(state, column.variable, value)
    return True
