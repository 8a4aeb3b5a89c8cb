"""Relations: named sets of facts."""

import os
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.encoding import encode, encode_columns, require_plain
from solver.facts import Facts
from solver.language.closure import transitive_closure
from solver.language.csv_columns import Converter, read_columns
from solver.language.nodes import Atom, Expression, Goal, Term, term


class Relation:
    """A named set of facts. Calling it with variables, constants and `_` makes a goal.

    >>> parent = Relation("parent", [("ann", "bob"), ("bob", "cy")])
    >>> parent("ann", "cy")
    parent('ann', 'cy')
    """

    def __init__(
        self, name: str, rows: Iterable[Sequence[Hashable]] | NDArray[Any] | Facts
    ) -> None:
        self.name = name
        self.from_file = False
        self.misordered: dict[int, str] = {}
        """The names of a file's columns that look like numbers, but were left as text."""
        self.facts = rows if isinstance(rows, Facts) else _encode_rows(name, rows)

    @staticmethod
    def from_csv(
        path: str | os.PathLike[str],
        *,
        types: Mapping[str, Converter] | None = None,
        name: str | None = None,
        header: bool | None = None,
        separator: str | None = None,
        encoding: str = "utf-8-sig",
    ) -> "Relation":
        """The rows under a file's header. A column is int if every cell round-trips, else text."""
        columns = read_columns(Path(path), types or {}, header, separator, encoding)
        shape = (len(columns), len(columns[0].cells) if columns else 0)
        facts = Facts.from_columns((encode(column.cells) for column in columns), shape)
        relation = Relation(name or Path(path).stem, facts)
        relation.from_file = True
        relation.misordered = {
            at: column.name for at, column in enumerate(columns) if column.misorders_numbers
        }
        return relation

    def closure(self) -> "Relation":
        """The pairs that one or more rows of this two-column relation link in a chain."""
        if self.arity not in (None, 2):
            raise TypeError(f"a closure needs two columns, and {self.name} has {self.arity}")
        return Relation(f"{self.name}_closure", transitive_closure(self.name, self.facts))

    @property
    def arity(self) -> int | None:
        """The length of each row; None if there was no row to tell it by."""
        if self.facts.columns or self.facts.row_count:
            return len(self.facts.columns)
        return None

    def __call__(self, *arguments: Term) -> Goal:
        if len(arguments) != len(self.facts.columns) and self.arity is not None:
            raise TypeError(
                f"{self.name} takes {self.arity} arguments, not {len(arguments)}; "
                "write _ for a column that does not matter"
            )
        operands = [value if isinstance(value, Expression) else term(value) for value in arguments]
        return Atom(tuple(operands), self)

    def __len__(self) -> int:
        return self.facts.row_count

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return iter(self.facts)

    def __repr__(self) -> str:
        return f"<Relation {self.name}: {len(self):,} rows>"


def _encode_rows(name: str, rows: Iterable[Sequence[Hashable]] | NDArray[Any]) -> Facts:
    if isinstance(rows, np.ndarray):
        if rows.ndim != 2:
            raise ValueError(f"the rows of {name} must be a 2-D array, not {rows.ndim}-D")
        columns, shape = encode_columns(np.asarray(rows)), (rows.shape[1], rows.shape[0])
    else:
        listed = list(rows)
        shape = (_row_length(name, listed), len(listed))
        columns = (encode(list(map(itemgetter(at), listed))) for at in range(shape[0]))
    try:
        facts = Facts.from_columns(columns, shape)
    except TypeError as error:
        raise TypeError(f"the labels in {name} must be hashable ({error}); use tuples") from None
    for column in facts.columns:
        require_plain(column, f"the rows of {name}")
    return facts


def _row_length(name: str, rows: list[Sequence[Hashable]]) -> int:
    for kind in set(map(type, rows)):
        if issubclass(kind, str | bytes) or not issubclass(kind, Sequence | np.ndarray):
            row = next(row for row in rows if type(row) is kind)
            raise TypeError(f"each row of {name} must be a tuple; write ({row!r},), not {row!r}")
    if len(set(map(len, rows))) > 1:
        number, row = next(pair for pair in enumerate(rows, 1) if len(pair[1]) != len(rows[0]))
        raise ValueError(
            f"the rows of {name} differ in length: row 1 has {len(rows[0])} labels "
            f"and row {number} has {len(row)}"
        )
    return len(rows[0]) if rows else 0
