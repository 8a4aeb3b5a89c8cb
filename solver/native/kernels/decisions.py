"""The stack of decisions, and the refutations between them."""

from solver.native.kernels.bounds import bits_between, keep_between
from solver.native.kernels.clauses import add_literal, begin_clause, finish_clause
from solver.native.kernels.domains import drop, ends, full_extent
from solver.native.kernels.events import forget_events
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.queues import push
from solver.native.kernels.state import BITS, NONE, VARIABLES, State
from solver.native.kernels.trail import undo

MOST_NOGOOD_DEPTH = 100
_NOGOOD_LIFE = 8


@subroutine
def decide(state: State, number: int, low: int, high: int) -> None:
    decision = state.decisions[state.counters.depth]
    decision.variable, decision.low, decision.high = number, low, high
    decision.trail_mark, decision.packed_mark = state.counters.trail_top, state.counters.packed_top
    set_depth(state, state.counters.depth + 1)
    state.counters.nodes += 1
    keep_between(state, number, low, high)


@kernel
def set_depth(state: State, depth: int) -> None:
    counters = state.counters
    counters.depth = depth
    counters.trail_mark = state.decisions[depth - 1].trail_mark if depth else 0
    counters.packed_mark = state.decisions[depth - 1].packed_mark if depth else state.sizes.packed
    counters.recording = counters.learning & (depth > counters.anchor)


@subroutine
def go_back(state: State, depth: int) -> None:
    """Undo all the decisions past a depth."""
    counters = state.counters
    if depth < counters.depth:
        decision = state.decisions[depth]
        undo(state, decision.trail_mark)
        counters.packed_top = decision.packed_mark
        # A variable can be decided again before the loss of its last value has been propagated.
        state.variables[decision.variable].lost = -1
        push(state, VARIABLES, decision.variable, True)
        forget_events(state, depth)
        while (
            counters.refutation_top and state.refutations[counters.refutation_top - 1].depth > depth
        ):
            counters.refutation_top -= 1
    set_depth(state, depth)


@kernel
def refute_newest(state: State) -> int:
    """Leave the newest decision for its alternative, and return its variable."""
    counters = state.counters
    go_back(state, counters.depth - 1)
    decision = state.decisions[counters.depth]
    number = decision.variable
    low, high = ends(state, number)
    if decision.low == decision.high:
        drop(state, number, decision.low)
    elif decision.low == low:
        keep_between(state, number, decision.high + 1, high)
    else:
        keep_between(state, number, low, decision.low - 1)
    is_kept = counters.probing and counters.anchor < counters.depth <= MOST_NOGOOD_DEPTH
    if is_kept and counters.refutation_top < state.refutations.size:
        refutation = state.refutations[counters.refutation_top]
        refutation.variable, refutation.depth = number, counters.depth
        refutation.low, refutation.high = decision.low, decision.high
        counters.refutation_top += 1
    return number


@subroutine
def go_back_to_anchor(state: State) -> None:
    """Each refutation becomes a clause, so that no part of the tree is searched twice."""
    counters, count = state.counters, state.counters.refutation_top
    go_back(state, counters.anchor)
    counters.refutation_top = 0
    for place in range(count):
        refutation = state.refutations[place]
        if refutation.depth > counters.anchor and counters.clause_top < counters.clause_limit:
            begin_clause(state)
            _add_alternative(state, refutation.variable, refutation.low, refutation.high)
            for depth in range(refutation.depth - 1, -1, -1):
                decision = state.decisions[depth]
                _add_alternative(state, decision.variable, decision.low, decision.high)
            finish_clause(state, _NOGOOD_LIFE, NONE)


@subroutine
def _add_alternative(state: State, number: int, low: int, high: int) -> None:
    if state.kinds[number] == BITS:
        add_literal(state, number, full_extent(state, number) & ~bits_between(low, high))
    else:
        add_literal(state, state.variables[number].ends_at, low)
        add_literal(state, state.variables[number].ends_at + 1, -high)
