"""Complete search, which can pause at any step and resume.

It enumerates by branching on the variables that the shown ones settle, and then finds one witness
for the rest, so that each answer comes exactly once. At the start, and whenever it fails for long,
it probes instead: it branches on any variable, restarts and learns, only to find whether the
present node, the anchor, has a solution. An optimisation is one long probe.
"""

from solver.native.kernels.bounds import keep_between
from solver.native.kernels.boxes import set_free, write_box
from solver.native.kernels.choice import age_weights, bump_cause, choose_variable, forget_choices
from solver.native.kernels.clauses import LITERALS, finish_clause, make_true
from solver.native.kernels.decisions import (
    decide,
    go_back,
    go_back_to_anchor,
    refute_newest,
    set_depth,
)
from solver.native.kernels.domains import ends, size_of
from solver.native.kernels.jit import entry, kernel, subroutine
from solver.native.kernels.learning import analyse, clear_blame, write_clause
from solver.native.kernels.propagation import propagate
from solver.native.kernels.runs import begin_run, end_probe, restart
from solver.native.kernels.state import (
    BY_CLAUSE,
    BY_CONFLICTS,
    FAILED,
    FINISHED,
    FIXPOINT,
    INTERVAL,
    NONE,
    PAUSED,
    WORD_BITS,
    State,
    Words,
)
from solver.native.kernels.values import choose_values

_USUAL_FAILURES = 16  # Between answers. So few say nothing of where the search is hard.
_STEADY_STEPS = 8


@entry
def search(state: State, shown: Words, boxes: Words, enough: int, work: int) -> tuple[int, int]:
    """Fill (boxes, len(shown)) until the counter of answers is enough, or some work is done.

    Return a status and the boxes written. Given no boxes to fill, it only propagates.
    """
    counters, written = state.counters, 0
    if counters.asked == NONE or counters.work >= counters.pause_at:  # A question is no pause.
        counters.pause_at = counters.work + work
    while (written < len(boxes) and counters.answers < enough) or len(boxes) == 0:
        status = propagate(state)
        if len(boxes) == 0 or status not in (FIXPOINT, FAILED):
            return status, written
        if status == FAILED:
            goes_on = _recover(state)
        elif _branch(state):
            continue
        else:
            counters.answers += write_box(state, shown, boxes[written])
            written += 1
            goes_on = _leave_answer(state) if counters.cost == NONE else _demand_better(state)
        if not goes_on:
            return FINISHED, written
    return PAUSED, written


@subroutine
def _branch(state: State) -> bool:
    """Take the next step from a fixpoint. Return False if this is an answer."""
    counters = state.counters
    if counters.probing and counters.recent_failures >= counters.restart_after:
        restart(state)
        return True
    if counters.depth == 0 and counters.cost != NONE and _try_for_aim(state):
        return True
    number = choose_variable(state)
    while number != NONE and set_free(state, number):
        number = choose_variable(state)
    if number != NONE:
        _try_values(state, number)
    elif counters.probing and counters.hiding:
        go_back_to_anchor(state)
        end_probe(state)
        counters.retracing, counters.recent_failures = True, 0
        return True
    return number != NONE


@subroutine
def _try_values(state: State, number: int) -> None:
    low, high = choose_values(state, number)
    decide(state, number, low, high)


@kernel
def _recover(state: State) -> bool:
    """Go on from a failure. Return False if nothing is left to search."""
    counters = state.counters
    counters.failures += 1
    counters.recent_failures += 1
    counters.depth_total += counters.depth - counters.anchor
    if counters.recording:
        return _learn(state) or _backtrack(state)
    if counters.probing or counters.recent_failures > _USUAL_FAILURES:
        bump_cause(state)
    chasing = counters.probing and counters.run_order == BY_CONFLICTS and not counters.learning
    if chasing and counters.last_conflict == NONE and counters.depth > 0:
        counters.last_conflict = state.decisions[counters.depth - 1].variable
    return _backtrack(state)


@subroutine
def _learn(state: State) -> bool:
    """Jump back and apply a new clause; or return False, to refute the newest decision left."""
    counters = state.counters
    turning_point = analyse(state)
    depth, life, last_head = counters.anchor, 0, NONE
    if turning_point != NONE:
        depth, life, last_head = write_clause(state, turning_point)
    clear_blame(state)
    if not counters.learning:
        return False
    age_weights(state)
    go_back(state, depth)
    forget_choices(state)
    if turning_point != NONE:
        clause = counters.clause_top
        if life > 0:
            finish_clause(state, life, last_head)
        counters.cause_kind, counters.cause = BY_CLAUSE, clause
        make_true(state, state.clauses[clause + LITERALS], state.clauses[clause + LITERALS + 1])
    return turning_point != NONE


@subroutine
def _backtrack(state: State) -> bool:
    counters = state.counters
    if counters.depth == 0:
        return False
    number = refute_newest(state)
    if (counters.probing and counters.depth < counters.anchor) or _probe_is_due(state, number):
        begin_run(state)
        return True
    # Propagating the loss of one value pays only in small domains, and only while probing.
    size = size_of(state, number)
    hurry = size > WORD_BITS or not counters.probing
    if hurry and size > 1 and state.kinds[number] != INTERVAL and number != counters.cost:
        _try_values(state, number)
    return True


@kernel
def _probe_is_due(state: State, refuted: int) -> bool:
    counters = state.counters
    if counters.probing or counters.order != BY_CONFLICTS or not state.settled[refuted]:
        return False
    return counters.recent_failures >= counters.patience


@kernel
def _leave_answer(state: State) -> bool:
    counters = state.counters
    if counters.probing:
        end_probe(state)
    counters.retracing, counters.recent_failures = False, 0
    depth = counters.depth
    while depth > 0 and not state.settled[state.decisions[depth - 1].variable]:
        depth -= 1
    set_depth(state, depth)
    return _backtrack(state)


@subroutine
def _demand_better(state: State) -> bool:
    """A missed aim costs a whole proof, so strides grow only once single steps prove slow."""
    counters = state.counters
    for number in range(state.variables.size):
        state.variables[number].best = ends(state, number)[0]
    best = state.variables[counters.cost].best
    counters.successes = counters.successes + 1 if best <= counters.aim else counters.successes // 2
    go_back_to_anchor(state)
    begin_run(state)
    lowest, _ = ends(state, counters.cost)
    stride = 1 << max(0, min(counters.successes - _STEADY_STEPS, 60))
    counters.aim = best - min(stride, (best - lowest + 1) // 2)
    return keep_between(state, counters.cost, lowest, best - 1)


@kernel
def _try_for_aim(state: State) -> bool:
    low, high = ends(state, state.counters.cost)
    within_reach = low <= state.counters.aim < high
    if within_reach:
        decide(state, state.counters.cost, low, state.counters.aim)
    return within_reach
