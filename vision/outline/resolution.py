"""The working resolution, and the tiles in which a photo too large for it is searched."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np

from vision.method import DEFAULT_SCALE, Objects
from vision.views import TeachingError

# A size is the square root of an object's area. All are in working pixels.
_LEAST_SIZE, _ENOUGH_SIZE = 38, 60
_MOST_LENGTH = 700
_LEAST_LENGTH = 16
_MOST_ZOOM = 2
_TILE_SIDE = 1200
_SEAM = 4


def working_zoom(objects: Objects, scale: tuple[float, float]) -> float:
    """Working pixels for each pixel of a photo: enough for the smallest object at its smallest."""
    size = min(np.median([view.size for view in views]) for views in objects.values())
    size *= scale[0] / DEFAULT_SCALE[0]
    zoom = min(_MOST_ZOOM, np.clip(size, _LEAST_SIZE, _ENOUGH_SIZE) / size)
    lengths = sorted(
        (view.length, f"{name}/{view.source}") for name, views in objects.items() for view in views
    )
    (shortest, small), (longest, large) = lengths[0], lengths[-1]
    zoom = min(1 if 0.85 < zoom < 1.2 else zoom, _MOST_LENGTH / longest)
    if shortest * zoom < min(_LEAST_LENGTH, shortest):
        raise TeachingError(
            f"{large} is {longest / shortest:.0f} times as long as {small}, and the limit is "
            f"{_MOST_LENGTH // _LEAST_LENGTH}; teach them to separate models"
        )
    return float(zoom)


@dataclass(frozen=True)
class Tile:
    rows: slice
    columns: slice
    _across: tuple[float, float]
    _down: tuple[float, float]

    @property
    def corner(self) -> complex:
        return complex(self.columns.start, self.rows.start)

    def owns(self, centre: complex) -> bool:
        """Whether this tile reports an object with this centre, which then lies wholly in it."""
        (left, right), (top, bottom) = self._across, self._down
        return left < centre.real < right and top < centre.imag < bottom


def tiles(shape: tuple[int, ...], zoom: float, reach: float) -> Iterator[Tile]:
    """reach is the greatest distance from an object's centre to its border, in working pixels."""
    margin, seam = (reach + 2 * _SEAM) / zoom, _SEAM / zoom
    stride = max(_TILE_SIDE / zoom, 2 * margin)

    def spans(side: int) -> Iterator[tuple[slice, tuple[float, float]]]:
        count = max(1, math.ceil((side - 2 * margin) / stride))
        cuts = np.linspace(margin, side - margin, count + 1)[1:-1].tolist()
        for start, stop in pairwise([-math.inf, *cuts, math.inf]):
            yield (
                slice(int(max(0, start - margin)), int(min(side, stop + margin))),
                (start - seam, stop + seam),
            )

    for (rows, down), (columns, across) in product(spans(shape[0]), spans(shape[1])):
        yield Tile(rows, columns, across, down)
