"""The log of changes to domains, with their causes, that explaining a conflict needs.

Only changes below the anchor are logged. The older ones count as given.
"""

from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import NONE, State


@subroutine
def record_event(state: State, slot: int) -> None:
    """Call it before the change."""
    counters = state.counters
    if counters.event_top == state.events.size:  # Bounds are creeping, which teaches nothing.
        stop_learning(state)
        return
    event = state.events[counters.event_top]
    event.slot, event.before, event.depth = slot, state.cells[slot], counters.depth
    event.cause_kind, event.cause = counters.cause_kind, counters.cause
    event.previous, state.slots[slot].latest = state.slots[slot].latest, counters.event_top
    counters.event_top += 1


@kernel
def stop_learning(state: State) -> None:
    """The rest of this run is a plain one."""
    counters = state.counters
    counters.recording = counters.learning = False
    counters.restart_after = counters.plain_length


@kernel
def forget_events(state: State, depth: int) -> None:
    """Those below a depth."""
    top = state.counters.event_top
    while top > 0 and state.events[top - 1].depth > depth:
        top -= 1
        state.slots[state.events[top].slot].latest = state.events[top].previous
    state.counters.event_top = top


@kernel
def content_before(state: State, slot: int, time: int) -> int:
    """What a slot held before the event with this number."""
    content, number = state.cells[slot], state.slots[slot].latest
    while number >= time:
        content, number = state.events[number].before, state.events[number].previous
        state.counters.work += 2
    return content


@kernel
def rules_out(state: State, slot: int, content: int, word: int) -> bool:
    """Whether a slot's content makes a literal on it false."""
    return content & word == 0 if slot < state.variables.size else content >= word


@kernel
def event_that_ruled_out(state: State, slot: int, word: int) -> int:
    number = state.slots[slot].latest
    while number != NONE and rules_out(state, slot, state.events[number].before, word):
        number = state.events[number].previous
        state.counters.work += 2
    return number
