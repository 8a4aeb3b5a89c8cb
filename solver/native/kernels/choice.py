"""Which variable to try next (by default the last conflict, then dom/wdeg), and which value.

Variables lie in blocks, and each block remembers its best one until a domain in it changes.
"""

from solver.native.kernels.bounds import ends
from solver.native.kernels.domains import is_interval, permits, size_of
from solver.native.kernels.jit import kernel
from solver.native.kernels.sampling import random_below, value_in_random_row
from solver.native.kernels.sparse_sets import member_at
from solver.native.kernels.state import (
    AT_RANDOM,
    BY_CONFLICTS,
    BY_PHASE,
    BY_ROWS,
    DOWN,
    FIRST_FAIL,
    NONE,
    STALE,
    State,
)
from solver.native.kernels.trail import rewrite

_AFTER_ALL_OTHERS = 1e60
_TIE_BREAK = 2.0**-40


@kernel
def blame(state: State, number: int) -> None:
    state.variables[number].weight += 1


@kernel
def choose_variable(state: State) -> int:
    """An unfixed variable, or NONE. Except in a probe, the settled ones come first."""
    counters = state.counters
    best = NONE
    for block in range(_block_count(state)):
        if state.cells[counters.choices_at + block] == STALE:
            rewrite(state, counters.choices_at + block, _best_in_block(state, block))
        candidate = int(state.cells[counters.choices_at + block])
        if candidate != NONE and (best == NONE or _cost(state, candidate) < _cost(state, best)):
            best = candidate
    counters.budget -= _block_count(state)
    suspect = int(counters.last_conflict)
    if suspect == NONE or size_of(state, suspect) == 1:
        counters.last_conflict = NONE
        return best
    return best if _must_wait(state, suspect) else suspect


@kernel
def forget_choices(state: State) -> None:
    for block in range(_block_count(state)):
        rewrite(state, state.counters.choices_at + block, STALE)


@kernel
def choose_values(state: State, number: int) -> tuple[int, int]:
    """The values to try first: one or, once that has failed in an interval, half of them."""
    counters, variable = state.counters, state.variables[number]
    any_will_do = counters.probing or counters.retracing or not variable.settled
    has_phase = counters.value_order in (BY_PHASE, BY_ROWS) and permits(
        state, number, variable.phase
    )
    if not is_interval(state, number):
        if any_will_do and has_phase:
            return variable.phase, variable.phase
        value = value_in_random_row(state, number) if counters.value_order == BY_ROWS else NONE
        if value != NONE and permits(state, number, value):
            return value, value
        if counters.value_order in (AT_RANDOM, BY_ROWS):
            value = member_at(state, variable.first, random_below(state, size_of(state, number)))
            return value, value
    low, high = ends(state, number)
    middle = (low + high) >> 1
    upper = counters.value_order == DOWN
    if counters.value_order == AT_RANDOM:
        upper = random_below(state, 2) == 1
    elif any_will_do and has_phase and variable.phase != low:
        upper = variable.phase > middle
    elif counters.recent_failures == 0 or not is_interval(state, number):
        return (high, high) if upper else (low, low)
    return (middle + 1, high) if upper else (low, middle)


@kernel
def _block_count(state: State) -> int:
    return int(-(-state.variables.size // state.counters.block_size))


@kernel
def _best_in_block(state: State, block: int) -> int:
    start = block * state.counters.block_size
    stop = min(start + state.counters.block_size, state.variables.size)
    state.counters.budget -= stop - start
    best, lowest_cost = NONE, 0.0
    for number in range(start, stop):
        if size_of(state, number) > 1:
            cost = _cost(state, number)
            if best == NONE or cost < lowest_cost:
                best, lowest_cost = number, cost
    return best


@kernel
def _cost(state: State, number: int) -> float:
    variable, order = state.variables[number], state.counters.order
    cost = 1.0 + variable.priority * _TIE_BREAK
    if order == BY_CONFLICTS:
        cost *= size_of(state, number) / variable.weight if variable.weight else 2.0**64
    elif order == FIRST_FAIL:
        cost *= size_of(state, number)
    return cost * _AFTER_ALL_OTHERS if _must_wait(state, number) else cost


@kernel
def _must_wait(state: State, number: int) -> bool:
    return state.counters.probing == 0 and state.variables[number].settled == 0
