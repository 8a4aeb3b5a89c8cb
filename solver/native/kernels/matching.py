"""Keeping the values of an all-different that are in some matching (Régin, 1994), on bits.

It has at most 64 numbers, counted from the constraint's low. `extents` has each column's numbers,
`residues` the one that it is matched with, and `picks` each number's column.
"""

from solver.native.kernels.bounds import number_of
from solver.native.kernels.credit import settle, sits_out
from solver.native.kernels.domains import keep_bits
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import NONE, WORD_BITS, Record, State
from solver.native.kernels.words import lowest_bit, without_lowest

_REWARD = 24


@subroutine
def propagate_matching(state: State, matching: Record) -> bool:
    if sits_out(state, matching.column_start, 0):
        return True
    for position in range(matching.column_start, matching.column_stop):
        offer(state, matching, position, state.cells[state.columns[position].variable])
    trail_top = state.counters.trail_top
    holds = find_shortage(state, matching) == 0
    if holds:
        _keep_components(state, matching)
    has_found = not holds or state.counters.trail_top != trail_top
    settle(state, matching.column_start, 0, _REWARD * has_found)
    return holds


@kernel
def offer(state: State, matching: Record, position: int, values: int) -> None:
    column = state.columns[position]
    variable, shift = state.variables[column.variable], column.constant - matching.low
    if matching.alike:
        numbers = values
    elif variable.step == 1:
        numbers = values << (variable.base + shift)
    else:
        numbers = 0
        while values != 0:
            numbers |= 1 << (number_of(state, variable, lowest_bit(values)) + shift)
            values = without_lowest(values)
    state.extents[position - matching.column_start] = numbers


@subroutine
def values_among(state: State, matching: Record, column: Record, numbers: int) -> int:
    """A column's values, dropped ones too, that stand for some of these numbers."""
    variable, shift = state.variables[column.variable], column.constant - matching.low
    if matching.alike:
        return numbers
    if variable.step == 1:
        return numbers >> (variable.base + shift)
    values = 0
    for value in range(variable.label_count):
        values |= (numbers >> (number_of(state, variable, value) + shift) & 1) << value
    return values


@subroutine
def find_shortage(state: State, matching: Record) -> int:
    """Match every column and return 0, or return numbers that are too few for their columns."""
    count = matching.column_stop - matching.column_start
    matches_at, taken, unmatched = state.columns[matching.column_start].residues_at, 0, 0
    state.counters.work += 4 * count
    for offset in range(count):
        number = state.residues[matches_at + offset]
        if (state.extents[offset] & ~taken) >> number & 1:
            taken |= 1 << number
            state.picks[number] = offset
        else:
            unmatched |= 1 << offset
    while unmatched != 0:
        start, unmatched = lowest_bit(unmatched), without_lowest(unmatched)
        found, reached = _augment(state, matches_at, start, taken)
        if found == NONE:
            return reached
        taken |= 1 << found
    return 0


@kernel
def _augment(state: State, matches_at: int, start: int, taken: int) -> tuple[int, int]:
    """Shift matches along a path to a spare number; return that or NONE, and the numbers met."""
    offset, reached, pending = start, 0, 0
    while state.extents[offset] & ~taken == 0:
        fresh = state.extents[offset] & ~reached
        reached, pending = reached | fresh, pending | fresh
        while fresh != 0:
            state.picks[WORD_BITS + lowest_bit(fresh)] = offset
            fresh = without_lowest(fresh)
        if pending == 0:
            return NONE, reached
        offset, pending = state.picks[lowest_bit(pending)], without_lowest(pending)
    found = number = lowest_bit(state.extents[offset] & ~taken)
    while True:
        given_up = state.residues[matches_at + offset]
        state.residues[matches_at + offset], state.picks[number] = number, offset
        if offset == start:
            return found, reached
        number, offset = given_up, state.picks[WORD_BITS + given_up]


@kernel
def _keep_components(state: State, matching: Record) -> None:
    """A number leads to the others of its column. A column keeps those that lead back to it."""
    matches_at, contested, offered = state.columns[matching.column_start].residues_at, 0, 0
    for offset in range(matching.column_stop - matching.column_start):
        is_open = without_lowest(state.extents[offset]) != 0
        contested |= int(is_open) << state.residues[matches_at + offset]
        offered |= state.extents[offset] * is_open
    seed, within = offered & ~contested, contested  # All spare numbers are one component.
    while contested != 0:
        if seed == 0:
            seed = 1 << lowest_bit(contested)
            within = _reached_from(state, seed, contested)
        component = _leading_to(state, seed, within)
        members, contested, seed = component & contested, contested & ~component, 0
        while members != 0:
            offset, members = state.picks[lowest_bit(members)], without_lowest(members)
            if state.extents[offset] & ~component != 0:
                column = state.columns[matching.column_start + offset]
                kept = values_among(state, matching, column, component)
                keep_bits(state, column.variable, kept & state.cells[column.variable])


@kernel
def _reached_from(state: State, seed: int, within: int) -> int:
    reached = pending = seed
    while pending != 0:
        fresh = state.extents[state.picks[lowest_bit(pending)]] & within & ~reached
        reached, pending = reached | fresh, without_lowest(pending) | fresh
    return reached


@kernel
def _leading_to(state: State, seed: int, within: int) -> int:
    leading, before = seed, 0
    while leading != before:
        before, untried = leading, within & ~leading
        while untried != 0:
            number, untried = lowest_bit(untried), without_lowest(untried)
            leading |= int(state.extents[state.picks[number]] & leading != 0) << number
    return leading
