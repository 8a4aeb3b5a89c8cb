"""Numbers that must all differ: one that is fixed is taken from the others."""

from solver.native.kernels.bounds import number_of, value_for
from solver.native.kernels.domains import drop, ends, permits, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.queues import queue_constraint
from solver.native.kernels.state import UNSEEN, Record, State
from solver.native.kernels.trail import write


@subroutine
def propagate_all_different(state: State, constraint: Record) -> bool:
    for position in range(constraint.column_start, constraint.column_stop):
        column = state.columns[position]
        if (size_of(state, column.variable) == 1) & (state.cells[column.seen_at] == UNSEEN):
            if state.counters.trail_top > state.counters.trail_limit:
                # It goes on once the trail has grown.
                queue_constraint(state, column.constraint, constraint.kind, True)
                return True
            write(state, column.seen_at, state.cells[column.variable])
            if not _take_from_others(state, constraint, position):
                return False
    return constraint.column_stop - constraint.column_start <= constraint.high - constraint.low + 1


@kernel
def _take_from_others(state: State, constraint: Record, owner: int) -> bool:
    """An interval has no holes, so it meets most clashes only once it is fixed itself."""
    number = state.columns[owner].variable
    taken = number_of(state, state.variables[number], ends(state, number)[0])
    taken += state.columns[owner].constant
    state.counters.work += constraint.column_stop - constraint.column_start
    for position in range(constraint.column_start, constraint.column_stop):
        column = state.columns[position]
        value = value_for(state, state.variables[column.variable], taken - column.constant)
        if permits(state, column.variable, value) and position != owner:
            if size_of(state, column.variable) == 1:
                state.counters.emptied = column.variable
                return False
            drop(state, column.variable, value)
    return True
