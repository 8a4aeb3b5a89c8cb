"""Learned shapes as the arrays of a model file."""

import numpy as np

from vision.arrays import Pixels
from vision.contours import perimeter
from vision.method import Arrays
from vision.model_file import checked
from vision.outline.shapes import Shape
from vision.outline.templates import POINTS, Template

_FARTHEST = 1000


def shape_arrays(shape: Shape, key: str) -> dict[str, Pixels]:
    arrays = {
        f"{key}/chiral": np.array(shape.chiral),
        f"{key}/spread": np.array(shape.spread),
        f"{key}/shine": np.array(shape.shine),
    }
    for number, pose in enumerate(shape.poses):
        arrays[f"{key}/{number}/loops"] = np.concatenate(pose.loops)
        arrays[f"{key}/{number}/loop_lengths"] = np.array([len(loop) for loop in pose.loops])
        arrays[f"{key}/{number}/samples"] = pose.samples
        arrays[f"{key}/{number}/marks"] = np.stack([pose.marks, pose.mark_normals])
    return arrays


def shape_from(arrays: Arrays, key: str) -> Shape:
    chiral = checked(arrays[f"{key}/chiral"], bool, (None,), 0, 1).tolist()
    if not chiral:
        raise ValueError("an object has no pose")
    poses = tuple(_template(arrays, f"{key}/{number}") for number in range(len(chiral)))
    spread = checked(arrays[f"{key}/spread"], float, (), 0, 10)
    shine = checked(arrays[f"{key}/shine"], float, (), 0, 1)
    return Shape(poses, tuple(chiral), float(spread), float(shine))


def _template(arrays: Arrays, key: str) -> Template:
    lengths = checked(arrays[f"{key}/loop_lengths"], int, (None,), 4, 10**6)
    points = checked(arrays[f"{key}/loops"], complex, (lengths.sum(),), 0, _FARTHEST)
    samples = checked(arrays[f"{key}/samples"], int, (POINTS,), 0, len(points) - 1)
    marks, mark_normals = checked(arrays[f"{key}/marks"], complex, (2, None), 0, _FARTHEST)
    loops = tuple(np.split(points, lengths.cumsum()[:-1]))
    if not all(0.1 < perimeter(loop) / len(loop) < 2 for loop in loops):
        raise ValueError("a loop has no point every pixel")
    return Template(loops, samples, marks, mark_normals)
