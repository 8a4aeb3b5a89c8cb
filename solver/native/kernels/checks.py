"""Python functions as constraints. The kernels pause, and the engine calls the function.

It finds a value for each of the scope in `chosen`, and in `picks` those left to the variable asked
about. For each of these that fails, it sets `scratch` at the same place.
"""

from solver.native.kernels.domains import drop, ends, list_values, size_of
from solver.native.kernels.jit import subroutine
from solver.native.kernels.state import INTERVAL, NONE, Record, State
from solver.native.kernels.trail import write


@subroutine
def ask_if_ready(state: State, check: Record) -> None:
    """A check is ready once at most one variable is open, and that one is no interval."""
    open_offset = NONE
    for offset in range(check.column_stop - check.column_start):
        number = state.columns[check.column_start + offset].variable
        state.chosen[offset] = ends(state, number)[0]
        if size_of(state, number) > 1:
            if open_offset != NONE or state.kinds[number] == INTERVAL:
                return
            open_offset = offset
            list_values(state, number, 0, state.cells[number], 0)
    if open_offset == NONE:
        open_offset, state.picks[0] = 0, state.chosen[0]
    state.counters.asked = open_offset
    state.counters.candidates = size_of(
        state, state.columns[check.column_start + open_offset].variable
    )


@subroutine
def apply_verdicts(state: State, check: Record) -> bool:
    counters, failures = state.counters, 0
    number = state.columns[check.column_start + counters.asked].variable
    counters.asked = NONE
    for place in range(counters.candidates):
        failures += state.scratch[place]
    for place in range(counters.candidates):
        if state.scratch[place] and failures < counters.candidates:
            drop(state, number, state.picks[place])
        state.scratch[place] = 0
    write(state, check.live_at, 0)
    return failures < counters.candidates
