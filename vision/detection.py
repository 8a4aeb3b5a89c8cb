"""An object found in a photo."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from vision.arrays import Floats, Mask, Points

Box: TypeAlias = tuple[int, int, int, int]


class Loop(NamedTuple):
    """A closed curve of an outline: its border, or a hole."""

    points: Floats
    """(n, 2): x and y, from the centre of the photo's top left pixel."""
    seen: Mask
    """(n,): False where the curve is hidden."""


@dataclass(frozen=True)
class Detection:
    name: str
    box: Box
    """x0, y0, x1, y1 around the whole object, hidden part included; x1 and y1 are exclusive."""
    score: float
    """From 0 to 1; higher is surer. It is a rank, not a probability."""
    angle: float
    """Degrees counter-clockwise from the first teaching photo, after any mirroring."""
    scale: float
    """Its size over its taught size."""
    mirrored: bool
    """Whether it lies flipped, left for right."""
    visible: float
    """The share of its outline that the photo shows."""
    outline: tuple[Loop, ...] = field(default=(), repr=False, compare=False)
    """The border, then the holes."""

    def summary(self) -> dict[str, Any]:
        """All but the outline, ready for JSON."""
        return {
            "name": self.name,
            "box": list(self.box),
            "score": round(self.score, 3),
            "angle": round(self.angle, 1) % 360,
            "scale": round(self.scale, 3),
            "mirrored": self.mirrored,
            "visible": round(self.visible, 3),
        }


def photo_summary(photo: os.PathLike[str], detections: Iterable[Detection]) -> dict[str, Any]:
    return {"photo": os.fspath(photo), "objects": [each.summary() for each in detections]}


def box_around(points: Floats, photo_shape: tuple[int, ...]) -> Box:
    """The pixels that a curve encloses, as far as they are in the photo."""
    corners = np.rint([points.min(axis=0) + 0.5, points.max(axis=0) + 0.5])
    left, top, right, bottom = corners.clip(0, photo_shape[1::-1]).astype(int).ravel().tolist()
    return left, top, right, bottom


def loop_of(points: Points, seen: Mask) -> Loop:
    """A loop whose seen and hidden stretches have lost their flicker."""
    neighbours = sum(np.roll(seen, shift).astype(int) for shift in range(-2, 3))
    return Loop(np.column_stack([points.real, points.imag]), np.asarray(neighbours) >= 3)


def overlap(first: Sequence[float], second: Sequence[float]) -> float:
    """The intersection of two boxes over their union."""
    width = min(first[2], second[2]) - max(first[0], second[0])
    height = min(first[3], second[3]) - max(first[1], second[1])
    if width <= 0 or height <= 0:
        return 0
    areas = sum((box[2] - box[0]) * (box[3] - box[1]) for box in (first, second))
    return width * height / (areas - width * height)
