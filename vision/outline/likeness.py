"""Which objects have outlines that are easily taken for each other."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from vision.method import DEFAULT_SCALE, Objects
from vision.outline.resolution import working_zoom
from vision.outline.shapes import align
from vision.outline.templates import Traced, trace

_VIEWS = 3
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
    pairs = []
    for first, second in combinations(objects, 2):
        fits = [
            align(side, other)
            for one, other in product(traced[first], traced[second])
            if abs(np.log(_intricacy(one) / _intricacy(other))) < -np.log(_ALIKE) / 2
            for side in (one.template, one.template.mirror_image())
        ]
        best = max(fits, key=lambda fit: fit.likeness(_WITHIN), default=None)
        if best is not None and best.likeness(_WITHIN) >= _ALIKE:
            pairs.append(LookAlike(first, second, best.likeness(_WITHIN), abs(best.turn)))
    return sorted(pairs, key=lambda pair: -pair.likeness)


def _intricacy(view: Traced) -> float:
    return view.template.perimeter / view.template.radius
