"""Answers and users' text as plain lines, for those who need no rich."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solver.answer import Answer

_CELL = re.compile(r"(.+)\[(\d+)\]")
_WIDEST_PADDING = 4


def printable(text: str) -> str:
    """Text with its control characters escaped, since it could steer the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def rows_of(names: Iterable[str]) -> list[tuple[str, list[str]]]:
    """The names in order, with `x[2][0]`, `x[2][1]` and so on gathered as the row `x[2]`."""
    rows = []
    for row, group in groupby(names, lambda name: (cell := _CELL.fullmatch(name)) and cell[1]):
        members = list(group)
        if row and members == [f"{row}[{index}]" for index in range(len(members))]:
            rows.append((row, members))
        else:
            rows += [(name, [name]) for name in members]
    return rows


def answer_lines(answer: "Answer") -> list[tuple[str, str]]:
    """Each row's name and its labels, which line up from one row of an array to the next."""
    texts = {name: printable(str(label)) for name, label in answer.items()}
    width = min(_WIDEST_PADDING, max(map(len, texts.values()), default=0))
    return [
        (printable(row), " ".join(texts[name].rjust(width * (name != row)) for name in members))
        for row, members in rows_of(answer)
    ]
