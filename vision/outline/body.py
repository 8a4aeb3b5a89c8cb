"""The area that a template covers, for asking what lies in, on and beside it."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.arrays import Floats, Points
from vision.contours import evenly, outward, perimeter
from vision.filters import blurred, gradient, sample, unit
from vision.outline.kernels.overlaps import BodyMaps
from vision.outline.templates import Template

CORE_POINTS = 64
_MARGIN = 8
_MOAT = 6
_SUBPIXEL_BITS = 4


class Body:
    def __init__(self, template: Template) -> None:
        border = template.loops[0]
        self.corner = complex(border.real.min(), border.imag.min()) - _MARGIN * (1 + 1j)
        polygons = [
            np.rint((loop - self.corner)[:, None].view(float) * 2**_SUBPIXEL_BITS).astype(np.int32)
            for loop in template.loops
        ]
        width, height = (polygons[0].max(axis=0) >> _SUBPIXEL_BITS) + _MARGIN
        inside = cv2.fillPoly(
            np.zeros((height, width), np.uint8), polygons, 1, shift=_SUBPIXEL_BITS
        )
        into, out_of = (
            cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (inside, 1 - inside)
        )
        self.depths = into - out_of - inside
        """A map, from the corner, of how far inside the outline each pixel is; negative outside."""
        across, down, _ = gradient(blurred(self.depths, 0.7))
        self.normals = unit(across + 1j * down)
        """A map of the normal of the nearest stretch of outline, either way round."""
        self.area = float(inside.sum())
        self.insides = self._clear_of_the_edge(template, -np.array([1, 1.5, 2, 2.5]))
        self.outsides = self._clear_of_the_edge(template, np.array([2, 3, 4]))
        hull = cv2.convexHull(polygons[0])[:, 0] @ [1, 1j] / 2**_SUBPIXEL_BITS + self.corner
        moat = evenly(hull[::-1], perimeter(hull) / CORE_POINTS)
        self.moat = np.resize(moat + _MOAT * outward(moat), CORE_POINTS)
        """Points just outside the convex hull."""
        rows, columns = np.nonzero(self.depths >= min(3, self.depths.max()))
        scattered = np.random.default_rng(0).permutation(len(rows))
        self.core = (self.corner + columns + 1j * rows)[np.resize(scattered, CORE_POINTS)]

    def _clear_of_the_edge(self, template: Template, steps: Floats) -> Points:
        """Each point moved along its normal, by the longest step that nears no other edge."""
        moved = template.points + steps[:, None] * template.normals
        depths = sample(self.depths, moved - self.corner)
        clearance = -np.sign(steps[0]) * depths + 0.1 * np.abs(steps)[:, None]
        return np.take_along_axis(moved, clearance.argmax(axis=0)[None], axis=0)[0]


def joined_maps(bodies: Sequence[Body]) -> BodyMaps:
    sizes = np.array([body.depths.size for body in bodies])
    return BodyMaps(
        np.concatenate([body.depths.ravel() for body in bodies], dtype=np.float32),
        np.concatenate([body.normals.ravel() for body in bodies], dtype=np.complex64),
        np.column_stack([sizes.cumsum() - sizes, [body.depths.shape for body in bodies]]),
        np.array([body.corner for body in bodies], np.complex64),
    )
