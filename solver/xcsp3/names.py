"""An instance's variables, and the compact ways of writing lists of them and of integers."""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.encoding import finite_labels
from solver.labels import Labels
from solver.language.variables import Var, cell_names
from solver.xcsp3.document import Element, allow, at
from solver.xcsp3.tables import Rowset

MOST_VARIABLES = 2_000_000
MOST_LISTED = 10_000_000

INTEGER = re.compile(r"[+-]?[0-9]+")
INTERVAL = re.compile(r"([+-]?[0-9]+)\.\.([+-]?[0-9]+)")
_REPEAT = re.compile(r"([+-]?[0-9]+|[+-]?[0-9]+\.\.[+-]?[0-9]+)x([0-9]+)")
_REFERENCE = re.compile(r"([^\W\d]\w*)((?:\[(?:[0-9]+(?:\.\.[0-9]+)?)?\])+)")
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_SIZE = re.compile(r"(?:\[[0-9]+\])+")


class Names:
    def __init__(self) -> None:
        self.variables: dict[str, Var] = {}
        self.rowsets: dict[tuple[str, str, int], Rowset] = {}
        """By tag, text and arity, so that equal tables are one relation."""
        self._arrays: dict[str, NDArray[Any]] = {}
        self._cell_count = 0
        self._domain = cache(integer_set)

    def declare(self, element: Element) -> None:
        name = element.get("id", "")
        if not _IDENTIFIER.fullmatch(name) or name in self.variables or name in self._arrays:
            raise ValueError(f"<{element.tag}> needs an id of its own, not {name!r}")
        if element.get("type", "integer") != "integer":
            raise ValueError(f"variables of type {element.get('type')} are not supported")
        if element.tag == "var":
            allow(element, "type as")
            self._count(1)
            self.variables[name] = Var(name, self._own_domain(element))
        else:
            allow(element, "type as size", "domain")
            self._declare_array(name, element)

    def variable(self, name: str) -> Var:
        if name not in self.variables:
            raise ValueError(f"{name} is not a declared variable")
        return self.variables[name]

    def words(self, text: str, *, by_position: bool = False) -> list[str]:
        """A list's items, with `x[]`, `x[1..3]` and `0x5` written out.

        Cells that have no domain are left out, unless that would shift the others' positions.
        """
        words: list[str] = []
        for word in re.sub(r"\s*([(,])\s*|\s+(\))", r"\1\2", text).split():
            if word in self.variables:
                words.append(word)
            elif _REFERENCE.fullmatch(word):
                cells = self.cells(word).ravel().tolist()
                strict = by_position or len(cells) == 1
                words += (cell for cell in cells if strict or cell in self.variables)
            elif repeat := _REPEAT.fullmatch(word):
                require_listable(len(words) + int(repeat[2]))
                words += [repeat[1]] * int(repeat[2])
            else:
                words.append(word)
            require_listable(len(words))
        return words

    def cells(self, reference: str) -> NDArray[Any]:
        """The names that a reference covers, with an axis for each `[]` or `[a..b]`."""
        match = _REFERENCE.fullmatch(reference)
        if match is None or match[1] not in self._arrays:
            raise ValueError(f"{reference} is not part of a declared array")
        array, indexes = self._arrays[match[1]], match[2][1:-1].split("][")
        if len(indexes) != array.ndim:
            raise ValueError(f"{match[1]} has {array.ndim} dimensions, unlike {reference}")
        chosen: list[int | slice] = []
        for index, side in zip(indexes, array.shape, strict=True):
            ends = list(map(int, index.split(".."))) if index else [0, side - 1]
            if not ends[0] <= ends[-1] < side:
                raise ValueError(f"{reference} lies outside its array")
            chosen.append(ends[0] if len(ends) == 1 else slice(ends[0], ends[1] + 1))
        return array[(*chosen, ...)]

    def _count(self, cells: int) -> None:
        """An array's cell counts even if it gets no domain."""
        self._cell_count += cells
        if cells == 0 or self._cell_count > MOST_VARIABLES:
            raise ValueError(f"an instance may have from 1 to {MOST_VARIABLES:,} variables")

    def _own_domain(self, element: Element) -> Labels | None:
        model = element.get("as")
        if model is None:
            return self._domain(element.text or "")
        return self.variable(model).domain

    def _declare_array(self, name: str, element: Element) -> None:
        size = element.get("size", "").replace(" ", "")
        if not _SIZE.fullmatch(size):
            raise ValueError(f"the size of {name} must look like [3][4], not {size!r}")
        shape = tuple(map(int, size[1:-1].split("][")))
        self._count(math.prod(shape))
        self._arrays[name] = np.fromiter(cell_names(name, shape), object).reshape(shape)
        domains = dict(self._cell_domains(name, element))
        for cell in self._arrays[name].flat:
            if domain := domains.get(cell, domains.get("others")):
                self.variables[cell] = Var(cell, domain)

    def _cell_domains(self, name: str, element: Element) -> Iterator[tuple[str, Labels | None]]:
        model = element.get("as", "")
        if model in self._arrays:
            if self._arrays[model].shape != self._arrays[name].shape:
                raise ValueError(f"{name} cannot take the domains of {model}, of another size")
            for cell, twin in zip(self._arrays[name].flat, self._arrays[model].flat, strict=True):
                yield cell, self.variables[twin].domain if twin in self.variables else None
        elif not len(element):
            yield "others", self._own_domain(element)
        for part in element:
            with at(part):
                allow(part, "for")
                for word in part.get("for", "").split():
                    for cell in [word] if word == "others" else self.cells(word).flat:
                        yield cell, self._domain(part.text or "")


def integer_set(text: str) -> Labels:
    """The integers of a text such as `1 3..7`."""
    spans = []
    for word in text.split():
        if not (INTEGER.fullmatch(word) or INTERVAL.fullmatch(word)):
            raise ValueError(f"{word[:30]!r} is not an integer, nor a finite range such as 1..9")
        ends = word.split("..")
        spans.append(range(int(ends[0]), int(ends[-1]) + 1))
    if len(spans) == 1:
        return finite_labels(spans[0], text)
    require_listable(sum(max(0, span.stop - span.start) for span in spans))
    return finite_labels([value for span in spans for value in span], "a domain")


def require_listable(count: int) -> None:
    if count > MOST_LISTED:
        raise ValueError(
            f"written out, a list, a set or a constraint may have at most {MOST_LISTED:,} items"
        )
