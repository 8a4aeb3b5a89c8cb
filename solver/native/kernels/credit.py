"""Letting costly propagation that seldom finds anything sit most of its turns out.

It must only be such as speeds the search up: what makes an answer right always runs.
"""

from solver.native.kernels.jit import kernel
from solver.native.kernels.state import State

_MOST_CREDIT = 1000
_TURNS_SAT_OUT = 32


@kernel
def sits_out(state: State, account: int, overdraft: int) -> bool:
    is_out = state.credits[account] < -overdraft and state.counters.depth > 0
    state.credits[account] += is_out
    return is_out


@kernel
def settle(state: State, account: int, overdraft: int, reward: int) -> None:
    """After a turn: the reward for having found something, or else 0."""
    credit = state.credits[account]
    if reward > 0:
        state.credits[account] = min(credit + reward, _MOST_CREDIT)
    else:
        state.credits[account] = credit - (1 if credit > -overdraft else _TURNS_SAT_OUT)
