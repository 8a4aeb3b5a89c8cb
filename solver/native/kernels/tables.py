"""A table's turn: REMOVE, then assignment. This is Compact-Table (Demeulenaere et al., 2016)."""

from solver.native.kernels.assignment import drop_forbidden, find_supported
from solver.native.kernels.credit import settle, sits_out
from solver.native.kernels.domains import keep_extent, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.remove import choose_changed, remove
from solver.native.kernels.state import (
    ALLOWING,
    BY_ROWS,
    NONE,
    UNSEEN,
    VARIABLES,
    WORD_BITS,
    Record,
    State,
)
from solver.native.kernels.trail import write

_FEW_WORDS = 16
_OVERDRAFT, _REWARD = 200, 50


@kernel
def propagate_table(state: State, table: Record, enforced: bool) -> bool:
    """Return whether it still can hold. While it is not enforced, it narrows nothing.

    Long tables of the same facts share an account for each number of open columns.
    """
    counters, unfixed = state.counters, 0
    if table.word_count > _FEW_WORDS and table.guard == NONE and counters.value_order != BY_ROWS:
        for position in range(table.column_start, table.column_stop):
            unfixed += size_of(state, state.columns[position].variable) > 1
    account = state.constraints[table.twin].column_start + unfixed - 1
    if unfixed > 2 and sits_out(state, account, _OVERDRAFT):
        return True
    changes = state.rings[VARIABLES].tail
    holds = _take_turn(state, table, enforced)
    if unfixed > 2:
        has_found = not holds or state.rings[VARIABLES].tail != changes
        settle(state, account, _OVERDRAFT, _REWARD * has_found)
    return holds


@subroutine
def _take_turn(state: State, table: Record, enforced: bool) -> bool:
    changed, trail_top = choose_changed(state, table), state.counters.trail_top
    live = remove(state, table, changed)
    write(state, table.live_at, live)
    if live == 0:
        return table.kind != ALLOWING
    # After a first run, a table without a guard needs to look only at what has changed.
    afresh = table.guard != NONE
    rows_removed = state.counters.trail_top != trail_top
    for place in range(changed):
        column = state.columns[state.chosen[place]]
        afresh |= state.cells[column.seen_at] == UNSEEN
        write(state, column.seen_at, state.cells[column.variable])
    if table.kind != ALLOWING:
        return _assign_forbidding(state, table, live, enforced)
    if enforced and (afresh or rows_removed):
        # A column loses no support through rows that left on its own account.
        _assign_allowing(state, table, live, NONE if afresh or changed > 1 else state.chosen[0])
    return True


@kernel
def _assign_allowing(state: State, table: Record, live: int, skipped: int) -> None:
    count = 0
    for position in range(table.column_start, table.column_stop):
        state.chosen[count] = position
        count += (size_of(state, state.columns[position].variable) > 1) & (position != skipped)
    find_supported(state, table, live, count)
    unfixed, last_open = 0, state.columns[max(skipped, table.column_start)].variable
    if skipped != NONE:
        unfixed += size_of(state, last_open) > 1
    for place in range(count):
        column = state.columns[state.chosen[place]]
        extent = state.extents[state.chosen[place] - table.column_start]
        keep_extent(state, column.variable, extent)
        write(state, column.seen_at, extent)
        is_open = size_of(state, column.variable) > 1
        unfixed, last_open = unfixed + is_open, column.variable if is_open else last_open
    if unfixed <= 1:
        retire(state, table, last_open)


@kernel
def retire(state: State, table: Record, last_open: int) -> None:
    """With all its other variables fixed, a table that has had its turn can no longer fail."""
    write(state, table.live_at, 0)
    degree_at = state.counters.degrees_at + last_open
    write(state, degree_at, state.cells[degree_at] - 1)


@kernel
def _assign_forbidding(state: State, table: Record, live: int, enforced: bool) -> bool:
    combinations, largest = 1.0, 1  # A float cannot overflow, and is exact where it matters.
    for position in range(table.column_start, table.column_stop):
        size = size_of(state, state.columns[position].variable)
        combinations, largest = combinations * size, max(largest, size)
    if combinations > min(live * WORD_BITS, table.row_count) * largest:
        return True
    return drop_forbidden(state, table, live, int(combinations), enforced)
