"""Spotting bounds that push each other round in a circle, as under x < y & y < x.

Left alone, they would take a step for each value of a wide range. A push between terms of equal
weight stands for an inequality `end <= other end + gap` that is tight. So if one end comes twice
in a row of pushes, tighter the second time, the gaps between add up to a contradiction.
"""

from solver.native.kernels.events import stop_learning
from solver.native.kernels.jit import kernel
from solver.native.kernels.state import INTERVAL, Record, State
from solver.native.kernels.trail import rewrite

_MOST_TERMS = 16


@kernel
def goes_in_circles(state: State, linear: Record, position: int, low: int, high: int) -> bool:
    """Count the pushes behind a term that has just been narrowed to low..high."""
    column = state.columns[position]
    variable = state.variables[column.variable]
    exact = state.kinds[column.variable] == INTERVAL and variable.step == 1
    if not exact or linear.column_stop - linear.column_start > _MOST_TERMS:
        return False
    for term_end in range(2):
        if (low, high)[term_end] != state.cells[column.seen_at + term_end]:
            pushes = 1 + _most_pushes(state, linear, position, 1 - term_end)
            rewrite(state, _pushes_at(state, column, term_end), pushes)
            if pushes > state.counters.most_pushes:
                if state.counters.recording:  # No one constraint explains this failure.
                    stop_learning(state)
                return True
    return False


@kernel
def _most_pushes(state: State, linear: Record, pushed: int, term_end: int) -> int:
    most = 0
    for position in range(linear.column_start, linear.column_stop):
        column = state.columns[position]
        if position != pushed and abs(column.constant) == abs(state.columns[pushed].constant):
            most = max(most, state.cells[_pushes_at(state, column, term_end)])
    return most


@kernel
def _pushes_at(state: State, column: Record, term_end: int) -> int:
    """A negative weight makes a variable's high end the term's low one."""
    return state.variables[column.variable].pushes_at + (term_end ^ (column.constant < 0))
