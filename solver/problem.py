"""The goals of a query, and their model, which is compiled once for all the query's variants."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, cast

from solver.collector import collector_paused
from solver.compiler import Compiled, compile_goals
from solver.deadline import Deadline
from solver.language.functions import spread
from solver.language.nodes import Conjunction, Expression, Goal, require_goal
from solver.language.variables import Var
from solver.language.walking import chain, mentioned


class Problem:
    def __init__(self, parts: Iterable[Any], cost: Expression | None = None) -> None:
        self.parts = tuple(
            part if isinstance(part, (Goal, Var)) else require_goal(part) for part in spread(parts)
        )
        self.cost = cost
        self.variables = tuple(mentioned(self.parts))
        self.numbers = {variable.name: number for number, variable in enumerate(self.variables)}
        if len(self.numbers) < len(self.variables):
            numbered = enumerate(self.variables)
            name = next(each.name for number, each in numbered if self.numbers[each.name] != number)
            raise ValueError(f"two different variables are named {name}; reuse one or rename one")
        self._compiled: Compiled | None = None

    @cached_property
    def goals(self) -> Sequence[Goal]:
        """Each goal that must hold, with `&` taken apart."""
        wholes = tuple(part for part in self.parts if isinstance(part, Goal))
        return chain(cast(Goal, Conjunction(wholes)), Conjunction)

    def compiled(self, deadline: Deadline) -> Compiled:
        if self._compiled is None:
            with collector_paused():
                self._compiled = compile_goals(self.variables, self.goals, deadline, self.cost)
        return self._compiled

    def compiled_goal_by_goal(self, deadline: Deadline) -> Compiled:
        """A model in which each constraint says no more than the goal that it came from."""
        compiled = self.compiled(deadline)
        if compiled.is_merged:
            return compile_goals(self.variables, self.goals, deadline, self.cost, merging=False)
        return compiled
