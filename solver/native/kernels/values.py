"""Which of a variable's values to try first."""

from solver.native.kernels.domains import ends, permits, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.remove import mask_of, value_in_row
from solver.native.kernels.state import (
    ALLOWING,
    AT_RANDOM,
    BITS,
    BY_DEGREE,
    BY_PHASE,
    BY_ROWS,
    DOWN,
    INTERVAL,
    LONG_TABLE_ROWS,
    NONE,
    PACKED,
    WORD_BITS,
    Record,
    State,
)
from solver.native.kernels.words import count_ones, lowest_bit, without_lowest

_MODULUS, _FACTOR = 2**31 - 1, 48271
_MOST_TABLES, _MOST_ROWS = 4, 2**15  # So that a promise fits in a word.


@kernel
def choose_values(state: State, number: int) -> tuple[int, int]:
    """One value or, once that has failed in an interval, half of them."""
    counters, phase = state.counters, state.variables[number].phase
    order, is_interval = counters.value_order, state.kinds[number] == INTERVAL
    any_will_do = counters.probing or counters.retracing or not state.settled[number]
    has_phase = any_will_do and order in (BY_PHASE, BY_ROWS) and permits(state, number, phase)
    goes_by_rows = not has_phase or (counters.run_order == BY_DEGREE and counters.cost == NONE)
    if any_will_do and order == BY_PHASE and state.kinds[number] == BITS and goes_by_rows:
        value = _most_promising(state, number)
        if value != NONE:
            return value, value
    if has_phase and not is_interval:
        return phase, phase
    if order in (AT_RANDOM, BY_ROWS) and not is_interval:
        value = _draw_value(state, number)
        return value, value
    low, high = ends(state, number)
    middle, upper = (low + high) >> 1, order == DOWN
    if order == AT_RANDOM:
        upper = random_below(state, 2) == 1
    elif has_phase and phase != low:
        upper = phase > middle
    elif counters.recent_failures == 0 or not is_interval:
        return (high, high) if upper else (low, low)
    return (middle + 1, high) if upper else (low, middle)


@subroutine
def _most_promising(state: State, number: int) -> int:
    """The value with the largest product of live rows in its first long tables, or NONE."""
    variable, tally, promises = state.variables[number], state.scratch, state.picks
    tables = 0
    for position in range(variable.watch_start, variable.watch_stop):
        if tables < _MOST_TABLES and _tally_rows(state, state.watches[position]):
            for value in range(variable.label_count):
                rows, tally[value] = min(tally[value], _MOST_ROWS), 0
                promises[value] = rows * promises[value] if tables else rows
            tables += 1
    best, untried = NONE, state.cells[number] if tables else 0
    while untried != 0:
        value, untried = lowest_bit(untried), without_lowest(untried)
        if best == NONE or promises[value] > promises[best]:
            best = value
    return best


@kernel
def is_in_long_table(state: State, variable: Record) -> bool:
    for position in range(variable.watch_start, variable.watch_stop):
        if state.constraints[state.watches[position].constraint].row_count >= LONG_TABLE_ROWS:
            return True
    return False


@kernel
def _tally_rows(state: State, watch: Record) -> bool:
    """Count each value's live rows in scratch, if this is a long table that can still fail."""
    table, column = state.constraints[watch.constraint], state.columns[watch.column]
    live = state.cells[watch.live_at]
    if not _binds(state, watch) or table.row_count < LONG_TABLE_ROWS:
        return False
    if watch.kind == PACKED:
        for row in range(live):
            state.scratch[_packed_value(state, watch, row)] += 1
    elif column.masks_at != NONE:
        for value in range(state.variables[column.variable].label_count):
            if permits(state, column.variable, value):
                mask_at = mask_of(state, table, column, value)
                for place in range(live):
                    word = state.members[table.first + place]
                    rows = state.cells[table.words_at + word] & state.masks[mask_at + word]
                    state.scratch[value] += count_ones(rows)
                state.counters.work += live
    return watch.kind == PACKED or column.masks_at != NONE


@kernel
def _binds(state: State, watch: Record) -> bool:
    unguarded = state.constraints[watch.constraint].guard == NONE
    return watch.kind in (ALLOWING, PACKED) and unguarded and state.cells[watch.live_at] > 0


@kernel
def _packed_value(state: State, watch: Record, row: int) -> int:
    table = state.constraints[watch.constraint]
    packed = state.packed[state.cells[table.words_at] + row]
    return packed >> 8 * (watch.column - table.column_start) & 255


@kernel
def random_below(state: State, bound: int) -> int:
    """From the Lehmer generator, which a seed makes the same on every machine."""
    state.counters.random = state.counters.random * _FACTOR % _MODULUS
    return state.counters.random % bound


@subroutine
def _draw_value(state: State, number: int) -> int:
    value = _value_in_random_row(state, number) if state.counters.value_order == BY_ROWS else NONE
    if permits(state, number, value):
        return value
    place = random_below(state, size_of(state, number))
    if state.kinds[number] == BITS:
        return _bit_at(state.cells[number], place)
    return state.members[state.variables[number].first + place]


@kernel
def _value_in_random_row(state: State, number: int) -> int:
    """Of the first table that binds the variable, or NONE."""
    for position in range(state.variables[number].watch_start, state.variables[number].watch_stop):
        watch = state.watches[position]
        if _binds(state, watch):
            if watch.kind == PACKED:
                return _packed_value(state, watch, random_below(state, state.cells[watch.live_at]))
            row = _draw_row(state, state.constraints[watch.constraint])
            return value_in_row(state, state.columns[watch.column], row)
    return NONE


@kernel
def _draw_row(state: State, table: Record) -> int:
    rows = word = skipped = 0
    for place in range(state.cells[table.live_at]):
        candidate = state.members[table.first + place]
        ones = count_ones(state.cells[table.words_at + candidate])
        rows += ones
        draw = random_below(state, rows)
        if draw < ones:
            word, skipped = candidate, draw
    return word * WORD_BITS + _bit_at(state.cells[table.words_at + word], skipped)


@kernel
def _bit_at(bits: int, place: int) -> int:
    for _ in range(place):
        bits = without_lowest(bits)
    return lowest_bit(bits)
