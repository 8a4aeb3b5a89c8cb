"""Propagation with no search: its result, or each of its steps."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from solver.deadline import Deadline
from solver.labels import Ascending, Labels
from solver.model import Model
from solver.native.engine import Run, shared_layout
from solver.native.kernels.state import BITS, FAILED, FIXPOINT, SPARSE_SET, State
from solver.native.layout import lay_out


class Step(NamedTuple):
    """A constraint, by its position in the model, left a variable these labels or failed."""

    constraint: int
    variable: int | None = None
    left: Labels | None = None


def fixpoint(model: Model, variables: Sequence[int], deadline: Deadline) -> list[Labels] | None:
    """The labels left to these variables, or None if propagation finds no solution."""
    run = Run(model, shared_layout(model, deadline), deadline)
    while (status := run.propagate()) != FIXPOINT:
        if status == FAILED:
            return None
    return [_labels_left(model, run.state, number) for number in variables]


def steps(model: Model, deadline: Deadline) -> Iterator[Step]:
    run = Run(model, lay_out(model, deadline, folding=False), deadline)
    counters, extents = run.state.counters, run.state.cells[: len(model.domains)].tolist()
    while (status := run.propagate(work=1)) != FIXPOINT:
        if not model.constraints:
            continue
        position = int(run.state.constraints["position"][counters["running"]])
        if status == FAILED:
            yield Step(position)
            return
        for number in model.constraints[position].scope:
            if run.state.cells[number] != extents[number]:
                extents[number] = int(run.state.cells[number])
                yield Step(position, number, _labels_left(model, run.state, number))


def _labels_left(model: Model, state: State, number: int) -> Labels:
    domain, variable = model.domains[number], state.variables[number]
    extent, kind = int(state.cells[number]), state.kinds[number]
    if kind == BITS:
        values = [value for value in range(domain.size) if extent >> value & 1]
        return domain if len(values) == domain.size else domain.subset(np.array(values))
    if extent == domain.size:
        return domain
    if kind == SPARSE_SET:
        return domain.subset(np.sort(state.members[variable["first"] :][:extent]))
    low = int(state.cells[variable["ends_at"]])
    if isinstance(domain, Ascending):
        return domain.stretch(low, low + extent)
    return domain.subset(np.arange(low, low + extent))
