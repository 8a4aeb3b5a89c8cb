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
LONG_TABLE_ROWS = 256
UNBOUNDED = 2**62
FREE = -1
UNSEEN = 0  # No domain has this extent.
WORD_BITS = 64

# What a kernel reports.
FIXPOINT, FAILED, FINISHED, PAUSED, FULL, ASKING = range(6)

# Kinds of domain. Variable v's extent, cells[v], is its values as bits, or else their number.
BITS, SPARSE_SET, INTERVAL = range(3)

# Kinds of constraint. The last three are tables that have become arcs or a clause.
ALLOWING, FORBIDDING, PACKED, ALLOWING_LOOKUP, FORBIDDING_LOOKUP = range(5)
LINEAR, ALL_DIFFERENT, MATCHING, PRODUCT, CHECK = range(5, 10)
ALLOWING_PAIR, FORBIDDING_PAIR, CLAUSE = range(10, 13)

# What narrowed a domain.
BY_CONSTRAINT, BY_ARC, BY_CLAUSE = range(3)

# Orders of variables, and of values.
BY_CONFLICTS, BY_DEGREE, FIRST_FAIL, BY_PRIORITY = range(4)
BY_PHASE, UP, DOWN, AT_RANDOM, BY_ROWS = range(5)

# When to learn from conflicts.
NEVER, WHILE_IT_PAYS, ALWAYS = range(3)

# The queues, most urgent first.
VARIABLES, CONSTRAINTS, MATCHINGS = range(3)


def _record(*integers: str, real: str | None = None) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in integers] + [(real, np.float64)] * bool(real))


VARIABLE = _record(
    "label_count",
    "numbers_at",  # in constants: the number of each value; NONE if it is base + step * value
    "base",
    "step",
    "first",  # of a sparse set, in members and places
    "ends_at",  # unless it is bits: its lowest value, and then minus its highest
    "pushes_at",  # for each end of an interval, how many bounds in a row pushed it there
    "choice_at",  # the best variable of this one's block
    "watch_start",
    "watch_stop",
    "arc_start",
    "arc_middle",  # the arcs from here on can narrow nothing until it is fixed
    "late_arcs",  # how many of those the layout has placed
    "arc_stop",
    "heads_at",  # in clauses: its lists of watches
    "watched",  # a bit for each value or end whose loss may be watched
    "lost",  # likewise, for those that have gone since it was last announced
    "in_clause",  # whether one of the model's tables on it has become a clause
    "phase",  # the value that it last had
    "best",  # the value that it has in the best solution so far
)

CONSTRAINT = _record(
    "kind",
    "position",  # among the model's constraints
    "column_start",
    "column_stop",
    "twin",  # the first table with the same facts
    "live_at",  # the number of live words, packed rows or columns; 0 once it can no longer fail
    "first",  # of the sparse set of live words or columns, in members and places; or in packed
    # One bit a row, though a word outside the sparse set is dead; or where in packed its rows are.
    "words_at",
    "word_count",
    "row_count",
    "rows_at",  # in constants: a lookup's sorted rows; in supports: a pair's; or in packed
    "guard",  # a variable, or NONE
    "guard_value",
    "low",  # of a sum, or of the numbers that must all differ
    "high",
    "alike",  # whether an all-different's columns have one domain, so that values serve as numbers
)

# One variable's place in one constraint. A code is a label's rank in the column's facts.
COLUMN = _record(
    "variable",
    "constraint",
    "seen_at",  # the extent that the constraint last saw, or UNSEEN
    "constant",  # its weight in a sum, or its offset among numbers that must all differ
    "twin",  # the first column whose codes stand for the same values
    "is_exact",  # for a twin: whether its codes and values pair off
    "codes_at",  # in codes: the code of each row
    "code_count",
    "value_of_at",  # in value_of: the value of each code, or NONE
    "code_of_at",  # in code_of: the code of each value, or NONE
    "masks_at",  # in masks: word_count words a code, after empty ones for NONE; or NONE
    "lists_at",  # in row_lists: where each code's rows start, then the rows; or NONE
    "residues_at",  # in residues: the word that last supported each value, or its last match
)

# What waking a column's constraint needs, in one place.
WATCH = _record("column", "constraint", "kind", "live_at", "seen_at")

# One direction of a table over two variables that are bits.
ARC = _record(
    "owner",
    "other",
    "supports_at",  # in supports: for each of the owner's values, the other's that go with it
    "most_conflicts",  # a domain larger than this supports all of the other's values
    "differs",  # whether the two can never have the same number
)

# A stretch of queue whose length is a power of two. A round is all that waited when it began.
RING = _record("start", "mask", "head", "tail", "round_end")

# The variable takes a value from low to high. Its alternative is all the other values.
DECISION = _record("variable", "low", "high", "trail_mark", "packed_mark")
REFUTATION = _record("variable", "low", "high", "depth")

