"""Laying outlines on a photo's edges, by iterated closest points."""

import math
from typing import NamedTuple

import numpy as np

from pixlog_jit import kernel
from vision.arrays import Floats, Indices, Points
from vision.outline.kernels import entry

_PARALLEL = 0.87  # The cosine of 30 degrees.
# Against moves across and down, growth and turning; a circle or a line leaves some of them free.
_DAMPING = (0.3, 0.3, 120.0, 120.0)


class EdgeMap(NamedTuple):
    at: Indices
    points: Points
    normals: Points
    weights: Floats


class Outlines(NamedTuple):
    """Outline k is points[templates[k]] * turns[k] + centres[k]."""

    points: Points
    normals: Points
    templates: Indices
    turns: Points
    centres: Points


@kernel
def _dot(first: complex, second: complex) -> float:
    return first.real * second.real + first.imag * second.imag


@kernel
def _nearest_edgel(edges: EdgeMap, point: complex, normal: complex, reach: float) -> int:
    """The first parallel edgel on the way out along the normal, in both directions; or -1."""
    height, width = edges.at.shape
    longer = max(abs(normal.real), abs(normal.imag))
    across, down = normal.real / longer, normal.imag / longer
    x, y = point.real + np.float32(0.5), point.imag + np.float32(0.5)
    for attempt in range(2 * int(reach * longer + 0.5) + 1):
        steps = np.float32((attempt + 1) >> 1 if attempt & 1 else -(attempt >> 1))
        row, column = np.uint64(int(y + steps * down)), np.uint64(int(x + steps * across))
        if row < np.uint64(height) and column < np.uint64(width):
            edgel = edges.at[row, column]
            if edgel >= 0 and abs(_dot(edges.normals[np.uint32(edgel)], normal)) > _PARALLEL:
                return edgel
    return -1


@kernel
def _solve(system: Floats) -> None:
    """Gauss-Jordan on a positive definite (n, n + 1) system; its last column gets the solution."""
    size = system.shape[0]
    for pivot in range(size):
        for row in range(size):
            factor = system[row, pivot] / system[pivot, pivot] if row != pivot else 0.0
            for column in range(pivot, size + 1):
                system[row, column] -= factor * system[pivot, column]
    for row in range(size):
        system[row, size] /= system[row, row]


@entry
def step_closer(
    edges: EdgeMap,
    outlines: Outlines,
    anchors: Points,
    reaches: Floats,
    widening: float,
    stride: int,
    system: Floats,
    shares: Floats,
) -> None:
    """Move, turn and scale each outline once towards the edgels within its reach.

    The reach widens with the distance from the outline's anchor, which is known to fit. Every
    stride-th point is used, and shares gets the share that found an edgel. system is (4, 5).
    """
    count = outlines.points.shape[1]
    for outline in range(outlines.templates.size):
        template, turn = outlines.templates[outline], outlines.turns[outline]
        centre, rotation = outlines.centres[outline], turn * np.float32(1 / abs(turn))
        for row in range(4):
            for column in range(5):
                system[row, column] = _DAMPING[row] * (row == column)
        found = 0.0
        for index in range(0, count, stride):
            arm = outlines.points[template, index] * turn
            normal = outlines.normals[template, index] * rotation
            from_anchor = centre + arm - anchors[outline]
            reach = reaches[outline] + widening * math.sqrt(_dot(from_anchor, from_anchor))
            edgel = _nearest_edgel(edges, centre + arm, normal, reach)
            if edgel < 0:
                continue
            gap = _dot(edges.points[edgel] - centre - arm, normal)
            weight = edges.weights[edgel] / (1 + (2.5 * gap / reach) ** 2)
            found += weight
            lever = normal * arm.conjugate()
            terms = (normal.real, normal.imag, lever.real, lever.imag, gap)
            for row in range(4):
                for column in range(5):
                    system[row, column] += weight * terms[row] * terms[column]
        _solve(system)
        outlines.centres[outline] += complex(system[0, 4], system[1, 4])
        outlines.turns[outline] *= complex(1 + system[2, 4], system[3, 4])
        shares[outline] = found * stride / count


@entry
def match_points(
    edges: EdgeMap, points: Points, normals: Points, reaches: Floats, edgels: Indices
) -> None:
    """Fill in the edgel, or -1, of (outlines, n) oriented points. Each outline has a reach."""
    for outline in range(points.shape[0]):
        for index in range(points.shape[1]):
            point, normal = points[outline, index], normals[outline, index]
            edgels[outline, index] = _nearest_edgel(edges, point, normal, reaches[outline])
