"""Reading trees of nodes. Chains of one operator can be very long, so these use no recursion."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any, TypeVar

from solver.language.nodes import Call, Constant, Expression, Operation
from solver.language.variables import Var

Node = TypeVar("Node", bound=Expression)
LinearParts = tuple[dict[Expression, int], int]
Terms = Iterable[tuple[Expression, int]]


def mentioned(roots: Iterable[Expression]) -> dict[Var, None]:
    """The variables that are written outside rule bodies, in order of first appearance."""
    return _variables(list(roots)[::-1], "operands")


def free_variables(*roots: Expression) -> dict[Var, None]:
    """The variables that the nodes' values depend on, in order of first appearance."""
    return _variables(list(roots[::-1]), "free")


def _variables(pending: list[Expression], part_of_calls: str) -> dict[Var, None]:
    found: dict[Var, None] = {}
    opened: set[Expression] = set()
    while pending:
        node = pending.pop()
        if isinstance(node, Var):
            found[node] = None
        elif type(node) is not Constant and node not in opened:
            opened.add(node)
            pending += (getattr(node, part_of_calls) if type(node) is Call else node.operands)[::-1]
    return found


def walk(roots: Iterable[Expression], part_of_calls: str) -> Iterator[Expression]:
    """Each node from left to right. A call leads on to its "operands", "free" or "both"."""
    pending = list(roots)[::-1]
    opened: set[Expression] = set()
    while pending:
        node = pending.pop()
        parts = node.operands
        if type(node) is Call:
            parts = (*parts, node.body) if part_of_calls == "both" else getattr(node, part_of_calls)
        if parts:
            if node in opened:
                continue
            opened.add(node)
            pending += parts[::-1]
        yield node


def chain(root: Node, kind: type[Expression]) -> list[Node]:
    """The parts of a run of conjunctions or disjunctions, from left to right.

    A run that it holds twice counts once.
    """
    parts = []
    pending: list[Any] = [root]
    opened: set[Expression] = set()
    while pending:
        node = pending.pop()
        if type(node) is not kind:
            parts.append(node)
        elif node not in opened:
            opened.add(node)
            pending += node.operands[::-1]
    return parts


def linear_parts(*weighted: tuple[Expression, int]) -> LinearParts:
    """A weighted sum as a weight for each part that is not linear, and a constant.

    A part whose weight is 0 stays, since it may still divide by zero.
    """
    parts: dict[Expression, int] = {}
    terms_of: dict[Expression, Terms] = {}
    uses: dict[Expression, int] = {}
    pending = [node for node, _ in weighted[::-1]]
    while pending:
        node = pending.pop()
        if type(node) is Constant and isinstance(node.label, int):
            continue
        if node in uses:
            uses[node] += 1
        elif type(node) is Operation and (terms := _linear_terms(node)):
            terms_of[node], uses[node] = terms, 1
            pending += node.operands[::-1]
        else:
            parts[node] = 0
    # A sum may be shared, so its weight goes down to its terms only once all of it has arrived.
    arrived = dict.fromkeys(uses, 0)
    constant = 0
    ready: list[tuple[Terms, int]] = [(weighted, 1)]
    for terms, factor in ready:
        for node, weight in terms:
            if node in parts:
                parts[node] += weight * factor
            elif node in uses:
                arrived[node] += weight * factor
                uses[node] -= 1
                if uses[node] == 0:
                    ready.append((terms_of[node], arrived[node]))
            else:
                constant += weight * factor * node.label  # type: ignore[attr-defined]
    return parts, constant


def _linear_terms(node: Operation) -> Terms | None:
    name, operands = node.name, node.operands
    if name == "+":
        return zip(operands, repeat(1))
    if name == "-":
        return (operands[0], 1), (operands[1], -1)
    if name == "neg":
        return [(operands[0], -1)]
    if name == "*" and len(operands) == 2:
        left, right = operands
        if type(left) is Constant:
            return [(right, left.label)]
        if type(right) is Constant:
            return [(left, right.label)]
    return None
