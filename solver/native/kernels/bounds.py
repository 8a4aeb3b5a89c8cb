"""The ends of a domain, as values and as the numbers that they stand for."""

from solver.native.kernels.domains import ends, keep_ends, keep_extent, keep_members
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.sparse_sets import gather, move
from solver.native.kernels.state import BITS, INTERVAL, NONE, Record, State
from solver.native.kernels.words import bits_up_to


@subroutine
def keep_between(state: State, number: int, low: int, high: int) -> bool:
    """Keep the values from low to high; return False if there is none."""
    old_low, old_high = ends(state, number)
    low, high = max(low, old_low), min(high, old_high)
    if low > high or (low == old_low and high == old_high):
        return low <= high
    if state.kinds[number] == INTERVAL:
        keep_ends(state, number, high - low + 1, low, high)
        return True
    if state.kinds[number] == BITS:
        extent = state.cells[number] & bits_between(low, high)
        if extent != 0:
            keep_extent(state, number, extent)
    else:
        extent = _members_between(state, number, low, high)
        if extent != 0:
            keep_members(state, number, extent, low, high)
    return extent != 0


@kernel
def bits_between(low: int, high: int) -> int:
    return bits_up_to(high) & -1 << low


@kernel
def _members_between(state: State, number: int, low: int, high: int) -> int:
    """Put them first, by going through the range, the rest of the domain's span or the members."""
    first, size = state.variables[number].first, state.cells[number]
    old_low, old_high = ends(state, number)
    outside, kept = (low - old_low) + (old_high - high), 0
    state.counters.work += min(size, outside, high - low)
    if high - low < min(size, outside):
        for value in range(low, high + 1):
            if state.places[first + value] < size:
                kept = gather(state, first, value, kept)
    elif outside < size:
        kept = size
        for step in range(outside):
            value = old_low + step + (high - low + 1) * (old_low + step >= low)
            if state.places[first + value] < kept:
                kept -= 1
                move(state, first, value, kept)
    else:
        for place in range(size):
            if low <= state.members[first + place] <= high:
                kept = gather(state, first, state.members[first + place], kept)
    return kept


@kernel
def number_of(state: State, variable: Record, value: int) -> int:
    if variable.numbers_at == NONE:
        return variable.base + variable.step * value
    return state.constants[variable.numbers_at + value]


@kernel
def number_ends(state: State, number: int) -> tuple[int, int]:
    low, high = ends(state, number)
    variable = state.variables[number]
    return number_of(state, variable, low), number_of(state, variable, high)


@kernel
def values_below(state: State, variable: Record, limit: int) -> int:
    """How many of a variable's values, dropped ones too, stand for a number under limit."""
    if variable.numbers_at == NONE:
        count = limit - variable.base
        if variable.step != 1:
            count = -(-count // variable.step)
        return max(0, min(count, variable.label_count))
    count, span = 0, variable.label_count
    while span > 1:  # Bisection with no branch to mispredict.
        half = span >> 1
        count += half * (state.constants[variable.numbers_at + count + half] < limit)
        span -= half
    return count + (state.constants[variable.numbers_at + count] < limit)


@kernel
def value_for(state: State, variable: Record, number: int) -> int:
    """The value, dropped or not, that stands for a number, or NONE."""
    value = values_below(state, variable, number)
    exists = value < variable.label_count and number_of(state, variable, value) == number
    return value if exists else NONE


@subroutine
def keep_numbers(state: State, number: int, low: int, high: int) -> bool:
    variable = state.variables[number]
    start, stop = values_below(state, variable, low), values_below(state, variable, high + 1)
    return keep_between(state, number, start, stop - 1)
