"""Matches as one self-contained HTML page, with thumbnails and outlines."""

import base64
import io
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from typing import Any

from jinja2 import Environment
from PIL.Image import Resampling

from retrieval.matches import Matches, Photo
from retrieval.updating import Progress
from vision import Detection, PictureError, read_picture
from vision.appearance import PALETTE, as_image, stretches

MOST_PHOTOS = 2000
_THUMBNAIL_SIDE = 400


def gallery(
    query: str, matches: Matches, names: Sequence[str], progress: Progress | None = None
) -> bytes:
    """A page of the best MOST_PHOTOS, which loads nothing and runs no script."""
    shown, cards = matches[:MOST_PHOTOS], []
    colours = {name: number % len(PALETTE) for number, name in enumerate(names)}
    # Reading a picture changes the warning filters, which threads would restore out of turn.
    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(os.cpu_count()) as pool:
        for card in pool.map(lambda photo: _card(photo, colours), shown):
            cards.append(card)
            if progress:
                progress(len(cards), len(shown))
    source = files("retrieval").joinpath("gallery.html").read_text("utf-8")
    template = Environment(autoescape=True, trim_blocks=True).from_string(source)
    page = template.render(
        query=query, total=len(matches), unjudged=matches.unjudged, cards=cards, palette=PALETTE
    )
    return page.encode(errors="backslashreplace")


def _card(photo: Photo, colours: dict[str, int]) -> dict[str, Any]:
    counts = Counter(detection.name for detection in photo.detections)
    return {
        "path": photo.path,
        "size": photo.size,
        "thumbnail": _thumbnail(photo),
        "counts": [(name, count, colours.get(name, 0)) for name, count in sorted(counts.items())],
        "outlines": [
            (each, colours.get(each.name, 0), list(_lines(each))) for each in photo.detections
        ],
    }


def _thumbnail(photo: Photo) -> str | None:
    """None if the file is out of reach; the outlines are still shown."""
    try:
        image = as_image(read_picture(photo, enough_side=_THUMBNAIL_SIDE).flattened())
    except PictureError:
        return None
    image.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), Resampling.HAMMING)
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=70)
    return base64.b64encode(encoded.getvalue()).decode()


def _lines(detection: Detection) -> Iterator[tuple[bool, str]]:
    for loop in detection.outline:
        for seen, points in stretches(loop):
            yield seen, " ".join(map(str, (points + 1).astype(int).ravel().tolist()))
