"""Pictures in the terminal: coloured half blocks, or plain characters without colour."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.console import Console
from rich.style import Style
from rich.table import Table
from rich.text import Text

from pixlog.pictures.labelling import Labelling
from solver.plain_text import printable
from vision.arrays import Mask
from vision.picture import Levels

Shades: TypeAlias = NDArray[np.float64]

_MOST_SIDE = 36
_NARROW = 10
_GAP = 3
_DARK_TO_LIGHT = "#%*+=-:."
_UNKNOWN_MARK = "?"
_DIFFERENCE_MARK = "X"
_DIFFERENCE_COLOUR = (1, 0, 0)
_UNKNOWN_COLOURS = np.array([(70, 120, 200), (95, 145, 220)])


@dataclass(frozen=True, eq=False)
class Panel:
    """An image of labels, with lines of text above and below it."""

    title: str
    image: Levels
    known: Mask | None = None
    caption: str = ""
    marked: Mask | None = None


class Easel:
    """Draws images with the contrast of some stored ones stretched to black and white."""

    def __init__(self, console: Console, labelling: Labelling, stored: Iterable[Levels]) -> None:
        self._console = console
        self._labelling = labelling
        ranges = [
            (int(colour.min()), int(colour.max())) for colour in map(labelling.colour, stored)
        ]
        low, high = min(low for low, _ in ranges), max(high for _, high in ranges)
        self._black, self._white = (low, high) if low < high else (0, labelling.white)
        colourful = console.color_system is not None and not console.no_color
        self._in_colour = colourful and not console.options.ascii_only

    @property
    def legend(self) -> str:
        if self._in_colour:
            return "Unknown pixels are chequered blue."
        return f"{_DARK_TO_LIGHT[0]} is dark, {_DARK_TO_LIGHT[-1]} light and ? unknown."

    @property
    def mark(self) -> str:
        return "red" if self._in_colour else _DIFFERENCE_MARK

    def print(self, panels: Sequence[Panel]) -> None:
        """Side by side, in as many rows as the terminal's width needs."""
        drawn = [self._draw(panel) for panel in panels]
        lines = (line for text in drawn for line in text.split())
        width = min(max(line.cell_len for line in lines), self._console.width)
        per_row = max(1, (self._console.width + _GAP) // (width + _GAP))
        for start in range(0, len(drawn), per_row):
            row = Table.grid(padding=(0, _GAP))
            for _ in drawn[start : start + per_row]:
                row.add_column(width=width, overflow="fold")
            row.add_row(*drawn[start : start + per_row])
            self._console.print(row)
            self._console.print()

    def _draw(self, panel: Panel) -> Text:
        known = np.ones(panel.image.shape, bool) if panel.known is None else panel.known
        levels = self._labelling.colour(panel.image).astype(np.float64)
        shades = ((levels - self._black) / (self._white - self._black)).clip(0, 1)
        marked = np.zeros(known.shape, bool) if panel.marked is None else panel.marked
        layers, known = _reduced(
            np.dstack([shades, marked]), known, min(_MOST_SIDE, self._console.width)
        )
        shades, marked = layers[..., :-1], layers[..., -1] > 0
        if self._in_colour:
            lines = _half_blocks(
                np.where(marked[..., np.newaxis], _DIFFERENCE_COLOUR, shades), known
            )
        else:
            lines = _characters(shades, known, marked)
        caption = [Text(panel.caption, "dim")] if panel.caption else []
        return Text("\n").join([Text(printable(panel.title), "bold"), *lines, *caption])


def _reduced(shades: Shades, known: Mask, most_side: int) -> tuple[Shades, Mask]:
    """Means over square blocks. A block is known if most of it is."""
    step = math.ceil(max(known.shape) / most_side)

    def block_sums(values: Shades) -> Shades:
        for axis in (0, 1):
            values = np.add.reduceat(values, np.arange(0, values.shape[axis], step), axis=axis)
        return values

    weights = known[..., np.newaxis].astype(np.float64)
    known_counts = block_sums(weights)
    mostly_known = 2 * known_counts > block_sums(np.ones_like(weights))
    return block_sums(shades * weights) / np.maximum(known_counts, 1), mostly_known[..., 0]


def _characters(shades: Shades, known: Mask, marked: Mask) -> Iterator[Text]:
    ranks = np.rint(shades.mean(axis=-1) * (len(_DARK_TO_LIGHT) - 1)).astype(int)
    marks = np.where(known, np.array(list(_DARK_TO_LIGHT))[ranks], _UNKNOWN_MARK)
    marks[marked] = _DIFFERENCE_MARK
    repeats = 2 if known.shape[1] <= _NARROW else 1
    return (Text("".join(row)) for row in marks.repeat(repeats, axis=1))


def _half_blocks(shades: Shades, known: Mask) -> Iterator[Text]:
    chequers = _UNKNOWN_COLOURS[np.indices(known.shape).sum(axis=0) % 2]
    colours = np.where(known[..., np.newaxis], np.rint(shades * 255), chequers)
    if max(known.shape) <= _NARROW:
        colours = colours.repeat(2, axis=0).repeat(2, axis=1)
    rows = [[Color.from_rgb(*pixel) for pixel in row] for row in colours.tolist()]
    for top in range(0, len(rows), 2):
        below = rows[top + 1] if top + 1 < len(rows) else [None] * len(rows[top])
        pairs = zip(rows[top], below, strict=True)
        yield Text.assemble(*(("▀", Style(color=upper, bgcolor=lower)) for upper, lower in pairs))
