"""The outline method, from teaching views to detections."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from vision.arrays import Pixels
from vision.contours import outward
from vision.detection import Detection, box_around, loop_of, overlap
from vision.filters import zoomed, zoomed_points
from vision.method import Arrays, Objects, Settings, Sketch
from vision.model_file import stored_zoom
from vision.outline.catalogue import Catalogue
from vision.outline.evidence import Evidence, weigh
from vision.outline.fitting import Poses, matches
from vision.outline.parts import PARTS, essential_parts
from vision.outline.proposals import propose, variations
from vision.outline.resolution import tiles, working_zoom
from vision.outline.scene import Scene, prepare
from vision.outline.selection import select
from vision.outline.shapes import Shape, learn_shape
from vision.outline.storage import shape_arrays, shape_from
from vision.outline.templates import trace

_WORTH_VARYING = -0.13
_GOOD_GAIN = 0.3


class OutlineMethod:
    def __init__(
        self, objects: Objects, settings: Settings, zoom: float, shapes: Sequence[Shape]
    ) -> None:
        self._names, self._views = list(objects), list(objects.values())
        self._zoom, self._shapes = zoom, shapes
        self._catalogue = Catalogue(shapes, settings.scale)

    @classmethod
    def learn(cls, objects: Objects, settings: Settings) -> Self:
        zoom = working_zoom(objects, settings.scale)
        shapes = [learn_shape([trace(view, zoom) for view in views]) for views in objects.values()]
        return cls(objects, settings, zoom, shapes)

    @classmethod
    def restore(cls, objects: Objects, settings: Settings, arrays: Arrays) -> Self:
        shapes = [shape_from(arrays, f"{owner}") for owner in range(len(objects))]
        return cls(objects, settings, stored_zoom(arrays), shapes)

    def arrays(self) -> Arrays:
        arrays = {"zoom": np.array(self._zoom)}
        for owner, shape in enumerate(self._shapes):
            arrays |= shape_arrays(shape, f"{owner}")
        return arrays

    def counts(self, owner: int) -> tuple[int, int]:
        poses = len(self._shapes[owner].poses)
        return poses, poses * PARTS

    def sketches(self, owner: int) -> list[Sketch]:
        sketches = []
        for view in self._views[owner]:
            traced, factor = trace(view, self._zoom), view.zoom / self._zoom
            parts = essential_parts(traced.template, self._catalogue.parts.scales[0])
            centres, *loops = (
                zoomed_points(points + traced.centre, factor)
                for points in (parts.centres, *traced.template.loops)
            )
            sketches.append(Sketch(view, loops, centres, parts.radius * factor))
        return sketches

    def detect(self, pixels: Pixels) -> list[Detection]:
        catalogue = self._catalogue
        reach = float(catalogue.radii.max()) * catalogue.most_scale
        found: list[Detection] = []
        for tile in tiles(pixels.shape, self._zoom, reach):
            scene = prepare(zoomed(pixels[tile.rows, tile.columns], self._zoom), catalogue)
            chosen = select(self._evidence(scene), catalogue)
            centres = zoomed_points(chosen.poses.centres, 1 / self._zoom) + tile.corner
            described = (
                self._described(chosen, index, scene, tile.corner, pixels.shape)
                for index, centre in enumerate(centres)
                if tile.owns(centre)
            )
            found += [each for each in described if not _repeats(each, found)]
        return found

    def _evidence(self, scene: Scene) -> Evidence:
        first = weigh(propose(scene, self._catalogue), scene, self._catalogue)
        first = first[first.gains + first.excusable > _WORTH_VARYING * first.lengths]
        varied = variations(first.poses, first.gains, scene, self._catalogue)
        return weigh(Poses.joined([first.poses, varied]), scene, self._catalogue)

    def _described(
        self, chosen: Evidence, index: int, scene: Scene, corner: complex, shape: tuple[int, ...]
    ) -> Detection:
        template = chosen.poses.templates[index]
        turn, centre = complex(chosen.poses.turns[index]), complex(chosen.poses.centres[index])
        reach = max(2, self._catalogue.reaches[template])
        loops = [loop * turn + centre for loop in self._catalogue.templates[template].loops]
        edgels = [matches(scene.edges, loop[None], outward(loop)[None], reach)[0] for loop in loops]
        strengths = [scene.edges.strengths[each] * (each >= 0) for each in edgels]
        faint = 0.2 * np.quantile(np.concatenate(strengths), 0.8)
        outline = [
            loop_of(zoomed_points(loop, 1 / self._zoom) + corner, each > faint)
            for loop, each in zip(loops, strengths, strict=True)
        ]
        gain = float(chosen.gains[index] / chosen.lengths[index])
        return Detection(
            name=self._names[self._catalogue.owners[template]],
            box=box_around(outline[0].points, shape),
            score=0.5 + 0.5 * float(np.tanh(gain / _GOOD_GAIN)),
            angle=float(-np.angle(turn, deg=True) % 360),
            scale=abs(turn),
            mirrored=self._catalogue.mirrored[template],
            visible=float(np.concatenate([loop.seen for loop in outline]).mean()),
            outline=tuple(outline),
        )


def _repeats(detection: Detection, others: Sequence[Detection]) -> bool:
    """Two tiles may both report an object on their seam."""
    return any(
        overlap(detection.box, other.box) > 0.8 for other in others if other.name == detection.name
    )
