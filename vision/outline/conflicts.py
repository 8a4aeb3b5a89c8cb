"""What proposals do to each other: an edge belongs to one object, and one may hide another."""

from collections.abc import Sequence

import numpy as np

from vision.arrays import Floats, Indices, Mask
from vision.outline.catalogue import Catalogue
from vision.outline.evidence import Evidence
from vision.outline.fitting import single
from vision.outline.kernels.overlaps import Placed, measure_overlaps

_SHARED_EDGE_LOSS = 0.55
_ITSELF = 1e6


class Conflicts:
    """A symmetric table of losses. Few of its rows are ever needed, so each is made on demand."""

    def __init__(self, evidence: Evidence, catalogue: Catalogue) -> None:
        poses = evidence.poses
        self._evidence, self._bodies = evidence, catalogue.body_maps
        self._placed = Placed(
            poses.templates,
            single(poses.turns),
            single(poses.centres),
            (catalogue.radii[poses.templates] * poses.scales).astype(np.float32),
            single(evidence.points),
            single(evidence.normals),
            evidence.credits.astype(np.float32),
            single(poses.place(catalogue.cores[:, ::2])),
        )
        self._earnings = evidence.credits.sum(axis=1)
        self._rows: dict[int, Floats] = {}
        self._shared: dict[int, Floats] = {}
        self._covers: dict[int, tuple[Indices, Mask]] = {}

    def __getitem__(self, pose: int) -> Floats:
        """What is lost by choosing each other pose as well as this one."""
        if pose not in self._rows:
            self._fill(pose)
        return self._rows[pose]

    def likeness(self, pose: int) -> Floats:
        """For each other pose, the share of their earnings that come from the same edges."""
        if pose not in self._rows:
            self._fill(pose)
        return self._shared[pose] / (self._earnings + self._earnings[pose] + 1e-6)

    def hidden_by(self, chosen: Sequence[int]) -> Floats:
        """For each pose, the length of its hidden outline under chosen poses, rivals apart."""
        covered = np.zeros(self._evidence.hidden.shape, bool)
        for pose in chosen:
            apart = self.likeness(pose) < 0.4
            near, under = self._covers[pose]
            covered[near] |= under & apart[near, None]
        return (self._evidence.hidden * covered).sum(axis=1)

    def _fill(self, pose: int) -> None:
        centres, radii = self._placed.centres, self._placed.radii
        near = np.flatnonzero(np.abs(centres - centres[pose]) < radii + radii[pose])
        others_on_it = np.column_stack([near, np.full_like(near, pose)])
        pairs = np.concatenate([others_on_it, others_on_it[:, ::-1]])
        each_way = np.empty((len(pairs), 2))
        covered = np.empty((len(pairs), self._placed.points.shape[1]), bool)
        measure_overlaps(self._bodies, self._placed, pairs, each_way, covered)
        amounts = np.zeros((2, len(centres)))
        amounts[:, near] = each_way.reshape(2, -1, 2).sum(axis=0).T
        self._shared[pose], covered_losses = amounts
        self._rows[pose] = _SHARED_EDGE_LOSS * self._shared[pose] + covered_losses
        self._rows[pose][pose] = _ITSELF
        self._covers[pose] = near, covered[: len(near)].copy()
