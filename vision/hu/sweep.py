"""The paper's blocking sweep: every window is classified, and a vote blocks those around it."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from vision.arrays import Floats
from vision.associative_memory import AssociativeMemory
from vision.hu.parts import Ruler
from vision.hu.windows import RADIUS, Binarized, windows_of

_OWN_THRESHOLD_SLACK = 4.0
_BATCH = 4096


class Vote(NamedTuple):
    part: int
    centre: complex
    centroid: complex
    closeness: float
    """1 at the part's class, and 0 at its limit."""


def sweep(
    photo: Binarized, memory: AssociativeMemory[int], ruler: Ruler, limits: Floats
) -> Iterator[Vote]:
    """The closest windows vote first, so that a vote does not depend on where the sweep starts."""
    windows = windows_of(photo.figure)
    patterns = ruler(windows.patterns)
    parts, misfits = np.empty(len(patterns), int), np.empty(len(patterns))
    for start in range(0, len(patterns), _BATCH):
        batch = slice(start, start + _BATCH)
        relative = memory.distances(patterns[batch]) / limits
        parts[batch], misfits[batch] = relative.argmin(axis=1), relative.min(axis=1)
    blocked = np.zeros(photo.figure.shape, np.uint8)
    for window in np.argsort(misfits, kind="stable")[: (misfits < 1).sum()]:
        part, centre = int(parts[window]), complex(windows.centres[window])
        x, y = int(centre.real), int(centre.imag)
        if blocked[y, x]:
            continue
        if (
            memory.distances(ruler(photo.pattern(centre)))[part]
            < _OWN_THRESHOLD_SLACK * limits[part]
        ):
            cv2.circle(blocked, (x, y), RADIUS, 1, cv2.FILLED)
            yield Vote(part, centre, complex(windows.centroids[window]), 1 - float(misfits[window]))
