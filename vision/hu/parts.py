"""Choosing essential parts: the windows that best tell an object from the others."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vision.arrays import Floats, Mask, Pixels
from vision.filters import zoomed, zoomed_points
from vision.hu.windows import RADIUS, Binarized, Windows, windows_of
from vision.views import TeachingError, View

_SIGHTINGS = 20  # The paper's number of images. Turned copies make up for missing views.
_CANDIDATES = 120
_MOST_PARTS = 8
_PILES = 150


@dataclass(frozen=True, eq=False)
class Part:
    owner: int
    view: int
    centre: complex
    """In the zoomed view."""
    centroid: complex
    patterns: Floats
    """(n, 4): the part as each sighting of the object shows it."""
    limit: float
    """How far from its class a window may be and still vote."""


@dataclass(frozen=True, eq=False)
class Ruler:
    """Measures each invariant from the middle of its range, in units of that range."""

    middle: Floats
    width: Floats

    def __call__(self, patterns: Floats) -> Floats:
        return ((patterns - self.middle) / self.width).astype(np.float32)


class _Crowd:
    """The windows of many pictures, for finding each picture's nearest to a pattern."""

    def __init__(self, patterns: Sequence[Floats]) -> None:
        joined = np.concatenate(patterns)
        order = np.argsort(joined[:, 0])
        self._columns = np.ascontiguousarray(joined[order].T)
        self._pictures = np.arange(len(patterns)).repeat(list(map(len, patterns)))[order]
        self._count = len(patterns)

    def distances(self, pattern: Floats, limit: float) -> Floats:
        """For each picture, at most limit."""
        near = slice(
            *np.searchsorted(
                self._columns[0], [pattern[0] - np.float32(limit), pattern[0] + np.float32(limit)]
            )
        )
        each = np.abs(self._columns[:, near] - pattern[:, None]).max(axis=0)
        least = np.full(self._count, limit, np.float32)
        np.minimum.at(least, self._pictures[near][each < limit], each[each < limit])
        return least


def choose_parts(
    objects: Mapping[str, Sequence[View]],
    zoom: float,
    threshold: str,
    by_hand: Mapping[str, Sequence[complex]],
) -> tuple[list[Part], Ruler]:
    """The paper's step by hand, rehearsed on piles made of the teaching views."""
    random = np.random.default_rng(0)
    sightings = [_sightings(views, zoom, threshold, random) for views in objects.values()]
    windows = [[windows_of(sighting.figure) for sighting in each] for each in sightings]
    for name, each in zip(objects, windows, strict=True):
        if not all(len(sighting.centres) for sighting in each):
            raise TeachingError(f"{name} fills too little of a window; give a smaller radius")
    low, high = np.quantile(
        np.concatenate([each[0].patterns for each in windows]), [0.05, 0.95], axis=0
    )
    ruler = Ruler((low + high) / 2, np.maximum(high - low, 1e-6))
    figures = [[sighting.figure for sighting in each] for each in sightings]
    piles, contents = zip(*(_pile(figures, random) for _ in range(_PILES)), strict=True)
    alone = [ruler(sighting.patterns) for each in windows for sighting in each[:3]]
    crowd = _Crowd([*(ruler(windows_of(pile).patterns) for pile in piles), *alone])
    parts = []
    for owner, (name, views) in enumerate(objects.items()):
        present = np.append(
            [owner in held for held in contents], np.arange(len(alone)) // 3 == owner
        )
        own = [ruler(sighting.patterns) for sighting in windows[owner]]
        if name in by_hand:
            places = [
                (0, _window_at(point, name, views[0], zoom, windows[owner][0]))
                for point in by_hand[name]
            ]
        else:
            chosen = random.integers(min(len(views), _SIGHTINGS), size=_CANDIDATES).tolist()
            places = [(view, int(random.integers(len(own[view])))) for view in chosen]
        own_columns = [np.ascontiguousarray(each.T) for each in own]
        trials = []
        for view, index in places:
            patterns = _sighted(own[view][index], own_columns)
            corner = patterns.min(axis=0)
            spread = float((patterns - corner).max())
            distances = crowd.distances(corner, 1.2 * spread + 1e-3)
            limit = max(0.9 * float(distances[~present].min(initial=distances.max())), 1e-6)
            limit = max(limit, spread) if name in by_hand else limit
            seen = windows[owner][view]
            part = Part(owner, view, seen.centres[index], seen.centroids[index], patterns, limit)
            trials.append((part, distances[present] < limit))
        parts += [part for part, _ in trials] if name in by_hand else _most_telling(trials)
    return parts, ruler


def _sightings(
    views: Sequence[View], zoom: float, threshold: str, random: np.random.Generator
) -> list[Binarized]:
    images = [zoomed(view.pixels, zoom / view.zoom) for view in views[:_SIGHTINGS]]
    copies = range(_SIGHTINGS - len(images))
    images += [_turned(images[copy % len(views)], random.uniform(0, 360)) for copy in copies]
    return [Binarized(image, threshold) for image in images]


def _turned(image: Pixels, degrees: float) -> Floats:
    height, width = image.shape[:2]
    side = int(np.hypot(height, width))
    move = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    move[:, 2] += (side - width) / 2, (side - height) / 2
    return np.atleast_3d(
        cv2.warpAffine(
            image, move, (side, side), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )
    )


def _pile(figures: Sequence[Sequence[Mask]], random: np.random.Generator) -> tuple[Mask, list[int]]:
    """Up to four overlapping figures, and whose they are."""
    owners = random.integers(len(figures), size=random.integers(2, 5)).tolist()
    clouds = [np.argwhere(figures[owner][int(random.integers(_SIGHTINGS))]) for owner in owners]
    moved = [
        cloud - (cloud.mean(axis=0) + random.normal(0, np.hypot(*cloud.std(axis=0)), 2)).astype(int)
        for cloud in clouds
    ]
    pixels = np.concatenate(moved)
    pixels += RADIUS - pixels.min(axis=0)
    pile = np.zeros(pixels.max(axis=0) + RADIUS + 1, bool)
    pile[tuple(pixels.T)] = True
    return pile, owners


def _window_at(point: complex, name: str, view: View, zoom: float, windows: Windows) -> int:
    distances = np.abs(windows.centres - zoomed_points(np.array(point - view.corner), zoom))
    if not distances.min() <= 2:
        raise TeachingError(
            f"the window at {point.real:g},{point.imag:g} of {view.source} shows too little of "
            f"the outline of {name}; choose a point near its edge"
        )
    return int(distances.argmin())


def _sighted(pattern: Floats, sightings: Sequence[Floats]) -> Floats:
    """The most similar window of each sighting, without those of a pose that lacks the part."""
    nearest = np.array(
        [each[:, np.abs(each - pattern[:, None]).max(axis=0).argmin()] for each in sightings]
    )
    distances = np.abs(nearest - pattern).max(axis=1)
    return nearest[distances <= 2.5 * np.quantile(distances, 0.35)]


def _most_telling(trials: Sequence[tuple[Part, Mask]]) -> list[Part]:
    """Each next part finds the object in the most piles where those before it do not."""
    finds = np.array([found for _, found in trials])
    missing = np.ones(finds.shape[1])
    chosen: list[Part] = []
    for _ in range(_MOST_PARTS):
        merits = finds @ missing
        best = int(merits.argmax())
        if chosen and merits[best] < 1.5:
            break
        chosen.append(trials[best][0])
        missing[finds[best]] *= 0.1
        finds[best] = False
    return chosen
