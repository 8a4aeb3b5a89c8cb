"""Queries: goals together with the way to answer them."""

from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from time import perf_counter
from types import EllipsisType
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from solver import backends, explanations, running
from solver.answer import Answer
from solver.backends import Backend, Search
from solver.batch import Batch, joined
from solver.deadline import Deadline
from solver.explanations import Clash, Domains, Trace
from solver.labels import Labels
from solver.language.functions import spread
from solver.language.nodes import Goal, Term, term
from solver.language.printing import brief
from solver.language.variables import Var
from solver.model import Model
from solver.outcomes import Objective, Optimum, Outcome
from solver.problem import Problem

if TYPE_CHECKING:
    from rich.console import RenderableType


def query(*goals: Any) -> "Query":
    """The ways to label the variables so that every goal holds.

    A bare variable joins the answers without being constrained. Lists and arrays are opened.
    """
    problem = Problem(goals)
    return Query(problem, problem.variables)


@dataclass(frozen=True, eq=False, repr=False)
class Query:
    """An immutable question. Iterate over it for its answers: lazily, and each one once."""

    _problem: Problem
    variables: tuple[Var, ...]
    backend: str | Backend = backends.DEFAULT
    timeout: float | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    objective: Objective | None = None

    @property
    def goals(self) -> Sequence[Goal]:
        return tuple(self._problem.goals)

    def using(
        self,
        backend: str | Backend | None = None,
        *,
        timeout: float | EllipsisType | None = ...,
        **options: Any,
    ) -> "Query":
        """The same query on this backend. Past timeout seconds, it raises TimeoutError.

        What is left out stays as it was, except that options go with their backend.
        """
        if backend is None:
            backend, options = self.backend, {**self.options, **options}
        backends.require_known(backend, options)
        seconds = self.timeout if isinstance(timeout, EllipsisType) else timeout
        if seconds is not None and not seconds >= 0:
            raise ValueError(f"the timeout must be a number of seconds, not {timeout!r}")
        return replace(self, backend=backend, timeout=seconds, options=options)

    def select(self, *variables: Any) -> "Query":
        """The same query, with distinct answers over these variables or names alone."""
        chosen: dict[str, Var] = {}
        for wanted in spread(variables):
            number = self._problem.numbers.get(wanted.name if isinstance(wanted, Var) else wanted)
            variable = None if number is None else self._problem.variables[number]
            if variable is None or (isinstance(wanted, Var) and wanted is not variable):
                raise ValueError(f"{wanted!r} is not a variable of this query")
            chosen[variable.name] = variable
        return replace(self, variables=tuple(chosen.values()))

    def where(self, *goals: Any) -> "Query":
        """The same query with more goals. After `select`, their new variables stay hidden."""
        problem = Problem((*self._problem.parts, *goals))
        return replace(
            self, _problem=problem, variables=self.variables if self._selects else problem.variables
        )

    def __iter__(self) -> Generator[Answer]:
        with closing(self.batches()) as batches:
            for batch in batches:
                yield from batch.answers(self._names())

    def first(self) -> Answer | None:
        """An answer, or None if there is none."""
        with closing(running.batches(self._problem, *self._search(first_only=True))) as batches:
            return next(
                (answer for batch in batches for answer in batch.answers(self._names())), None
            )

    def count(self) -> int:
        """The number of answers."""
        with closing(self.batches()) as batches:
            return sum(map(len, batches))

    def to_array(self) -> NDArray[Any]:
        """All the answers, a row each: int64 if the labels are integers, and else objects."""
        with closing(self.batches()) as batches:
            found = list(batches)
        return joined(found) if found else np.empty((0, len(self.variables)), np.int64)

    def batches(self) -> Generator[Batch]:
        """The answers lazily, in bulk, as the backend gives them."""
        yield from running.batches(self._problem, *self._search())

    def minimize(self, cost: Term) -> Optimum:
        """The answer with the lowest cost or, after a timeout, the best one found."""
        return self.minimizing(cost).optimize()

    def maximize(self, gain: Term) -> Optimum:
        return self.maximizing(gain).optimize()

    def minimizing(self, cost: Term) -> "Query":
        """The same query with an objective, for `optimize`, `run` and the command line."""
        return replace(self, objective=Objective(term(cost), maximizing=False))

    def maximizing(self, gain: Term) -> "Query":
        return replace(self, objective=Objective(term(gain), maximizing=True))

    def optimize(self) -> Optimum:
        if self.objective is None:
            raise ValueError("this query has no objective; use minimize(cost) or maximize(gain)")
        outcome = self.run()
        if outcome.status == "timeout" and not outcome.answers:
            raise TimeoutError(f"no answer was found within {self.timeout:g} s")
        return Optimum(
            next(iter(outcome.answers), None), outcome.objective, outcome.status == "optimal"
        )

    def run(self, *, limit: int | None = 1, count: bool = False) -> Outcome:
        """Keep up to limit answers, with statistics. A timeout is a status here, not an error.

        With count, it goes on to count them all. If it is asked for one answer alone and the query
        has an objective, that is the best one.
        """
        if limit is not None and limit < 1 - count:
            raise ValueError(f"the limit must be at least 1, not {limit}")
        just_one = limit == 1 and not count
        backend, search = self._search(first_only=just_one)
        outcome, start = Outcome(statistics=search.statistics), perf_counter()
        with suppress(TimeoutError):
            if self.objective and just_one:
                running.optimize_into(outcome, self._problem, self.objective, backend, search)
            else:
                found = running.batches(self._problem, backend, search)
                running.list_into(outcome, found, self._names(), limit, count)
        search.statistics.search_seconds = perf_counter() - start - search.statistics.build_seconds
        return outcome

    def domains(self, *, exact: bool = False) -> Domains:
        """The labels left to each variable by propagation or, if exact, found in some answer."""
        if exact:
            return explanations.exact_domains(self._problem, self._shown(), *self._search())
        return explanations.domains(self._problem, self._shown(), self.timeout)

    def trace(self) -> Trace:
        """Which goal removed which labels, on the way to `domains()`."""
        return explanations.trace(self._problem, self._shown(), self.timeout)

    def why_not(self, *goals: Any) -> Clash:
        """Goals, of the query and these, that cannot all hold, though any fewer of them can."""
        return explanations.clash(self.where(*goals)._problem, *self._search())

    def model(self) -> Model:
        """The flat model that backends solve."""
        return self._problem.compiled(Deadline()).model

    def inferred_domains(self) -> dict[Var, Labels]:
        """The domain that the model gives each variable, hidden ones too."""
        compiled = self._problem.compiled(Deadline(self.timeout))
        return dict(zip(compiled.variables, compiled.model.domains, strict=False))

    def __bool__(self) -> NoReturn:
        raise TypeError("a query has no truth value; to ask if it has an answer, use .first()")

    def __repr__(self) -> str:
        text = f"query({brief(self._problem.parts)})"
        if self._selects:
            text += f".select({brief(self.variables)})"
        return f"{text}.{self.objective}" if self.objective else text

    def __rich__(self) -> "RenderableType":
        from solver.rendering import query_summary

        return query_summary(self)

    @property
    def _selects(self) -> bool:
        return self.variables is not self._problem.variables

    def _shown(self) -> tuple[int, ...]:
        return tuple(self._problem.numbers[variable.name] for variable in self.variables)

    def _names(self) -> list[str]:
        return [variable.name for variable in self.variables]

    def _search(self, *, first_only: bool = False) -> tuple[Backend, Search]:
        backend = backends.load(self.backend)  # Before the clock starts.
        return backend, Search(
            self._shown(), Deadline(self.timeout), self.options, first_only=first_only
        )
