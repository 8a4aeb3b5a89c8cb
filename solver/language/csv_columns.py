"""The columns of a CSV file, however a person or a spreadsheet saved it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, compress, islice, pairwise
from operator import not_
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver.labels import LARGEST_INTEGER

Converter = Callable[[str], Hashable]
Row = list[str]

_SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 200
_AS_ZEROS = str.maketrans("123456789", "0" * 9)
_TOTAL = re.compile(r"(grand )?totals?:?|sum:", re.IGNORECASE)
_NUMERAL = re.compile(r"[-+]?[$€£¥]?\s?\d[\d.,\s]*(e[-+]?\d+)?[$€£¥%]?", re.IGNORECASE)
# Integers that round-trip, each followed by the one character that no cell can hold.
_INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,99}+)\0)*+")


class Column(NamedTuple):
    name: str
    cells: Sequence[Hashable] | NDArray[np.int64]
    misorders_numbers: bool = False
    """Whether it was left as text, but looks like numbers whose order as text is another."""


def read_columns(
    path: Path,
    types: Mapping[str, Converter],
    header: bool | None,
    separator: str | None,
    encoding: str,
) -> list[Column]:
    try:
        text = path.read_text(encoding=encoding)
    except UnicodeError:
        raise ValueError(
            f"{path} is not {encoding} text; save it as UTF-8, or pass encoding=, such as 'cp1252'"
        ) from None
    if "\0" in text:
        raise ValueError(f"{path} is not {encoding} text; if it is UTF-16, pass encoding='utf-16'")
    try:
        return _typed_columns(Sheet(text, separator), types, header)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from None


class Sheet:
    """The cells below any title, without the rows and columns that are wholly blank."""

    def __init__(self, text: str, separator: str | None) -> None:
        self._text = text
        self._separator = separator or _find_separator(text)
        rows = _filled(_reader(text, self._separator), self._separator)
        top = list(islice(rows, _SAMPLE_ROWS))
        self._titles = _count_titles(top)
        lengths, cells = [], []
        for row in chain(top[self._titles :], rows):
            lengths.append(len(row))
            cells += row
        width = min(lengths, default=0)
        if width * len(lengths) < len(cells):
            cells = self._trimmed(cells, lengths, width)
        columns = (list(map(str.strip, cells[at::width])) for at in range(width))
        self.columns = [column for column in columns if any(column)]

    def _trimmed(self, cells: list[str], lengths: list[int], width: int) -> list[str]:
        """The first cells of each row, given that the others are blank."""
        kept = []
        for start, stop in pairwise(accumulate(lengths, initial=0)):
            kept += cells[start : start + width]
            if "".join(cells[start + width : stop]).strip():
                usual = Counter(lengths).most_common(1)[0][0]
                odd = next(number for number, length in enumerate(lengths) if length != usual)
                raise ValueError(
                    f"line {self.line_of(odd)} has {lengths[odd]} cells, and most have {usual}; "
                    "complete the row, or quote a cell that holds the separator"
                )
        return kept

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
    filled = [sum(map(bool, map(str.strip, row))) for row in rows]
    if 2 * filled.count(1) > len(filled):
        return 0
    return next((at for at, count in enumerate(filled) if count > 1 or not rows[at][0].strip()), 0)


def _typed_columns(
    sheet: Sheet, types: Mapping[str, Converter], header: bool | None
) -> list[Column]:
    columns = sheet.columns
    if header is None:
        _require_plain_table(sheet)
    skipped = int(header is not False)
    names = [column[0] if skipped else str(at) for at, column in enumerate(columns)]
    converters = {str(name).strip().casefold(): converter for name, converter in types.items()}
    if missing := converters.keys() - {name.casefold() for name in names}:
        raise ValueError(f"there is no column {min(missing)!r}; it has {', '.join(names)}")
    typed = []
    for name, column in zip(names, columns, strict=True):
        cells = column[skipped:]
        convert = converters.get(name.casefold())
        if convert is None:
            typed.append(_guessed(name, cells))
            continue
        labels = {}
        for cell in dict.fromkeys(cells):
            try:
                labels[cell] = convert(cell)
            except (ValueError, ArithmeticError):
                line, kind = sheet.line_of(skipped + cells.index(cell)), convert.__name__
                raise ValueError(f"line {line}: {name} is {cell!r}, which is no {kind}") from None
        typed.append(Column(name, list(map(labels.__getitem__, cells))))
    return typed


def _guessed(name: str, cells: list[str]) -> Column:
    if not _all_integers(cells):
        return Column(name, cells, _misorders_numbers(cells))
    numbers = np.fromstring(" ".join(cells), np.int64, sep=" ")  # It clips those past 64 bits.
    fits = ((numbers >= -LARGEST_INTEGER) & (numbers <= LARGEST_INTEGER)).all()
    return Column(name, numbers if fits else list(map(int, cells)))


def _misorders_numbers(cells: list[str]) -> bool:
    """Text keeps the order of numbers only if they are all laid out alike, as 007 and 120 are."""
    sample = cells[:_SAMPLE_ROWS]
    if 2 * sum(map(bool, map(_NUMERAL.fullmatch, sample))) <= len(sample):
        return False
    layout, *others = set("\0".join(cells).translate(_AS_ZEROS).split("\0"))
    return bool(others) or "-" in layout or "e" in layout.lower()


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
