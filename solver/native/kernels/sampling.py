"""Random choices, which a seed makes the same on every machine."""

from solver.native.kernels.jit import count_ones, kernel, lowest_bit
from solver.native.kernels.remove import value_in_row
from solver.native.kernels.sparse_sets import member_at
from solver.native.kernels.state import ALLOWING, NONE, WORD_BITS, Record, State

_MODULUS, _FACTOR = 2**31 - 1, 48271


@kernel
def random_below(state: State, bound: int) -> int:
    """From the Lehmer generator."""
    state.counters.random = state.counters.random * _FACTOR % _MODULUS
    return int(state.counters.random % bound)


@kernel
def value_in_random_row(state: State, number: int) -> int:
    """The variable's value in a live row of the first table that binds it, or NONE."""
    variable = state.variables[number]
    for watch in range(variable.watch_start, variable.watch_stop):
        column = state.columns[state.watches[watch]]
        table = state.constraints[column.constraint]
        if table.kind == ALLOWING and table.guard == NONE and state.cells[table.live_at] > 0:
            return value_in_row(state, column, _random_live_row(state, table))
    return NONE


@kernel
def _random_live_row(state: State, table: Record) -> int:
    rows = word = skipped = 0
    for place in range(state.cells[table.live_at]):
        candidate = int(member_at(state, table.first, place))
        ones = count_ones(state.cells[table.words_at + candidate])
        rows += ones
        draw = random_below(state, rows)
        if draw < ones:
            word, skipped = candidate, draw
    bits = state.cells[table.words_at + word]
    for _ in range(skipped):
        bits &= bits - 1
    return word * WORD_BITS + lowest_bit(bits)
