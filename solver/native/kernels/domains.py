"""Reading and narrowing domains of the three kinds. Every narrowing ends in `_note_change`."""

from solver.native.kernels.events import record_event
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.queues import push
from solver.native.kernels.sparse_sets import move
from solver.native.kernels.state import BITS, INTERVAL, NONE, VARIABLES, Record, State
from solver.native.kernels.trail import rewrite, write
from solver.native.kernels.words import (
    bits_up_to,
    count_ones,
    highest_bit,
    lowest_bit,
    without_lowest,
)


@kernel
def size_of(state: State, number: int) -> int:
    extent = state.cells[number]
    return count_ones(extent) if state.kinds[number] == BITS else extent


@kernel
def full_extent(state: State, number: int) -> int:
    count = state.variables[number].label_count
    return bits_up_to(count - 1) if state.kinds[number] == BITS else count


@kernel
def ends(state: State, number: int) -> tuple[int, int]:
    """The lowest and the highest value."""
    if state.kinds[number] == BITS:
        return lowest_bit(state.cells[number]), highest_bit(state.cells[number])
    ends_at = state.variables[number].ends_at
    return state.cells[ends_at], -state.cells[ends_at + 1]


@kernel
def permits(state: State, number: int, value: int) -> bool:
    """Whether a domain has a value, which may be NONE."""
    extent, variable = state.cells[number], state.variables[number]
    if value == NONE:
        return False
    if state.kinds[number] == BITS:
        return extent >> value & 1 != 0
    if state.kinds[number] == INTERVAL:
        return 0 <= value - state.cells[variable.ends_at] < extent
    return state.places[variable.first + value] < extent


@subroutine
def list_values(state: State, number: int, start: int, stop: int, at: int) -> int:
    """Put in picks, from at on, the bits of stop that start lacks, or a set's places between.

    Return where they end.
    """
    if state.kinds[number] == BITS:
        unlisted = stop & ~start
        while unlisted != 0:
            state.picks[at] = lowest_bit(unlisted)
            unlisted, at = without_lowest(unlisted), at + 1
        return at
    for place in range(start, stop):
        state.picks[at + place - start] = state.members[state.variables[number].first + place]
    return at + stop - start


@kernel
def keep_bits(state: State, number: int, bits: int) -> None:
    """Narrow a domain to some of its values, and not all."""
    if state.counters.recording:
        record_event(state, number)
    variable = state.variables[number]
    variable.lost |= state.cells[number] ^ bits
    is_fixed = int(without_lowest(bits) == 0)
    variable.phase ^= (variable.phase ^ lowest_bit(bits)) & -is_fixed  # No branch to mispredict.
    write(state, number, bits)
    _note_change(state, number)


@subroutine
def keep_members(state: State, number: int, size: int, low: int, high: int) -> None:
    """Narrow a sparse set to its first size members, which lie within low..high."""
    first, steps = state.variables[number].first, 0
    while steps < size and max(state.places[first + low], state.places[first + high]) >= size:
        low += state.places[first + low] >= size
        high -= state.places[first + high] >= size
        steps += 1
    if steps == size:  # Reading all the members has proved shorter than stepping inwards.
        low = high = state.members[first]
        for place in range(first + 1, first + size):
            low, high = min(low, state.members[place]), max(high, state.members[place])
    state.counters.work += steps
    keep_ends(state, number, size, low, high)


@subroutine
def keep_ends(state: State, number: int, size: int, low: int, high: int) -> None:
    variable = state.variables[number]
    state.counters.work += 24
    _raise_end(state, variable, 0, low)
    _raise_end(state, variable, 1, -high)
    variable.phase = low if size == 1 else variable.phase
    rewrite(state, number, size)
    _note_change(state, number)


@subroutine
def _raise_end(state: State, variable: Record, end: int, content: int) -> None:
    if content != state.cells[variable.ends_at + end]:
        if state.counters.recording:
            record_event(state, variable.ends_at + end)
        variable.lost |= 1 << end
        rewrite(state, variable.pushes_at + end, 0)
        rewrite(state, variable.ends_at + end, content)


@kernel
def keep_extent(state: State, number: int, extent: int) -> None:
    """Narrow to some bits, or to a set's first members. It may be all of them."""
    if extent != state.cells[number]:
        if state.kinds[number] == BITS:
            keep_bits(state, number, extent)
        else:
            low, high = ends(state, number)
            keep_members(state, number, extent, low, high)


@subroutine
def drop(state: State, number: int, value: int) -> None:
    """Take a value from a domain that has others too. An interval can lose only an end."""
    extent = state.cells[number]
    if state.kinds[number] == BITS:
        keep_bits(state, number, extent ^ 1 << value)
        return
    low, high = ends(state, number)
    if state.kinds[number] != INTERVAL:
        move(state, state.variables[number].first, value, extent - 1)
        keep_members(state, number, extent - 1, low, high)
    elif value == low or value == high:  # noqa: SIM109
        keep_ends(state, number, extent - 1, low + (value == low), high - (value == high))


@kernel
def _note_change(state: State, number: int) -> None:
    rewrite(state, state.variables[number].choice_at, NONE)
    push(state, VARIABLES, number, True)
