"""An instance from top to bottom: variables, constraints with their groups, and the objective."""

import os
from collections.abc import Iterator
from pathlib import Path

from solver.language.functions import maximum, minimum
from solver.language.nodes import Expression, Goal, operation
from solver.queries import Query, query
from solver.xcsp3.constraints import ConstraintReader
from solver.xcsp3.document import Element, MisreadError, Template, allow, at, flag, parse
from solver.xcsp3.expressions import read_expression
from solver.xcsp3.names import Names, require_listable

MOST_BLOCK_NESTING = 100


def read_xcsp3(path: str | os.PathLike[str]) -> Query:
    """The query of an XCSP3-core file, plain or .lzma or .xz, with the file's own names.

    It raises ValueError, with the line, for a malformed file or one that uses anything else.
    """
    try:
        return _instance(parse(Path(path)))
    except MisreadError as error:
        raise ValueError(f"{path}: {error}") from None


def _instance(root: Element) -> Query:
    names, goals = Names(), list[Goal]()
    with at(root):
        if root.tag != "instance" or root.get("format", "XCSP3") != "XCSP3":
            raise ValueError('an XCSP3 file starts with <instance format="XCSP3" type="CSP">')
        if root.get("type", "CSP") not in ("CSP", "COP"):
            raise ValueError(f"instances of type {root.get('type')} are not supported")
        # Annotations only advise the search, and the specification lets a solver ignore them.
        allow(root, "format type", "variables constraints objectives annotations")
        if root.find("variables") is None:
            raise ValueError("the instance has no <variables>")
    for section in root.iterchildren("variables"):
        with at(section):
            allow(section, children="var array")
        for declaration in section:
            with at(declaration):
                names.declare(declaration)
    for section in root.iterchildren("constraints"):
        goals += _block(section, names, 0)
    asked = query(*names.variables.values(), *goals)
    for section in root.iterchildren("objectives"):
        with at(section):
            allow(section, children="minimize maximize")
        for objective in section:
            with at(objective):
                if asked.objective is not None:
                    raise ValueError("more than one objective is not supported")
                aim = asked.minimizing if objective.tag == "minimize" else asked.maximizing
                asked = aim(_objective(objective, names))
    return asked


def _block(block: Element, names: Names, depth: int) -> Iterator[Goal]:
    with at(block):
        allow(block, children=None)
        if depth > MOST_BLOCK_NESTING:
            raise ValueError(f"blocks may nest at most {MOST_BLOCK_NESTING} deep")
    for element in block:
        with at(element):
            if element.tag == "block":
                yield from _block(element, names, depth + 1)
            elif element.tag in ("group", "slide"):
                yield from _repeated(element, names)
            else:
                template = Template(element)
                template.bind([])
                yield ConstraintReader(template, names).prepare()()


def _repeated(element: Element, names: Names) -> Iterator[Goal]:
    is_group = element.tag == "group"
    allow(element, "" if is_group else "circular", None)
    sources = element.findall("args" if is_group else "list")
    templates = [child for child in element if child.tag != ("args" if is_group else "list")]
    if len(templates) != 1 or not sources:
        raise ValueError(
            f"<{element.tag}> needs one constraint, and its {'<args>' if is_group else '<list>'}"
        )
    template = Template(templates[0])
    with at(template.element):
        make = ConstraintReader(template, names).prepare()
    if not is_group:
        for arguments in _windows(element, sources, template.parameter_count, names):
            template.bind(arguments)
            yield make()
    for source in sources if is_group else ():
        with at(source):
            allow(source)
            template.bind(names.words(source.text or ""))
            yield make()


def _windows(slide: Element, lists: list[Element], arity: int, names: Names) -> Iterator[list[str]]:
    """The first list sets the number of steps, and each list gives `collect` items at each."""
    tracks = []
    for each in lists:
        allow(each, "offset collect")
        collect = int(each.get("collect", str(arity if len(lists) == 1 else 1)))
        items, offset = names.words(each.text or ""), int(each.get("offset", "1"))
        if offset < 1 or not 1 <= collect <= len(items):
            raise ValueError("a <slide> needs a positive offset, and enough items to collect")
        tracks.append((items, offset, collect))
    items, offset, collect = tracks[0]
    last_start = len(items) - (1 if flag(slide, "circular") else collect)
    steps = last_start // offset + 1
    require_listable(steps * sum(collect for _, _, collect in tracks))
    for step in range(steps):
        yield [
            items[(step * offset + extra) % len(items)]
            for items, offset, collect in tracks
            for extra in range(collect)
        ]


def _objective(element: Element, names: Names) -> Expression:
    kind, template = element.get("type", "expression"), Template(element)
    template.bind([])
    allow(element, "type", "" if kind == "expression" else "list coeffs")
    if kind == "expression":
        return read_expression(template.text(element), names)
    if kind not in ("sum", "product", "minimum", "maximum"):
        raise ValueError(f"objectives of type {kind} are not supported")
    terms = ConstraintReader(template, names).weighted()
    if kind in ("sum", "product"):
        return operation("+", 0, *terms) if kind == "sum" else operation("*", 1, *terms)
    return minimum(terms) if kind == "minimum" else maximum(terms)
