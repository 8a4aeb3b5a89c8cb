"""Sums and products, propagated on their bounds. Each returns False if it cannot hold."""

from solver.native.kernels.bounds import keep_numbers, number_ends
from solver.native.kernels.circles import goes_in_circles
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import BITS, Record, State
from solver.native.kernels.trail import rewrite, write

# A sum's cells follow its live_at. A term's two ends are at its seen_at.
_LEAST, _MOST, WIDEST = 1, 2, 3


@kernel
def update_sum(state: State, watch: Record) -> bool:
    """Bring one term of a sum up to date; return whether the sum needs a turn."""
    linear, column = state.constraints[watch.constraint], state.columns[watch.column]
    low, high = _term_ends(state, column)
    state.counters.work += 12
    rise, fall = low - state.cells[column.seen_at], state.cells[column.seen_at + 1] - high
    least = state.cells[linear.live_at + _LEAST] + rise
    most = state.cells[linear.live_at + _MOST] - fall
    if state.kinds[column.variable] == BITS:  # It changes few times, so a plain write will do.
        write(state, column.seen_at, low)
        write(state, column.seen_at + 1, high)
        write(state, linear.live_at + _LEAST, least)
        write(state, linear.live_at + _MOST, most)
    else:
        rewrite(state, column.seen_at, low)
        rewrite(state, column.seen_at + 1, high)
        rewrite(state, linear.live_at + _LEAST, least)
        rewrite(state, linear.live_at + _MOST, most)
    room = min(linear.high - least, most - linear.low)
    is_sure = (linear.low <= least) & (most <= linear.high)
    return ((rise | fall) != 0) & (is_sure | (room < state.cells[linear.live_at + WIDEST]))


@subroutine
def propagate_linear(state: State, linear: Record, enforced: bool) -> bool:
    least, most = state.cells[linear.live_at + _LEAST], state.cells[linear.live_at + _MOST]
    room_above, room_below = linear.high - least, most - linear.low
    room = min(room_above, room_below)
    if room < 0:
        return False
    if linear.low <= least and most <= linear.high:
        write(state, linear.live_at, 0)
    elif enforced and state.cells[linear.live_at + WIDEST] > room:
        state.counters.work += linear.column_stop - linear.column_start
        widest = 0
        for position in range(linear.column_start, linear.column_stop):
            column = state.columns[position]
            low, high = state.cells[column.seen_at], state.cells[column.seen_at + 1]
            if high - low > room:
                low, high = max(low, high - room_below), min(high, low + room_above)
                if not _keep_term(state, column, low, high) or goes_in_circles(
                    state, linear, position, low, high
                ):
                    return False
            widest = max(widest, high - low)
        rewrite(state, linear.live_at + WIDEST, widest)
    return True


@kernel
def _keep_term(state: State, column: Record, low: int, high: int) -> bool:
    weight = column.constant
    bottom, top = (low, high) if weight > 0 else (high, low)
    return keep_numbers(state, column.variable, -(-bottom // weight), top // weight)


@kernel
def _term_ends(state: State, column: Record) -> tuple[int, int]:
    low, high = number_ends(state, column.variable)
    one, other = low * column.constant, high * column.constant
    return min(one, other), max(one, other)


@subroutine
def propagate_product(state: State, product: Record) -> bool:
    result = state.columns[product.column_start + 2].variable
    for side in range(2):
        factor = state.columns[product.column_start + side].variable
        other = state.columns[product.column_start + 1 - side].variable
        (a, b), (c, d) = number_ends(state, factor), number_ends(state, other)
        corners = a * c, a * d, b * c, b * d
        if not keep_numbers(state, result, min(corners), max(corners)):
            return False
        low, high = number_ends(state, result)
        if low <= 0 <= high and c <= 0 <= d:
            continue
        low, high = _quotient_ends(low, high, c + (c == 0), d - (d == 0))
        if not keep_numbers(state, factor, low, high):
            return False
    return True


@kernel
def _quotient_ends(low: int, high: int, least_divisor: int, most_divisor: int) -> tuple[int, int]:
    """Bounds on the exact quotients of low..high by the divisors other than zero."""
    if least_divisor < 0 < most_divisor:
        return -max(-low, high), max(-low, high)
    a, b = least_divisor, most_divisor
    rounded_up = -max(-low // a, -low // b, -high // a, -high // b)
    return rounded_up, max(low // a, low // b, high // a, high // b)
