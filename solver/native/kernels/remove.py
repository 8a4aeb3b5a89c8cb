"""The paper's REMOVE: clear a table's rows that disagree with the domains.

Each function takes the number of live words and returns it after the step.
"""

from solver.native.kernels.domains import list_values, permits, size_of
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.sparse_sets import gather
from solver.native.kernels.state import BITS, NONE, UNSEEN, WORD_BITS, Record, State
from solver.native.kernels.trail import write
from solver.native.kernels.words import count_ones, lowest_bit, without_lowest

# A guess at the live rows in a live word, to weigh reading them against using the index.
_ROWS_PER_LIVE_WORD = 8
# Vector instructions go through this many adjacent words in the time of one scattered word.
_SPARSE = 16
_FEW_MASKS = 1


@kernel
def choose_changed(state: State, table: Record) -> int:
    """Put in chosen the columns whose domains have changed, and return their number."""
    count = 0
    for position in range(table.column_start, table.column_stop):
        column = state.columns[position]
        state.chosen[count] = position
        count += state.cells[column.variable] != state.cells[column.seen_at]
    return count


@subroutine
def remove(state: State, table: Record, changed: int) -> int:
    """Catch the live rows up with the first columns in chosen."""
    live, fixed_masks = state.cells[table.live_at], 0
    state.counters.live_rows = live * WORD_BITS
    for place in range(changed):
        column = state.columns[state.chosen[place]]
        extent = state.cells[column.variable]
        is_masked = column.masks_at != NONE and state.kinds[column.variable] == BITS
        if is_masked and without_lowest(extent) == 0:
            state.picks[fixed_masks] = mask_of(state, table, column, lowest_bit(extent))
            fixed_masks += 1
        else:
            live = _remove_for_column(state, table, column, live, fixed_masks)
    used = 0
    if fixed_masks > _FEW_MASKS and live * _SPARSE > table.word_count > _SPARSE:
        live, used = _keep_in_masks_densely(state, table, live, fixed_masks)
    return _keep_in_masks(state, table, live, used, fixed_masks) if fixed_masks else live


@kernel
def mask_of(state: State, table: Record, column: Record, value: int) -> int:
    """Where in masks the rows with a value are."""
    return column.masks_at + state.code_of[column.code_of_at + value] * table.word_count


@kernel
def value_in_row(state: State, column: Record, row: int) -> int:
    return state.value_of[column.value_of_at + state.codes[column.codes_at + row]]


@kernel
def _remove_for_column(state: State, table: Record, column: Record, live: int, at: int) -> int:
    """Work from the values kept, the values dropped or the live rows, whichever are fewest."""
    number = column.variable
    extent, seen, size = state.cells[number], state.cells[column.seen_at], size_of(state, number)
    dropped = (count_ones(seen) if state.kinds[number] == BITS else seen) - size
    keeping = seen == UNSEEN or size <= dropped
    listed_rows = (size if keeping else dropped) * table.row_count
    if column.masks_at == NONE and listed_rows > live * _ROWS_PER_LIVE_WORD * column.code_count:
        return _remove_by_reading(state, table, column, live)
    stop = list_values(state, number, 0 if keeping else extent, extent if keeping else seen, at)
    if column.masks_at == NONE:
        return _remove_by_lists(state, table, column, live, at, stop, keeping)
    return _remove_by_masks(state, table, column, live, at, stop, keeping)


@kernel
def _keep(state: State, table: Record, word: int, rows: int, live: int, place: int) -> int:
    """Leave only these rows in the live word at place. If none, it swaps with the last one."""
    address = table.words_at + word
    write(state, address, rows if rows != 0 else state.cells[address])
    live -= rows == 0
    target = live if rows == 0 else place  # No branch to mispredict.
    displaced = state.members[table.first + target]
    state.members[table.first + place], state.places[table.first + displaced] = displaced, place
    state.members[table.first + target], state.places[table.first + word] = word, target
    return live


