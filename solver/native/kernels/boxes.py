"""Answers in boxes: a word for each shown variable, which is its bits or else its one value.

A variable that no constraint can narrow any more is free. All its values go into one box, which
stands for every combination of them.
"""

from solver.native.kernels.bounds import number_of
from solver.native.kernels.domains import ends, size_of
from solver.native.kernels.jit import entry, kernel
from solver.native.kernels.state import BITS, FREE, NONE, State, Words
from solver.native.kernels.trail import rewrite, write
from solver.native.kernels.words import lowest_bit, without_lowest


@kernel
def set_free(state: State, number: int) -> bool:
    """Return whether it is free, and the box has room for it."""
    counters, variable = state.counters, state.variables[number]
    if counters.probing or variable.in_clause or state.kinds[number] != BITS:
        return False
    for watch in range(variable.watch_start, variable.watch_stop):
        if state.cells[state.watches[watch].live_at] != 0:
            return False
    for position in range(variable.arc_start, variable.arc_stop):
        if without_lowest(state.cells[state.arcs[position].other]) != 0:
            return False
    box_size = state.cells[counters.box_size_at] * size_of(state, number)
    if box_size > counters.most_in_box:
        return False
    write(state, counters.box_size_at, box_size)
    write(state, counters.degrees_at + number, FREE)
    rewrite(state, variable.choice_at, NONE)
    return True


@kernel
def write_box(state: State, shown: Words, box: Words) -> int:
    """Return how many answers it holds."""
    answers = 1
    for position in range(shown.size):
        number = shown[position]
        is_bits = state.kinds[number] == BITS
        box[position] = state.cells[number] if is_bits else ends(state, number)[0]
        answers *= size_of(state, number)
    state.counters.work += shown.size
    return answers


@entry
def open_boxes(state: State, shown: Words, boxes: Words, as_numbers: bool, answers: Words) -> None:
    """Fill (answers, len(shown)) from (boxes, len(shown)), with values or with their numbers."""
    top = 0
    for box in range(len(boxes)):
        start, top = top, top + 1
        for position in range(shown.size):
            word = boxes[box, position]
            value = lowest_bit(word) if state.kinds[shown[position]] == BITS else word
            answers[start, position] = _meaning(state, shown[position], value, as_numbers)
        for position in range(shown.size):
            if state.kinds[shown[position]] == BITS:
                count, others = top - start, without_lowest(boxes[box, position])
                while others != 0:
                    meaning = _meaning(state, shown[position], lowest_bit(others), as_numbers)
                    _repeat_rows(answers, start, top, count, position, meaning)
                    top, others = top + count, without_lowest(others)


@kernel
def _meaning(state: State, number: int, value: int, as_number: bool) -> int:
    return number_of(state, state.variables[number], value) if as_number else value


@kernel
def _repeat_rows(
    answers: Words, start: int, top: int, count: int, position: int, cell: int
) -> None:
    """Copy count rows from start to top, with another cell at one position."""
    source, copy = answers[start : start + count].flat, answers[top : top + count].flat
    for at in range(count * answers.shape[1]):
        copy[at] = source[at]
    for row in range(top, top + count):
        answers[row, position] = cell
