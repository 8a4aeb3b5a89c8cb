"""The columns of a CSV file, however a person or a spreadsheet saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress, islice
from operator import itemgetter, not_
from pathlib import Path

Converter = Callable[[str], Hashable]
Row = list[str]

_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 200
_TOTAL = re.compile(r"(grand )?totals?:?|sum:", re.IGNORECASE)
# Integers that round-trip, each followed by the one character that no cell can hold.
_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,99}+)\0)*+")


def read_columns(
    path: Path,
    types: Mapping[str, Converter],
    header: bool | None,
    separator: str | None,
    encoding: str,
) -> list[Sequence[Hashable]]:
    with open_sheet(path, separator, encoding) as sheet:
        return _typed_columns(sheet, types, header)


@contextmanager
def open_sheet(path: Path, separator: str | None, encoding: str) -> Iterator["Sheet"]:
    """A ValueError raised while it is open gains the file's name."""
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text; save it as UTF-8, or pass encoding=, such as 'cp1252'"
        ) from None
    if "\0" in text:
        raise ValueError(f"{path} is not {encoding} text; if it is UTF-16, pass encoding='utf-16'")
    try:
        yield Sheet(text, separator)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


class Sheet:
    """The cells below any title, without the rows and columns that are wholly blank."""

    def __init__(self, text: str, separator: str | None) -> None:
        self._text = text
        self._separator = separator or _find_separator(text)
        rows = list(_filled(_reader(text, self._separator), self._separator))
        self._titles = _count_titles(rows)
        del rows[: self._titles]
        widths = set(map(len, rows))
        width = min(widths, default=0)
        if len(widths) > 1 and any(cell.strip() for row in rows for cell in row[width:]):
            usual = Counter(map(len, rows)).most_common(1)[0][0]
            odd = next(number for number, row in enumerate(rows) if len(row) != usual)
            raise ValueError(
                f"line {self.line_of(odd)} has {len(rows[odd])} cells, and most have {usual}; "
                "complete the row, or quote a cell that holds the separator"
            )
        columns = (list(map(str.strip, map(itemgetter(at), rows))) for at in range(width))
        self.columns = [column for column in columns if any(column)]

    def line_of(self, row: int) -> int:
        reader = _reader(self._text, self._separator)
        next(islice(_filled(reader, self._separator), self._titles + row, None))
        return int(reader.line_num)  # type: ignore[attr-defined]


def _reader(text: str, separator: str, *, strict: bool = True) -> Iterator[Row]:
    lines = io.StringIO(text)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _filled(rows: Iterator[Row], separator: str) -> Iterator[Row]:
    blanks = "", "sep=", f"sep={separator}"
    return (row for row in rows if "".join(row).strip() not in blanks)


def _find_separator(text: str) -> str:
    """The separator that splits the most rows into equally many cells."""
    support = {}
    for separator in _SEPARATORS:
        rows = list(
            islice(_filled(_reader(text, separator, strict=False), separator), _SAMPLE_ROWS)
        )
        widths = Counter(len(row) for row in rows if len(row) > 1)
        if 2 * widths.total() >= len(rows) > 0:
            support[separator] = max(widths.values())
    best = [separator for separator in support if support[separator] == max(support.values())]
    if len(best) > 1:
        raise ValueError(f"both {best[0]!r} and {best[1]!r} could separate cells; pass separator=")
    return best[0] if best else ","


def _count_titles(rows: Sequence[Row]) -> int:
    """Titles are the leading rows that fill only their first cell, above wider ones."""
    filled = [sum(map(bool, map(str.strip, row))) for row in rows[:_SAMPLE_ROWS]]
    if 2 * filled.count(1) > len(filled):
        return 0
    return next((at for at, count in enumerate(filled) if count > 1 or not rows[at][0].strip()), 0)


def _typed_columns(
    sheet: Sheet, types: Mapping[str, Converter], header: bool | None
) -> list[Sequence[Hashable]]:
    columns = sheet.columns
    if header is None:
        _require_plain_table(sheet)
    skipped = int(header is not False)
    names = [column[0] if skipped else str(at) for at, column in enumerate(columns)]
    converters = {str(name).strip().casefold(): converter for name, converter in types.items()}
    if missing := converters.keys() - {name.casefold() for name in names}:
        raise ValueError(f"there is no column {min(missing)!r}; it has {', '.join(names)}")
    typed: list[Sequence[Hashable]] = []
    for name, column in zip(names, columns, strict=True):
        cells = column[skipped:]
        convert = converters.get(name.casefold())
        if convert is None:
            typed.append(list(map(int, cells)) if _all_integers(cells) else cells)
            continue
        labels = {}
        for cell in dict.fromkeys(cells):
            try:
                labels[cell] = convert(cell)
            except (ValueError, ArithmeticError):
                line, kind = sheet.line_of(skipped + cells.index(cell)), convert.__name__
                raise ValueError(f"line {line}: {name} is {cell!r}, which is no {kind}") from None
        typed.append(list(map(labels.__getitem__, cells)))
    return typed


def _require_plain_table(sheet: Sheet) -> None:
    """Refuse a sheet whose first or last rows would give wrong facts if taken at face value."""
    columns = sheet.columns
    if any(len(column) > 1 and _all_integers(column) for column in columns):
        raise ValueError(
            f"line {sheet.line_of(0)} looks like data, not a header; "
            "pass header=False, or header=True if it is one"
        )
    long = [column for column in columns if len(column) > 3]
    with_digit = [any(map(str.isdigit, column[1])) for column in long]
    if any(_all_integers(each[2:]) for each in compress(long, map(not_, with_digit))) and not any(
        _all_integers(each[2:]) for each in compress(long, with_digit)
    ):
        odd, kind = 1, "a second header or a row of units"
    elif columns and len(columns[0]) > 2 and _TOTAL.fullmatch(columns[0][-1]):
        odd, kind = len(columns[0]) - 1, "a row of totals"
    else:
        return
    raise ValueError(
        f"line {sheet.line_of(odd)} looks like {kind}; delete it, or pass header=True if it is data"
    )


def _all_integers(cells: Sequence[str]) -> bool:
    # A column of text nearly always shows in its first cells, which spares joining the rest.
    parts = cells[:_SAMPLE_ROWS], cells[_SAMPLE_ROWS:]
    return all(_INTEGERS.fullmatch("\0".join(part) + "\0") for part in parts if part)
