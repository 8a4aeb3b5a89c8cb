"""An object's outline in one resting pose, at the working resolution."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vision.arrays import Indices, Points
from vision.contours import evenly, loops_of, outward, perimeter, smoothed
from vision.filters import blurred, sample, shrunk, zoomed, zoomed_points
from vision.outline.edges import BLUR, Edges, find_edges
from vision.outline.fitting import matches
from vision.outline.ground import find_ground
from vision.views import View

POINTS = 192
_SHORTEST_HOLE = 12
_SMOOTHING = 1.5


@dataclass(frozen=True, eq=False)
class Template:
    loops: tuple[Points, ...]
    """The border, then the holes, about the border's centre and with a point every pixel."""
    samples: Indices
    """POINTS places in the joined loops, spread over the stretches that showed as edges."""
    marks: Points
    """Edgels on the object's face."""
    mark_normals: Points

    @cached_property
    def points(self) -> Points:
        return np.concatenate(self.loops)[self.samples]

    @cached_property
    def normals(self) -> Points:
        """Pointing out of the object."""
        return np.concatenate([outward(loop) for loop in self.loops])[self.samples]

    @cached_property
    def perimeter(self) -> float:
        return sum(map(perimeter, self.loops))

    @cached_property
    def radius(self) -> float:
        return float(np.abs(self.loops[0]).max())

    @cached_property
    def axis(self) -> complex:
        """From the centre along the object's length, as far as its radius."""
        arms = self.points - self.points.mean()
        return complex(self.radius * np.exp(0.5j * np.angle((arms**2).sum())))

    def turned(self, turn: complex) -> "Template":
        loops = tuple(loop * turn for loop in self.loops)
        return Template(loops, self.samples, self.marks * turn, self.mark_normals * turn)

    def mirror_image(self) -> "Template":
        """Left for right. Each loop is reversed, to keep the object on its left."""
        places = np.split(
            np.arange(sum(map(len, self.loops))), np.cumsum(list(map(len, self.loops)))
        )
        samples = np.concatenate([loop[::-1] for loop in places])[self.samples]
        loops = tuple(-loop.conj()[::-1] for loop in self.loops)
        return Template(loops, samples, -self.marks.conj(), -self.mark_normals.conj())


@dataclass(frozen=True, eq=False)
class Traced:
    """A view at the working resolution."""

    template: Template
    centre: complex
    edges: Edges
    shine: float
    """The share of the object's face that looks like bare ground."""


def trace(view: View, zoom: float) -> Traced:
    """The mask's outline, moved onto the edges that detection would find in the view."""
    factor = zoom / view.zoom
    image = blurred(zoomed(view.pixels, factor), BLUR)
    edges = find_edges(image)
    border, *holes = (zoomed_points(loop, factor) for loop in loops_of(view.mask))
    rough = [border, *(hole for hole in holes if perimeter(hole) > _SHORTEST_HOLE)]
    loops = [
        _snapped(smoothed(evenly(loop, 1), _SMOOTHING * max(1, factor)), edges) for loop in rough
    ]
    points, normals = np.concatenate(loops), np.concatenate([outward(loop) for loop in loops])
    shown = np.flatnonzero(matches(edges, points[None], normals[None], 1.5)[0] >= 0)
    if len(shown) < len(points) / 2:
        shown = np.arange(len(points))
    face = shrunk(view.mask, max(1, round(3 / factor)))
    marked = sample(face, zoomed_points(edges.points, 1 / factor)) & (edges.weights > 0.9)
    centre = complex(loops[0].mean())
    template = Template(
        tuple(loop - centre for loop in loops),
        shown[np.arange(POINTS) * len(shown) // POINTS],
        edges.points[marked] - centre,
        edges.normals[marked],
    )
    rows, columns = np.nonzero(face)
    bare = sample(
        find_ground(image, edges, np.inf).clean, zoomed_points(columns + 1j * rows, factor)
    )
    return Traced(template, centre, edges, float(bare.sum() / max(1, bare.size)))


def _snapped(loop: Points, edges: Edges) -> Points:
    normals = outward(loop)
    edgels = matches(edges, loop[None], normals[None], 2.5)[0]
    found = np.flatnonzero(edgels >= 0)
    if found.size:
        gaps = ((edges.points[edgels[found]] - loop[found]) * normals[found].conj()).real
        loop = loop + normals * np.interp(np.arange(len(loop)), found, gaps, period=len(loop))
    return evenly(smoothed(loop, _SMOOTHING), 1)
