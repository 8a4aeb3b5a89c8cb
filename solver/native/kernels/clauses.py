"""Clauses with two watched literals. One of a clause's literals must hold.

A literal is a slot and a word. On bits, it says that the variable has one of the word's values.
On an end, it says that the variable can have a value beyond where the word would put that end.

`clauses` starts with the heads of the lists of watches: one for each end, one for losing each value
and, for literals that lack just one value, one for being fixed to it. A clause follows at an even
address: the next watch and the head for each of its two sides, its size, its life, and its
literals. A watch is a clause's address plus a side, and looks after the literal at that place.
"""

from solver.native.kernels.bounds import keep_between
from solver.native.kernels.domains import keep_bits
from solver.native.kernels.events import rules_out
from solver.native.kernels.jit import kernel, subroutine
from solver.native.kernels.state import BITS, BY_CLAUSE, NONE, SPARSE_SET, UNBOUNDED, State
from solver.native.kernels.words import bits_up_to, lowest_bit, without_lowest

_HEAD, SIZE, LIFE, LITERALS = 2, 4, 5, 6


@kernel
def is_false(state: State, slot: int, word: int) -> bool:
    return rules_out(state, slot, state.cells[slot], word)


@kernel
def _is_true(state: State, slot: int, word: int) -> bool:
    if slot < state.variables.size:
        return state.cells[slot] & ~word == 0
    return state.cells[slot ^ 1] > -word


@kernel
def owner_of(state: State, slot: int) -> int:
    return slot if slot < state.variables.size else (slot - state.counters.ends_at) >> 1


@subroutine
def make_true(state: State, slot: int, word: int) -> None:
    """For a literal that is neither true nor false."""
    if slot < state.variables.size:
        keep_bits(state, slot, state.cells[slot] & word)
    elif slot & 1:
        keep_between(state, owner_of(state, slot), 1 - word, UNBOUNDED)
    else:
        keep_between(state, owner_of(state, slot), 0, word - 1)


@kernel
def propagate_clauses(state: State, number: int, lost: int) -> bool:
    """Visit the watches that a variable's lost values or ends concern; False if a clause fails."""
    variable, extent = state.variables[number], state.cells[number]
    if state.kinds[number] == BITS:
        lost &= ~extent
        heads_at = variable.heads_at + variable.label_count
        is_watched = state.clauses[heads_at + lowest_bit(extent)] != NONE
        if is_watched & (without_lowest(extent) == 0) and not _visit(state, heads_at, extent):
            return False
    elif state.kinds[number] == SPARSE_SET:  # Its clauses are about decisions, which fix it.
        lost = -1 if extent == 1 else 0
    lost &= variable.watched
    return lost == 0 or _visit(state, variable.heads_at, lost)


@subroutine
def _visit(state: State, heads_at: int, lost: int) -> bool:
    clauses = state.clauses
    while lost != 0:
        link = head = heads_at + lowest_bit(lost)
        lost = without_lowest(lost)
        while clauses[link] != NONE:
            watch = clauses[link]
            state.counters.work += 8
            other_at = (watch & ~1) + LITERALS + 2 * (~watch & 1)
            slot, word = clauses[other_at], clauses[other_at + 1]
            if not _is_true(state, slot, word):
                new_head = _find_literal(state, watch, 2)
                if new_head == NONE:
                    state.counters.cause_kind, state.counters.cause = BY_CLAUSE, watch ^ 1
                    if is_false(state, slot, word):
                        return False
                    make_true(state, slot, word)
                elif new_head != head:
                    clauses[link] = clauses[watch]
                    _link(state, watch, new_head)
                    continue
            link = watch
    return True


@kernel
def _find_literal(state: State, watch: int, start: int) -> int:
    """Give a watch a literal that is not false, its own or one from start on; return its head."""
    clauses, literals_at = state.clauses, (watch & ~1) + LITERALS
    own_at, stop = literals_at + 2 * (watch & 1), literals_at + 2 * clauses[(watch & ~1) + SIZE]
    slot, word, at = clauses[own_at], clauses[own_at + 1], literals_at + 2 * start
    if is_false(state, slot, word):
        while at < stop and is_false(state, clauses[at], clauses[at + 1]):
            at += 2
        state.counters.work += (at - literals_at) >> 1
        if at == stop:
            return NONE
        clauses[at], slot = slot, clauses[at]
        clauses[at + 1], word = word, clauses[at + 1]
        clauses[own_at], clauses[own_at + 1] = slot, word
    return head_for(state, slot, word, state.cells[slot])


@kernel
def head_for(state: State, slot: int, word: int, content: int) -> int:
    """The list to watch a literal on, given a content of its slot that does not make it false."""
    variable, place = state.variables[owner_of(state, slot)], slot & 1
    if slot < state.variables.size:
        place, others = lowest_bit(word & content), bits_up_to(variable.label_count - 1) & ~word
        if variable.label_count > 2 and others != 0 and without_lowest(others) == 0:
            variable.watched |= others  # Any bit will do, so that its clauses are looked at.
            return variable.heads_at + variable.label_count + lowest_bit(others)
    variable.watched |= 1 << place
    return variable.heads_at + place


@kernel
def _link(state: State, watch: int, head: int) -> None:
    state.clauses[watch], state.clauses[watch + _HEAD] = state.clauses[head], head
    state.clauses[head] = watch


@kernel
def begin_clause(state: State) -> None:
    state.clauses[state.counters.clause_top + SIZE] = 0


@subroutine
def add_literal(state: State, slot: int, word: int) -> None:
    clause = state.counters.clause_top
    at = clause + LITERALS + 2 * state.clauses[clause + SIZE]
    state.clauses[at], state.clauses[at + 1] = slot, word
    state.clauses[clause + SIZE] += 1


@subroutine
def finish_clause(state: State, life: int, last_head: int) -> None:
    """Keep it for some tidyings. If just one literal is not false, the second gets last_head."""
    clause = state.counters.clause_top
    state.clauses[clause + LIFE] = life
    for side in range(2):
        head = _find_literal(state, clause + side, side + 1)
        _link(state, clause + side, last_head if head == NONE else head)
    state.counters.clause_top += LITERALS + 2 * state.clauses[clause + SIZE]
    state.counters.fresh_clauses += 1


@subroutine
def tidy_clauses(state: State) -> None:
    """Age the clauses, and close the gaps that the dead leave. No event may refer to one."""
    clauses, counters = state.clauses, state.counters
    for head in range(counters.first_clause_at):
        clauses[head] = NONE
    clause = kept = counters.first_clause_at
    while clause < counters.clause_top:
        length = LITERALS + 2 * clauses[clause + SIZE]
        clauses[clause + LIFE] -= 1
        if clauses[clause + LIFE] > 0:
            for offset in range(length):
                clauses[kept + offset] = clauses[clause + offset]
            for watch in range(kept, kept + 2):
                _link(state, watch, clauses[watch + _HEAD])
            kept += length
        clause += length
    counters.work += counters.clause_top
    counters.clause_top, counters.fresh_clauses = kept, 0
