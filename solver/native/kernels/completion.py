"""Completing cues from a model of one table, where one REMOVE and one assignment are exact.

A cue gives integer labels to some of the variables. The last variable takes none; its values
are listed. Nothing else listens to the domains, so their extents bypass the trail and the queues.
"""

from solver.native.kernels.assignment import find_supported
from solver.native.kernels.bounds import number_of, value_for
from solver.native.kernels.domains import full_extent, list_values
from solver.native.kernels.jit import entry, kernel
from solver.native.kernels.remove import choose_changed, remove
from solver.native.kernels.sparse_sets import move
from solver.native.kernels.state import BITS, NONE, Flags, Record, State, Words
from solver.native.kernels.trail import undo
from solver.native.kernels.words import lowest_bit, without_lowest

_WORK_BETWEEN_PAUSES = 4_000_000


@entry
def complete_cues(
    state: State, cues: Words, known: Flags, listed: Words, done: int
) -> tuple[int, int]:
    """Replace rows of cues and known, from row done on, by what their matching rows agree on.

    For each cue, `listed` gets the number of values left to the last variable and then those
    values. Return how many cues are done and how much of `listed` is written.
    """
    table, last, written = state.constraints[0], state.variables.size - 1, 0
    pause_at = state.counters.work + _WORK_BETWEEN_PAUSES
    while done < len(cues) and written + state.variables[last].label_count < listed.size:
        fits = _assume(state, cues[done], known[done])
        live = remove(state, table, choose_changed(state, table)) if fits else 0
        _assign(state, table, live, cues[done], known[done])
        count = list_values(state, last, 0, state.extents[last], 0) if live else 0
        listed[written] = count
        for place in range(count):
            listed[written + 1 + place] = state.picks[place]
        undo(state, 0)
        done, written = done + 1, written + 1 + count
        if state.counters.work > pause_at:
            break
    return done, written


@kernel
def _assume(state: State, cue: Words, known: Flags) -> bool:
    for number in range(cue.size):
        if known[number]:
            variable = state.variables[number]
            value = value_for(state, variable, cue[number])
            if value == NONE:
                return False
            if state.kinds[number] == BITS:
                state.cells[number] = 1 << value
            else:
                move(state, variable.first, value, 0)
                state.cells[number] = 1
    return True


@kernel
def _assign(state: State, table: Record, live: int, cue: Words, known: Flags) -> None:
    """Fill in the variables that have one value left, and give all their full domains back."""
    count = 0
    for number in range(cue.size):
        state.chosen[count] = number
        count += not known[number]
    state.chosen[count] = cue.size
    if live > 0:
        find_supported(state, table, live, count + 1)
    for number in range(cue.size):
        variable, extent = state.variables[number], state.extents[number]
        if live == 0:
            known[number], cue[number] = False, 0
        elif not known[number]:
            is_bits = state.kinds[number] == BITS
            known[number] = without_lowest(extent) == 0 if is_bits else extent == 1
            value = lowest_bit(extent) if is_bits else state.members[variable.first]
            cue[number] = number_of(state, variable, value) * known[number]
        state.cells[number] = full_extent(state, number)
