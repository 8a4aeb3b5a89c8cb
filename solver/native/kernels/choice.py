"""Which variable to try next: by default the last conflict, and then the smallest for its weight.

Variables lie in blocks, and each block remembers its best one until a domain in it changes.
"""

from solver.native.kernels.clauses import LITERALS, SIZE, owner_of
from solver.native.kernels.domains import size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import (
    BY_ARC,
    BY_CONFLICTS,
    BY_CONSTRAINT,
    BY_DEGREE,
    BY_PRIORITY,
    FREE,
    LONG_TABLE_ROWS,
    NONE,
    SPARSE_SET,
    State,
)
from solver.native.kernels.trail import rewrite
from solver.native.kernels.words import bits_of_float

# A key has the variable's priority in its low bits, then its cost, and then its reasons to wait.
_PRIORITY_BITS = 30
_PRIORITY_MASK = 2**_PRIORITY_BITS - 1
_IN_ONE_TABLE = 2**61  # Every value of such a variable has a row, so none can fail by itself.
_UNSETTLED = 2**62
_NO_KEY = 2**63 - 1
_FORGETTING = 1.05
_HEAVIEST = 2.0**200


@kernel
def bump(state: State, number: int) -> None:
    counters = state.counters
    if counters.order == BY_CONFLICTS:
        state.weights[counters.weights_at + number] += counters.bump if counters.learning else 1.0


@subroutine
def bump_cause(state: State) -> None:
    """Add to the weights of the variables that the failed constraint is on."""
    counters = state.counters
    if counters.cause_kind == BY_ARC:
        bump(state, state.arcs[counters.cause].owner)
        bump(state, state.arcs[counters.cause].other)
    elif counters.cause_kind == BY_CONSTRAINT:
        constraint = state.constraints[counters.cause]
        counters.long_failures += constraint.row_count >= LONG_TABLE_ROWS
        for position in range(constraint.column_start, constraint.column_stop):
            bump(state, state.columns[position].variable)
        if constraint.guard != NONE:
            bump(state, constraint.guard)
    else:
        clause = counters.cause & ~1
        for place in range(state.clauses[clause + SIZE]):
            bump(state, owner_of(state, state.clauses[clause + LITERALS + 2 * place]))


@kernel
def age_weights(state: State) -> None:
    """While learning, recent conflicts count for more."""
    counters = state.counters
    counters.bump *= _FORGETTING
    if counters.bump > _HEAVIEST:
        counters.bump /= _HEAVIEST
        for at in range(state.variables.size, state.weights.size):
            state.weights[at] = max(state.weights[at], 1.0) / _HEAVIEST


@subroutine
def choose_variable(state: State) -> int:
    """An unfixed variable that is not free, or NONE. Except in a probe, settled ones come first."""
    counters, best = state.counters, _NO_KEY
    block_at, start = counters.choices_at, 0
    while start < state.variables.size:
        stop = min(start + counters.block_size, state.variables.size)
        if state.cells[block_at] == NONE:
            rewrite(state, block_at, _best_key(state, start, stop))
        best = min(best, state.cells[block_at])
        block_at, start = block_at + 1, stop
    counters.work += block_at - counters.choices_at
    if counters.last_conflict != NONE:
        if counters.probing and _key(state, counters.last_conflict) != _NO_KEY:
            return counters.last_conflict
        counters.last_conflict = NONE
    return NONE if best == _NO_KEY else state.by_priority[best & _PRIORITY_MASK]


@subroutine
def forget_choices(state: State) -> None:
    for block in range(-(-state.variables.size // state.counters.block_size)):
        rewrite(state, state.counters.choices_at + block, NONE)


@kernel
def _best_key(state: State, start: int, stop: int) -> int:
    state.counters.work += (stop - start) >> 2
    best = _NO_KEY
    for number in range(start, stop):  # It has no branch, so it runs on vectors.
        best = min(best, _key(state, number))
    return best


@kernel
def _key(state: State, number: int) -> int:
    counters, size = state.counters, size_of(state, number)
    degree = state.cells[counters.degrees_at + number]
    in_one_table = (degree <= 1) & (counters.order == BY_CONFLICTS)
    # Of those, a key column goes first, since each of its values picks out a row.
    top, weight = float(size), state.weights[counters.weights_at + number]
    bottom = max(degree, 1.0) if counters.run_order == BY_DEGREE else 1.0
    bottom = weight if counters.run_order == BY_CONFLICTS else bottom
    if in_one_table & (state.kinds[number] == SPARSE_SET):
        top, bottom = 1.0, top
    cost = 0 if counters.run_order == BY_PRIORITY else bits_of_float(top / bottom)
    key = cost >> (_PRIORITY_BITS + 2) << _PRIORITY_BITS | state.priorities[number]
    key |= _IN_ONE_TABLE * in_one_table
    key |= _UNSETTLED * ((counters.probing | state.settled[number]) == 0)
    return key if (size > 1) & (degree != FREE) else _NO_KEY
