"""Why a cause removed some values of a target, or failed: literals that were false by then.

A time is the number of an event, and a failure's target is NONE. The literals go to `reasons`.
"""

from solver.native.kernels.clauses import LIFE, LITERALS, SIZE
from solver.native.kernels.domains import full_extent
from solver.native.kernels.explaining_constraints import (
    explain_all_different,
    explain_sum,
    explain_table,
)
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.reasons import add_domain, add_reason
from solver.native.kernels.state import (
    ALL_DIFFERENT,
    ALLOWING,
    BY_ARC,
    BY_CLAUSE,
    LINEAR,
    MATCHING,
    NONE,
    PACKED,
    Record,
    State,
)
from solver.native.kernels.words import lowest_bit, without_lowest

_LIFE_AFTER_USE = 2


@subroutine
def explain(state: State, cause_kind: int, cause: int, target: int, word: int, time: int) -> None:
    """The target is a slot, and with the word a literal that the cause made false."""
    state.counters.reason_top = 0
    if cause_kind == BY_CLAUSE:
        _explain_clause(state, cause, target != NONE)
    elif cause_kind == BY_ARC:
        _explain_arc(state, state.arcs[cause], word)
    else:
        _explain_constraint(state, state.constraints[cause], target, word, time)


@kernel
def _explain_clause(state: State, watch: int, narrowed: bool) -> None:
    clause = watch & ~1
    state.clauses[clause + LIFE] = max(state.clauses[clause + LIFE], _LIFE_AFTER_USE)
    for place in range(state.clauses[clause + SIZE]):
        if not narrowed or place != watch & 1:
            at = clause + LITERALS + 2 * place
            add_reason(state, state.clauses[at], state.clauses[at + 1])


@kernel
def _explain_arc(state: State, arc: Record, removed: int) -> None:
    lost, supporting = full_extent(state, arc.owner) & ~state.cells[arc.owner], 0
    while lost != 0:
        value, lost = lowest_bit(lost), without_lowest(lost)
        supporting |= int(state.supports[arc.supports_at + value] & removed != 0) << value
    add_reason(state, arc.owner, supporting)


@kernel
def _explain_constraint(
    state: State, constraint: Record, target: int, word: int, time: int
) -> None:
    """Where its kind has no better way, the whole domains of its variables are the reason."""
    kind, explained = constraint.kind, False
    if kind in (ALLOWING, PACKED):
        explained = explain_table(state, constraint, target, word, time)
    elif kind == LINEAR:
        explained = explain_sum(state, constraint, target, word, time)
    elif kind in (ALL_DIFFERENT, MATCHING):
        explained = explain_all_different(state, constraint, target, word, time)
    if not explained:
        state.counters.work += 8 * (constraint.column_stop - constraint.column_start)
        for position in range(constraint.column_start, constraint.column_stop):
            if state.columns[position].variable != target:
                add_domain(state, state.columns[position].variable, time)
    if constraint.guard != NONE and constraint.guard != target:
        add_domain(state, constraint.guard, time)
