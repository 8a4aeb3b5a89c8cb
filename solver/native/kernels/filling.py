"""The second pass of laying a model out: the first contents of arrays that start as zeros."""

from solver.native.kernels.arithmetic import WIDEST
from solver.native.kernels.bounds import number_of, value_for
from solver.native.kernels.clauses import add_literal, begin_clause, finish_clause
from solver.native.kernels.domains import full_extent
from solver.native.kernels.indexing import fill_index, fill_packed
from solver.native.kernels.jit import entry, kernel
from solver.native.kernels.queues import push, queue_constraint
from solver.native.kernels.remove import value_in_row
from solver.native.kernels.state import (
    ALL_DIFFERENT,
    ALLOWING,
    ALLOWING_PAIR,
    CLAUSE,
    FORBIDDING,
    FORBIDDING_PAIR,
    LINEAR,
    NONE,
    PACKED,
    SPARSE_SET,
    UNBOUNDED,
    VARIABLES,
    WORD_BITS,
    Record,
    State,
)
from solver.native.kernels.words import bits_up_to, count_ones

_WORK_BETWEEN_PAUSES = 16_000_000


@entry
def fill(state: State, position: int) -> int:
    """Go on from a column for a while; return the next one."""
    counters = state.counters
    pause_at = counters.work + _WORK_BETWEEN_PAUSES
    if position == 0:
        _fill_variables(state)
    while position < state.columns.size and counters.work < pause_at:
        column = state.columns[position]
        constraint = state.constraints[column.constraint]
        if constraint.kind < ALLOWING_PAIR or position == constraint.column_start:
            _fill_column(state, constraint, column, position)
        state.weights[column.variable] += 1
        is_plain_table = constraint.kind in (ALLOWING, PACKED) and constraint.guard == NONE
        state.cells[counters.degrees_at + column.variable] += 2 - is_plain_table
        position += 1
    return position


@kernel
def _fill_variables(state: State) -> None:
    for head in range(state.counters.first_clause_at):
        state.clauses[head] = NONE
    state.cells[state.counters.box_size_at] = state.cells[state.counters.one_at] = 1
    for number in range(state.variables.size):
        variable = state.variables[number]
        state.cells[number] = full_extent(state, number)
        state.cells[variable.ends_at + 1] = 1 - variable.label_count
        state.cells[variable.choice_at] = variable.phase = NONE
        if state.kinds[number] == SPARSE_SET:
            _fill_set(state, variable.first, variable.label_count)
        push(state, VARIABLES, number, True)


@kernel
def _fill_set(state: State, first: int, size: int) -> None:
    for member in range(size):
        state.members[first + member] = state.places[first + member] = member


@kernel
def _fill_column(state: State, constraint: Record, column: Record, position: int) -> None:
    if constraint.kind == CLAUSE:
        _fill_clause(state, constraint)
    elif constraint.kind >= ALLOWING_PAIR:
        _fill_pair(state, constraint)
    else:
        is_guard = position >= constraint.column_stop
        if position == constraint.column_start:
            _fill_cells(state, constraint)
            queue_constraint(state, column.constraint, constraint.kind, True)
        if constraint.kind <= FORBIDDING and not is_guard:
            fill_index(state, constraint, column)
        variable = state.variables[column.variable]
        watch = state.watches[variable.watch_stop]
        variable.watch_stop += 1
        watch.column, watch.constraint, watch.live_at = (
            position,
            column.constraint,
            constraint.live_at,
        )
        watch.kind = NONE if is_guard else constraint.kind
        watch.seen_at = state.counters.unseen_at if is_guard else column.seen_at


@kernel
def _fill_cells(state: State, constraint: Record) -> None:
    """A sum's ends start at 0, and the first announcement of each variable sets them."""
    state.cells[constraint.live_at] = 1
    if constraint.kind == LINEAR:
        state.cells[constraint.live_at + WIDEST] = UNBOUNDED
    elif constraint.kind == ALL_DIFFERENT:
        state.cells[constraint.live_at] = constraint.column_stop - constraint.column_start
        _fill_set(state, constraint.first, state.cells[constraint.live_at])
    elif constraint.kind == PACKED:
        fill_packed(state, constraint)
    elif constraint.kind <= FORBIDDING:
        state.cells[constraint.live_at] = constraint.word_count
        _fill_set(state, constraint.first, constraint.word_count)
        for word in range(constraint.word_count):
            rows = min(constraint.row_count - word * WORD_BITS, WORD_BITS)
            state.cells[constraint.words_at + word] = bits_up_to(rows - 1)


@kernel
def _fill_clause(state: State, table: Record) -> None:
    begin_clause(state)
    for position in range(table.column_start, table.column_stop):
        number = state.columns[position].variable
        value = value_in_row(state, state.columns[position], 0)
        if value == NONE:
            return
        add_literal(state, number, full_extent(state, number) ^ 1 << value)
        state.variables[number].in_clause = True
    finish_clause(state, UNBOUNDED, NONE)


@kernel
def _fill_pair(state: State, pair: Record) -> None:
    left, right = state.columns[pair.column_start], state.columns[pair.column_start + 1]
    left_count = state.variables[left.variable].label_count
    right_count = state.variables[right.variable].label_count
    forth, back = pair.rows_at, pair.rows_at + left_count
    if forth == state.counters.supports_top:
        state.counters.supports_top = back + right_count
        state.counters.work += pair.row_count
        if pair.kind == FORBIDDING_PAIR:
            for at in range(forth, back + right_count):
                state.supports[at] = bits_up_to((right_count if at < back else left_count) - 1)
        for row in range(pair.row_count):
            one, other = value_in_row(state, left, row), value_in_row(state, right, row)
            if one != NONE and other != NONE:
                _set_support(state, pair, forth + one, other)
                _set_support(state, pair, back + other, one)
    differs = _always_differ(state, left.variable, right.variable, forth)
    _add_arc(state, left.variable, right.variable, forth, back, differs)
    _add_arc(state, right.variable, left.variable, back, forth, differs)


@kernel
def _set_support(state: State, pair: Record, at: int, value: int) -> None:
    allowed = int(pair.kind == ALLOWING_PAIR)
    state.supports[at] = state.supports[at] & ~(1 << value) | allowed << value


@kernel
def _always_differ(state: State, number: int, other: int, supports_at: int) -> bool:
    variable = state.variables[number]
    for value in range(variable.label_count):
        same = value_for(state, state.variables[other], number_of(state, variable, value))
        if same != NONE and state.supports[supports_at + value] >> same & 1:
            return False
    return True


@kernel
def _add_arc(state: State, number: int, other: int, forth: int, back: int, differs: bool) -> None:
    variable, fewest_supports = state.variables[number], WORD_BITS
    for at in range(back, back + state.variables[other].label_count):
        fewest_supports = min(fewest_supports, count_ones(state.supports[at]))
    most_conflicts = variable.label_count - fewest_supports
    if most_conflicts > 1:
        arc = state.arcs[variable.arc_middle]
        variable.arc_middle += 1
    else:
        variable.late_arcs += 1
        arc = state.arcs[variable.arc_stop - variable.late_arcs]
    arc.owner, arc.other, arc.supports_at = number, other, forth
    arc.most_conflicts, arc.differs = most_conflicts, differs
