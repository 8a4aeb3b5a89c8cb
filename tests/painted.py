"""Photos whose pixels spell out their objects, for testing the index without recognition."""

import time

import numpy as np
from shapes import save

from vision import Detection, Loop

KINDS = ["star", "ring", "Hex nut", "<b>'&\"=", "only"]


def paint(path, *objects, salt=0):
    """Each object is (kind, x, y), or just a kind: a square of side 10 with a score from its x."""
    rows = [
        (each, 20 * place, 0) if isinstance(each, str) else each
        for place, each in enumerate(objects)
    ]
    cells = [(KINDS.index(kind), x, y) for kind, x, y in rows]
    return save(np.array([(255, salt % 256, salt // 256), *cells], np.uint8), path)


class Reader:
    """Stands in for a recognizer."""

    def __init__(self, names=KINDS, fingerprint=None, delay=0):
        self.names, self.fingerprint = list(names), fingerprint or repr(names)
        self.delay, self.calls = delay, 0

    def detect(self, picture):
        self.calls += 1
        time.sleep(self.delay)
        cells = picture.colour[1:, :, 0].tolist()
        return [square(KINDS[kind], x, y) for kind, x, y in cells if KINDS[kind] in self.names]


def square(name, x, y):
    corners = np.array([(x, y), (x + 10, y), (x + 10, y + 10), (x, y + 10)], float).repeat(
        3, axis=0
    )
    outline = Loop(corners, np.arange(12) < 9)
    return Detection(name, (x, y, x + 10, y + 10), x / 255, 0, 1, False, 1, (outline,))


def stems(photos):
    return sorted(photo.path.stem for photo in photos)
