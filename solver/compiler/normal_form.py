"""Goals with their rules opened and their negations pushed to the leaves."""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeAlias

from solver.compiler.memo import Memo
from solver.deadline import Deadline
from solver.facts import Facts
from solver.language.nodes import (
    Atom,
    Call,
    Conjunction,
    Constant,
    Disjunction,
    Expression,
    Goal,
    Negation,
    _,
)
from solver.language.variables import Var
from solver.language.walking import LinearParts, free_variables, linear_parts


class Match(NamedTuple):
    """An atom reduced to its distinct terms and the facts that matter to them."""

    terms: tuple[Expression, ...]
    facts: Facts


class Leaf:
    """A goal with no connective on top. A call here has hidden variables, and is solved apart."""

    __slots__ = ("_difference", "goal", "match", "negated", "variables")

    def __init__(self, goal: Goal, negated: bool, match: Match | None = None) -> None:
        self.goal = goal
        self.negated = negated
        self.match = match
        self.variables = free_variables(goal)
        self._difference: LinearParts | None = None

    def difference(self) -> LinearParts:
        """The left side of a comparison less its right."""
        if self._difference is None:
            left, right = self.goal.operands
            self._difference = linear_parts((left, 1), (right, -1))
        return self._difference


class Junction:
    """Holds when every part does or, if not `every`, when some part does."""

    __slots__ = ("every", "parts", "variables")

    def __init__(self, every: bool, parts: list["Formula"]) -> None:
        self.every = every
        self.parts = parts
        self.variables: dict[Var, None] = {}
        for part in parts:
            self.variables |= part.variables


Formula: TypeAlias = Leaf | Junction


class Normaliser:
    """Strays are variables that only rule bodies use, though no rule made them."""

    def __init__(self, find_strays: Callable[[], set[Var]], deadline: Deadline) -> None:
        self._find_strays = find_strays
        self._strays: set[Var] | None = None
        self._deadline = deadline
        self._select = Memo(Facts.select)
        self._junctions: dict[tuple[Goal, bool, bool], Formula] = {}

    def formula(self, goal: Goal, negated: bool = False, *, counted: bool = False) -> Formula:
        """A goal that is counted as 0 or 1 cannot leave its hidden variables to the search."""
        goal, negated = self._opened(goal, negated, counted)
        if not isinstance(goal, (Conjunction, Disjunction)):
            return Leaf(goal, negated, self._match(goal) if isinstance(goal, Atom) else None)
        key = goal, negated, counted
        if key not in self._junctions:
            self._junctions[key] = self._junction(*key)
        return self._junctions[key]

    def _junction(self, goal: Goal, negated: bool, counted: bool) -> Formula:
        every = isinstance(goal, Conjunction) != negated
        parts = []
        opened = set()
        pending: list[tuple[Goal, bool]] = [(goal, negated)]
        while pending:
            self._deadline.check()
            goal, negated = self._opened(*pending.pop(), counted)
            joins = isinstance(goal, (Conjunction, Disjunction))
            if not joins or (isinstance(goal, Conjunction) != negated) != every:
                parts.append(self.formula(goal, negated, counted=counted))
            elif goal not in opened:
                opened.add(goal)
                pending += ((part, negated) for part in goal.operands[::-1])  # type: ignore[misc]
        return parts[0] if len(parts) == 1 else Junction(every, parts)

    def _match(self, atom: Atom) -> Match:
        positions: dict[Expression, int] = {}
        constants: list[tuple[int, Hashable]] = []
        repeats: list[tuple[int, int]] = []
        for position, operand in enumerate(atom.operands):
            if isinstance(operand, Constant):
                constants.append((position, operand.label))
            elif operand is not _ and positions.setdefault(operand, position) != position:
                repeats.append((positions[operand], position))
        facts = atom.relation.facts
        if facts.row_count == 0:
            facts = Facts.empty(len(atom.operands))
        kept = tuple(positions.values())
        return Match(tuple(positions), self._select[facts, tuple(constants), tuple(repeats), kept])

    def _opened(self, goal: Goal, negated: bool, counted: bool) -> tuple[Goal, bool]:
        while isinstance(goal, (Negation, Call)):
            if isinstance(goal, Negation):
                goal, negated = goal.operands[0], not negated
                continue
            if negated or counted:
                self._require_no_stray(goal)
                if goal.hidden:
                    break
            goal = goal.body
        return goal, negated

    def _require_no_stray(self, call: Call) -> None:
        if self._strays is None:
            self._strays = self._find_strays()
        for stray in filter(self._strays.__contains__, call.free):
            raise ValueError(
                f"{call!r} is negated or counted, and uses {stray!r}, which was made outside it; "
                f"make {stray!r} inside the rule to mean any value, or pass it as an argument"
            )
