"""The first pass of laying a model out: what each table becomes, and where everything will lie.

It counts in `sizes` how much of each array is taken. Twins share what they can.
"""

from solver.native.kernels.clauses import LITERALS
from solver.native.kernels.jit import entry, kernel
from solver.native.kernels.lanes import LANE_COUNT
from solver.native.kernels.state import (
    ALL_DIFFERENT,
    ALLOWING_PAIR,
    BITS,
    CLAUSE,
    FORBIDDING,
    INTERVAL,
    LINEAR,
    MATCHING,
    NONE,
    PACKED,
    SPARSE_SET,
    WORD_BITS,
    Record,
    State,
)

_CELLS_OF_A_SUM = 4
_MOST_PACKED_IN_ALL = 2**20  # Rows. Tables that are not packed share their index.


@entry
def plan(state: State) -> None:
    _plan_variables(state)
    for number in range(state.constraints.size):
        constraint = state.constraints[number]
        if constraint.kind <= FORBIDDING:
            _plan_rows(state, constraint, number)
            _fold(state, constraint)
        if constraint.kind < ALLOWING_PAIR:
            _plan_cells(state, constraint)
        elif constraint.kind != CLAUSE:
            _plan_pair(state, constraint)
    _plan_watches(state)
    state.counters.stamps_at = state.sizes.cells


@kernel
def _take_cells(state: State, count: int) -> int:
    state.sizes.cells += count
    return state.sizes.cells - count


