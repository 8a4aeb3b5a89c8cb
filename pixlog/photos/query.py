"""`pixlog query`, from an expression to a table, paths, JSON, CSV or a gallery."""

import os
import sys
from collections import Counter
from pathlib import Path

from rich.console import Console

from pixlog.saving import is_same_file, require_folder_for, saving
from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_csv, print_json, print_line, standard_output
from pixlog.terminal.progress import progress_bar
from retrieval import Index, Matches, Photo, QueryError
from solver.plain_text import printable
from solver.rendering import table
from vision.detection import photo_summary

_MOST_ROWS = 200
_CONTEXT = 35


def run_query(expression: str, database: Path, form: str, page: Path | None) -> None:
    """form is count, json, csv, html or table."""
    if page is not None:
        _require_free(page, database)
    console = standard_output()
    with Index(database) as index:
        try:
            if form == "count":
                print_line(str(index.count(expression)))
                return
            matches = index.search(expression)
        except QueryError as error:
            if error.column and sys.stderr.isatty():
                _point_at(expression, error.column)
            raise
        if page is not None:
            _save_gallery(expression, matches, index, page)
            print_line(f"Saved {page}: {_total(matches)}.")
        elif form == "json":
            for photo in matches:
                print_json(photo_summary(photo, photo.detections))
        elif form == "csv":
            rows = ([os.fspath(each), len(each.detections), _contents(each)] for each in matches)
            print_csv(["photo", "objects", "found"], rows)
        elif console.is_terminal:
            print_matches(console, matches)
        else:
            _print_paths(matches)


def print_matches(
    console: Console, matches: Matches, most_rows: int = _MOST_ROWS, base: Path | None = None
) -> None:
    """Paths under base, by default the current folder, are shown from there."""
    base = base or Path.cwd()
    rows = [
        [
            str(photo.path.relative_to(base) if photo.path.is_relative_to(base) else photo.path),
            _contents(photo),
        ]
        for photo in matches[:most_rows]
    ]
    if rows:
        console.print(table(["Photo", "Objects"], rows))
        console.print()
    more = f"; these are the first {most_rows}" if len(matches) > most_rows else ""
    console.print(f"{_total(matches).capitalize()}{more}.")


def _total(matches: Matches) -> str:
    return {0: "no photo matches", 1: "1 photo matches"}.get(
        len(matches), f"{len(matches):,} photos match"
    )


def _contents(photo: Photo) -> str:
    counts = Counter(detection.name for detection in photo.detections)
    return ", ".join(f"{count} {name}" for name, count in sorted(counts.items())) or "nothing found"


def _point_at(expression: str, column: int) -> None:
    start = max(0, column - 1 - _CONTEXT)
    notice(f"  {expression[start : column + _CONTEXT]}")
    notice(" " * (2 + len(printable(expression[start : column - 1]))) + "^")


def _print_paths(matches: Matches) -> None:
    """As the system spells them, for the next program. A control character would split a line."""
    sys.stdout.flush()
    for path in map(os.fspath, matches):
        has_controls = not path.isprintable() and any(
            letter < " " or "\x7f" <= letter <= "\x9f" for letter in path
        )
        sys.stdout.buffer.write(os.fsencode((printable(path) if has_controls else path) + "\n"))


def _require_free(page: Path, database: Path) -> None:
    if page.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the gallery is a web page, so give {page} the ending .html")
    if is_same_file(page, database):
        raise ValueError(f"{page} is the index; save the gallery under another name")
    require_folder_for(page)


def _save_gallery(expression: str, matches: Matches, index: Index, page: Path) -> None:
    from retrieval.gallery import gallery

    with progress_bar("Making thumbnails") as progress:
        content = gallery(expression, matches, index.names, progress)
    with saving(page) as file:
        file.write(content)
