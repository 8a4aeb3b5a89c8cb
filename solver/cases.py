"""Splitting a query into cases, each with one branch of every choice that its rules make.

In the whole model a branch's variables hang loose until it is chosen. A case is a plain join.
"""

from collections.abc import Sequence

from solver import backends
from solver.backends import Backend, Search
from solver.compiler import Compiled, compile_goals
from solver.language.nodes import Call, Conjunction, Disjunction, Goal, Membership
from solver.language.variables import Var
from solver.language.walking import free_variables, walk
from solver.problem import Problem

_MOST_CASES = 64


def split(problem: Problem, backend: Backend, search: Search, *, fewest: int = 2) -> list[Compiled]:
    """The cases, in which the query's variables keep their numbers; none unless they would help."""
    whole = problem.compiled(search.deadline)
    is_hiding = fewest < 2 or len(whole.variables) > len(problem.variables)
    if not is_hiding or whole.model.refuted or search.options or not backends.is_ours(backend):
        return []
    cases = _cases(problem.goals)
    try:
        return [_compiled(problem, case, search) for case in cases if len(cases) >= fewest]
    except (TypeError, ValueError):  # A case alone may look ill-typed where the whole does not.
        return []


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
    return compile_goals(variables, goals, search.deadline, problem.cost)
