"""`pixlog solve`."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pixlog.models.files import faults_of, parameter_settings, read_query
from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_line
from pixlog.terminal.progress import working
from solver import Outcome, Query
from solver.comparison import parse_contender
from solver.plain_text import answer_lines, printable, rows_of

_LABELS_REMEMBERED = 2**16


def run_solve(
    path: Path,
    backend: str | None,
    parameters: list[str],
    timeout: float | None,
    *,
    limit: int | None,
    count: bool,
    as_json: bool,
) -> bool:
    """Print the answers, up to limit, or their count. Return False after a timeout."""
    chosen = None if backend is None else parse_contender(backend)
    settings = parameter_settings(parameters)
    if len(settings) > 1:
        raise ValueError("solve takes one value for each --param; compare takes several")
    with working("Reading"):
        query = read_query(path, settings[0])
    solver, options = chosen or (query.backend, query.options)
    query = query.using(solver, timeout=query.timeout if timeout is None else timeout, **options)
    if query.objective and (count or limit != 1):
        notice("The objective is left aside: these are all the answers, good and bad.")
    with faults_of(path):
        if count or limit == 1:
            outcome = _print_one(query, count=count, as_json=as_json)
        elif as_json:
            outcome = _print_many_as_json(query, limit)
        else:
            return _stream(query, limit)
    if outcome.status == "timeout":
        notice(f"Timed out after {query.timeout:g} s; raise --timeout, or try another --backend.")
    return outcome.status != "timeout"


def _print_one(query: Query, *, count: bool, as_json: bool) -> Outcome:
    with working("Counting" if count else "Solving"):
        outcome = query.run(limit=0 if count else 1, count=count)
    if as_json:
        _print_json(outcome, [json.dumps(dict(each), default=str) for each in outcome.answers])
        return outcome
    if count and outcome.count is not None:
        print_line(str(outcome.count))
    elif outcome.status == "unsat":
        print_line("There is no answer.")
    for lines in map(answer_lines, outcome.answers):
        width = max((len(name) for name, _ in lines), default=0)
        for line in [f"{name:{width}} = {labels}" for name, labels in lines] or ["yes"]:
            print_line(line)
    if outcome.objective is not None:
        quality = "optimal" if outcome.status == "optimal" else "the best found, not proved optimal"
        print_line(f"Objective {outcome.objective}: {quality}.")
    return outcome


def _stream(query: Query, limit: int | None) -> bool:
    """An answer a line, as each is found."""
    rows = rows_of(variable.name for variable in query.variables)
    cells = (f"{_literal(printable(row))} ={' %s' * len(members)}" for row, members in rows)
    line = _Template((", ".join(cells) or "yes") + "\n", lambda label: printable(str(label)))
    printed = 0
    try:
        with ExitStack() as progress:
            progress.enter_context(working("Solving"))
            for answers in _answer_arrays(query, limit):
                if sys.stdout.isatty() or not sys.stdout.seekable():
                    progress.close()  # It would break up lines that reach the screen.
                sys.stdout.write(line.filled(answers))
                sys.stdout.flush()
                printed += len(answers)
    except TimeoutError:
        notice(f"Timed out after {query.timeout:g} s and {printed:,} answers; there may be more.")
        return False
    if printed == 0:
        print_line("There is no answer.")
    elif printed == limit:
        notice(f"Stopped at the limit of {limit:,}.")
    else:
        notice(f"{printed:,} in all.")
    return True


def _print_many_as_json(query: Query, limit: int | None) -> Outcome:
    """Nothing is printed until the search ends, so that Ctrl-C leaves no half of an object."""
    keys = (_literal(json.dumps(variable.name)) for variable in query.variables)
    members = ", ".join(f"{key}: %s" for key in keys)
    template = _Template(f", {{{members}}}", lambda label: json.dumps(label, default=str))
    outcome, pieces, found = Outcome(), list[str](), 0
    with working("Solving"), suppress(TimeoutError):
        for answers in _answer_arrays(query, limit):
            pieces.append(template.filled(answers)[0 if found else len(", ") :])
            found += len(answers)
        outcome = Outcome("sat" if found else "unsat", count=None if found == limit else found)
    _print_json(outcome, pieces)
    return outcome


def _print_json(outcome: Outcome, answer_pieces: list[str]) -> None:
    head = {"status": outcome.status, "objective": outcome.objective, "count": outcome.count}
    sys.stdout.writelines([json.dumps(head)[:-1], ', "answers": [', *answer_pieces, "]}\n"])


def _answer_arrays(query: Query, limit: int | None) -> Iterator[NDArray[Any]]:
    with closing(query.batches()) as batches:
        for batch in batches:
            if len(answers := batch.array()[:limit]):
                yield answers
            if limit is not None and not (limit := limit - len(answers)):
                return


class _Template:
    """Text with a %s for each variable. Filling it for a whole array is far quicker than a loop."""

    def __init__(self, text: str, written: Callable[[Any], str]) -> None:
        self._text, self._written = text, lru_cache(_LABELS_REMEMBERED, typed=True)(written)

    def filled(self, answers: NDArray[Any]) -> str:
        labels = answers.ravel().tolist()
        cells = tuple(map(self._written, labels) if answers.dtype == object else labels)
        return self._text * len(answers) % cells


def _literal(text: str) -> str:
    return text.replace("%", "%%")
