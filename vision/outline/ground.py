"""Where a photo shows bare ground, if it has a plain one. No object can lie there."""

from dataclasses import dataclass

import cv2
import numpy as np

from vision.arrays import Floats, Mask, Points
from vision.filters import blurred, components, largest_channel, sample
from vision.outline.edges import Edges

_CELL = 4
_COARSE = 16
# Distances from the ground's colour, as shares of the objects' usual one.
_CLEAN = 0.1
_BARE = 0.25
_BARE_BESIDE_AN_EDGE = 0.35


@dataclass(frozen=True, eq=False)
class Ground:
    bare: Mask
    """(height, width): pixels of about the ground's colour, light shadows included."""
    clean: Mask
    """Flat pixels of just the ground's colour. Few reflections on an object pass for these."""
    sides: Floats
    """For each edgel, 1 if only its lighter side is bare, -1 if only its darker side is, or 0."""
    _plainness: Floats

    def plainness(self, points: Points) -> Floats:
        """From 0 to 1: how far the edges near each point are those of things on bare ground."""
        return sample(self._plainness, points / _COARSE - (0.5 + 0.5j))


def find_ground(image: Floats, edges: Edges, largest_area: float) -> Ground:
    height, width = edges.slope.shape
    colour = _filled_in(image[::_CELL, ::_CELL], _open_ground(edges, largest_area))
    colour = cv2.resize(colour, None, fx=_CELL, fy=_CELL)[:height, :width]
    distance = largest_channel(cv2.absdiff(image, colour.reshape(image.shape)))
    beside = sample(distance, edges.points + np.array([[3], [-3]], np.float32) * edges.normals)
    contrast = np.inf
    if beside.size:
        weights = edges.strengths**2
        contrast = np.quantile(beside.max(axis=0), 0.5, weights=weights, method="inverted_cdf")
    lighter, darker = (beside < _BARE_BESIDE_AN_EDGE * contrast).astype(np.float32)
    sides = lighter - darker
    clean = (distance < _CLEAN * contrast) & (edges.slope < _flat(edges))
    return Ground(distance < _BARE * contrast, clean, sides, _plainness(edges, sides))


def _flat(edges: Edges) -> float:
    return max(6 * edges.noise, 0.05 * edges.strong)


def _open_ground(edges: Edges, largest_area: float) -> Mask:
    """On a coarse grid, the widest flat stretch and any other that is too large to be an object."""
    steepest = cv2.dilate(edges.slope, np.ones((_CELL + 1,) * 2, np.uint8))[::_CELL, ::_CELL]
    labels, statistics = components(steepest <= _flat(edges), 4)
    statistics[0] = 0
    spans = statistics[:, cv2.CC_STAT_WIDTH] * statistics[:, cv2.CC_STAT_HEIGHT]
    too_large = statistics[:, cv2.CC_STAT_AREA] * _CELL**2 > 3 * largest_area
    return ((spans == spans.max()) | too_large)[labels] & (labels > 0)


def _plainness(edges: Edges, sides: Floats) -> Floats:
    rows, columns = (side // _COARSE + 1 for side in edges.slope.shape)
    cells = (edges.points.imag // _COARSE * columns + edges.points.real // _COARSE).astype(int)
    one_sided, total = (
        blurred(
            np.bincount(cells, weights, rows * columns).reshape(rows, columns).astype(np.float32), 4
        )
        for weights in (edges.strengths * np.abs(sides), edges.strengths)
    )
    return one_sided / np.maximum(total, 1e-9)


def _filled_in(image: Floats, known: Floats | Mask) -> Floats:
    """Smooth colour where it is not known, taken from ever coarser levels."""
    weights = known[..., np.newaxis].astype(np.float32)
    if max(known.shape) <= 2:
        return np.full(image.shape, (image * weights).sum(axis=(0, 1)) / max(weights.sum(), 1e-9))
    shares = cv2.pyrDown(weights)
    means = np.atleast_3d(cv2.pyrDown(image * weights)) / np.maximum(shares, 1e-9)[..., np.newaxis]
    coarse = cv2.pyrUp(_filled_in(means, np.minimum(1, 3 * shares)), dstsize=known.shape[::-1])
    return weights * image + (1 - weights) * coarse.reshape(image.shape)
