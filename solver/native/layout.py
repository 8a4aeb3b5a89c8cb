"""A model laid out as the arrays that the kernels work on.

Python only copies the model into records, in bulk. Two kernels do the rest.
"""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, count
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.deadline import Deadline
from solver.labels import Integers, Labels, Range
from solver.model import AllDifferent, Constraint, Linear, Model, Product, Table
from solver.native.arrays import BLANK, copy_records, with_planned_arrays
from solver.native.distinct import spread_of
from solver.native.kernels import state as kinds
from solver.native.kernels.filling import fill
from solver.native.kernels.jit import compiled
from solver.native.kernels.planning import plan
from solver.native.kernels.state import NONE, WORD_BITS, Indexes, Records, State, Words

_MOST_BITS = WORD_BITS
_MOST_LISTED_FOR_TABLES = 2**16
_MOST_LISTED_FOR_OTHERS = 2**12
_MOST_MASKED_LABELS = 128
_MOST_PACKED_ROWS = 2**14
_SMALLEST_BLOCK = 256

_plan, _fill = compiled(plan, BLANK), compiled(fill, BLANK, 0)


def lay_out(model: Model, deadline: Deadline, *, folding: bool = True) -> State:
    """The state before any propagation. Searches work on copies of it."""
    state = _Layout(model).state()
    counters = state.counters
    counters["folding"], counters["most_masked"] = folding, _MOST_MASKED_LABELS
    counters["packing_limit"] = _MOST_PACKED_ROWS
    counters["block_size"] = max(_SMALLEST_BLOCK, math.isqrt(len(model.domains)))
    deadline.check()
    _plan(state)
    state, done = with_planned_arrays(state), 0
    while (done := _fill(state, done)) < state.columns.size:
        deadline.check()
    return state


class _Other(NamedTuple):
    """The fields of a constraint other than a table on bits and sets, and of its columns."""

    position: int
    kind: int
    constants: Sequence[int]
    low: int = 0
    high: int = 0
    alike: bool = False
    rows_at: int = 0
    row_count: int = 0


