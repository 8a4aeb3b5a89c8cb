"""The first half of `pixlog demo`: half-hidden letters, recalled on three backends."""

from string import ascii_uppercase
from time import perf_counter
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from rich import box
from rich.table import Table

from pixlog.pictures.drawing import Easel, Panel
from pixlog.pictures.labelling import Labelling
from pixlog.terminal.output import standard_output
from pixlog.terminal.progress import working
from solver.association import Memory, Recall
from vision.arrays import Mask
from vision.picture import Levels

_SIDE = 16
_BACKENDS = ("native", "cpsat", "dfs")
_REFERENCE = "dfs"
_HALVES = {"lower": np.s_[_SIDE // 2 :], "upper": np.s_[: _SIDE // 2]}


class _Run(NamedTuple):
    results: list[Recall]
    seconds: float


def recall_letters() -> bool:
    """Print the demo, and return whether all the backends agreed."""
    letters = {letter: _draw(letter) for letter in ascii_uppercase}
    memory = Memory(letters)
    cases = [(letter, half) for letter in letters for half in _HALVES]
    masks = [_hiding(half) for _, half in cases]
    cues = [letters[letter] * known for (letter, _), known in zip(cases, masks, strict=True)]
    with working("Recalling"):
        runs = {backend: _timed(memory, cues, masks, backend) for backend in _BACKENDS}

    console = standard_output()
    easel = Easel(console, Labelling(), letters.values())
    console.print(f"{len(letters)} letters are stored. Each cue hides half of one.", end="\n\n")
    results = runs["native"].results
    least_certain = min(range(len(cases)), key=lambda number: results[number].known.sum())
    shown = [cases.index(case) for case in (("P", "upper"), ("X", "lower"), ("G", "lower"))]
    shown.append(least_certain)
    easel.print([Panel("Cue", cues[number], masks[number]) for number in shown])
    easel.print([_result_panel(results[number]) for number in shown])
    console.print(easel.legend, style="dim")
    console.print("Recall fills in only what all the fitting letters share.")

    expected = runs[_REFERENCE].results
    agreeing = {name: sum(map(_same, run.results, expected)) for name, run in runs.items()}
    console.print(_comparison(runs, agreeing))
    agreed = all(count == len(cases) for count in agreeing.values())
    console.print("All backends agree." if agreed else "The backends disagree.", style="bold")
    return agreed


def _draw(letter: str) -> Levels:
    canvas = Image.new("L", (_SIDE, _SIDE), "white")
    pen = ImageDraw.Draw(canvas)
    pen.fontmode = "1"
    pen.text((_SIDE / 2, _SIDE - 2), letter, "black", ImageFont.load_default(_SIDE), anchor="ms")
    return np.asarray(canvas)


def _hiding(half: str) -> Mask:
    known = np.ones((_SIDE, _SIDE), bool)
    known[_HALVES[half]] = False
    return known


def _timed(memory: Memory, cues: list[Levels], masks: list[Mask], backend: str) -> _Run:
    memory.recall(cues[0], masks[0], backend=backend)  # Loading is not part of the time.
    start = perf_counter()
    results = [memory.recall(*pair, backend=backend) for pair in zip(cues, masks, strict=True)]
    return _Run(results, (perf_counter() - start) / len(cues))


def _result_panel(result: Recall) -> Panel:
    return Panel(" or ".join(map(str, result.names)), result.image, result.known)


def _same(one: Recall, other: Recall) -> bool:
    same_pixels = np.array_equal(one.image, other.image) and np.array_equal(one.known, other.known)
    return one.names == other.names and same_pixels


def _comparison(runs: dict[str, _Run], agreeing: dict[str, int]) -> Table:
    table = Table("Backend", box=box.SIMPLE_HEAD)
    for heading in (f"Same as {_REFERENCE}", "ms a recall", "Time against the best"):
        table.add_column(heading, justify="right")
    best = min(run.seconds for run in runs.values())
    for backend, (results, seconds) in runs.items():
        agreement = f"{agreeing[backend]} of {len(results)}"
        table.add_row(backend, agreement, f"{seconds * 1000:.3f}", f"{seconds / best:,.0f}x")
    return table
