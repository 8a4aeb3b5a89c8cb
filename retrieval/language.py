"""The query language: text to a tree of conditions. grammar.lark defines it."""

import logging
import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from vision.names import name_key

_logger = logging.getLogger("retrieval")

MOST_CHARACTERS = 10_000
MOST_NAMES = 200
MOST_DEPTH = 16
_EXPECTED = {
    "NUMBER": "a whole number",
    "NAME": "an object's name",
    "LPAR": "(",
    "RPAR": "&, | or )",
    "_AND": "&, | or a relation such as touching or left_of",
    "COMPARISON": "=, <, >, <=, >= or !=",
    "COMMA": "a comma",
}


class QueryError(ValueError):
    """A query cannot be understood. column counts its characters from 1."""

    def __init__(self, problem: str, column: int | None = None) -> None:
        super().__init__(f"column {column}: {problem}" if column else problem)
        self.column = column


class Name(NamedTuple):
    text: str
    column: int


@dataclass(frozen=True)
class Count:
    name: Name
    comparison: str
    number: int


@dataclass(frozen=True)
class Only:
    """All of these objects are present, and no other."""

    names: tuple[Name, ...]


@dataclass(frozen=True)
class Related:
    relation: str
    first: Name
    second: Name


@dataclass(frozen=True)
class Combined:
    operator: str
    """AND, OR, or NOT with a single operand."""
    operands: tuple["Condition", ...]
    depth: int


Condition: TypeAlias = Count | Only | Related | Combined


def parse(text: str) -> Condition:
    if len(text) > MOST_CHARACTERS:
        raise QueryError(f"a query has at most {MOST_CHARACTERS:,} characters")
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        position = len(text.rstrip()) if at_end else error.pos_in_stream or 0
        # The parser's own list can hold what would be refused a step later.
        accepted = error.interactive_parser.accepts() if error.interactive_parser else ()
        wanted = next((words for kind, words in _EXPECTED.items() if kind in accepted), "the end")
        found = "the query ends" if at_end else f"found {text[position:].split()[0][:20]!r}"
        hint = "; a name with spaces or signs needs quotes" * (wanted[0] == "&" and not at_end)
        if not at_end and re.search(r"(^|[&|(!])\s*\d+\s+$", text[:position]):
            hint = "; for a number of objects, write count(name)=2"
        if text[position : position + 1] in ("'", '"'):
            hint = "; is a closing quote missing?"
        raise QueryError(f"expected {wanted}, but {found}{hint}", position + 1) from None


@cache
def _parser() -> Lark:
    grammar = files("retrieval").joinpath("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", transformer=_Builder())


def _combined(operator: str, operands: tuple[Condition, ...]) -> Combined:
    depth = 1 + max(each.depth if isinstance(each, Combined) else 0 for each in operands)
    if len(operands) > MOST_NAMES:
        raise QueryError(f"a query joins at most {MOST_NAMES} conditions")
    if depth > MOST_DEPTH:
        raise QueryError(f"a query nests at most {MOST_DEPTH} deep")
    return Combined(operator, operands, depth)


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def any_of(self, *operands: Condition) -> Condition:
        return _combined("OR", operands)

    def all_of(self, *operands: Condition) -> Condition:
        for first, second in pairwise(operands):
            if isinstance(first, Only) and first.names and isinstance(second, Count):
                listed = {name_key(name.text) for name in first.names}
                if name_key(second.name.text) not in listed and second.comparison == ">":
                    _logger.warning("`only a & b` never holds; for both, write `only a, b`.")
        return _combined("AND", operands)

    def negated(self, operand: Condition) -> Condition:
        return _combined("NOT", (operand,))

    def present(self, name: Name) -> Condition:
        return Count(name, ">", 0)

    def compared(self, name: Name, comparison: Token, number: Token) -> Condition:
        """As in the paper, =1 means present and =0 absent."""
        if comparison not in ("=", "==", "!="):
            return self.counted(name, comparison, number)
        if int(number) > 1:
            written = (
                name.text if name.text.isidentifier() else '"' + name.text.replace('"', '""') + '"'
            )
            counted = f"count({written}){comparison}{number}"
            problem = f"=1 means present and =0 absent; for a number, write {counted}"
            raise QueryError(problem, (number.start_pos or 0) + 1)
        return Count(name, ">" if (int(number) == 1) != (comparison == "!=") else "=", 0)

    def counted(self, name: Name, comparison: Token, number: Token) -> Condition:
        return Count(name, str(comparison), int(number))

    def only(self, *names: Name) -> Condition:
        return Only(names)

    def related(self, first: Name, relation: str, second: Name) -> Condition:
        return Related(relation, first, second)

    def related_prefix(self, relation: str, first: Name, second: Name) -> Condition:
        return Related(relation, first, second)

    def relation(self, word: Token) -> str:
        return word.lower()

    def name(self, token: Token) -> Name:
        text = str(token) if token.type == "NAME" else token[1:-1].replace(token[0] * 2, token[0])
        return Name(text, (token.start_pos or 0) + 1)
