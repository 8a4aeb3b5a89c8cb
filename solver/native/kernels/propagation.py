"""The loop that runs constraints until none has anything left to do."""

from solver.native.kernels.all_different import propagate_all_different
from solver.native.kernels.arithmetic import propagate_linear, propagate_product, update_sum
from solver.native.kernels.checks import apply_verdicts, ask_if_ready
from solver.native.kernels.clauses import propagate_clauses
from solver.native.kernels.domains import drop, ends, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.lookup import check_forbidden_rows, propagate_allowed_rows
from solver.native.kernels.matching import propagate_matching
from solver.native.kernels.packed import propagate_packed
from solver.native.kernels.pairs import propagate_arcs
from solver.native.kernels.queues import clear_queues, next_constraint, pop, queue_constraint
from solver.native.kernels.state import (
    ALL_DIFFERENT,
    ALLOWING_LOOKUP,
    ASKING,
    BY_CONSTRAINT,
    FAILED,
    FIXPOINT,
    FORBIDDING,
    FORBIDDING_LOOKUP,
    FULL,
    LINEAR,
    MATCHING,
    NONE,
    PACKED,
    PAUSED,
    PRODUCT,
    VARIABLES,
    Record,
    State,
)
from solver.native.kernels.tables import propagate_table
from solver.native.kernels.trail import write


@subroutine
def propagate(state: State) -> int:
    """Return FIXPOINT or FAILED. After PAUSED, FULL or ASKING, a new call resumes."""
    counters = state.counters
    counters.emptied = NONE
    while counters.work < counters.pause_at:
        if _is_full(counters):
            return FULL
        counters.work += 1
        number = pop(state, VARIABLES)
        if number != NONE:
            holds = _announce_change(state, number)
        else:
            if counters.asked == NONE:
                counters.running = next_constraint(state)
            if counters.running == NONE:
                return FIXPOINT
            counters.cause_kind, counters.cause = BY_CONSTRAINT, counters.running
            holds = _run_constraint(state, state.constraints[counters.running])
        if not holds:
            clear_queues(state)
            return FAILED
        if counters.asked != NONE:
            return ASKING
    return PAUSED


@kernel
def _is_full(counters: Record) -> bool:
    return (
        (counters.trail_top > counters.trail_limit)
        | (counters.clause_top > counters.clause_limit)
        | (counters.packed_top > counters.packed_limit)
    )


@kernel
def _announce_change(state: State, number: int) -> bool:
    variable = state.variables[number]
    lost, variable.lost = variable.lost, 0
    if variable.arc_start != variable.arc_stop and not propagate_arcs(state, number):
        return False
    if variable.watched != 0 and not propagate_clauses(state, number, lost):
        return False
    state.counters.work += variable.watch_stop - variable.watch_start
    for position in range(variable.watch_start, variable.watch_stop):
        watch = state.watches[position]
        wakes = state.cells[watch.live_at] != 0
        if watch.kind == LINEAR:
            wakes = wakes and update_sum(state, watch)
        else:
            wakes &= state.cells[watch.seen_at] != state.cells[number]
            if watch.kind == ALL_DIFFERENT:
                wakes &= size_of(state, number) == 1
        queue_constraint(state, watch.constraint, watch.kind, wakes)
    return True


@kernel
def _run_constraint(state: State, constraint: Record) -> bool:
    """One that cannot hold turns its guard off, and fails only if that is on."""
    if constraint.kind != LINEAR:
        state.counters.work += constraint.column_stop - constraint.column_start
    guard = constraint.guard
    enforced = guard == NONE or size_of(state, guard) == 1
    if guard == NONE or not enforced or ends(state, guard)[0] == constraint.guard_value:
        holds = _can_hold(state, constraint, enforced)
        if holds or enforced:
            return holds
        drop(state, guard, constraint.guard_value)
    write(state, constraint.live_at, 0)
    return True


@kernel
def _can_hold(state: State, constraint: Record, enforced: bool) -> bool:
    kind = constraint.kind
    if kind == PACKED:
        return propagate_packed(state, constraint)
    if kind <= FORBIDDING:
        return propagate_table(state, constraint, enforced)
    if kind == LINEAR:
        return propagate_linear(state, constraint, enforced)
    if kind == ALL_DIFFERENT:
        return propagate_all_different(state, constraint)
    if kind == MATCHING:
        return propagate_matching(state, constraint)
    if kind == PRODUCT:
        return propagate_product(state, constraint)
    if kind == ALLOWING_LOOKUP:
        return propagate_allowed_rows(state, constraint, enforced)
    if kind == FORBIDDING_LOOKUP:
        return check_forbidden_rows(state, constraint)
    if state.counters.asked != NONE:
        return apply_verdicts(state, constraint)
    ask_if_ready(state, constraint)
    return True
