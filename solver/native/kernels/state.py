"""Everything that the kernels read and write.

A field that ends in `_at` is an address in `cells`, unless its comment names another array.
A `_start` and its `_stop` bound a stretch of records.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Words: TypeAlias = NDArray[np.int64]
Indexes: TypeAlias = NDArray[np.int32]
Flags: TypeAlias = NDArray[np.bool_]
Records: TypeAlias = NDArray[np.void]
Record: TypeAlias = Any

NONE = -1
STALE = -2
WORD_BITS = 64

# What a kernel reports.
FIXPOINT, FAILED, FINISHED, PAUSED, TRAIL_FULL, ASKING = range(6)

# Kinds of constraint.
ALLOWING, FORBIDDING, ALLOWING_LOOKUP, FORBIDDING_LOOKUP = range(4)
LINEAR, ALL_DIFFERENT, PRODUCT, CHECK = range(4, 8)

# Orders of variables, and of values.
BY_CONFLICTS, FIRST_FAIL, BY_PRIORITY = range(3)
BY_PHASE, UP, DOWN, AT_RANDOM, BY_ROWS = range(5)


def _record(*fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int64) for field in fields])


# The size of variable v's domain is cells[v]. The domain is a sparse set or else an interval.
VARIABLE = _record(
    "first",  # in members and places; NONE for an interval
    "label_count",
    "low_at",  # its lowest value, or for a sparse set one that is no higher
    "high_at",  # likewise
    "pushes_at",  # for each end of an interval, how many bounds in a row pushed it there
    "numbers_at",  # in constants: the number of each value; NONE if it is base + step * value
    "base",
    "step",
    "bits_at",  # the domain again as one word, kept only for the sake of arcs
    "choice_at",  # the best variable of this one's block, or STALE
    "watch_start",
    "watch_stop",
    "arc_start",
    "arc_stop",
    "weight",  # its constraints plus its conflicts
    "phase",  # the value that it last had
    "settled",  # whether the shown variables leave it one value
    "priority",  # breaks ties, lowest first
    "queued",
)

CONSTRAINT = _record(
    "kind",
    "position",  # among the model's constraints
    "column_start",
    "column_stop",
    "live_at",  # the number of live words; 0 once the constraint can no longer fail
    "first",  # of the sparse set of live words, in members and places
    "words_at",  # one bit a row; a word outside the sparse set is dead whatever it holds
    "word_count",
    "row_count",
    "rows_at",  # in constants: the sorted rows of a lookup
    "guard",  # a variable, or NONE
    "guard_value",
    "low",  # of a sum, or of the numbers that must all differ
    "high",
    "queued",
)

# One variable's place in one constraint. A code is a label's rank in the column's facts.
COLUMN = _record(
    "variable",
    "constraint",
    "seen_at",  # the domain size that the live rows agree with, or STALE
    "constant",  # its weight in a sum, or its offset among numbers that must all differ
    "codes_at",  # in codes: the code of each row
    "masks_at",  # in masks: word_count words a code; NONE if the column has row lists
    "lists_at",  # in row_lists: where each code's rows start, then the rows
    "code_count",
    "code_of_at",  # in maps: the code of each value
    "value_of_at",  # in maps: the value of each code
    "residues_at",  # in residues: the word that last supported each value
)

# One direction of a table over two small variables.
ARC = _record(
    "other",
    "supports_at",  # in constants: for each value, the other's values that go with it
    "most_conflicts",  # a domain larger than this supports all of the other's values
)

# The variable takes a value from low to high. Its alternative is all the other values.
DECISION = _record("variable", "low", "high", "trail_mark")

COUNTERS = _record(
    "budget",  # work left before a pause
    "full_budget",
    "trail_top",
    "trail_mark",  # of the newest decision
    "stamps_at",  # a stamp for each earlier cell
    "trail_limit",  # past it, the trail might not hold another step
    "variable_head",
    "variable_tail",
    "constraint_head",
    "constraint_tail",
    "most_pushes",  # a longer row of pushes must have gone round in a circle
    "choices_at",
    "block_size",
    "depth",
    "running",  # the constraint that ran last
    "asked",  # the position in it of the variable that Python is asked about, or NONE
    "order",
    "value_order",
    "random",
    "hiding",  # whether some variable is not settled by the shown ones
    "probing",  # whether the search only wants to know if there is a solution below the anchor
    "anchor",
    "retracing",  # whether it is on its way back to the solution that a probe found
    "last_conflict",
    "recent_failures",
    "restart_after",
    "nodes",
    "failures",
)


class State(NamedTuple):
    """One search. All that backtracking must undo is in `cells`."""

    counters: Record
    cells: Words
    trail: Words
    members: Indexes
    places: Indexes
    variables: Records
    constraints: Records
    decisions: Records
    variable_queue: Indexes
    constraint_queue: Indexes
    residues: Indexes
    scratch: Words  # all zero between steps
    picked: Words  # addresses in masks, or the values that a check is asked about
    # The rest never changes, and all searches of a model share it.
    columns: Records
    watches: Indexes
    arcs: Records
    constants: Words
    maps: Indexes
    codes: Indexes
    masks: Words
    row_lists: Indexes
