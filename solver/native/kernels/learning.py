"""Learning a clause from a conflict, by resolving back to the first unique implication point.

The conflict in hand is a set of false literals, at most one on each slot.
"""

from solver.native.kernels.choice import bump
from solver.native.kernels.clauses import (
    add_literal,
    begin_clause,
    head_for,
    owner_of,
)
from solver.native.kernels.events import event_that_ruled_out, stop_learning
from solver.native.kernels.explaining import explain
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.reasons import add_domain
from solver.native.kernels.state import BITS, BY_CONSTRAINT, NONE, State

_TIGHT_GLUE, _LOOSE_GLUE = 2, 6
_FEW_LITERALS = 3
_LONG_LIFE, _LONGEST_LIFE = 3, 200
_MOST_WORK = 10_000_000


@subroutine
def analyse(state: State) -> int:
    """Blame literals until just one is of their deepest level, and return its event.

    If that is NONE, the anchor itself has failed, or else this took too long and learning stopped.
    """
    counters = state.counters
    most_work = counters.work + _MOST_WORK
    target = counters.emptied
    is_bits = target != NONE and state.kinds[target] == BITS
    word = state.cells[target] if is_bits else 1
    time = counters.event_top
    explain(state, counters.cause_kind, counters.cause, target if is_bits else NONE, word, time)
    if is_bits:
        add_domain(state, target, time)
    _blame_reasons(state)
    for time in range(counters.event_top - 1, -1, -1):
        event = state.events[time]
        slot = state.slots[event.slot]
        if slot.blamed and slot.due == time:
            if state.open_counts[event.depth] == 1:
                return time
            if counters.work > most_work:
                stop_learning(state)
                break
            word = _excuse(state, time)
            explain(state, event.cause_kind, event.cause, event.slot, word, time)
            _blame_reasons(state)
    return NONE


@subroutine
def _blame_reasons(state: State) -> None:
    for at in range(0, state.counters.reason_top, 2):
        number, word = state.reasons[at], state.reasons[at + 1]
        slot = state.slots[number]
        if (slot.blamed and _is_blamed(state, number, word)) or _is_given(state, number, word):
            continue
        if not slot.blamed:
            state.blamed_slots[state.counters.blamed_count] = number
            state.counters.blamed_count += 1
            slot.blamed, slot.word, slot.due = True, _empty_word(state, number), NONE
            bump(state, owner_of(state, number))
        _set_literal(state, number, word | slot.word if number < state.variables.size else word)


@kernel
def _empty_word(state: State, number: int) -> int:
    """The literal that is false from the start."""
    if number < state.variables.size or number & 1 == 0:
        return 0
    return 1 - state.variables[owner_of(state, number)].label_count


@kernel
def _is_blamed(state: State, number: int, word: int) -> bool:
    blamed = state.slots[number].word
    return word & ~blamed == 0 if number < state.variables.size else word <= blamed


@subroutine
def _set_literal(state: State, number: int, word: int) -> None:
    slot = state.slots[number]
    if slot.due != NONE:
        state.open_counts[state.events[slot.due].depth] -= 1
    slot.word, slot.due = word, event_that_ruled_out(state, number, word)
    if slot.due != NONE:
        state.open_counts[state.events[slot.due].depth] += 1


@kernel
def _excuse(state: State, time: int) -> int:
    """Take what an event did off its slot's literal, and return that part."""
    event = state.events[time]
    word = state.slots[event.slot].word
    is_bits = event.slot < state.variables.size
    rest = word & ~event.before if is_bits else _empty_word(state, event.slot)
    _set_literal(state, event.slot, rest)
    return word & event.before if is_bits else word


@kernel
def _is_implied(state: State, number: int) -> bool:
    """Whether a literal came from one event, all of whose reasons are blamed already."""
    slot = state.slots[number]
    event = state.events[slot.due]
    if slot.due == 0 or state.events[slot.due - 1].depth != event.depth:
        return False  # A decision.
    is_bits = number < state.variables.size
    if is_bits and not _is_given(state, number, slot.word & ~event.before):
        return False
    if event.cause_kind == BY_CONSTRAINT and not _is_quick(state, event.cause):
        return False
    word = slot.word & event.before if is_bits else slot.word
    explain(state, event.cause_kind, event.cause, number, word, slot.due)
    for at in range(0, state.counters.reason_top, 2):
        other, word = state.reasons[at], state.reasons[at + 1]
        # An end is blamed for one event, which may come later and rest on this one.
        is_earlier = other < state.variables.size or state.slots[other].due < slot.due
        is_blamed = state.slots[other].blamed and is_earlier and _is_blamed(state, other, word)
        if not (is_blamed or _is_given(state, other, word)):
            return False
    return True


@kernel
def _is_quick(state: State, constraint: int) -> bool:
    record = state.constraints[constraint]
    return (record.column_stop - record.column_start) * max(1, record.row_count) <= 64


@subroutine
def _is_given(state: State, number: int, word: int) -> bool:
    """Whether a false literal will stay false for the rest of the search."""
    if word == _empty_word(state, number):
        return True
    return state.counters.anchor == 0 and event_that_ruled_out(state, number, word) == NONE


@subroutine
def write_clause(state: State, turning_point: int) -> tuple[int, int, int]:
    """Begin the clause, with the turning point's literal first and the next newest second.

    Return the depth to go back to, the clause's life, and the head that its second watch needs.
    """
    counters, first = state.counters, state.events[turning_point].slot
    kept, newest = 0, NONE
    for place in range(counters.blamed_count):
        number = state.blamed_slots[place]
        slot = state.slots[number]
        if number == first or _is_given(state, number, slot.word):
            continue
        if slot.due == NONE or not _is_implied(state, number):
            is_newest = kept == 0 or slot.due > newest
            _swap_blamed(state, place, kept)
            if is_newest:
                _swap_blamed(state, kept, 0)
                newest = slot.due
            kept += 1
    begin_clause(state)
    add_literal(state, first, state.slots[first].word)
    glue = 1
    for place in range(kept):
        slot = state.slots[state.blamed_slots[place]]
        add_literal(state, state.blamed_slots[place], slot.word)
        if slot.due != NONE:
            glue += state.open_counts[state.events[slot.due].depth] != 0
            state.open_counts[state.events[slot.due].depth] = 0
    counters.glue_total += glue
    counters.literal_total += 1 + kept
    life = _LONG_LIFE if glue <= _LOOSE_GLUE and counters.pays else 1
    if kept < _FEW_LITERALS or (glue <= _TIGHT_GLUE and kept < 2 * _FEW_LITERALS and counters.pays):
        life = _LONGEST_LIFE
    if kept == 0:
        return counters.anchor, 0, NONE
    second = state.blamed_slots[0]
    word = state.slots[second].word
    if newest == NONE:
        return counters.anchor, life, head_for(state, second, word, word)
    event = state.events[newest]
    return event.depth, life, head_for(state, second, word, event.before)


@kernel
def _swap_blamed(state: State, place: int, other: int) -> None:
    slots = state.blamed_slots
    slots[place], slots[other] = slots[other], slots[place]


@subroutine
def clear_blame(state: State) -> None:
    for place in range(state.counters.blamed_count):
        slot = state.slots[state.blamed_slots[place]]
        slot.blamed = False
        if slot.due != NONE:
            state.open_counts[state.events[slot.due].depth] = 0
    state.counters.work += 32 * state.counters.blamed_count
    state.counters.blamed_count = 0
