"""A photo seen through the paper's circular windows."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.arrays import Floats, Mask, Pixels, Points
from vision.filters import border_of, components, disc
from vision.hu.moments import hu_invariants, rooted, window_invariants
from vision.hu.thresholds import THRESHOLDS

RADIUS = 15
"""The paper's. Photos are zoomed to suit it."""

_LEAST_COMPONENT = 10
_FIGURE_SHARES = 0.1, 0.9
_DISC = disc(RADIUS)


@dataclass(frozen=True, eq=False)
class Windows:
    """All the windows that hold both figure and ground."""

    centres: Points
    patterns: Floats
    """(n, 4) rooted invariants."""
    centroids: Points


def windows_of(figure: Mask) -> Windows:
    kernel = (_DISC / _DISC.sum()).astype(np.float32)
    shares = cv2.filter2D(figure.astype(np.float32), -1, kernel, borderType=cv2.BORDER_CONSTANT)
    mixed = (_FIGURE_SHARES[0] < shares) & (shares < _FIGURE_SHARES[1])
    invariants, centroids = window_invariants(figure, RADIUS, mixed)
    rows, columns = np.nonzero(mixed)
    return Windows(columns + 1j * rows, rooted(invariants), centroids)


class Binarized:
    """A photo under one threshold, which screens its windows, and under each window's own."""

    def __init__(self, image: Floats, threshold: str) -> None:
        grey = image.mean(axis=2)
        self._levels = cv2.normalize(grey, grey, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)
        self._threshold = THRESHOLDS[threshold]
        # Flat stretches are left out, or uneven light would outweigh a few small objects.
        ranges = cv2.morphologyEx(
            self._levels, cv2.MORPH_GRADIENT, np.ones((RADIUS,) * 2, np.uint8)
        )
        level = self._threshold(self._levels[ranges >= ranges.max() // 2])
        ground = np.median(border_of(self._levels))
        self._is_light = bool(ground <= level)
        self._padded = np.pad(self._levels, RADIUS, constant_values=int(ground))
        self.figure = _without_specks((self._levels > level) == self._is_light)

    def pattern(self, centre: complex) -> Floats:
        """Steps 2 to 5 of the paper's section 2.1.1, on one window."""
        row, column = int(centre.imag), int(centre.real)
        levels: Pixels = self._padded[row : row + len(_DISC), column : column + len(_DISC)]
        figure = (levels > self._threshold(levels[_DISC])) == self._is_light
        return rooted(hu_invariants(_without_specks(figure & _DISC)))


def _without_specks(figure: Mask) -> Mask:
    labels, statistics = components(figure)
    return figure & (statistics[:, cv2.CC_STAT_AREA] >= _LEAST_COMPONENT)[labels]
