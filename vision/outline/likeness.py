"""Which objects have outlines that are easily taken for each other."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from vision.arrays import Floats
from vision.filters import unit
from vision.method import DEFAULT_SCALE, Objects
from vision.outline.resolution import working_zoom
from vision.outline.shapes import align
from vision.outline.templates import Template, Traced, trace

_VIEWS = 3
_NEIGHBOURS = 8
_ALIKE = 0.75
_WITHIN = 2.0  # Working pixels; about what detection tolerates.


class LookAlike(NamedTuple):
    first: str
    second: str
    likeness: float
    """The share of their outlines that coincide, once they are scaled alike."""
    size_ratio: float
    """The second's size over the first's."""


def look_alikes(objects: Objects) -> list[LookAlike]:
    zoom = working_zoom(objects, DEFAULT_SCALE)
    traced = {
        name: [trace(view, zoom) for view in views[:: -(-len(views) // _VIEWS)]]
        for name, views in objects.items()
    }
    mirrored = {view: view.template.mirror_image() for views in traced.values() for view in views}
    pairs = []
    for first, second in _likely_pairs(traced):
        fits = [
            align(side, other)
            for one, other in product(traced[first], traced[second])
            if abs(np.log(_intricacy(one) / _intricacy(other))) < -np.log(_ALIKE) / 2
            for side in (one.template, mirrored[one])
        ]
        best = max(fits, key=lambda fit: fit.likeness(_WITHIN), default=None)
        if best is not None and best.likeness(_WITHIN) >= _ALIKE:
            pairs.append(LookAlike(first, second, best.likeness(_WITHIN), abs(best.turn)))
    return sorted(pairs, key=lambda pair: -pair.likeness)


def _likely_pairs(traced: Mapping[str, Sequence[Traced]]) -> list[tuple[str, str]]:
    """Each object with those of the most similar profiles. Aligning every pair would be slow."""
    names = list(traced)
    profiles = [np.array([_profile(view.template) for view in views]) for views in traced.values()]
    joined, starts = np.concatenate(profiles), np.cumsum([0, *map(len, profiles[:-1])])
    pairs = set()
    for first, own in enumerate(profiles):
        distances = np.abs(own[:, None] - joined).sum(axis=2).min(axis=0)
        nearest = np.minimum.reduceat(distances, starts).argsort(kind="stable")[: _NEIGHBOURS + 1]
        pairs |= {(min(first, other), max(first, other)) for other in nearest if other != first}
    return [(names[first], names[second]) for first, second in sorted(pairs)]


def _profile(template: Template) -> Floats:
    """How far the outline lies from its centre and how it faces it, at any pose and scale."""
    arms = template.points - template.points.mean()
    facing = (template.normals * unit(arms).conj()).real
    return np.sort([np.abs(arms) / np.abs(arms).mean(), facing / 2])[:, 4::8].ravel()


def _intricacy(view: Traced) -> float:
    return view.template.perimeter / view.template.radius
