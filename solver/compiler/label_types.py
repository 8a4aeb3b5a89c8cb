"""Refusing arithmetic on other labels than integers, and comparisons of text with numbers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from numbers import Integral, Number

from solver.labels import Ascending
from solver.language.nodes import Atom, Comparison, Constant, Expression, Membership, Operation, _
from solver.language.variables import Var
from solver.language.walking import free_variables, walk

Types = frozenset[type]


def require_comparable(goals: Sequence[Expression], plain_atoms: Sequence[Atom]) -> None:
    """It goes by declared domains and whole columns, so other goals cannot change the verdict.

    The plain atoms need no check of their own, and only give types to their variables.
    """
    inferred: defaultdict[Expression, Types] = defaultdict(frozenset)
    compared: list[Comparison | Membership] = []
    computed: list[Expression] = []
    checked = set(free_variables(*goals) if plain_atoms else ())
    atoms = [atom for atom in plain_atoms if not checked.isdisjoint(atom.operands)]
    for node in walk(goals, "both"):
        if type(node) is Operation:
            computed += node.operands[:1] if node.name == "element" else node.operands
        elif type(node) is Comparison or type(node) is Membership:
            compared.append(node)
        elif type(node) is Atom:
            atoms.append(node)
    first_column: dict[Expression, Types] = {}
    from_files: list[tuple[Atom, Expression, Types]] = []
    for atom in atoms:
        from_file = atom.relation.from_file
        for operand, column in zip(atom.operands, atom.relation.facts.columns, strict=False):
            if isinstance(operand, Var) and operand.domain is None:
                inferred[operand] |= column.types
                if not from_file or operand not in first_column:
                    first_column[operand] = column.types
            if from_file and operand is not _:
                from_files.append((atom, operand, column.types))
    for operand in computed:
        types = _types(operand, inferred)
        if types and int not in types and not any(issubclass(kind, Integral) for kind in types):
            kinds = " and ".join(sorted(kind.__name__ for kind in types))
            raise TypeError(f"arithmetic needs integers, but {operand!r} has {kinds} labels")
    for goal in compared:
        left = _types(goal.operands[0], inferred)
        right = (
            goal.labels.types if type(goal) is Membership else _types(goal.operands[-1], inferred)
        )
        _require_one_sort(goal, left, right)
    # A file's column may be text without the user's knowing, so its atoms count as comparisons.
    for atom, operand, types in from_files:
        _require_one_sort(atom, first_column.get(operand) or _types(operand, inferred), types)
    _require_no_order_on_numerals(atoms, compared)


def _require_no_order_on_numerals(
    atoms: Iterable[Atom], compared: Iterable[Comparison | Membership]
) -> None:
    """As text, 9.5 would come after 10.5."""
    names = {
        atom.operands[position]: name
        for atom in atoms
        for position, name in atom.relation.misordered.items()
    }
    for goal in compared if names else ():
        if isinstance(goal, Comparison) and goal.name not in ("==", "!="):
            for name in (names[operand] for operand in goal.operands if operand in names):
                raise TypeError(
                    f"{goal!r} would order the column {name} as text, as not all its cells are "
                    f"plain integers; read it with types={{{name!r}: float}}, or with str for text"
                )


def _require_one_sort(goal: Expression, left: Types, right: Types) -> None:
    if left != right and {_sort(left), _sort(right)} == {str, Number}:
        raise TypeError(
            f"{goal!r} compares text with a number; quote the number, or read the column "
            "as numbers, as in Relation.from_csv(path, types={'price': int})"
        )


def _types(node: Expression, inferred: defaultdict[Expression, Types]) -> Types:
    if isinstance(node, Var):
        return inferred[node] if node.domain is None else node.domain.types
    if type(node) is Constant and type(node.label) is not int:
        return frozenset([type(node.label)])
    if type(node) is Operation and node.name == "element":
        return frozenset().union(*(_types(item, inferred) for item in node.operands[1:]))
    return Ascending.types


def _sort(types: Types) -> type | None:
    for sort in (str, Number):
        if types and all(issubclass(kind, sort) for kind in types):
            return sort
    return None
