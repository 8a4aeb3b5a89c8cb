"""The labels that occur in some answer. Each answer found vouches for a label of every variable."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count
from time import monotonic

import numpy as np

from solver import backends
from solver.backends import Backend, Search
from solver.compiler.builder import Builder, total
from solver.compiler.label_sets import WIDE, LabelSets
from solver.deadline import Deadline
from solver.facts import Facts
from solver.labels import Ranks
from solver.model import Model

MOST_LABELS = 10_000_000
_LEAST_SECONDS_FOR_A_SAMPLE = 0.05


class TooManyLabelsError(Exception):
    def __init__(self, variable: int) -> None:
        self.variable = variable


def possible_values(model: Model, backend: Backend, search: Search) -> Sequence[Ranks]:
    """For each shown variable, its ascending values among all the solutions."""
    return _Survey(model, backend, search).values()


class _Survey:
    def __init__(self, model: Model, backend: Backend, search: Search) -> None:
        self._model = model
        self._backend = backend
        self._search = search
        self._seen: dict[int, set[int]] = {variable: set() for variable in search.shown}
        self._listed: dict[int, Ranks] = {}

    def values(self) -> Sequence[Ranks]:
        start = monotonic()
        if self._witness(self._model, self._search):
            for variable in self._seen:
                if self._model.domains[variable].size > WIDE:
                    self._list(variable)
            self._sample(_LEAST_SECONDS_FOR_A_SAMPLE + 3 * (monotonic() - start))
            while (doubtful := self._doubtful()) and (
                gainers := self._witness(self._with_something_new(doubtful), self._search)
            ):
                self._list(gainers[0])
        return [
            self._listed[variable] if variable in self._listed else np.array(sorted(seen), np.int64)
            for variable, seen in self._seen.items()
        ]

    def _doubtful(self) -> list[int]:
        return [
            variable
            for variable, seen in self._seen.items()
            if len(seen) < self._model.domains[variable].size and variable not in self._listed
        ]

    def _sample(self, seconds_each: float) -> None:
        """Take random answers for as long as they come easily and tell much."""
        if not backends.is_ours(self._backend):
            return
        with suppress(TimeoutError):
            for seed in count():
                search = replace(
                    self._search,
                    deadline=Deadline(seconds_each, within=self._search.deadline),
                    options={"values": "random", "seed": seed},
                )
                if not self._doubtful() or len(self._witness(self._model, search)) < 2:
                    break
        self._search.deadline.check()

    def _witness(self, model: Model, search: Search) -> list[int]:
        """Find one answer, and return the variables to which it gives a new value."""
        wanted = replace(search, first_only=True)
        with closing(backends.answers(self._backend, model, wanted)) as batches:
            rows = next(batches, np.empty((0, len(self._seen)), np.int64))
        gainers = []
        for (variable, seen), values in zip(self._seen.items(), rows.T.tolist(), strict=True):
            if variable not in self._listed and not seen.issuperset(values):
                seen.update(values)
                gainers.append(variable)
        return gainers

    def _list(self, variable: int) -> None:
        """Find all the values of one variable that have not been seen."""
        batches = [np.array(list(self._seen[variable]), np.int64)]
        found = len(batches[0])
        model, search = (
            self._with_something_new([variable]),
            replace(self._search, shown=(variable,)),
        )
        with closing(backends.answers(self._backend, model, search)) as more:
            for batch in more:
                batches.append(batch[:, 0])
                if (found := found + len(batch)) > MOST_LABELS:
                    raise TooManyLabelsError(variable)
        self._listed[variable] = np.sort(np.concatenate(batches))

    def _with_something_new(self, variables: Sequence[int]) -> Model:
        """The model, in which one of these variables must have a value that has not been seen."""
        model, deadline = self._model, self._search.deadline
        builder = Builder(model.domains, LabelSets(deadline), deadline)
        seen = [
            Facts.one_of(model.domains[variable].subset(np.array(sorted(self._seen[variable]))))
            for variable in variables
        ]
        if len(variables) == 1:
            builder.table(variables, seen[0], forbidding=True)
        else:
            truths = (
                builder.matches([one], facts) for one, facts in zip(variables, seen, strict=True)
            )
            builder.require(total((truth, 1) for truth in truths), None, len(variables) - 1)
        more = builder.model()
        constraints = (*model.constraints, *more.constraints)
        return Model(more.domains, constraints, model.inputs | more.inputs, more.refuted)
