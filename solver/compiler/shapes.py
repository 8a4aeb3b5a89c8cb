"""A tree of integer terms as its variables and a pattern, in which those are only numbers.

Goals that differ only in their variables share a pattern, and so a table.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from solver.compiler.label_sets import is_wide
from solver.compiler.normal_form import Formula, Junction, Leaf
from solver.labels import LARGEST_INTEGER, Ascending, Labels
from solver.language.nodes import (
    Comparison,
    Conjunction,
    Constant,
    Disjunction,
    Expression,
    Membership,
    Negation,
    Operation,
)
from solver.language.variables import Var

Pattern: TypeAlias = tuple[tuple[str, Any], ...]
"""Each node, level by level, as its name and its number of operands.

In place of the number, a "variable" has its axis, a "constant" its label and "in" its labels.
"""
Shape: TypeAlias = tuple[tuple[Var, ...], Pattern]

MOST_NODES = 2000
LARGEST_GRID = 2**22
_MOST_VARIABLES = 24
_CONNECTIVES = {Conjunction: "all", Disjunction: "any", Negation: "not"}


def shape_of(
    tree: Formula | Expression, domain_of: Callable[[Var], Labels | None], most_labels: int
) -> Shape | None:
    """None as soon as the tree proves too large, or not of integers."""
    axes: dict[Var, int] = {}
    pattern: list[tuple[str, Any]] = []
    nodes: list[Any] = [tree]
    cells = 1
    for node in nodes:
        kind = type(node)
        if kind is Var:
            if node not in axes:
                domain = domain_of(node)
                if not (isinstance(domain, Ascending) and 0 < domain.size <= most_labels):
                    return None
                cells *= domain.size
                if cells > LARGEST_GRID or len(axes) == _MOST_VARIABLES:
                    return None
                axes[node] = len(axes)
            pattern.append(("variable", axes[node]))
        elif kind is Constant:
            label = node.label
            if not isinstance(label, int) or abs(label) > LARGEST_INTEGER:
                return None
            pattern.append(("constant", label))
        else:
            if kind is Comparison or kind is Operation:
                name, operands = node.name, node.operands
            elif kind in _CONNECTIVES:
                name, operands = _CONNECTIVES[kind], node.operands
            elif kind is Junction:
                name, operands = "all" if node.every else "any", node.parts
            elif kind is Leaf:
                name, operands = "not" if node.negated else "all", (node.goal,)
            elif kind is Membership and _is_listed(node.labels):
                name, operands = "in", node.operands
            else:
                return None
            if len(nodes) + len(operands) > MOST_NODES:
                return None
            pattern.append((name, node.labels if kind is Membership else len(operands)))
            nodes += operands
    return tuple(axes), tuple(pattern)


def _is_listed(labels: Labels) -> bool:
    return isinstance(labels, Ascending) and not is_wide(labels)
