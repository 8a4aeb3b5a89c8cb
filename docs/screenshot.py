"""Redraws screenshot.svg from a real run: python docs/screenshot.py"""

import io
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console, Group
from rich.table import Table
from rich.terminal_theme import MONOKAI
from rich.text import Text

DOCS = Path(__file__).resolve().parent
PREPARATION = [
    "examples/sample_files.py",
    "-m pixlog teach samples/teach -o parts.model",
    "-m pixlog index parts.model samples/scenes",
]
LEFT = ["pixlog recall letters torn.png"]
RIGHT = [
    "pixlog compare queens.py --param n=10 --count",
    "pixlog query 'count(washer)>=2'",
    "pixlog query 'bolt=1 & washer=0' --count",
]
WIDTHS = 40, 80

# rich's own template loads a font from the web.
TEMPLATE = """\
<svg viewBox="0 0 {terminal_width} {terminal_height}" xmlns="http://www.w3.org/2000/svg">
<style>
text {{ font: {char_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace }}
{styles}
</style>
<defs>{lines}</defs>
<rect width="100%" height="100%" rx="12" fill="#0c0c0c"/>
<g shape-rendering="crispEdges">{backgrounds}{matrix}</g>
</svg>
"""
HALF_BLOCKS = re.compile(r'<text (class="\S+" x="\S+") y="(\S+)" textLength="(\S+)"[^>]*>▀+</text>')
BASELINE, HALF_LINE = 18.5, 12.2


def rectangle(match):
    """A font's half blocks would leave seams between the pixels."""
    start, y, width = match.groups()
    return f'<rect {start} y="{float(y) - BASELINE:g}" width="{width}" height="{HALF_LINE}"/>'


def run(arguments, folder, width=80):
    terminal = {
        "FORCE_COLOR": "1",
        "COLORTERM": "truecolor",
        "TERM": "xterm",
        "COLUMNS": f"{width}",
    }
    return subprocess.run(
        [sys.executable, *shlex.split(arguments)],
        cwd=folder,
        env=os.environ | terminal,
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout


def session(commands, folder, width):
    for command in commands:
        yield Text(f"$ {command}", "bold green")
        yield Text.from_ansi(run(f"-m {command}", folder, width))


with TemporaryDirectory() as folder:
    shutil.copytree(DOCS.parent / "examples", Path(folder, "examples"))
    for arguments in PREPARATION:
        run(arguments, folder)
    samples = Path(folder, "samples")
    shutil.copy(Path(folder, "examples", "queens.py"), samples)
    shutil.move(Path(folder, "photos.db"), samples)
    screen = Table.grid(padding=(1, 2), pad_edge=True)
    screen.add_row(
        Group(*session(LEFT, samples, WIDTHS[0])), Group(*session(RIGHT, samples, WIDTHS[1]))
    )

console = Console(file=io.StringIO(), record=True, width=sum(WIDTHS) + 6)
console.print(screen)
svg = console.export_svg(theme=MONOKAI, code_format=TEMPLATE, unique_id="t")
(DOCS / "screenshot.svg").write_text(HALF_BLOCKS.sub(rectangle, svg), encoding="utf-8")
