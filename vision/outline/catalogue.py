"""The templates of all objects, mirror images included, as arrays with a row for each."""

from collections.abc import Iterable, Sequence

import numpy as np

from vision.arrays import Floats, Points
from vision.outline.body import Body, joined_maps
from vision.outline.parts import PartTable
from vision.outline.shapes import Shape
from vision.outline.templates import Template

_MARKS = 64
_SCALE_SLACK = 1.06


class Catalogue:
    def __init__(self, shapes: Sequence[Shape], scale: tuple[float, float]) -> None:
        rows = [
            (owner, mirrored, pose.mirror_image() if mirrored else pose)
            for owner, shape in enumerate(shapes)
            for pose, chiral in zip(shape.poses, shape.chiral, strict=True)
            for mirrored in ([False, True] if chiral else [False])
        ]
        self.owners = np.array([owner for owner, _, _ in rows])
        self.mirrored = [mirrored for _, mirrored, _ in rows]
        self.templates = templates = [template for _, _, template in rows]
        bodies = [Body(template) for template in templates]
        self.body_maps = joined_maps(bodies)
        self.parts = PartTable(templates, scale)
        self.least_scale, self.most_scale = scale[0] / _SCALE_SLACK, scale[1] * _SCALE_SLACK
        self.largest_area = max(body.area for body in bodies) * scale[1] ** 2

        self.points = _points(template.points for template in templates)
        self.normals = _points(template.normals for template in templates)
        self.insides = _points(body.insides for body in bodies)
        self.outsides = _points(body.outsides for body in bodies)
        self.cores = _points(body.core for body in bodies)
        self.moats = _points(body.moat for body in bodies)
        self.marks = _points(_some(template.marks) for template in templates)
        self.mark_normals = _points(_some(template.mark_normals) for template in templates)
        self.in_holes = np.array([each.samples >= len(each.loops[0]) for each in templates])
        self.at_ends = np.array([_at_ends(template) for template in templates])

        self.perimeters = _numbers(template.perimeter for template in templates)
        self.radii = _numbers(template.radius for template in templates)
        self.mark_shares = _numbers(len(each.marks) / each.perimeter for each in templates)
        self.shines = _numbers(shapes[owner].shine for owner in self.owners)
        self.spreads = _numbers(shapes[owner].spread for owner in self.owners)
        self.reaches = np.hypot(1.2, 3 * self.spreads)
        self.axes = _points(template.axis for template in templates)


def _points(rows: Iterable[Points | complex]) -> Points:
    return np.array(list(rows), np.complex64)


def _numbers(numbers: Iterable[float]) -> Floats:
    return np.fromiter(numbers, np.float32)


def _some(marks: Points) -> Points:
    return (
        marks[np.arange(_MARKS) * len(marks) // _MARKS] if len(marks) else np.ones(_MARKS, complex)
    )


def _at_ends(template: Template) -> Floats:
    """Which points lie in the outer tenths along the object's long axis."""
    along = (template.points / template.axis).real
    return np.abs(along - (along.max() + along.min()) / 2) > 0.4 * np.ptp(along)
