"""Outlines placed on a photo, and their fit to its edges."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from vision.arrays import Floats, Indices, Mask, Points
from vision.filters import unit
from vision.outline.edges import Edges
from vision.outline.kernels.fitting import EdgeMap, Outlines, match_points, step_closer


@dataclass(frozen=True, eq=False)
class Poses:
    """Pose k puts point p of template templates[k] at p * turns[k] + centres[k]."""

    templates: Indices
    turns: Points
    centres: Points

    def __len__(self) -> int:
        return len(self.templates)

    def __getitem__(self, chosen: Indices | Mask) -> Self:
        return type(self)(*(getattr(self, field.name)[chosen] for field in fields(self)))

    @classmethod
    def joined(cls, groups: Sequence[Self]) -> Self:
        columns = ([getattr(group, field.name) for group in groups] for field in fields(cls))
        return cls(*map(np.concatenate, columns))

    @property
    def scales(self) -> Floats:
        return np.abs(self.turns)

    def place(self, points: Points) -> Points:
        """(poses, n) from each template's (templates, n) points."""
        return points[self.templates] * self.turns[:, None] + self.centres[:, None]

    def turn(self, normals: Points) -> Points:
        return normals[self.templates] * unit(self.turns)[:, None]


def closer(
    edges: Edges,
    points: Points,
    normals: Points,
    poses: Poses,
    reaches: Floats | float,
    stride: int,
    anchors: Points | None = None,
    widening: float = 0,
) -> tuple[Poses, Floats]:
    """The poses after one step towards the edges, and the share of each that had an edge near."""
    moved = Poses(
        poses.templates.astype(np.intp), single(poses.turns, True), single(poses.centres, True)
    )
    shares = np.empty(len(poses), np.float32)
    step_closer(
        _edge_map(edges),
        Outlines(single(points), single(normals), moved.templates, moved.turns, moved.centres),
        single(poses.centres if anchors is None else anchors),
        np.full(len(poses), reaches, np.float32),
        float(widening),
        stride,
        np.empty((4, 5)),
        shares,
    )
    return moved, shares


def matches(edges: Edges, points: Points, normals: Points, reaches: Floats | float) -> Indices:
    """For (outlines, n) oriented points, the nearest parallel edgel within reach, or -1."""
    edgels = np.empty(points.shape, np.intp)
    each_reach = np.full(len(points), reaches, np.float32)
    match_points(_edge_map(edges), single(points), single(normals), each_reach, edgels)
    return edgels


def gaps(edges: Edges, points: Points, normals: Points, edgels: Indices) -> Floats:
    """How far each point is from its edgel, across the outline; infinite if it has none."""
    matched = np.append(edges.points, np.complex64(0))[edgels]
    return np.where(edgels < 0, np.inf, np.abs(((matched - points) * normals.conj()).real))


def _edge_map(edges: Edges) -> EdgeMap:
    return EdgeMap(edges.at, single(edges.points), single(edges.normals), edges.weights)


def single(points: Points, copy: bool | None = None) -> Points:
    """In the one type that the kernels are compiled for."""
    return np.array(points, np.complex64, order="C", copy=copy)
