"""The one owner of undo: a stack of (address, old content) pairs."""

from solver.native.kernels.jit import kernel
from solver.native.kernels.state import State


@kernel
def write(state: State, address: int, content: int) -> None:
    top, old = state.counters.trail_top, state.cells[address]
    state.trail[top] = address
    state.trail[top + 1] = old
    state.counters.trail_top = top + 2 * (old != content)  # No branch to mispredict.
    state.cells[address] = content


@kernel
def rewrite(state: State, address: int, content: int) -> None:
    """Write a cell that may change a billion times under one decision, and save it only once.

    Its stamp is where on the trail it was saved. Undo restores that too.
    """
    if state.cells[address] != content:
        stamp_at = state.counters.stamps_at + address
        if state.cells[stamp_at] >= state.counters.trail_mark:
            state.cells[address] = content
        else:
            write(state, stamp_at, state.counters.trail_top)
            write(state, address, content)


@kernel
def undo(state: State, mark: int) -> None:
    top = state.counters.trail_top
    while top > mark:
        top -= 2
        state.cells[state.trail[top]] = state.trail[top + 1]
    state.counters.trail_top = mark
