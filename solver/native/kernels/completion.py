"""Completing cues from a model of one table, where one REMOVE and one assignment are exact.

A cue gives integer labels to some of the variables. The last variable takes none; its values
are listed. Nothing else listens to the domains, so their sizes bypass the trail and the queues.
"""

from solver.native.kernels.assignment import supported_values
from solver.native.kernels.bounds import number_of, value_for
from solver.native.kernels.jit import entry, kernel
from solver.native.kernels.remove import remove
from solver.native.kernels.sparse_sets import member_at, move
from solver.native.kernels.state import NONE, Flags, Record, State, Words
from solver.native.kernels.trail import undo


@entry
def complete_cues(
    state: State, cues: Words, known: Flags, listed: Words, done: int
) -> tuple[int, int]:
    """Replace rows of cues and known, from row done on, by what their matching rows agree on.

    For each cue, `listed` gets the number of values left to the last variable and then those
    values. Return how many cues are done and how much of `listed` is written.
    """
    table, last = state.constraints[0], state.variables[state.variables.size - 1]
    written = 0
    state.counters.budget = state.counters.full_budget
    while done < len(cues) and written + last.label_count < listed.size:
        live = remove(state, table) if _assume(state, cues[done], known[done]) else 0
        _assign(state, table, live, cues[done], known[done])
        written += _list_last(state, table, live, listed[written:])
        undo(state, 0)
        done += 1
        if state.counters.budget <= 0:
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
            move(state, variable.first, value, 0)
            state.cells[number] = 1
    return True


@kernel
def _assign(state: State, table: Record, live: int, cue: Words, known: Flags) -> None:
    """Fill in the variables that have one value left, and give all their full domains back."""
    for number in range(cue.size):
        variable = state.variables[number]
        if live == 0:
            known[number], cue[number] = False, 0
        elif not known[number]:
            known[number] = supported_values(state, table, state.columns[number], live) == 1
            label = number_of(state, variable, member_at(state, variable.first, 0))
            cue[number] = label * known[number]
        state.cells[number] = variable.label_count


@kernel
def _list_last(state: State, table: Record, live: int, listed: Words) -> int:
    last = state.variables.size - 1
    listed[0] = count = supported_values(state, table, state.columns[last], live) if live else 0
    for place in range(count):
        listed[1 + place] = member_at(state, state.variables[last].first, place)
    return 1 + count