@kernel
def _keep_in_masks(state: State, table: Record, live: int, start: int, stop: int) -> int:
    """Keep the rows that are in every one of the masks picks[start:stop]."""
    state.counters.work += live
    live_rows = 0
    for place in range(live - 1, -1, -1):
        word = state.members[table.first + place]
        rows, pick = state.cells[table.words_at + word], start
        while pick < stop and rows != 0:
            rows &= state.masks[state.picks[pick] + word]
            pick += 1
        live_rows += count_ones(rows)
        live = _keep(state, table, word, rows, live, place)
    state.counters.live_rows = live_rows
    return live


@subroutine
def _keep_in_masks_densely(
    state: State, table: Record, live: int, mask_count: int
) -> tuple[int, int]:
    """Apply the first masks to all words until few are left; return live and the masks used."""
    words, rows = table.word_count, state.scratch
    for word in range(words):
        rows[word] = state.cells[table.words_at + word]
    used, left = 0, words
    while used < mask_count and left * _SPARSE > words:
        mask_at = state.picks[used]
        used, left = used + 1, 0
        for word in range(words):
            rows[word] &= state.masks[mask_at + word]
            left += rows[word] != 0
    state.counters.work += used * words // 4
    kept = 0
    for word in range(words):
        if rows[word] != 0:
            if state.places[table.first + word] < live:
                write(state, table.words_at + word, rows[word])
                kept = gather(state, table.first, word, kept)
            rows[word] = 0
    return kept, used


@kernel
def _remove_by_masks(
    state: State, table: Record, column: Record, live: int, start: int, stop: int, keeping: bool
) -> int:
    """Keep or else drop the rows with the values picks[start:stop]."""
    for pick in range(start, stop):
        state.picks[pick] = mask_of(state, table, column, state.picks[pick])
    state.counters.work += live * (stop - start)
    live_rows = 0
    for place in range(live - 1, -1, -1):
        word = state.members[table.first + place]
        marked, pick = 0, start
        while pick < stop:
            marked |= state.masks[state.picks[pick] + word]
            pick += 1
        rows = state.cells[table.words_at + word] & (marked if keeping else ~marked)
        live_rows += count_ones(rows)
        live = _keep(state, table, word, rows, live, place)
    state.counters.live_rows = live_rows
    return live


@subroutine
def _remove_by_lists(
    state: State, table: Record, column: Record, live: int, start: int, stop: int, keeping: bool
) -> int:
    """As by masks, but it visits only the words that hold a row of those values."""
    touched = 0
    for pick in range(start, stop):
        code = state.code_of[column.code_of_at + state.picks[pick]]
        if code != NONE:
            touched = _mark_rows(state, table, column, code, live, touched)
    if keeping:
        live = touched
    for place in range(touched - 1, -1, -1):
        word = state.members[table.first + place]
        marked, state.scratch[word] = state.scratch[word], 0
        rows = state.cells[table.words_at + word] & (marked if keeping else ~marked)
        live = _keep(state, table, word, rows, live, place)
    state.counters.live_rows = live * _ROWS_PER_LIVE_WORD
    return live


@kernel
def _mark_rows(
    state: State, table: Record, column: Record, code: int, live: int, touched: int
) -> int:
    """Mark a code's rows in scratch and gather their live words; return how many are gathered."""
    rows_at = column.lists_at + column.code_count + 1
    start = state.row_lists[column.lists_at + code]
    stop = state.row_lists[column.lists_at + code + 1]
    state.counters.work += stop - start
    for position in range(rows_at + start, rows_at + stop):
        word, bit = divmod(state.row_lists[position], WORD_BITS)
        if state.places[table.first + word] < live:
            state.scratch[word] |= 1 << bit
            touched = gather(state, table.first, word, touched)
    return touched


@subroutine
def _remove_by_reading(state: State, table: Record, column: Record, live: int) -> int:
    state.counters.work += live * WORD_BITS
    live_rows = 0
    for place in range(live - 1, -1, -1):
        word = state.members[table.first + place]
        rows = unread = state.cells[table.words_at + word]
        while unread != 0:
            bit, unread = lowest_bit(unread), without_lowest(unread)
            value = value_in_row(state, column, word * WORD_BITS + bit)
            rows ^= int(not permits(state, column.variable, value)) << bit
        live_rows += count_ones(rows)
        live = _keep(state, table, word, rows, live, place)
    state.counters.live_rows = live_rows
    return live
