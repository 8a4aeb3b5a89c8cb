"""The hu method, from teaching views to detections."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from vision.arrays import Mask, Pixels, Points
from vision.associative_memory import AssociativeMemory
from vision.contours import loops_of, outward, smoothed
from vision.detection import Detection, box_around, loop_of, overlap
from vision.filters import sample, zoomed, zoomed_points
from vision.hu.parts import Part, Ruler, choose_parts
from vision.hu.sweep import Vote, sweep
from vision.hu.windows import RADIUS, Binarized
from vision.method import Arrays, Objects, Settings, Sketch
from vision.model_file import checked, stored_zoom
from vision.views import TeachingError

_RADIUS_FOR_SIZE = 0.5
_MOST_LENGTH = 500
_MOST_PIXELS = 3_000_000
_SAME_OBJECT = 0.35
_LARGE = 1e9


class HuMethod:
    def __init__(
        self, objects: Objects, settings: Settings, zoom: float, parts: Sequence[Part], ruler: Ruler
    ) -> None:
        self._names, self._views = list(objects), list(objects.values())
        self._threshold, self._zoom, self._parts, self._ruler = (
            settings.threshold,
            zoom,
            parts,
            ruler,
        )
        classes = [number for number, part in enumerate(parts) for _ in part.patterns]
        self._memory = AssociativeMemory(np.concatenate([part.patterns for part in parts]), classes)
        self._limits = np.array([part.limit for part in parts])
        self._outlines = [self._outline_about(part) for part in parts]

    @classmethod
    def learn(cls, objects: Objects, settings: Settings) -> Self:
        sizes = [np.median([view.size for view in views]) for views in objects.values()]
        longest = max(view.length for views in objects.values() for view in views)
        least_radius = longest * RADIUS / _MOST_LENGTH
        radius = settings.radius or max(_RADIUS_FOR_SIZE * float(np.median(sizes)), least_radius)
        if radius < least_radius:
            raise TeachingError(
                f"objects this large need a radius of {least_radius + 0.5:.0f} or more"
            )
        if unknown := settings.parts.keys() - objects.keys():
            raise TeachingError(
                f"a part is chosen for {min(unknown)!r}, but the objects are {', '.join(objects)}"
            )
        by_hand = {
            name: [complex(*point) for point in points]
            for name, points in settings.parts.items()
            if points
        }
        parts, ruler = choose_parts(objects, RADIUS / radius, settings.threshold, by_hand)
        return cls(objects, settings, RADIUS / radius, parts, ruler)

    @classmethod
    def restore(cls, objects: Objects, settings: Settings, arrays: Arrays) -> Self:
        sources = checked(arrays["sources"], int, (None, 2), 0, _LARGE).tolist()
        places = checked(arrays["places"], complex, (len(sources), 2), 0, _LARGE).tolist()
        limits = checked(arrays["limits"], float, (len(sources),), 1 / _LARGE, _LARGE).tolist()
        parts = [
            Part(
                owner,
                view,
                centre,
                centroid,
                checked(arrays[f"patterns/{number}"], float, (None, 4), -_LARGE, _LARGE),
                limit,
            )
            for number, ((owner, view), (centre, centroid), limit) in enumerate(
                zip(sources, places, limits, strict=True)
            )
        ]
        middle = checked(arrays["middle"], float, (4,), 0, _LARGE)
        width = checked(arrays["width"], float, (4,), 1 / _LARGE, _LARGE)
        return cls(objects, settings, stored_zoom(arrays), parts, Ruler(middle, width))

    def arrays(self) -> Arrays:
        return {
            "zoom": np.array(self._zoom),
            "middle": self._ruler.middle.astype(float),
            "width": self._ruler.width.astype(float),
            "sources": np.array([(part.owner, part.view) for part in self._parts]),
            "places": np.array([(part.centre, part.centroid) for part in self._parts], complex),
            "limits": self._limits,
            **{
                f"patterns/{number}": part.patterns.astype(float)
                for number, part in enumerate(self._parts)
            },
        }

    def counts(self, owner: int) -> tuple[int, int]:
        views = [part.view for part in self._parts if part.owner == owner]
        return len(set(views)), len(views)

    def sketches(self, owner: int) -> list[Sketch]:
        sketches = []
        for number, view in enumerate(self._views[owner]):
            centres = [
                part.centre for part in self._parts if (part.owner, part.view) == (owner, number)
            ]
            factor = view.zoom / self._zoom
            sketches.append(
                Sketch(
                    view,
                    loops_of(view.mask),
                    zoomed_points(np.array(centres, complex), factor),
                    RADIUS * factor,
                )
            )
        return sketches

    def detect(self, pixels: Pixels) -> list[Detection]:
        """A vote says that an object is present. Votes that overlap are for the same one."""
        if pixels.shape[0] * pixels.shape[1] * self._zoom**2 > _MOST_PIXELS:
            raise ValueError(
                f"the photo is too large for windows of radius {RADIUS / self._zoom:.0f}; "
                "use a larger radius, or the outline method"
            )
        photo = Binarized(zoomed(pixels, self._zoom), self._threshold)
        votes = sweep(photo, self._memory, self._ruler, self._limits)
        placed = [(self._placed(vote, photo.figure, pixels.shape), vote.centre) for vote in votes]
        found: list[Detection] = []
        for each, centre in sorted(placed, key=lambda pair: -pair[0].visible):
            namesakes = (other for other in found if other.name == each.name)
            if not any(self._is_part_of(other, centre, each) for other in namesakes):
                found.append(each)
        return found

    def _is_part_of(self, other: Detection, centre: complex, detection: Detection) -> bool:
        from_window = other.outline[0].points @ [1, 1j] * self._zoom - centre
        fits_worse = detection.visible < 0.8 * other.visible and np.abs(from_window).min() < RADIUS
        return fits_worse or overlap(detection.box, other.box) > _SAME_OBJECT

    def _outline_about(self, part: Part) -> list[Points]:
        view = self._views[part.owner][part.view]
        loops = (smoothed(loop, 3)[::2] for loop in loops_of(view.mask))
        return [zoomed_points(loop, self._zoom / view.zoom) - part.centre for loop in loops]

    def _placed(self, vote: Vote, figure: Mask, shape: tuple[int, ...]) -> Detection:
        """The invariants hold no pose, so the outline is turned about the centroid."""
        part = self._parts[vote.part]
        turns = np.exp(2j * np.pi * np.arange(90) / 90)
        fits = []
        for mirrored in (False, True):
            loops = [loop - part.centroid for loop in self._outlines[vote.part]]
            loops = [-loop.conj()[::-1] for loop in loops] if mirrored else loops
            sparse = (
                np.concatenate(loops)[::4],
                np.concatenate([outward(loop) for loop in loops])[::4],
            )
            shares = _on_edge(
                figure, vote.centre + vote.centroid, *(turns[:, None] * each for each in sparse)
            ).mean(axis=1)
            fits.append((shares.max() - 0.05 * mirrored, mirrored, turns[shares.argmax()], loops))
        _, mirrored, turn, loops = max(fits, key=lambda fit: fit[0])
        centre = vote.centre + vote.centroid
        outline = tuple(
            loop_of(
                zoomed_points(centre + turn * loop, 1 / self._zoom),
                _on_edge(figure, centre, turn * loop, turn * outward(loop)),
            )
            for loop in loops
        )
        return Detection(
            name=self._names[part.owner],
            box=box_around(outline[0].points, shape),
            score=vote.closeness,
            angle=float(-np.angle(turn, deg=True) % 360),
            scale=1.0,
            mirrored=mirrored,
            visible=float(np.concatenate([loop.seen for loop in outline]).mean()),
            outline=outline,
        )


def _on_edge(figure: Mask, centre: complex, points: Points, normals: Points) -> Mask:
    return sample(figure, centre + points - 1.5 * normals) & ~sample(
        figure, centre + points + 2 * normals
    )
