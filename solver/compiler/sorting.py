"""The goals that must hold, sorted by how little work they need. Most need very little."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from operator import attrgetter
from typing import Any

from solver.compiler.label_sets import WIDE
from solver.compiler.shapes import Shape, shape_of
from solver.deadline import Deadline
from solver.encoding import single
from solver.facts import MOST_SCANNED_CELLS
from solver.labels import FEW, Ascending, Labels
from solver.language.nodes import (
    Atom,
    Call,
    Comparison,
    Conjunction,
    Constant,
    Disjunction,
    Goal,
    Negation,
)
from solver.language.variables import Var
from solver.language.walking import chain

GOALS_PER_STEP = 4096
_declared = attrgetter("domain")


class SortedGoals:
    """Rules and conjunctions are opened. Each part comes with its cause: its goal's position."""

    def __init__(self, goals: Sequence[Goal], variables: Iterable[Var], deadline: Deadline) -> None:
        self.atoms: list[tuple[int, Atom, bool]] = []
        """Over two or more distinct variables, so tables as they stand; True if negated."""
        self.givens: list[tuple[int, Var, Labels]] = []
        """Equations of an integer variable with an integer, which only narrow its domain."""
        self.shaped: list[tuple[int, Goal, Shape]] = []
        """Over a few declared integers, so that there is no type to check or domain to infer."""
        self.others: list[tuple[int, Goal]] = []
        self._known = set(variables)
        self._hides = False
        self._deadline = deadline
        pending: list[Iterator[tuple[int, Goal]]] = [enumerate(goals)]
        while pending:
            if opened := self._sort(pending[-1]):
                pending.append(opened)
            else:
                pending.pop()

    def _sort(self, goals: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, Goal]] | None:
        """Go on until a goal has to be opened, and return its parts."""
        among_known = self._known.intersection
        for cause, goal in goals:
            if cause % GOALS_PER_STEP == 0:
                self._deadline.check()
            negated = type(goal) is Negation
            inner = goal.operands[0] if negated else goal
            if type(inner) is Atom:
                operands, facts = inner.operands, inner.relation.facts
                is_plain = 0 < facts.codes.size <= MOST_SCANNED_CELLS or (
                    not facts.is_large and (negated or facts.row_count)
                )
                is_flat = 1 < len(operands) == len(among_known(operands))
                if is_plain and is_flat and not inner.relation.from_file:
                    self.atoms.append((cause, inner, negated))
                else:
                    self.others.append((cause, goal))
            elif type(goal) is Conjunction:
                return zip(repeat(cause), chain(goal, Conjunction))
            elif type(goal) is Call:
                self._known.update(goal.hidden)
                self._hides = True
                return iter([(cause, goal.body)])
            elif _is_given(goal):
                self.givens.append((cause, goal.operands[0], single(goal.operands[1].label)))
            elif _stays_whole(inner, negated) and (shape := shape_of(goal, _declared, WIDE)):
                self.shaped.append((cause, goal, shape))
            else:
                self.others.append((cause, goal))
        return None

    def hidden(self) -> Iterator[Var]:
        """At least the variables of rule bodies that are in atoms, givens and shaped goals."""
        if self._hides:
            for _, atom, _ in self.atoms:
                yield from atom.operands  # type: ignore[misc]
            yield from (variable for _, variable, _ in self.givens)
            for _, _, (variables, _) in self.shaped:
                yield from variables

    def first_with_no_labels(self) -> int | None:
        """The cause of an atom or a given over a variable that was declared with no labels."""
        scopes = [(cause, atom.operands) for cause, atom, _ in self.atoms]
        scopes += [(cause, (variable,)) for cause, variable, _ in self.givens]
        for cause, scope in scopes:
            if any(domain and domain.size == 0 for domain in map(_declared, scope)):
                return cause
        return None

    def narrowings(
        self, declared: Iterable[Labels | None], has_cost: bool
    ) -> Iterator[tuple[int, Var, Labels]]:
        """What atoms and givens say of domains.

        Small domains are left to the search, unless other goals could gain from narrower ones.
        """
        yield from self.givens
        if (
            self.others
            or self.shaped
            or has_cost
            or not all(each and each.size <= FEW for each in declared)
        ):
            for cause, atom, negated in self.atoms:
                if not negated:
                    yield from zip(repeat(cause), atom.operands, atom.relation.facts.columns)


def _is_given(goal: Any) -> bool:
    if type(goal) is not Comparison or goal.name != "==":
        return False
    left, right = goal.operands
    return (
        type(left) is Var
        and type(right) is Constant
        and type(right.label) is int
        and isinstance(left.domain, Ascending)
    )


def _stays_whole(goal: Any, negated: bool) -> bool:
    """Not so if it may be several goals that must all hold, or if it narrows a variable."""
    if negated:
        return not isinstance(goal, (Disjunction, Negation))
    if type(goal) is Comparison and goal.name == "==":
        left, right = goal.operands
        return not (type(left) is Var and type(right) is Var and left.domain is not right.domain)
    return isinstance(goal, (Comparison, Disjunction))
