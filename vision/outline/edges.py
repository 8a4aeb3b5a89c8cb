"""A photo's edge points, or edgels."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from vision.arrays import Floats, Indices, Pixels, Points
from vision.filters import gradient, sample, unit

BLUR = 1.1
_ABOVE_NOISE = 4
_OF_STRONGEST = 0.025
_OF_NEIGHBOURS = 0.25
_NEIGHBOURHOOD, _SURROUNDINGS = 11, 41  # Pixels across.
_CORNER_BEND = 0.45  # Radians within four pixels.
_CANNY_RANGE = 16_000


@dataclass(frozen=True, eq=False)
class Edges:
    """Arrays with an entry for each edgel, and maps of the photo."""

    points: Points
    normals: Points
    """Unit vectors towards the lighter side."""
    strengths: Floats
    weights: Floats
    """From 0 to 1: an edge counts less beside a much stronger one, as a shadow's does."""
    strokes: Indices
    """Which smooth curve each lies on. Corners part strokes, and lie on stroke 0."""
    crowding: Floats
    """The share of the pixels around each that hold an edgel."""
    at: Indices
    """(height, width): the edgel in each pixel, or -1. No line slips through a stroke."""
    slope: Floats
    """(height, width): the gradient's magnitude."""
    noise: float
    """The usual slope where nothing is."""
    strong: float
    """The slope of the photo's strongest edges."""

    @cached_property
    def stroke_lengths(self) -> Indices:
        """In edgels. The corners make no stroke."""
        lengths = np.bincount(self.strokes, minlength=1)
        lengths[0] = 0
        return lengths


def find_edges(image: Floats) -> Edges:
    """The edges of an image that has been blurred by BLUR."""
    across, down, slope = gradient(image)
    some = np.sort(slope[::3, ::3], axis=None)
    noise, strong = float(some[some.size // 4]), float(some[-min(30, some.size // 2 + 1)])
    weakest = max(_ABOVE_NOISE * noise, _OF_STRONGEST * strong, 1e-3 * float(image.max()))
    thin = _canny(across, down, weakest, float(slope.max()))
    rows, columns = np.divmod(np.flatnonzero(thin > 0), thin.shape[1])
    pixels = (columns + 1j * rows).astype(np.complex64)

    def normals_at(points: Points) -> Points:
        return unit(sample(across, points) + 1j * sample(down, points))

    normals, strengths = normals_at(pixels), slope[rows, columns]
    points, next_nearest = _crests(slope, pixels, normals)
    at = np.full(slope.shape, -1, np.int32)
    at[next_nearest.imag.astype(int), next_nearest.real.astype(int)] = np.arange(len(points))
    at[rows, columns] = np.arange(len(points))

    ahead, behind = (normals_at(points + side * normals) for side in (2j, -2j))
    corners = np.abs(np.angle(ahead * behind.conj())) > _CORNER_BEND
    thin[rows[corners], columns[corners]] = 0
    strokes = cv2.connectedComponents(thin)[1][rows, columns]
    nearby = cv2.dilate(slope, np.ones((_NEIGHBOURHOOD,) * 2, np.uint8))[rows, columns]
    weights = np.minimum(1, strengths / (_OF_NEIGHBOURS * nearby))
    crowding = cv2.blur((at >= 0) * np.uint8(255), (_SURROUNDINGS,) * 2)[rows, columns] / 255
    return Edges(points, normals, strengths, weights, strokes, crowding, at, slope, noise, strong)


def _canny(across: Floats, down: Floats, weakest: float, steepest: float) -> Pixels:
    """OpenCV takes 16-bit slopes. The border is cleared, so every edgel has all its neighbours."""
    gain = _CANNY_RANGE / max(steepest, weakest, 1e-6)
    slopes = ((slope * gain).astype(np.int16) for slope in (across, down))
    thin = cv2.Canny(*slopes, weakest * gain, 2 * weakest * gain, L2gradient=True)
    thin[[0, -1]] = thin[:, [0, -1]] = 0
    return thin


def _crests(slope: Floats, pixels: Points, normals: Points) -> tuple[Points, Points]:
    """The top of a parabola across each edge, and the neighbouring pixel that it leans towards."""
    is_upright = abs(normals.real) > abs(normals.imag)
    steps = np.where(is_upright, np.complex64(1), np.complex64(1j))
    before, here, after = (sample(slope, pixels + side * steps) for side in (-1, 0, 1))
    offsets = ((after - before) / np.maximum(2 * (2 * here - before - after), 1e-6)).clip(-0.7, 0.7)
    return pixels + offsets * steps, pixels + np.where(offsets < 0, -steps, steps)
