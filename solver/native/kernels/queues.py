"""What is waiting to propagate. Items are the variables, and after them the constraints."""

from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import (
    CONSTRAINTS,
    MATCHING,
    MATCHINGS,
    NONE,
    VARIABLES,
    Record,
    State,
)

_LONG_ROUND = 128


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
    ring = state.rings[CONSTRAINTS]
    if ring.tail - ring.head > _LONG_ROUND and ring.head >= ring.round_end:
        _begin_round(state, ring)
    item = pop(state, CONSTRAINTS)
    if item == NONE:
        item = pop(state, MATCHINGS)
    return NONE if item == NONE else item - state.variables.size


@subroutine
def _begin_round(state: State, ring: Record) -> None:
    """Long rounds go back and forth, so that a bound crosses a chain either way in one of them."""
    ring.round_end = ring.tail
    for step in range((ring.tail - ring.head) // 2 if ring.head > 0 else 0):
        one = ring.start + ((ring.head + step) & ring.mask)
        other = ring.start + ((ring.tail - 1 - step) & ring.mask)
        state.queue[one], state.queue[other] = state.queue[other], state.queue[one]


@kernel
def clear_queues(state: State) -> None:
    while state.rings[VARIABLES].head != state.rings[VARIABLES].tail:
        state.variables[pop(state, VARIABLES)].lost = 0
    while next_constraint(state) != NONE:
        pass
