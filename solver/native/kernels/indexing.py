"""Finding the rows of each code in a column, and the code of each value. Twins do it once."""

from solver.native.kernels.domains import full_extent
from solver.native.kernels.jit import kernel
from solver.native.kernels.lanes import LANE_COUNT
from solver.native.kernels.remove import value_in_row
from solver.native.kernels.state import NONE, WORD_BITS, Record, State


@kernel
def fill_index(state: State, table: Record, column: Record) -> None:
    counters, label_count = state.counters, state.variables[column.variable].label_count
    if column.masks_at > counters.masks_top:
        counters.masks_top = column.masks_at + column.code_count * table.word_count
        _fill_masks(state, table, column)
    elif column.lists_at == counters.row_lists_top:
        counters.row_lists_top += column.code_count + 1 + table.row_count
        _fill_lists(state, table, column)
    twin = state.columns[column.twin]
    if column.code_of_at == counters.code_of_top:
        counters.code_of_top += label_count
        twin.is_exact = _fill_code_of(state, column, label_count)
    if twin.is_exact:  # Every row fits the domain and every value has a row, so nothing is to do.
        state.cells[column.seen_at] = full_extent(state, column.variable)


@kernel
def _fill_masks(state: State, table: Record, column: Record) -> None:
    state.counters.work += table.row_count
    for row in range(table.row_count):
        mask_at = column.masks_at + state.codes[column.codes_at + row] * table.word_count
        state.masks[mask_at + row // WORD_BITS] |= 1 << row % WORD_BITS


@kernel
def _fill_lists(state: State, table: Record, column: Record) -> None:
    """A counting sort: each code's end is moved back to its start as its rows are placed."""
    lists, starts_at = state.row_lists, column.lists_at
    state.counters.work += 8 * table.row_count
    for row in range(table.row_count):
        lists[starts_at + state.codes[column.codes_at + row]] += 1
    for at in range(starts_at, starts_at + column.code_count):
        lists[at + 1] += lists[at]
    for row in range(table.row_count - 1, -1, -1):
        at = starts_at + state.codes[column.codes_at + row]
        lists[at] -= 1
        lists[starts_at + column.code_count + 1 + lists[at]] = row


@kernel
def _fill_code_of(state: State, column: Record, label_count: int) -> bool:
    """Return whether codes and values pair off exactly."""
    paired = 0
    for value in range(label_count):
        state.code_of[column.code_of_at + value] = NONE
    for code in range(column.code_count):
        value = state.value_of[column.value_of_at + code]
        if value != NONE:
            state.code_of[column.code_of_at + value] = code
            paired += 1
    return paired == label_count == column.code_count


@kernel
def fill_packed(state: State, table: Record) -> None:
    """Spare columns have one value, 0."""
    for offset in range(LANE_COUNT):
        state.packed[table.first + offset] = state.counters.one_at
    for position in range(table.column_start, table.column_stop):
        state.packed[table.first + position - table.column_start] = state.columns[position].variable
    state.cells[table.words_at] = table.rows_at
    if table.rows_at > table.first:
        state.cells[table.live_at] = _pack_rows(state, table)
    else:
        state.cells[table.live_at] = state.cells[state.constraints[table.twin].live_at]


@kernel
def _pack_rows(state: State, table: Record) -> int:
    """Return their number. A row with NONE in it turns negative, and is left out."""
    arity, start = table.column_stop - table.column_start, table.rows_at
    state.counters.work += table.row_count * arity
    for offset in range(arity):
        column = state.columns[table.column_start + offset]
        for row in range(table.row_count):
            state.packed[start + row] |= value_in_row(state, column, row) << 8 * offset
    top = start
    for at in range(start, start + table.row_count):
        state.packed[top] = state.packed[at]
        top += state.packed[at] >= 0
    return top - start
