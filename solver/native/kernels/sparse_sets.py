"""Sets that shrink by moving members behind their size, so that undo restores one number.

The set at `first` holds `members[first : first + size]`, and `places` is the inverse.
Wide domains are such sets, and so are the live words of a table.
"""

from solver.native.kernels.jit import kernel
from solver.native.kernels.state import State


@kernel
def move(state: State, first: int, member: int, place: int) -> None:
    """Swap a member with the one at place."""
    old_place = state.places[first + member]
    displaced = state.members[first + place]
    state.members[first + old_place] = displaced
    state.places[first + displaced] = old_place
    state.members[first + place] = member
    state.places[first + member] = place


@kernel
def gather(state: State, first: int, member: int, gathered: int) -> int:
    """Add a member to those gathered at the front, unless it is there; return their number."""
    if state.places[first + member] < gathered:
        return gathered
    move(state, first, member, gathered)
    return gathered + 1
