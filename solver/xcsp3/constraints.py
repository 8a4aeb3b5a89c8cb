"""Each supported constraint element as a goal."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import TypeVar

from solver.language.functions import all_different, all_of, any_of, element, maximum, minimum
from solver.language.nodes import Constant, Expression, Goal, Membership, operation
from solver.language.relations import Relation
from solver.xcsp3 import globals as meanings
from solver.xcsp3.document import Element, Template, allow, flag
from solver.xcsp3.expressions import COMPARISONS, all_equal, as_goal, read_expression
from solver.xcsp3.names import INTERVAL, Names, integer_set, require_listable
from solver.xcsp3.tables import Rowset, read_rows

Terms = list[Expression]
A = TypeVar("A")
B = TypeVar("B")

_CONDITION = re.compile(r"\(\s*(\w+)\s*,(.+)\)", re.DOTALL)
_SET = re.compile(r"\{(.*)\}|set\((.*)\)", re.DOTALL)
_TUPLE = re.compile(r"\(([^()]*)\)")


class ConstraintReader:
    """Reads one element, with whatever arguments its template is bound to at the time."""

    def __init__(self, template: Template, names: Names) -> None:
        self._template = template
        self._names = names
        self._rowset = cache(self._read_rowset)
        self._automaton = cache(self._read_automaton)

    def prepare(self) -> Callable[[], Goal]:
        """Check the element once, and return the function that makes its goal."""
        kinds = {
            "extension": (self._extension, "list supports conflicts"),
            "intension": (self._intension, "function"),
            "allDifferent": (self._all_different, "list matrix except"),
            "allEqual": (self._all_equal, "list except"),
            "ordered": (self._ordered, "list lengths operator"),
            "lex": (self._lex, "list matrix operator"),
            "sum": (
                lambda: self._meets(operation("+", 0, *self.weighted())),
                "list coeffs condition",
            ),
            "count": (self._count, "list values condition"),
            "cardinality": (self._cardinality, "list values occurs"),
            "minimum": (lambda: self._meets(minimum(self.terms("list"))), "list condition"),
            "maximum": (lambda: self._meets(maximum(self.terms("list"))), "list condition"),
            "element": (self._element, "list matrix index value condition"),
            "channel": (self._channel, "list value"),
            "regular": (self._regular, "list transitions start final"),
            "instantiation": (self._instantiation, "list values"),
        }
        if self._template.tag not in kinds:
            raise ValueError(f"the constraint <{self._template.tag}> is not supported")
        make, children = kinds[self._template.tag]
        allow(self._template.element, children=children)
        return make

    def terms(self, part: str | Element, *, by_position: bool = False) -> Terms:
        words = self._names.words(self._template.text(part), by_position=by_position)
        spans = {word: integer_set(word) for word in filter(INTERVAL.fullmatch, words)}
        require_listable(sum(spans[word].size if word in spans else 1 for word in words))
        terms: Terms = []
        for word in words:
            if word in spans:
                terms += map(Constant, spans[word].to_list())
            else:
                terms.append(read_expression(word, self._names))
        return terms

    def weighted(self) -> Terms:
        terms = self.terms("list")
        if not self._template.has("coeffs"):
            return terms
        return [weight * term for term, weight in _paired(terms, self.terms("coeffs"), "coeffs")]

    def _one(self, part: str | Element) -> Expression:
        return read_expression(self._template.text(part), self._names)

    def _integers(self, part: str) -> list[int]:
        integers = integer_set(self._template.text(part))
        require_listable(integers.size)
        return integers.to_list()

    def _form(self, *tags: str) -> str:
        """Which of these children it has, given that it has exactly one."""
        present = [tag for tag in tags if self._template.has(tag)]
        if len(present) != 1:
            raise ValueError(f"<{self._template.tag}> needs just one of <{'>, <'.join(tags)}>")
        return present[0]

    def _lists(self, attributes: str = "") -> list[Element]:
        lists = self._template.element.findall("list")
        for each in lists:
            allow(each, attributes)
        return lists or [self._template.child("list")]

    def _matrix(self, attributes: str = "") -> list[Terms]:
        self._form("list", "matrix")
        text = self._template.text(self._template.child("matrix", attributes))
        if text.startswith("("):
            rows = [self._names.words(" ".join(row), by_position=True) for row in _tuples(text)]
        else:
            rows = self._names.cells(text).tolist()
        if not all(isinstance(row, list) and len(row) == len(rows[0]) for row in rows) or not all(
            isinstance(cell, str) for row in rows for cell in row
        ):
            raise ValueError("a <matrix> must have two dimensions, and rows of one length")
        return [[read_expression(cell, self._names) for cell in row] for row in rows]

    def _meets(self, value: Expression) -> Goal:
        match = _CONDITION.fullmatch(self._template.text("condition"))
        if match is None or match[1] not in (*COMPARISONS, "in", "notin"):
            raise ValueError("a <condition> must look like (le,10), (eq,x) or (in,2..5)")
        operand = match[2].strip()
        if match[1] in COMPARISONS:
            return COMPARISONS[match[1]](value, read_expression(operand, self._names))
        inside = _within(value, operand)
        return inside if match[1] == "in" else ~inside

    def _order(self) -> str:
        name = self._template.text("operator")
        if name not in ("lt", "le", "ge", "gt"):
            raise ValueError(f"the <operator> must be lt, le, ge or gt, not {name!r}")
        return name

    def _extension(self) -> Goal:
        scope, tag = self.terms("list"), self._form("supports", "conflicts")
        if len(scope) == 1 and "(" not in (text := self._template.text(tag)):
            listed = scope[0].is_in(integer_set(text).listing())
            return listed if tag == "supports" else ~listed
        rows = self._rowset(tag, len(scope))
        return rows.allowing(scope) if tag == "supports" else rows.forbidding(scope)

    def _read_rowset(self, tag: str, arity: int) -> Rowset:
        child = self._template.child(tag)
        text, known = (child.text or "").strip(), self._names.rowsets
        if (tag, text, arity) not in known:
            name = f"{tag}_line_{child.sourceline}"
            known[tag, text, arity] = Rowset(name, read_rows(text, arity))
        return known[tag, text, arity]

    def _intension(self) -> Goal:
        return as_goal(self._one("function"))

    def _all_different(self) -> Goal:
        has_exceptions = self._template.has("except")
        if self._template.has("matrix"):
            rows = self._matrix()
            groups: Sequence[Sequence[Expression]] = [*rows, *zip(*rows, strict=True)]
        else:
            groups = list(map(self.terms, self._lists()))
            if len(groups) > 1:
                _require_equal_lengths(groups)
                text = self._template.text("except") if has_exceptions else ""
                excepted = Relation("excepted", read_rows(text, len(groups[0])))
                return meanings.different_lists(groups, excepted)
        if has_exceptions:
            return all_of(
                meanings.different_except(group, self._integers("except")) for group in groups
            )
        return all_of(map(all_different, groups))

    def _all_equal(self) -> Goal:
        if self._template.has("except"):
            return meanings.equal_except(self.terms("list"), self._integers("except"))
        return all_equal(*self.terms("list"))

    def _ordered(self) -> Goal:
        compare, pairs = COMPARISONS[self._order()], list(pairwise(self.terms("list")))
        if not self._template.has("lengths"):
            return all_of(compare(*pair) for pair in pairs)
        gaps = _paired(pairs, self.terms("lengths"), "lengths")
        return all_of(compare(earlier + gap, later) for (earlier, later), gap in gaps)

    def _lex(self) -> Goal:
        name = self._order()
        if self._template.has("matrix"):
            rows = self._matrix()
            chains = [rows, list(map(list, zip(*rows, strict=True)))]
        else:
            chains = [list(map(self.terms, self._lists()))]
            _require_equal_lengths(chains[0])
        pairs = (pair for chain in chains for pair in pairwise(chain[:: 1 if "l" in name else -1]))
        return all_of(meanings.lex(*pair, strictly="t" in name) for pair in pairs)

    def _count(self) -> Goal:
        terms, values = self.terms("list"), self.terms("values")
        require_listable(len(terms) * len(values))
        hits = (any_of(term == value for value in values) for term in terms)
        return self._meets(operation("+", 0, *hits))

    def _cardinality(self) -> Goal:
        terms, listed = self.terms("list"), self._template.child("values", "closed")
        values, goals = self.terms(listed), list[Goal]()
        require_listable(len(terms) * len(values))
        for value, word in _paired(
            values, self._names.words(self._template.text("occurs")), "occurs"
        ):
            count = operation("+", 0, *(term == value for term in terms))
            if INTERVAL.fullmatch(word):
                goals.append(Membership((count,), integer_set(word)))
            else:
                goals.append(count == read_expression(word, self._names))
        if flag(listed, "closed"):
            goals += (any_of(term == value for value in values) for term in terms)
        return all_of(goals)

    def _element(self) -> Goal:
        has_value = self._form("value", "condition") == "value"
        meets = (lambda item: item == self._one("value")) if has_value else self._meets
        if self._template.has("matrix"):
            starts, matrix = (
                ("startRowIndex", "startColIndex"),
                self._template.element.find("matrix"),
            )
            rows = self._matrix(" ".join(starts))
            pairs = _paired(starts, self._indexes(), "index")
            return meets(element(rows, *(index - _start(matrix, start) for start, index in pairs)))
        listed = self._template.child("list", "startIndex")
        items = self.terms(listed, by_position=True)
        if not self._template.has("index"):
            return any_of(map(meets, items))
        ((_, index),) = _paired([listed], self._indexes(), "index")
        return meets(element(items, index - _start(listed) if _start(listed) else index))

    def _indexes(self) -> Terms:
        index = self._template.child("index", "rank")
        if index.get("rank", "any") != "any":
            raise ValueError(f"an <index> of rank {index.get('rank')} is not supported")
        return self.terms(index)

    def _channel(self) -> Goal:
        lists = [
            (self.terms(each, by_position=True), _start(each)) for each in self._lists("startIndex")
        ]
        if len(lists) > 2 - self._template.has("value") or len(lists[0][0]) > len(lists[-1][0]):
            raise ValueError(
                "<channel> takes one list, a list and a value, or a list and a longer or equal one"
            )
        if self._template.has("value"):
            (bits, start), value = lists[0], self._one("value")
            links = ((bit == 1) == (value == at) for at, bit in enumerate(bits, start))
            return all_of(links, value >= start, value < start + len(bits))
        (forth, forth_start), (back, back_start) = lists[0], lists[-1]
        return meanings.channel(forth, back, forth_start=forth_start, back_start=back_start)

    def _regular(self) -> Goal:
        word, text = self.terms("list"), self._template.text
        if not word:
            raise ValueError("the <list> of <regular> is empty")
        transition = self._automaton(text("transitions"))
        return meanings.regular(
            word, transition=transition, start=text("start"), finals=text("final").split()
        )

    def _read_automaton(self, text: str) -> Relation:
        rows = _tuples(text)
        if any(len(row) != 3 for row in rows):
            raise ValueError("each transition must look like (state,0,next)")
        steps = [(old, integer_set(values), new) for old, values, new in rows]
        require_listable(sum(values.size for _, values, _ in steps))
        labels = [(old, value, new) for old, values, new in steps for value in values.to_list()]
        return Relation("transition", labels)

    def _instantiation(self) -> Goal:
        pairs = _paired(
            self.terms("list"), self._names.words(self._template.text("values")), "values"
        )
        return all_of(
            term == read_expression(word, self._names) for term, word in pairs if word != "*"
        )


def _paired(items: Sequence[A], others: Sequence[B], tag: str) -> list[tuple[A, B]]:
    if len(items) != len(others):
        raise ValueError(f"<{tag}> needs {len(items)} items here, and has {len(others)}")
    return list(zip(items, others, strict=True))


def _require_equal_lengths(lists: Sequence[Sequence[Expression]]) -> None:
    if len(set(map(len, lists))) > 1:
        raise ValueError("these lists must have one length")


def _tuples(text: str) -> list[list[str]]:
    if _TUPLE.sub("", text).strip():
        raise ValueError(f"expected tuples such as (a,b)(c,d), not {text[:30]!r}")
    return [[cell.strip() for cell in row.split(",")] for row in _TUPLE.findall(text)]


def _start(part: Element | None, attribute: str = "startIndex") -> int:
    return 0 if part is None else int(part.get(attribute, "0"))


def _within(value: Expression, text: str) -> Goal:
    if interval := INTERVAL.fullmatch(text):
        return (value >= int(interval[1])) & (value <= int(interval[2]))
    if members := _SET.fullmatch(text):
        return value.is_in(
            integer_set((members[1] or members[2] or "").replace(",", " ")).listing()
        )
    raise ValueError(
        f"in and notin take a range such as 2..5 or a set such as {{1,3}}, not {text!r}"
    )
