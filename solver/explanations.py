"""Why a query has the answers that it has, in the user's own goals and names."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from solver import backends
from solver.backends import Backend, Search
from solver.compiler import Compiled, NoFiniteDomainError
from solver.compiler.label_sets import is_wide
from solver.deadline import Deadline
from solver.exact_domains import MOST_LABELS, TooManyLabelsError, possible_values
from solver.labels import ABSENT, Labels, Range
from solver.language.nodes import Expression, Goal
from solver.language.printing import brief
from solver.language.variables import Var
from solver.language.walking import free_variables, walk
from solver.problem import Problem

if TYPE_CHECKING:
    from rich.console import RenderableType

MOST_REMOVALS = 1_000_000


class Domains(dict[Var, Sequence[Any]]):
    """The labels of each variable."""

    def __rich__(self) -> "RenderableType":
        from solver.rendering import domains_table

        return domains_table(self)


class Removal(NamedTuple):
    goal: Goal
    variable: Var
    labels: Sequence[Any]

    def __repr__(self) -> str:
        labels = self.labels if isinstance(self.labels, range) else brief(self.labels)
        return f"<{self.goal!r} removes {labels} from {self.variable!r}>"


class Trace(list[Removal]):
    """Removals in the order made. If propagation then fails, `failure` is the goal that does."""

    failure: Goal | None = None

    def __repr__(self) -> str:
        ending = [] if self.failure is None else [f"<{self.failure!r} fails>"]
        return f"[{', '.join([*map(repr, self), *ending])}]"

    def __rich__(self) -> "RenderableType":
        from solver.rendering import trace_table

        return trace_table(self)


class Clash(list[Expression]):
    """Goals that cannot all hold, or a variable with no label. Empty if there is an answer."""

    def __contains__(self, goal: object) -> bool:
        return any(goal is member for member in self)

    def __rich__(self) -> "RenderableType":
        from solver.rendering import clash_list

        return clash_list(self)


def domains(problem: Problem, shown: Sequence[int], timeout: float | None) -> Domains:
    from solver.native.fixpoint import fixpoint

    deadline = Deadline(timeout)
    model = problem.compiled_goal_by_goal(deadline).model
    left = None if model.refuted else fixpoint(model, shown, deadline)
    listings = [[] for _ in shown] if left is None else [labels.listing() for labels in left]
    return Domains(zip(map(problem.variables.__getitem__, shown), listings, strict=True))


def exact_domains(
    problem: Problem, shown: Sequence[int], backend: Backend, search: Search
) -> Domains:
    model = problem.compiled(search.deadline).model
    try:
        values = possible_values(model, backend, search)
    except TooManyLabelsError as error:
        raise ValueError(
            f"{problem.variables[error.variable].name} has over {MOST_LABELS:,} labels, "
            "too many to list; narrow it, or select the other variables"
        ) from None
    return Domains(
        (problem.variables[number], model.domains[number].at(ranks))
        for number, ranks in zip(shown, values, strict=True)
    )


def trace(problem: Problem, shown: Sequence[int], timeout: float | None) -> Trace:
    backends.load("native")
    deadline = Deadline(timeout)
    compiled = problem.compiled_goal_by_goal(deadline)
    current = {problem.variables[number]: problem.variables[number].domain for number in shown}
    removals = Trace()
    for cause, variable, left in _changes(compiled, deadline):
        if variable is None or left is None:
            removals.failure = problem.goals[cause]
        elif variable in current:
            before, current[variable] = current[variable], left
            for labels in _lost(before, left) if before else ():
                removals.append(Removal(problem.goals[cause], variable, labels))
        if len(removals) > MOST_REMOVALS:
            raise ValueError(f"the trace has over {MOST_REMOVALS:,} steps; select fewer variables")
    return removals


def _changes(
    compiled: Compiled, deadline: Deadline
) -> Iterator[tuple[int, Var | None, Labels | None]]:
    """Each goal's position, and what it left to a variable; None for both if it failed."""
    from solver.native.fixpoint import steps

    for variable, _, after, cause in compiled.narrowings:
        yield cause, variable, after
    if compiled.refuted_by is not None:
        yield compiled.refuted_by, None, None
    for constraint, number, left in (
        () if compiled.model.refuted else steps(compiled.model, deadline)
    ):
        if number is None or number < len(compiled.variables):
            yield (
                compiled.causes[constraint],
                None if number is None else compiled.variables[number],
                left,
            )


def _lost(before: Labels, after: Labels) -> Iterable[Sequence[Any]]:
    """The labels that after lacks: one list, or the runs of a wide range."""
    if not (isinstance(before, Range) and is_wide(before)):
        return [before.at(np.flatnonzero(after.ranks_of(before) == ABSENT))]
    if isinstance(after, Range) and after.size:
        start, stop = before.count_below(after.bounds[0]), before.count_below(after.bounds[1] + 1)
        return filter(None, [before.span[:start], before.span[stop:]])
    kept = before.ranks_of(after).tolist()
    runs = zip([-1, *kept], [*kept, before.size], strict=True)
    return filter(None, (before.span[low + 1 : high] for low, high in runs))


def clash(problem: Problem, backend: Backend, search: Search) -> Clash:
    def has_answer(trial: Problem) -> bool:
        model = trial.compiled(search.deadline).model
        wanted = replace(search, shown=(), first_only=True)
        with closing(backends.answers(backend, model, wanted)) as batches:
            return next(batches, None) is not None

    own = set(problem.variables)

    def can_hold(goals: list[Goal]) -> bool:
        """A goal says nothing while no other gives its variables a domain."""
        try:
            used = filter(own.__contains__, free_variables(*goals))
            return has_answer(Problem([*goals, *used]))
        except NoFiniteDomainError as error:
            lacking = error.variable
        return can_hold([goal for goal in goals if lacking not in set(walk([goal], "both"))])

    if has_answer(problem):
        return Clash()
    for variable in problem.variables:
        if variable.domain and variable.domain.size == 0:
            return Clash([variable])
    needed: list[Goal] = []
    undecided = list(problem.goals)
    # The shortest failing prefix ends in a needed goal, and makes all the later ones needless.
    while undecided and (not needed or can_hold(needed)):
        low, high = 1, len(undecided)
        while low < high:
            # The goals of a clash are often neighbours, so the next one back is tried first.
            middle = high - 1 if needed and high == len(undecided) else (low + high) // 2
            low, high = (
                (middle + 1, high) if can_hold(undecided[:middle] + needed) else (low, middle)
            )
        needed.insert(0, undecided[low - 1])
        del undecided[low - 1 :]
    return Clash(needed)
