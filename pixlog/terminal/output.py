"""Results on standard output: reports, JSON and CSV. Users' text stays text in each."""

import csv
import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from solver.plain_text import printable

if TYPE_CHECKING:
    from rich.console import Console


def standard_output() -> "Console":
    """Imported late, since a command that prints only plain lines starts sooner without rich."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False)


def print_line(line: str) -> None:
    sys.stdout.write(printable(line) + "\n")


def print_json(report: object) -> None:
    sys.stdout.write(json.dumps(report) + "\n")


def print_csv(header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_inert, row) for row in rows)


def _inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(cell, str):
        return cell
    return "'" + printable(cell) if cell.startswith(("=", "+", "-", "@")) else printable(cell)
