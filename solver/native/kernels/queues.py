"""What is waiting to propagate. Items are the variables, and after them the constraints."""

from solver.native.kernels.jit import kernel
from solver.native.kernels.state import CONSTRAINTS, MATCHING, MATCHINGS, NONE, VARIABLES, State


@kernel
def push(state: State, queue: int, item: int, wanted: bool) -> None:
    ring = state.rings[queue]
    state.queue[ring.start + (ring.tail & ring.mask)] = item
    ring.tail += wanted & ~state.queued[item]  # No branch to mispredict; a ring always has room.
    state.queued[item] |= wanted


@kernel
def pop(state: State, queue: int) -> int:
    ring = state.rings[queue]
    if ring.head == ring.tail:
        return NONE
    item = state.queue[ring.start + (ring.head & ring.mask)]
    ring.head += 1
    state.queued[item] = False
    return item


@kernel
def queue_constraint(state: State, number: int, kind: int, wanted: bool) -> None:
    if kind == MATCHING:
        push(state, MATCHINGS, state.variables.size + number, wanted)
    else:
        push(state, CONSTRAINTS, state.variables.size + number, wanted)


@kernel
def next_constraint(state: State) -> int:
    item = pop(state, CONSTRAINTS)
    if item == NONE:
        item = pop(state, MATCHINGS)
    return NONE if item == NONE else item - state.variables.size


@kernel
def clear_queues(state: State) -> None:
    while state.rings[VARIABLES].head != state.rings[VARIABLES].tail:
        state.variables[pop(state, VARIABLES)].lost = 0
    while next_constraint(state) != NONE:
        pass
