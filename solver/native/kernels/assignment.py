"""The paper's assignment: find the labels that a table's live rows still permit."""

from solver.native.kernels.domains import drop, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.remove import mask_of, value_in_row
from solver.native.kernels.sparse_sets import gather
from solver.native.kernels.state import BITS, NONE, WORD_BITS, Record, State
from solver.native.kernels.words import count_ones, lowest_bit, without_lowest

# Reading a row costs about this much less than looking for one in a value's mask.
_ROWS_PER_VALUE = 6
_ROWS_AT_ONCE = 256


@subroutine
def find_supported(state: State, table: Record, live: int, count: int) -> None:
    """For each of the first columns in chosen, put in extents the values that have a live row.

    A sparse set gets them first. It leaves the columns in another order.
    """
    unread = count
    for place in range(count - 1, -1, -1):
        position = state.chosen[place]
        column = state.columns[position]
        bits, found = state.cells[column.variable], 0
        is_masked = column.masks_at != NONE and state.kinds[column.variable] == BITS
        if is_masked and (
            live == 1 or count_ones(bits) * _ROWS_PER_VALUE < state.counters.live_rows
        ):
            found, unread = _supported_by_masks(state, table, column, live), unread - 1
            state.chosen[place], state.chosen[unread] = state.chosen[unread], position
        state.extents[position - table.column_start] = found
    start, complete = 0, unread == 0
    while start < live and not complete:
        start, row_count = _list_rows(state, table, start, live, _ROWS_AT_ONCE)
        complete = True
        for place in range(unread):
            complete &= _read_rows(state, table, state.chosen[place], row_count)


@kernel
def _supported_by_masks(state: State, table: Record, column: Record, live: int) -> int:
    untried, found = state.cells[column.variable], 0
    state.counters.work += count_ones(untried)
    while untried != 0:
        value, untried = lowest_bit(untried), without_lowest(untried)
        found |= int(_has_live_row(state, table, column, value, live)) << value
    return found


@kernel
def _has_live_row(state: State, table: Record, column: Record, value: int, live: int) -> bool:
    mask_at = mask_of(state, table, column, value)
    if live == 1:
        word = state.members[table.first]
        return state.cells[table.words_at + word] & state.masks[mask_at + word] != 0
    word = state.residues[column.residues_at + value]
    rows = state.cells[table.words_at + word] & state.masks[mask_at + word]
    if (rows != 0) & (state.places[table.first + word] < live):
        return True
    state.counters.work += live
    for place in range(live):
        word = state.members[table.first + place]
        if state.cells[table.words_at + word] & state.masks[mask_at + word]:
            state.residues[column.residues_at + value] = word
            return True
    return False


@kernel
def _list_rows(state: State, table: Record, place: int, live: int, enough: int) -> tuple[int, int]:
    """List the rows of the live words from place on; return the next place and their number."""
    count = 0
    while place < live and count < enough:
        word = state.members[table.first + place]
        unread = state.cells[table.words_at + word]
        while unread != 0:
            state.listed_rows[count] = word * WORD_BITS + lowest_bit(unread)
            unread, count = without_lowest(unread), count + 1
        place += 1
    return place, count


@kernel
def _read_rows(state: State, table: Record, position: int, row_count: int) -> bool:
    """Add the listed rows' values to a column's extent; return whether it has all of them."""
    column, found = state.columns[position], state.extents[position - table.column_start]
    state.counters.work += row_count
    place = 0
    if state.kinds[column.variable] == BITS:
        while place < row_count:
            found |= 1 << value_in_row(state, column, state.listed_rows[place])
            place += 1
    while place < row_count:
        value = value_in_row(state, column, state.listed_rows[place])
        found = gather(state, state.variables[column.variable].first, value, found)
        place += 1
    state.extents[position - table.column_start] = found
    return found == state.cells[column.variable]


@subroutine
def drop_forbidden(
    state: State, table: Record, live: int, combinations: int, enforced: bool
) -> bool:
    """Drop each value that has all its combinations among the live rows; False if all have."""
    _, row_count = _list_rows(state, table, 0, live, table.row_count)
    if row_count == combinations or not enforced:
        return row_count < combinations
    tally = state.scratch
    for position in range(table.column_start, table.column_stop):
        column = state.columns[position]
        with_each_value = combinations // size_of(state, column.variable)
        if with_each_value <= row_count:
            state.counters.work += 2 * row_count
            for place in range(row_count):
                tally[value_in_row(state, column, state.listed_rows[place])] += 1
            for place in range(row_count):
                value = value_in_row(state, column, state.listed_rows[place])
                if tally[value] == with_each_value:
                    drop(state, column.variable, value)
                tally[value] = 0
    return True
