"""Essential parts: the circular windows of an outline by which its object is found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from vision.arrays import Floats, Indices, Points
from vision.filters import unit
from vision.outline.kernels.votes import BEARINGS, NEAREST, PART_POINTS, RING_STEP, TILTS
from vision.outline.templates import Template

PARTS = 64
STEADYING = 3
"""A window faces along the mean normal over this many pixels either side of its centre."""


@dataclass(frozen=True, eq=False)
class Parts:
    """The PARTS essential parts of a template, the most telling first."""

    centres: Points
    facings: Points
    radius: float
    offsets: Points
    """(PARTS, PART_POINTS): outline points in the frame of each window."""
    normals: Points


def essential_parts(template: Template, least_scale: float) -> Parts:
    """Windows with a steady direction and varied contents, spread so that some stay in sight."""
    points, normals = template.points.astype(np.complex64), template.normals.astype(np.complex64)
    apart = np.abs(points[:, None] - points)
    beside = (apart <= STEADYING + 0.5) & ((normals[:, None] * normals.conj()).real > 0)
    sums = beside @ normals
    facings, steadiness = unit(sums), np.abs(sums) / beside.sum(axis=1)
    radius = float(np.clip(1.2 * template.radius, 50, max(110, 0.4 * template.radius)))
    nearest = min(max(8, 1.1 * NEAREST / least_scale), radius / 2, apart.max() / 3)
    within = (nearest <= apart) & (apart <= radius)
    # A window of parallel lines fits anywhere along them.
    crossing = np.abs((facings[:, None] * normals.conj()).imag)
    variety = (crossing * within).sum(axis=1) / np.maximum(within.sum(axis=1), 1)
    merits = np.sqrt((variety + 0.1) * np.exp((steadiness - 1) / 0.04))
    differences = apart + 8 * np.abs(normals[:, None] - normals)
    anchors = _spread(differences, merits[None], PARTS)[0]
    members = _spread(differences, within[anchors] * (1 + crossing[anchors]), PART_POINTS)
    unturn = facings[anchors, None].conj()
    offsets = (points[members] - points[anchors, None]) * unturn
    return Parts(points[anchors], facings[anchors], radius, offsets, normals[members] * unturn)


def _spread(differences: Floats, merits: Floats, count: int) -> Indices:
    """For each row of merits, count points that are good and differ from those chosen before."""
    novelty = np.full(merits.shape, differences.max())
    chosen = []
    for _ in range(count):
        chosen.append((merits * (novelty + 1e-3)).argmax(axis=1))
        novelty = np.minimum(novelty, differences[chosen[-1]])
    return np.stack(chosen, axis=1)


class PartTable:
    """The essential parts of many templates, as cells of the kernels' windows."""

    def __init__(self, templates: Sequence[Template], scale: tuple[float, float]) -> None:
        steps = math.ceil(math.log(scale[1] / scale[0]) / RING_STEP) + 1
        self.scales = math.sqrt(math.prod(scale)) * np.exp(
            RING_STEP * (np.arange(steps) - (steps - 1) / 2)
        )
        parts = [essential_parts(template, self.scales[0]) for template in templates]
        self.templates = np.arange(len(parts)).repeat(PARTS)
        self.centres = np.concatenate([each.centres for each in parts])
        self.facings = np.concatenate([each.facings for each in parts])

        offsets = np.concatenate([each.offsets for each in parts]) * self.scales[0]
        normals = np.concatenate([each.normals for each in parts])
        bearings = np.rint(np.angle(offsets) / (2 * np.pi) * BEARINGS).astype(int) % BEARINGS
        tilts = np.rint(np.angle(normals) / np.pi * TILTS).astype(int) % TILTS
        rings = np.rint(np.log(np.maximum(np.abs(offsets) / NEAREST, 1)) / RING_STEP).astype(int)
        self.rings = int(rings.max()) + steps + 1
        self.cells = (bearings * TILTS + tilts) * self.rings + rings
        # The last ring stays empty, so that spreading the marks cannot wrap them round.
        self.reach = NEAREST * math.exp(RING_STEP * (self.rings - 1))
        squares = np.arange(int(self.reach**2)) + 0.5
        self.ring_at = (np.log(squares / NEAREST**2) // (2 * RING_STEP)).clip(-1).astype(np.int8)
        self.ring_at[-1] = -1
