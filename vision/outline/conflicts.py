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
_NESTED_EDGE_LOSS = 0.9
_SAME_EDGE = 2.8  # Pixels.
_ITSELF = 1e6


class Conflicts:
    """A symmetric table of losses. Few of its rows are ever needed, so each is made on demand."""

    def __init__(self, evidence: Evidence, catalogue: Catalogue) -> None:
        self._evidence, self._bodies = evidence, catalogue.bodies
        self._radii = catalogue.radii[evidence.poses.templates] * evidence.poses.scales
        self._cores = evidence.poses.place(catalogue.cores[:, ::2])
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
        templates, centres = self._evidence.poses.templates, self._evidence.poses.centres
        near = np.flatnonzero(np.abs(centres - centres[pose]) < self._radii + self._radii[pose])
        amounts, this = np.zeros((2, len(templates))), np.array([pose])
        amounts[:, near], under = self._overlap(near, this, self._bodies[templates[pose]])
        for template in np.unique(templates[near]):
            alike = near[templates[near] == template]
            amounts[:, alike] += self._overlap(this, alike, self._bodies[template])[0]
        self._shared[pose], covered_losses = amounts
        self._rows[pose] = _SHARED_EDGE_LOSS * self._shared[pose] + covered_losses
        self._rows[pose][pose] = _ITSELF
        self._covers[pose] = near, under

    def _overlap(self, losers: Indices, causes: Indices, body: Body) -> tuple[Floats, Mask]:
        """Of outlines against poses of one body, where either side is a single pose.

        It gives their earnings on its edges and losses on its face, then the points it covers.
        """
        evidence = self._evidence
        turns, centres = evidence.poses.turns[causes, None], evidence.poses.centres[causes, None]
        points = (evidence.points[losers] - centres) * (1 / turns)
        depths = body.depths(points) * np.abs(turns)
        agreement = (body.normals(points) * unit(turns) * evidence.normals[losers].conj()).real
        shared = (np.abs(agreement) > 0.85) & (np.abs(depths) < _SAME_EDGE)
        # An outline that lies mostly within one of its own size follows a bevel or a shadow.
        within = (body.depths((self._cores[losers] - centres) * (1 / turns)) > -2).mean(axis=1)
        as_large = np.abs(np.log(self._radii[losers] / self._radii[causes])) < 0.45
        rates = np.interp(within * as_large, [0.45, 0.7], [_COVERED_EDGE_LOSS, _NESTED_EDGE_LOSS])
        on_edges, on_face = (
            (evidence.credits[losers] * where).sum(axis=1)
            for where in (shared, ~shared & (depths > 0))
        )
        return np.stack([on_edges, rates * on_face]), depths > -1.5
