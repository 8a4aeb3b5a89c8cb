"""Splitting a query into cases, each with one branch of every choice that its rules make.

In the whole model a branch's variables hang loose until it is chosen, while a case is a plain join.
But one hard case would hold the easy ones up, so the whole and the cases take ever longer turns.
"""

import math
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TypeVar

from solver import backends
from solver.backends import Backend, Search
from solver.backends.protocol import OutOfPatienceError, Patience
from solver.compiler import Compiled, compile_goals
from solver.language.nodes import Call, Conjunction, Disjunction, Goal, Membership
from solver.language.variables import Var
from solver.language.walking import free_variables, walk
from solver.problem import Problem

Result = TypeVar("Result")

_MOST_CASES = 64
_MOST_GOALS_IN_ALL = 5000
_FIRST_FAILURES, _GROWTH = 200, 4
_TURNS_OF_A_LONE_CASE = 2


class UnhelpfulCasesError(Exception):
    pass


def _turn(search: Search, failures: float) -> Patience:
    return Patience(search.deadline, search.statistics, failures)


def split(problem: Problem, backend: Backend, search: Search) -> list[list[Goal]]:
    """The goals of each case; none if the search is not ours to arrange, or they are too many."""
    if search.options or not backends.is_ours(backend):
        return []
    found = _cases(problem.goals) if len(problem.goals) <= _MOST_GOALS_IN_ALL else []
    size = sum(len(case) + len(problem.variables) for case in found)
    return found if size <= _MOST_GOALS_IN_ALL else []


def in_turns(
    problem: Problem,
    cases: Sequence[list[Goal]],
    search: Search,
    attempt: Callable[[Compiled, Search, Patience], Iterator[Result]],
) -> Generator[Result]:
    """Attempt the whole or the cases until either is done. A case keeps the variables' numbers."""

    def during(turn: Patience, part: Compiled) -> Iterator[Result]:
        return attempt(part, replace(search, deadline=turn), turn)

    whole, left = problem.compiled(search.deadline), list(cases)
    rounds = count() if len(cases) > 1 else range(_TURNS_OF_A_LONE_CASE * len(cases))
    with suppress(UnhelpfulCasesError):
        for failures in (_FIRST_FAILURES * _GROWTH**number for number in rounds):
            with suppress(OutOfPatienceError):
                yield from during(_turn(search, failures), whole)
                return
            with suppress(OutOfPatienceError):
                turn = _turn(search, 2 * failures)
                while left:
                    yield from during(turn, _compiled(problem, left[0], search))
                    del left[0]
                return
    yield from during(_turn(search, math.inf), whole)


def _cases(goals: Sequence[Goal]) -> list[list[Goal]]:
    """None if there would be too many. `read` has whether each goal is kept, or else was opened."""
    cases: list[list[Goal]] = []
    local: set[Var] = set()
    pending: list[tuple[dict[Goal, bool], list[Goal]]] = [({}, list(goals)[::-1])]
    while pending:
        read, unread = pending.pop()
        while unread:
            if (goal := unread.pop()) in read:
                continue
            read[goal] = False
            if isinstance(goal, Call):
                local.update(goal.hidden)
                unread.append(goal.body)
            elif isinstance(goal, Conjunction):
                unread += goal.operands[::-1]
            elif isinstance(goal, Disjunction) and _hides(goal, local):
                if len(cases) + len(pending) + len(goal.operands) > _MOST_CASES:
                    return []
                pending += ((read.copy(), [*unread, part]) for part in goal.operands[:0:-1])
                unread.append(goal.operands[0])
            else:
                read[goal] = True
        cases.append([goal for goal, is_kept in read.items() if is_kept])
    return cases


def _hides(goal: Goal, local: set[Var]) -> bool:
    nodes = walk([goal], "free")
    return any(node in local or (isinstance(node, Call) and node.hidden) for node in nodes)


def _compiled(problem: Problem, case: list[Goal], search: Search) -> Compiled:
    domains = problem.compiled(search.deadline).model.domains
    pairs = zip(problem.variables, domains, strict=False)
    goals = [*(Membership((variable,), domain) for variable, domain in pairs), *case]
    # A local variable with no label fails only its own branch, so it must stay hidden.
    local = (each for each in free_variables(*case) if each.domain is None or each.domain.size)
    variables = list(dict.fromkeys([*problem.variables, *local]))
    try:
        with search.statistics.building():
            return compile_goals(variables, goals, search.deadline, problem.cost)
    except (TypeError, ValueError, OverflowError):  # Alone, it may look worse than in the whole.
        raise UnhelpfulCasesError from None
