"""The list of literals that an explanation is written to."""

from solver.native.kernels.domains import full_extent
from solver.native.kernels.events import content_before
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import BITS, State


@kernel
def add_reason(state: State, slot: int, word: int) -> None:
    top = state.counters.reason_top
    state.reasons[top], state.reasons[top + 1] = slot, word
    state.counters.reason_top = top + 2


@subroutine
def add_domain(state: State, number: int, time: int) -> None:
    """All that a variable had lost by a time."""
    if state.kinds[number] == BITS:
        add_reason(state, number, full_extent(state, number) & ~content_before(state, number, time))
    else:
        ends_at = state.variables[number].ends_at
        for slot in range(ends_at, ends_at + 2):
            add_reason(state, slot, content_before(state, slot, time))


@subroutine
def supposed_bits(state: State, number: int, target: int, word: int, time: int) -> int:
    """A variable's values at a time, supposing that the target had kept those in question."""
    return word if number == target else content_before(state, number, time)