@kernel
def _plan_variables(state: State) -> None:
    counters, sizes, count = state.counters, state.sizes, state.variables.size
    sizes.cells = count + (count & 1)  # So that the two ends' addresses differ in the last bit.
    counters.ends_at = _take_cells(state, 2 * count)
    counters.degrees_at = _take_cells(state, count)
    counters.choices_at = _take_cells(state, count // counters.block_size + 1)
    counters.box_size_at = _take_cells(state, 1)
    counters.one_at = _take_cells(state, 1)
    counters.unseen_at = _take_cells(state, 2)
    for number in range(count):
        variable, kind = state.variables[number], state.kinds[number]
        variable.ends_at = counters.ends_at + 2 * number
        variable.choice_at = counters.choices_at + number // counters.block_size
        variable.pushes_at = _take_cells(state, 2) if kind == INTERVAL else counters.unseen_at
        variable.first, variable.heads_at = sizes.members, sizes.heads
        sizes.heads += 2 * (variable.label_count if kind == BITS else 1)
        sizes.intervals += kind == INTERVAL
        if kind == SPARSE_SET:
            sizes.members += variable.label_count
            sizes.widest_set = max(sizes.widest_set, variable.label_count)


@kernel
def _plan_rows(state: State, table: Record, number: int) -> None:
    """Python has laid the twins' codes and values end to end, in the order of this walk."""
    sizes, twin = state.sizes, state.constraints[table.twin]
    table.row_count = twin.row_count
    table.word_count = -(-table.row_count // WORD_BITS)
    for position in range(table.column_start, table.column_stop):
        column = state.columns[position]
        column.codes_at = state.columns[twin.column_start + position - table.column_start].codes_at
        if table.twin == number:
            column.codes_at = sizes.codes
            sizes.codes += table.row_count
        other = state.columns[column.twin]
        column.code_count, column.value_of_at = other.code_count, other.value_of_at
        if column.twin == position:
            column.value_of_at = sizes.value_of
            sizes.value_of += column.code_count
        elif _label_count(state, column) != _label_count(state, other):
            column.twin = position
        column.masks_at = column.lists_at = column.code_of_at = NONE


@kernel
def _label_count(state: State, column: Record) -> int:
    return state.variables[column.variable].label_count


@kernel
def _fold(state: State, table: Record) -> None:
    """A table on bits may become arcs or a clause, or be packed."""
    foldable, open_columns = state.counters.folding and table.guard == NONE, 0
    for position in range(table.column_start, table.column_stop):
        column = state.columns[position]
        foldable = foldable and state.kinds[column.variable] == BITS
        open_columns += _label_count(state, column) > 1
    arity = table.column_stop - table.column_start
    is_short = (
        table.row_count <= state.counters.packing_limit
        and state.sizes.packed_rows < _MOST_PACKED_IN_ALL
    )
    if foldable and arity == 2:
        table.kind += ALLOWING_PAIR
    elif foldable and table.kind == FORBIDDING and table.row_count == 1 and open_columns >= 2:
        table.kind = CLAUSE
        state.sizes.clauses += LITERALS + 2 * arity
    elif foldable and table.kind != FORBIDDING and is_short and 2 < arity <= LANE_COUNT:
        table.kind = PACKED


@kernel
def _shares_rows(state: State, table: Record) -> bool:
    """Whether an earlier twin has become the same thing, with the same values."""
    twin = state.constraints[table.twin]
    is_shared = twin.kind == table.kind and twin.column_start != table.column_start
    for offset in range(table.column_stop - table.column_start):
        column = state.columns[table.column_start + offset]
        is_shared &= column.twin == state.columns[twin.column_start + offset].twin
    return is_shared


@kernel
def _plan_pair(state: State, pair: Record) -> None:
    is_shared, words = _shares_rows(state, pair), 0
    for position in range(pair.column_start, pair.column_stop):
        state.variables[state.columns[position].variable].arc_stop += 1
        words += _label_count(state, state.columns[position])
    pair.rows_at = state.constraints[pair.twin].rows_at if is_shared else state.sizes.supports
    state.sizes.supports += 0 if is_shared else words


@kernel
def _plan_packed(state: State, table: Record) -> None:
    sizes, room = state.sizes, -(-table.row_count // LANE_COUNT) * LANE_COUNT
    is_shared = _shares_rows(state, table)
    table.first, table.words_at = sizes.packed, _take_cells(state, 1)
    table.rows_at = state.constraints[table.twin].rows_at if is_shared else table.first + LANE_COUNT
    sizes.packed += LANE_COUNT + (0 if is_shared else room)
    sizes.packed_rows += room
    sizes.most_packed_rows = max(sizes.most_packed_rows, room)


@kernel
def _plan_cells(state: State, constraint: Record) -> None:
    sizes, kind = state.sizes, constraint.kind
    sizes.widest_scope = max(sizes.widest_scope, constraint.column_stop - constraint.column_start)
    constraint.live_at = _take_cells(state, _CELLS_OF_A_SUM if kind == LINEAR else 1)
    if kind == PACKED:
        _plan_packed(state, constraint)
    elif kind == ALL_DIFFERENT:
        constraint.first = sizes.members
        sizes.members += constraint.column_stop - constraint.column_start
    elif kind <= FORBIDDING:
        constraint.words_at = _take_cells(state, constraint.word_count)
        constraint.first = sizes.members
        sizes.members += constraint.word_count
        sizes.most_rows = max(sizes.most_rows, constraint.row_count)
    for position in range(constraint.column_start, constraint.column_stop):
        column = state.columns[position]
        column.seen_at, column.residues_at = state.counters.unseen_at, sizes.residues
        if kind <= FORBIDDING:
            _plan_index(state, constraint, position)
        if kind <= PACKED or kind in (LINEAR, ALL_DIFFERENT):
            column.seen_at = _take_cells(state, 1 + (kind == LINEAR))
        sizes.residues += kind == MATCHING


@kernel
def _plan_index(state: State, table: Record, position: int) -> None:
    """A mask costs a bit a row for every code, so a key column would cost rows squared."""
    sizes, column = state.sizes, state.columns[position]
    source = state.columns[
        state.constraints[table.twin].column_start + position - table.column_start
    ]
    if source.masks_at == source.lists_at:
        if column.code_count <= state.counters.most_masked:
            source.masks_at = sizes.masks + table.word_count
            sizes.masks += (1 + column.code_count) * table.word_count
        else:
            source.lists_at = sizes.row_lists
            sizes.row_lists += column.code_count + 1 + table.row_count
    column.masks_at, column.lists_at = source.masks_at, source.lists_at
    twin = state.columns[column.twin]
    if twin.code_of_at == NONE:
        twin.code_of_at = sizes.code_of
        sizes.code_of += _label_count(state, column)
    column.code_of_at = twin.code_of_at
    if state.kinds[column.variable] == BITS:
        sizes.residues += _label_count(state, column)


@kernel
def _plan_watches(state: State) -> None:
    """Each stretch starts empty, and the second pass fills it."""
    sizes = state.sizes
    for position in range(state.columns.size):
        column = state.columns[position]
        if state.constraints[column.constraint].kind < ALLOWING_PAIR:
            state.variables[column.variable].watch_stop += 1
    for number in range(state.variables.size):
        variable = state.variables[number]
        watches, arcs = variable.watch_stop, variable.arc_stop
        variable.watch_start = variable.watch_stop = sizes.watches
        variable.arc_start = variable.arc_middle = sizes.arcs
        sizes.watches, sizes.arcs = sizes.watches + watches, sizes.arcs + arcs
        variable.arc_stop = sizes.arcs