# A slot is the address of a domain's bits or of one of its ends. An event is one change to it.
EVENT = _record("slot", "before", "previous", "depth", "cause_kind", "cause")
SLOT = _record(
    "latest",  # event, or NONE
    "blamed",  # whether the conflict in hand has a literal on it
    "word",  # that literal
    "due",  # the event that made that literal false, or NONE if it is older than all events
)

# How much of each array the model takes.
SIZES = _record(
    *("cells", "members", "watches", "arcs", "supports", "codes", "value_of", "code_of"),
    *("masks", "row_lists", "packed", "residues", "heads", "clauses"),
    *("widest_scope", "widest_set", "most_rows", "packed_rows", "most_packed_rows", "intervals"),
)

COUNTERS = _record(
    # Pausing.
    "work",  # done so far, in steps of about a nanosecond
    "pause_at",  # this much work
    "trail_limit",  # past it, the trail might not hold another step
    "clause_limit",  # likewise
    "packed_limit",
    "running",  # the constraint that ran last
    "asked",  # the position in it of the variable that Python is asked about, or NONE
    "candidates",  # how many values it has
    # The layout.
    "folding",  # whether tables may become arcs and clauses
    "most_masked",  # codes of a column that has masks
    "packing_limit",  # the most rows of a table that is packed
    "block_size",
    "supports_top",  # each of these arrays is filled up to here
    "code_of_top",
    "masks_top",
    "row_lists_top",
    "ends_at",  # two cells for each variable
    "degrees_at",  # for each variable, its live tables plus 2 for any other constraint; or FREE
    "box_size_at",  # the product of the free variables' sizes
    "choices_at",
    "one_at",  # a cell that stays 1
    "unseen_at",  # two cells that stay 0
    "stamps_at",  # a stamp for each earlier cell
    "most_pushes",  # a longer row of pushes must have gone round in a circle
    # Propagation.
    "trail_top",
    "trail_mark",  # of the newest decision
    "packed_top",
    "packed_mark",  # likewise
    "live_rows",  # at least those of the table in hand, as a guide to cost
    "cause_kind",
    "cause",  # a constraint, an arc or a watch
    "emptied",  # the variable that the cause would leave with no value, if it names one
    # Search.
    "depth",
    "order",
    "run_order",  # the order in this run, which may differ
    "value_order",
    "random",
    "hiding",  # whether some variable is not settled by the shown ones
    "probing",  # whether the search only wants to know if there is a solution below the anchor
    "anchor",
    "patience",  # failures in a row that start a probe
    "retracing",  # whether it is on its way back to the solution that a probe found
    "most_in_box",
    "last_conflict",
    "recent_failures",
    "refutation_top",
    "nodes",
    "failures",
    "answers",
    # Optimisation.
    "cost",  # a variable, or NONE
    "aim",  # the value of the cost to try for
    "successes",
    # Runs between restarts.
    "restart_after",
    "plain_length",  # failures in the next run that does not learn
    "learning_length",  # likewise
    "plain_runs",
    "learning_runs",
    "policy",
    "run_start",  # the work done before this run
    "plain_debt",  # work that plain runs are owed
    "tables_rule",  # whether long tables failed most in the last plain run
    "pays",  # whether learning seems to
    "plain_depth",  # of a failure in the last plain run
    "depth_total",  # over this run's failures
    "long_failures",  # those of long tables
    "glue_total",  # the levels that their clauses rest on
    "literal_total",
    # Learning.
    "learning",  # in this run
    "recording",  # events: while learning, below the anchor
    "event_top",
    "reason_top",
    "blamed_count",
    "weights_at",  # in weights: those of this kind of run
    "first_clause_at",  # in clauses
    "clause_top",
    "fresh_clauses",  # since the last tidying
    "tidy_after",
    real="bump",  # what blame adds to a weight while learning
)


class State(NamedTuple):
    """One search. All that backtracking must undo is in `cells`."""

    counters: Record
    cells: Words
    trail: Words
    members: Indexes
    places: Indexes
    packed: Words
    variables: Records
    rings: Records
    queue: Indexes
    queued: Indexes  # a flag for each variable, and then for each constraint
    residues: Indexes
    credits: Indexes  # how well some propagation has paid of late; its account is a column
    # Search.
    decisions: Records
    refutations: Records
    weights: NDArray[np.float64]  # for each variable in plain runs, and then in learning ones
    settled: Indexes  # whether the shown variables leave it one value
    priorities: Indexes  # break ties, lowest first
    by_priority: Indexes
    # Learning.
    clauses: Words
    events: Records
    slots: Records
    reasons: Words  # (slot, word) pairs
    blamed_slots: Indexes
    open_counts: Indexes  # for each depth, the blamed literals that became false there
    # Room to work in, which holds nothing between steps.
    scratch: Words  # all zero between steps
    picks: Words
    chosen: Words
    extents: Words
    listed_rows: Indexes
    # The rest never changes, and all searches of a model share it.
    sizes: Record
    kinds: Indexes  # of each variable's domain
    constraints: Records
    columns: Records
    watches: Records
    arcs: Records
    supports: Words
    constants: Words
    codes: Indexes
    value_of: Indexes
    code_of: Indexes
    masks: Words
    row_lists: Indexes
