"""The runs between a probe's restarts: how long each is, and whether it learns.

Learning pays when a conflict rests on far fewer levels than the search is deep, and the more so
the longer its clauses are. Otherwise a clause says little more than backtracking does. Runs of
both kinds take turns, and the kind that is out of favour gets a small share of the work.
"""

from solver.native.kernels.choice import forget_choices
from solver.native.kernels.clauses import tidy_clauses
from solver.native.kernels.decisions import go_back_to_anchor, set_depth
from solver.native.kernels.events import forget_events
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import (
    ALWAYS,
    BY_CONFLICTS,
    BY_DEGREE,
    BY_PHASE,
    BY_PRIORITY,
    INTERVAL,
    NONE,
    WHILE_IT_PAYS,
    State,
)
from solver.native.kernels.values import is_in_long_table, random_below
from solver.native.kernels.words import lowest_bit

_FAVOURED_SHARE = 10
_SHORT_CLAUSE = 24
_RUNS_BETWEEN_SHUFFLES = 6
_TURNS_OF_ORDERS = 8
_TIDYING_STEP = 300


@subroutine
def restart(state: State) -> None:
    counters = state.counters
    go_back_to_anchor(state)
    work, failures = counters.work - counters.run_start, max(1, counters.recent_failures)
    if counters.learning:
        _end_learning_run(state, work, failures)
    else:
        _end_plain_run(state, work, failures)
    begin_run(state)


@kernel
def _end_learning_run(state: State, work: int, failures: int) -> None:
    """Long clauses that pay get only an equal share."""
    counters = state.counters
    depth = max(counters.depth_total / failures, counters.plain_depth)
    literals_a_level = counters.literal_total / max(1, counters.glue_total)
    counters.pays = depth - counters.glue_total / failures > 1 + literals_a_level
    is_favoured = counters.pays and counters.literal_total <= _SHORT_CLAUSE * failures
    counters.plain_debt += work if is_favoured else work * _FAVOURED_SHARE
    counters.learning_runs += 1
    if not counters.pays and counters.policy == WHILE_IT_PAYS:  # They would slow plain runs.
        forget_events(state, NONE)
        tidy_clauses(state)


@kernel
def _end_plain_run(state: State, work: int, failures: int) -> None:
    counters = state.counters
    counters.plain_depth = counters.depth_total // failures
    counters.tables_rule = 2 * counters.long_failures > failures
    if not counters.tables_rule:  # Their explanations would teach nothing.
        counters.plain_debt -= work * _FAVOURED_SHARE if counters.pays else work
    counters.plain_runs += 1
    if counters.plain_length <= failures:  # It grows, so that the search stays complete.
        counters.plain_length += 1 + counters.plain_length // 8
    if counters.plain_runs % _RUNS_BETWEEN_SHUFFLES == 0 and counters.value_order == BY_PHASE:
        _shuffle_phases(state)


@kernel
def _shuffle_phases(state: State) -> None:
    """Saved phases can lead every run back to the same dead end."""
    for number in range(state.variables.size):
        variable = state.variables[number]
        if is_in_long_table(state, variable):
            variable.phase = NONE  # Its rows are a better guide than chance.
        elif state.kinds[number] != INTERVAL:
            variable.phase = random_below(state, variable.label_count)


@subroutine
def begin_run(state: State) -> None:
    """Start probing below the present node."""
    counters = state.counters
    forget_events(state, NONE)
    counters.probing, counters.anchor, counters.refutation_top = True, counters.depth, 0
    counters.recent_failures, counters.last_conflict = 0, NONE
    counters.depth_total = counters.glue_total = counters.literal_total = counters.long_failures = 0
    counters.run_start = counters.work
    is_due = counters.policy == WHILE_IT_PAYS and counters.plain_debt < 0
    _set_learning(state, is_due or counters.policy == ALWAYS)
    counters.restart_after = counters.plain_length
    if counters.learning:
        counters.restart_after = counters.learning_length << lowest_bit(counters.learning_runs + 1)
    if counters.fresh_clauses > counters.tidy_after:
        counters.tidy_after += _TIDYING_STEP
        tidy_clauses(state)
    if counters.cost != NONE and counters.answers > 0:
        for number in range(state.variables.size):
            state.variables[number].phase = state.variables[number].best


@kernel
def end_probe(state: State) -> None:
    state.counters.probing = False
    _set_learning(state, False)


@subroutine
def _set_learning(state: State, learning: bool) -> None:
    counters = state.counters
    counters.learning = learning
    counters.run_order = _order_for_run(state)
    counters.weights_at = state.variables.size * learning
    set_depth(state, counters.depth)
    forget_choices(state)


@kernel
def _order_for_run(state: State) -> int:
    """Conflicts are a poor guide in two cases, so some plain runs go another way.

    An optimisation often suits the order in which it is written. A long table fails on the sum of
    many losses, so where those rule, a variable's number of live tables is a better weight.
    """
    counters = state.counters
    if counters.order != BY_CONFLICTS or counters.learning or not counters.probing:
        return counters.order
    if counters.tables_rule and counters.plain_runs % _TURNS_OF_ORDERS != 0:
        return BY_DEGREE
    return BY_PRIORITY if counters.cost != NONE and counters.plain_runs % 2 else BY_CONFLICTS
