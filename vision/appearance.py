"""What every drawing of detections shares."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from PIL import Image

from vision.arrays import Floats, Pixels
from vision.detection import Loop

PALETTE = ("#ff3b30", "#00c853", "#2f9bff", "#ffb300", "#e040fb", "#00d5d5", "#ff7ab6", "#b6e000")


def stretches(loop: Loop) -> Iterator[tuple[bool, Floats]]:
    """Each run of seen or of hidden points, with the point after it."""
    closed = np.vstack([loop.points, loop.points[:1]])
    start = 0
    for seen, run in groupby(loop.seen.tolist()):
        stop = start + len(list(run))
        yield seen, closed[start : stop + 1]
        start = stop


def as_image(pixels: Pixels) -> Image.Image:
    """In 8 bits. Deep pictures seldom use their whole range, so they are stretched."""
    if pixels.dtype != np.uint8:
        pixels = (pixels * np.float32(255 / max(1, pixels.max()))).astype(np.uint8)
    return Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)