class _Layout:
    """The tables on bits and sets come first."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._constants: list[Words] = []
        self._constant_count = 0
        self._variables = self._variable_records()
        self._kinds = _domain_kinds(model, self._variables["label_count"])
        self._intervals = set((self._kinds == kinds.INTERVAL).nonzero()[0].tolist())

    def state(self) -> State:
        every, intervals = self._model.constraints, self._intervals
        indexed = [
            position
            for position, one in enumerate(every)
            if type(one) is Table and (not intervals or intervals.isdisjoint(one.scope))
        ]
        others = [] if len(indexed) == len(every) else self._others(set(indexed))
        positions = indexed + [other.position for other in others]
        listed = list(map(every.__getitem__, positions))
        constraints, columns = _records(listed)
        constraints["position"] = positions
        tables: Any = listed[: len(indexed)]
        codes, value_of = _describe_tables(tables, constraints, columns)
        if others:
            fields = dict(zip(_Other._fields, zip(*others, strict=True), strict=True))
            flat = _flat(fields.pop("constants"))
            for name, values in fields.items():
                constraints[name][len(tables) :] = values
            columns["constant"][constraints["column_start"][len(tables)] :][: flat.size] = flat
        return BLANK._replace(
            counters=copy_records(BLANK.counters),
            sizes=copy_records(BLANK.sizes),
            variables=self._variables,
            kinds=self._kinds,
            constraints=constraints,
            columns=columns,
            constants=_joined(self._constants, np.int64),
            codes=codes,
            value_of=value_of,
        )

    def _others(self, indexed: set[int]) -> list[_Other]:
        others: list[_Other] = []
        for position, one in enumerate(self._model.constraints):
            if isinstance(one, Linear):
                others.append(_Other(position, kinds.LINEAR, one.weights, one.low, one.high))
            elif isinstance(one, AllDifferent):
                spread = spread_of(self._model, one)
                others.append(_Other(position, kinds.ALL_DIFFERENT, one.offsets, *spread))
                if spread.is_tight(len(one.scope), _MOST_BITS):
                    others.append(_Other(position, kinds.MATCHING, one.offsets, *spread))
            elif not isinstance(one, Table):
                kind = kinds.PRODUCT if isinstance(one, Product) else kinds.CHECK
                others.append(_Other(position, kind, (0,) * len(one.scope)))
            elif position not in indexed:
                rows = one.rows().T
                rows_at = self._add_constants(rows[:, np.lexsort(rows[::-1])].ravel())
                kind = kinds.ALLOWING_LOOKUP + one.forbidding
                others.append(
                    _Other(
                        position, kind, (0,) * len(rows), rows_at=rows_at, row_count=rows.shape[1]
                    )
                )
        return others

    def _variable_records(self) -> Records:
        domains = self._model.domains
        distinct = dict(zip(dict.fromkeys(domains), count()))
        described = np.array(list(map(self._describe, distinct)), np.int64).reshape(-1, 4)
        described = described[
            np.fromiter(map(distinct.__getitem__, domains), np.intp, len(domains))
        ]
        variables = np.zeros(len(domains), kinds.VARIABLE)
        for column, name in enumerate(("label_count", "numbers_at", "base", "step")):
            variables[name] = described[:, column]
        return variables

    def _describe(self, domain: Labels) -> tuple[int, ...]:
        """Its label_count, numbers_at, base and step."""
        if isinstance(domain, Range):
            return domain.size, NONE, domain.span.start, domain.span.step
        if not isinstance(domain, Integers):
            return domain.size, NONE, 0, 1
        low, high = domain.bounds
        if high - low < domain.size:
            return domain.size, NONE, low, 1
        return domain.size, self._add_constants(domain.values), 0, 0

    def _add_constants(self, part: Words) -> int:
        self._constants.append(part)
        self._constant_count += part.size
        return self._constant_count - part.size


def _domain_kinds(model: Model, sizes: Words) -> Indexes:
    """A wide domain is an interval unless some constraint can make good use of holes in it."""
    found = np.where(sizes > _MOST_BITS, np.int32(kinds.INTERVAL), np.int32(kinds.BITS))
    wide = set(found.nonzero()[0].tolist())
    for constraint in model.constraints if wide else ():
        if not isinstance(constraint, Linear | Product):
            for number in wide.intersection(constraint.scope):
                if model.domains[number].size <= _affordable(constraint):
                    found[number] = kinds.SPARSE_SET
    return found


def _affordable(constraint: Constraint) -> int:
    if isinstance(constraint, Table):
        return max(_MOST_LISTED_FOR_TABLES, constraint.facts.row_count)
    return _MOST_LISTED_FOR_OTHERS


def _records(listed: Sequence[Constraint]) -> tuple[Records, Records]:
    """The constraints and their columns. Each guard gets a column after all the scopes'."""
    scopes = list(map(attrgetter("scope"), listed))
    arities = np.fromiter(map(len, scopes), np.int64, len(scopes))
    constraints = np.zeros(len(listed), kinds.CONSTRAINT)
    constraints["column_stop"] = stops = arities.cumsum()
    constraints["column_start"] = stops - arities
    constraints["guard"] = NONE
    variables, owners = _flat(scopes), np.arange(len(listed)).repeat(arities)
    if any(guards := list(map(attrgetter("guard"), listed))):
        guarded = np.fromiter(map(bool, guards), bool).nonzero()[0]
        pairs = _flat(filter(None, guards)).reshape(-1, 2).T
        constraints["guard"][guarded], constraints["guard_value"][guarded] = pairs
        variables, owners = np.append(variables, pairs[0]), np.append(owners, guarded)
    columns = np.zeros(variables.size, kinds.COLUMN)
    columns["variable"], columns["constraint"] = variables, owners
    return constraints, columns


def _describe_tables(
    tables: Sequence[Table], constraints: Records, columns: Records
) -> tuple[Indexes, Indexes]:
    """Return the codes of the distinct facts and the values of the distinct ranks, end to end."""
    constraints["kind"][: len(tables)] = list(map(attrgetter("forbidding"), tables))
    codes = list(map(attrgetter("facts.codes"), tables))
    codes, firsts = _find_twins(codes, constraints)
    constraints["row_count"][firsts] = [each.shape[1] for each in codes]
    ranks = list(chain.from_iterable(map(attrgetter("ranks"), tables)))
    ranks, firsts = _find_twins(ranks, columns)
    columns["code_count"][firsts] = list(map(len, ranks))
    return _joined(codes, np.int32), _joined(ranks, np.int32)


def _find_twins(arrays: list[NDArray[Any]], records: Records) -> tuple[list[NDArray[Any]], Words]:
    """Point each record to the first with the very same array; return those arrays and places."""
    firsts: dict[int, int] = {}
    twins = map(firsts.setdefault, map(id, arrays), count())
    records["twin"][: len(arrays)] = np.fromiter(twins, np.int64, len(arrays))
    return list(map(arrays.__getitem__, firsts.values())), np.fromiter(firsts.values(), np.int64)


def _flat(rows: Iterable[Iterable[int]]) -> Words:
    return np.fromiter(chain.from_iterable(rows), np.int64)


def _joined(parts: Sequence[NDArray[Any]], dtype: type[np.generic]) -> NDArray[Any]:
    if len(parts) == 1:
        return np.ascontiguousarray(parts[0], dtype).ravel()
    return np.concatenate(parts, axis=None, dtype=dtype) if parts else np.empty(0, dtype)
