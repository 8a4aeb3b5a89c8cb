"""What proposals do to each other: an edge belongs to one object, and one may hide another."""

from collections.abc import Sequence

import numpy as np

from vision.arrays import Floats, Indices, Mask
from vision.filters import unit
from vision.outline.body import Body
from vision.outline.catalogue import Catalogue
from vision.outline.evidence import Evidence

_SHARED_EDGE_LOSS = 0.55
_COVERED_EDGE_LOSS = 0.15
_SAME_EDGE = 2.8  # Pixels.
_ITSELF = 1e6


class Conflicts:
    """A symmetric table of losses. Few of its rows are ever needed, so each is made on demand."""

    def __init__(self, evidence: Evidence, catalogue: Catalogue) -> None:
        self._evidence, self._bodies = evidence, catalogue.bodies
        self._radii = catalogue.radii[evidence.poses.templates] * evidence.poses.scales
        self._earnings = evidence.credits.sum(axis=1)
        self._rows: dict[int, Floats] = {}
        self._covers: dict[int, tuple[Indices, Mask]] = {}

    def __getitem__(self, pose: int) -> Floats:
        """What is lost by choosing each other pose as well as this one."""
        if pose not in self._rows:
            self._fill(pose)
        return self._rows[pose]

    def likeness(self, pose: int) -> Floats:
        """For each other pose, about the share of their edges that the two have in common."""
        return self[pose] / (_SHARED_EDGE_LOSS * (self._earnings + self._earnings[pose]) + 1e-6)

    def hidden_by(self, chosen: Sequence[int]) -> Floats:
        """For each pose, the length of its hidden outline under chosen poses, rivals apart."""
        covered = np.zeros(self._evidence.hidden.shape, bool)
        for pose in chosen:
            apart = self.likeness(pose) < 0.4
            near, under = self._covers[pose]
            covered[near] |= under & apart[near, None]
        return (self._evidence.hidden * covered).sum(axis=1)

    def _fill(self, pose: int) -> None:
        templates, centres = self._evidence.poses.templates, self._evidence.poses.centres
        near = np.flatnonzero(np.abs(centres - centres[pose]) < self._radii + self._radii[pose])
        losses, this = np.zeros(len(templates)), np.array([pose])
        losses[near], under = self._losses(near, this, self._bodies[templates[pose]])
        for template in np.unique(templates[near]):
            alike = near[templates[near] == template]
            losses[alike] += self._losses(this, alike, self._bodies[template])[0]
        losses[pose] = _ITSELF
        self._rows[pose], self._covers[pose] = losses, (near, under)

    def _losses(self, losers: Indices, causes: Indices, body: Body) -> tuple[Floats, Mask]:
        """What outlines lose to poses of one body, and which of their points it covers.

        Either losers or causes is a single pose.
        """
        evidence = self._evidence
        turns = evidence.poses.turns[causes, None]
        points = (evidence.points[losers] - evidence.poses.centres[causes, None]) * (1 / turns)
        depths = body.depths(points) * np.abs(turns)
        agreement = (body.normals(points) * unit(turns) * evidence.normals[losers].conj()).real
        shared = (np.abs(agreement) > 0.85) & (np.abs(depths) < _SAME_EDGE)
        rates = np.where(shared, _SHARED_EDGE_LOSS, _COVERED_EDGE_LOSS * (depths > 0))
        return (evidence.credits[losers] * rates).sum(axis=1), depths > -1.5
