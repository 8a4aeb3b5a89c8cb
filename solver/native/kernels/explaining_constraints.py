"""Short reasons for the common kinds of constraint. Each returns False if it has found none."""

from solver.native.kernels.bounds import number_of, value_for, values_below
from solver.native.kernels.domains import full_extent
from solver.native.kernels.events import content_before, event_that_ruled_out
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.matching import find_shortage, offer, values_among
from solver.native.kernels.reasons import add_domain, add_reason, supposed_bits
from solver.native.kernels.remove import value_in_row
from solver.native.kernels.state import BITS, MATCHING, NONE, Record, State
from solver.native.kernels.words import bits_up_to, highest_bit, lowest_bit, without_lowest

_MOST_CELLS_READ = 4096


@subroutine
def explain_table(state: State, table: Record, target: int, word: int, time: int) -> bool:
    """A lost value for each row in question: one that is blamed anyway, or else the oldest."""
    arity = table.column_stop - table.column_start
    if arity * table.row_count > _MOST_CELLS_READ:
        return False
    state.counters.work += 3 * arity * table.row_count
    lost, excused, used = state.extents, state.picks, state.chosen
    for offset in range(arity):
        number = state.columns[table.column_start + offset].variable
        lost[offset], used[offset] = ~supposed_bits(state, number, target, word, time), 0
        excused[offset] = lost[offset] & (-1 if number == target else _blamed_bits(state, number))
    for row in range(table.row_count):
        if not _is_excused(state, table, row):
            offset, bit = _oldest_loss(state, table, row)
            used[offset] |= bit
            excused[offset] |= bit
    _add_used(state, table)
    return True


@kernel
def _add_used(state: State, constraint: Record) -> None:
    """The lost values that chosen has for each column."""
    for offset in range(constraint.column_stop - constraint.column_start):
        number = state.columns[constraint.column_start + offset].variable
        if state.chosen[offset] != 0:
            add_reason(state, number, state.chosen[offset])


@kernel
def _blamed_bits(state: State, number: int) -> int:
    blamed = state.slots[number].word if state.slots[number].blamed else 0
    return blamed | ~content_before(state, number, 0) if state.counters.anchor == 0 else blamed


@kernel
def _is_excused(state: State, table: Record, row: int) -> bool:
    for offset in range(table.column_stop - table.column_start):
        value = value_in_row(state, state.columns[table.column_start + offset], row)
        if value == NONE or state.picks[offset] >> value & 1:
            return True
    return False


@kernel
def _oldest_loss(state: State, table: Record, row: int) -> tuple[int, int]:
    oldest, oldest_bit, earliest = 0, 0, state.events.size
    for offset in range(table.column_stop - table.column_start):
        column = state.columns[table.column_start + offset]
        bit = 1 << value_in_row(state, column, row)
        if state.extents[offset] & bit:
            time = event_that_ruled_out(state, column.variable, bit)
            if time < earliest:
                oldest, oldest_bit, earliest = offset, bit, time
    return oldest, oldest_bit


@subroutine
def explain_all_different(
    state: State, constraint: Record, target: int, word: int, time: int
) -> bool:
    """For each value in question, the variables that need its number among too few."""
    if constraint.kind != MATCHING:
        is_one_value = 0 <= target < state.variables.size and without_lowest(word) == 0
        return is_one_value and _explain_clash(state, constraint, target, lowest_bit(word), time)
    count, unexplained = constraint.column_stop - constraint.column_start, word
    used = state.chosen
    for offset in range(count):
        used[offset] = 0
    while unexplained != 0:
        supposed = 1 << lowest_bit(unexplained)
        for position in range(constraint.column_start, constraint.column_stop):
            number = state.columns[position].variable
            offer(state, constraint, position, supposed_bits(state, number, target, supposed, time))
        too_few = find_shortage(state, constraint)
        unexplained = 0 if target == NONE else unexplained ^ supposed
        for offset in range(count):
            column = state.columns[constraint.column_start + offset]
            if state.extents[offset] & ~too_few == 0:
                within = values_among(state, constraint, column, too_few)
                if column.variable == target:
                    unexplained &= ~within
                else:
                    used[offset] |= full_extent(state, column.variable) & ~within
    _add_used(state, constraint)
    return True


@kernel
def _explain_clash(state: State, constraint: Record, target: int, value: int, time: int) -> bool:
    taken = number_of(state, state.variables[target], value)
    for position in range(constraint.column_start, constraint.column_stop):
        taken += state.columns[position].constant * (state.columns[position].variable == target)
    for position in range(constraint.column_start, constraint.column_stop):
        number = state.columns[position].variable
        own = value_for(state, state.variables[number], taken - state.columns[position].constant)
        if own != NONE and number != target and state.kinds[number] == BITS:  # noqa: SIM102
            if content_before(state, number, time) == 1 << own:
                add_domain(state, number, time)
                return True
    return False


@subroutine
def explain_sum(state: State, linear: Record, target: int, word: int, time: int) -> bool:
    """The ends of the terms that made it too high or too low, each eased as far as will do."""
    state.counters.work += 32 * (linear.column_stop - linear.column_start)
    for sign in (1, -1):
        excess = -(linear.high if sign > 0 else -linear.low) - 1
        for position in range(linear.column_start, linear.column_stop):
            column = state.columns[position]
            excess += _least_term(state, column, sign, target, word, time)
        if excess >= 0:
            for position in range(linear.column_start, linear.column_stop):
                excess = _blame_term(state, state.columns[position], sign, target, time, excess)
            return True
    return False


@subroutine
def _least_term(state: State, column: Record, sign: int, target: int, word: int, time: int) -> int:
    number, weight = column.variable, sign * column.constant
    variable = state.variables[number]
    if state.kinds[number] == BITS:
        bits = supposed_bits(state, number, target, word, time)
        value = lowest_bit(bits) if weight > 0 else highest_bit(bits)
    else:
        slot = variable.ends_at + (weight < 0)
        content = 1 - word if slot ^ 1 == target else content_before(state, slot, time)
        value = abs(content)
    return weight * number_of(state, variable, value)


@kernel
def _blame_term(state: State, column: Record, sign: int, target: int, time: int, spare: int) -> int:
    """Return what is left of the spare."""
    number, weight = column.variable, sign * column.constant
    variable, is_bits = state.variables[number], state.kinds[number] == BITS
    slot = number if is_bits else variable.ends_at + (weight < 0)
    if target == (slot if is_bits else slot ^ 1):
        return spare
    least = _least_term(state, column, sign, NONE, 0, time)
    eased = max(least - spare, _least_term(state, column, sign, NONE, 0, 0))
    if weight > 0:
        value = values_below(state, variable, -(-eased // weight))
        word = bits_up_to(value) ^ 1 << value if is_bits else value
    else:
        value = values_below(state, variable, eased // weight + 1) - 1
        word = full_extent(state, number) & ~bits_up_to(value) if is_bits else -value
    add_reason(state, slot, word)
    return spare - (least - weight * number_of(state, variable, value))
