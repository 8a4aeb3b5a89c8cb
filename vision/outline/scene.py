"""A photo made ready for search: its edges, its bare ground, and what each edgel is worth."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from vision.arrays import Floats, Points
from vision.filters import blurred, sample, unit
from vision.outline.catalogue import Catalogue
from vision.outline.edges import BLUR, Edges, find_edges
from vision.outline.fitting import matches
from vision.outline.ground import Ground, find_ground
from vision.outline.parts import STEADYING

_DIRECTIONS = 36
_PROBES = np.array([-1, -0.8, -0.6, -0.4, -0.2, 0.2, 0.4, 0.6, 0.8, 1], np.float32)
_NEARBY, _AFAR = 0.45, 2.2  # How far lines are followed, in radii of the usual object.
_NEARBY_REPEAT_COST = 0.43
_FAR_REPEAT_COST = 1.2
_COMMONNESS_POWER = 0.6
_CORNER_BONUS = 0.65
_PLAIN_RELIEF = 0.68


@dataclass(frozen=True, eq=False)
class Scene:
    edges: Edges
    ground: Ground
    facings: Points
    """Each edgel's normal, steadied by those of its neighbours."""
    plainness: Floats
    """Of the ground around each edgel."""
    worths: Floats
    """How much it says that an outline passes through each edgel; 1 is usual."""

    @cached_property
    def weighted_edges(self) -> Edges:
        return replace(self.edges, weights=self.worths.clip(0, 1))


def prepare(image: Floats, catalogue: Catalogue) -> Scene:
    image = blurred(image, BLUR)
    edges = find_edges(image)
    ground = find_ground(image, edges, catalogue.largest_area)
    facings, plainness = _steadied(edges), ground.plainness(edges.points)
    rarities = _rarities(edges, facings, catalogue) ** (1 - _PLAIN_RELIEF * plainness)
    worths = edges.weights * rarities * (1 + _CORNER_BONUS * (edges.strokes == 0))
    return Scene(edges, ground, facings, plainness, worths.astype(np.float32))


def _rarities(edges: Edges, facings: Points, catalogue: Catalogue) -> Floats:
    """Low for an edgel that any line could match: on a long ridge, or along a weave or grain."""
    radius = float(np.median(catalogue.radii))
    nearby, afar = (_repeats(edges, facings, reach * radius) for reach in (_NEARBY, _AFAR))
    unrepeated = np.maximum(0.02, 1 - _NEARBY_REPEAT_COST * nearby - _FAR_REPEAT_COST * afar**2)
    return unrepeated * np.maximum(_commonness(edges, catalogue), 0.5) ** -_COMMONNESS_POWER


def _repeats(edges: Edges, facings: Points, reach: float) -> Floats:
    """For each edgel, the share of places along its tangent that have a parallel edge."""
    probes = edges.points + 1j * facings * (reach * _PROBES[:, None])
    found = matches(edges, probes, np.broadcast_to(facings, probes.shape), 2.5)
    height, width = edges.at.shape
    in_photo = (
        (probes.real > 0) & (probes.real < width) & (probes.imag > 0) & (probes.imag < height)
    )
    return ((found >= 0) * edges.weights[found]).sum(axis=0) / np.maximum(
        in_photo.sum(axis=0, dtype=np.float32), 3
    )


def _steadied(edges: Edges) -> Points:
    steps = np.arange(-STEADYING - 1, STEADYING + 2, dtype=np.float32)[:, None]
    neighbours = sample(edges.at, edges.points + 1j * edges.normals * steps)
    normals = edges.normals[neighbours]
    alike = (neighbours >= 0) & ((normals * edges.normals.conj()).real > 0.5)
    return unit(0.1 * edges.normals + (normals * alike).sum(axis=0))


def _commonness(edges: Edges, catalogue: Catalogue) -> Floats:
    """How many times more common than the average each edgel's direction is."""
    directions = np.rint(np.angle(edges.normals) * (_DIRECTIONS / np.pi)).astype(int) % _DIRECTIONS
    counts = np.bincount(directions, edges.weights, _DIRECTIONS)
    # With these even counts, an object alone in a photo cannot make its own edges common.
    counts = counts + 6 * catalogue.perimeters.max() / _DIRECTIONS
    counts += np.roll(counts, 1) + np.roll(counts, -1)
    return (counts / counts.mean())[directions]
