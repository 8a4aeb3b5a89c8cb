"""Tables over an interval, which has no room for holes. They search their sorted rows."""

from solver.native.kernels.bounds import keep_between
from solver.native.kernels.domains import ends, permits, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import Record, State


@subroutine
def check_forbidden_rows(state: State, table: Record) -> bool:
    """False if every variable is fixed and their values are a row."""
    start, stop = 0, table.row_count
    for offset in range(table.column_stop - table.column_start):
        number = state.columns[table.column_start + offset].variable
        if size_of(state, number) > 1:
            return True
        value = ends(state, number)[0]
        start, stop = _rows_between(state, table, offset, start, stop, value, value)
    return start == stop


@subroutine
def propagate_allowed_rows(state: State, table: Record, enforced: bool) -> bool:
    """Narrow each variable to its ends among the possible rows; False if there is none."""
    arity = table.column_stop - table.column_start
    low, high = ends(state, state.columns[table.column_start].variable)
    start, stop = _rows_between(state, table, 0, 0, table.row_count, low, high)
    state.counters.work += (stop - start) * arity
    lows, highs, found = state.picks, state.scratch, False
    for row in range(start, stop):
        if _is_possible(state, table, row):
            for offset in range(arity):
                value = _cell(state, table, row, offset)
                lows[offset] = min(lows[offset], value) if found else value
                highs[offset] = max(highs[offset], value)
            found = True
    for offset in range(arity):
        if found and enforced:
            number = state.columns[table.column_start + offset].variable
            keep_between(state, number, lows[offset], highs[offset])
        highs[offset] = 0
    return found


@kernel
def _is_possible(state: State, table: Record, row: int) -> bool:
    for offset in range(table.column_stop - table.column_start):
        number = state.columns[table.column_start + offset].variable
        if not permits(state, number, _cell(state, table, row, offset)):
            return False
    return True


@kernel
def _cell(state: State, table: Record, row: int, offset: int) -> int:
    return state.constants[table.rows_at + offset * table.row_count + row]


@kernel
def _rows_between(
    state: State, table: Record, offset: int, start: int, stop: int, low: int, high: int
) -> tuple[int, int]:
    """Those of the rows start..stop-1, which are sorted by a column, that have low..high in it."""
    first = _first_row_from(state, table, offset, start, stop, low)
    return first, _first_row_from(state, table, offset, first, stop, high + 1)


@subroutine
def _first_row_from(
    state: State, table: Record, offset: int, start: int, stop: int, value: int
) -> int:
    while start < stop:
        middle = (start + stop) >> 1
        if _cell(state, table, middle, offset) < value:
            start = middle + 1
        else:
            stop = middle
    return start
