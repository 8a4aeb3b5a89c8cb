"""How much placed outlines lie on each other's edges and faces."""

import math
from typing import NamedTuple

import numpy as np

from pixlog_jit import kernel
from vision.arrays import Floats, Indices, Mask, Points
from vision.outline.kernels import entry

_SAME_EDGE = 2.8  # Pixels.
_SAME_DIRECTION = 0.85  # A cosine.
_COVERED_EDGE_LOSS = 0.15
_NESTED_EDGE_LOSS = 0.9
_PARTLY_WITHIN, _MOSTLY_WITHIN = 0.45, 0.7
_AS_LARGE = 0.45  # The logarithm of a ratio.


class BodyMaps(NamedTuple):
    """The maps of all templates' bodies, flat and end to end."""

    depths: Floats
    normals: Points
    frames: Indices
    """(templates, 3): where each map starts, its height and its width."""
    corners: Points


class Placed(NamedTuple):
    """A row for each pose."""

    templates: Indices
    turns: Points
    centres: Points
    radii: Floats
    points: Points
    normals: Points
    credits: Floats
    cores: Points


@kernel
def _cell(bodies: BodyMaps, template: int, point: complex) -> int:
    """The place in a body's maps that is nearest to a point of its template's plane."""
    start, height, width = (
        bodies.frames[template, 0],
        bodies.frames[template, 1],
        bodies.frames[template, 2],
    )
    offset = point - bodies.corners[template]
    row = min(max(int(offset.imag + 0.5), 0), height - 1)
    return start + row * width + min(max(int(offset.real + 0.5), 0), width - 1)


@entry
def measure_overlaps(
    bodies: BodyMaps, placed: Placed, pairs: Indices, amounts: Floats, covered: Mask
) -> None:
    """Lay the outline of each pair's first pose on the body of its second.

    amounts is (pairs, 2): what the outline earns on the body's edges, and loses on its face.
    covered is (pairs, points): which of the outline's points the body could hide.
    """
    for pair in range(pairs.shape[0]):
        loser, cause = pairs[pair, 0], pairs[pair, 1]
        template, turn, centre = placed.templates[cause], placed.turns[cause], placed.centres[cause]
        scale = abs(turn)
        unturn, rotation = turn.conjugate() * np.float32(scale**-2), turn * np.float32(1 / scale)
        on_edges = on_face = 0.0
        for index in range(placed.points.shape[1]):
            cell = _cell(bodies, template, (placed.points[loser, index] - centre) * unturn)
            depth = bodies.depths[cell] * scale
            covered[pair, index] = depth > -1.5
            normal = placed.normals[loser, index].conjugate()
            if (
                abs(depth) < _SAME_EDGE
                and abs((bodies.normals[cell] * rotation * normal).real) > _SAME_DIRECTION
            ):
                on_edges += placed.credits[loser, index]
            elif depth > 0:
                on_face += placed.credits[loser, index]
        # An outline that lies mostly within one of its own size follows a bevel or a shadow.
        within = 0.0
        if on_face and abs(math.log(placed.radii[loser] / placed.radii[cause])) < _AS_LARGE:
            for index in range(placed.cores.shape[1]):
                cell = _cell(bodies, template, (placed.cores[loser, index] - centre) * unturn)
                within += (bodies.depths[cell] > -2) / placed.cores.shape[1]
        nesting = min(max((within - _PARTLY_WITHIN) / (_MOSTLY_WITHIN - _PARTLY_WITHIN), 0.0), 1.0)
        rate = _COVERED_EDGE_LOSS + nesting * (_NESTED_EDGE_LOSS - _COVERED_EDGE_LOSS)
        amounts[pair, 0], amounts[pair, 1] = on_edges, rate * on_face
