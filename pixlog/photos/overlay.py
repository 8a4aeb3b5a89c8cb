"""Outlines drawn over photos."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from vision import Detection, is_picture_file, list_folder
from vision.appearance import PALETTE, as_image, stretches
from vision.arrays import Pixels
from vision.method import Sketch

_SHEET_CELL = 360
_SHEET_COLUMNS = 5
_CIRCLED_PARTS = 3


def draw_detections(
    pixels: Pixels, detections: Iterable[Detection], names: Sequence[str]
) -> Image.Image:
    """Seen outline is solid, and hidden outline dotted."""
    image = as_image(pixels).convert("RGB")
    pen = ImageDraw.Draw(image)
    width = max(1, round(max(image.size) / 500))
    font = ImageFont.load_default(8 + 4 * width)
    for detection in detections:
        colour = PALETTE[names.index(detection.name) % len(PALETTE)]
        for loop in detection.outline:
            for seen, points in stretches(loop):
                if seen:
                    pen.line(points.ravel().tolist(), colour, width + 1, joint="curve")
                    continue
                along = np.append(0, np.hypot(*np.diff(points, axis=0).T).cumsum())
                for dot in points[np.unique(along // (4 * width + 1), return_index=True)[1]]:
                    pen.circle(dot.tolist(), 0.8 * width, colour)
        label = " ".join(f"{detection.name} {detection.score:.2f}".split())
        corner = detection.box[0], max(0, detection.box[1] - 4 * width - 10)
        pen.text(corner, label, colour, font, stroke_width=1, stroke_fill="black")
    return image


def draw_sketches(sketches: Sequence[Sketch]) -> Image.Image:
    """Each view with its outline, a dot for each essential part, and the best parts' windows."""
    columns = min(len(sketches), _SHEET_COLUMNS)
    rows = -(-len(sketches) // columns)
    sheet = Image.new("RGB", (columns * _SHEET_CELL, rows * _SHEET_CELL), "dimgrey")
    for number, sketch in enumerate(sketches):
        row, column = divmod(number, columns)
        sheet.paste(_drawn_sketch(sketch), (column * _SHEET_CELL, row * _SHEET_CELL))
    return sheet


def _drawn_sketch(sketch: Sketch) -> Image.Image:
    image = as_image(sketch.view.pixels).convert("RGB")
    zoom = (_SHEET_CELL - 4) / max(image.size)
    image = image.resize((round(image.width * zoom), round(image.height * zoom)))
    pen = ImageDraw.Draw(image)
    centres, *loops = (
        [((point.real + 0.5) * zoom, (point.imag + 0.5) * zoom) for point in points.tolist()]
        for points in (sketch.part_centres, *sketch.loops)
    )
    for loop in loops:
        pen.line([*loop, loop[0]], PALETTE[1], 2)
    for rank, centre in enumerate(centres):
        pen.circle(centre, 2, PALETTE[0])
        if rank < _CIRCLED_PARTS:
            pen.circle(centre, 4, PALETTE[3])
            pen.circle(centre, sketch.part_radius * zoom, outline=PALETTE[3])
    pen.text((4, 4), sketch.view.source, "white", stroke_width=1, stroke_fill="black")
    return image


def photos_in(folder: Path) -> list[Path]:
    """The folder's pictures, without the drawings that --draw may have put there."""
    pictures = filter(is_picture_file, list_folder(folder))
    return [path for path in pictures if not re.search(r"\.outlines(-\d+)?\.png$", path.name)]


def drawing_paths(folder: Path, stems: Sequence[str], inputs: Iterable[Path]) -> list[Path]:
    """A PNG file in the folder for each stem. No two are one file, and none is an input."""
    taken = {str(path.resolve()).casefold() for path in inputs}
    paths = []
    for stem in stems:
        safe = "".join(letter if letter.isalnum() or letter in " .-_" else "_" for letter in stem)
        path, copy = folder / f"{safe}.outlines.png", 1
        while str(path.resolve()).casefold() in taken:
            copy += 1
            path = folder / f"{safe}.outlines-{copy}.png"
        taken.add(str(path.resolve()).casefold())
        paths.append(path)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ValueError(f"cannot make the folder {folder}: {error.strerror}") from None
    return paths
