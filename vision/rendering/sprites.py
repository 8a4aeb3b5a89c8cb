"""Shapes to render. A sprite is a square of coverage, finer than a photo's pixels."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from vision.arrays import Floats
from vision.reader import read_picture

Sprite: TypeAlias = NDArray[np.uint8]
Polygon: TypeAlias = Floats | Sequence[tuple[float, float]]

SAMPLES = 4
"""Of a sprite, along one pixel of a photo."""
REACH = 100
"""From a sprite's centre to its sides, in pixels of a photo."""
_SIDE = 2 * REACH * SAMPLES
_STEPS = 120


def draw_sprite(solids: Sequence[Polygon], holes: Sequence[Polygon] = ()) -> Sprite:
    """From polygons in pixels about the centre."""
    image = Image.new("L", (_SIDE, _SIDE))
    for level, polygons in ((255, solids), (0, holes)):
        for polygon in polygons:
            corners = (np.asarray(polygon) + REACH) * SAMPLES
            ImageDraw.Draw(image).polygon(corners.ravel().tolist(), level)
    return np.array(image)


def arc(x: float, y: float, radius: float | Floats, start: float = 0, stop: float = 360) -> Floats:
    angles = np.radians(np.linspace(start, stop, _STEPS))
    return np.c_[x + radius * np.cos(angles), y + radius * np.sin(angles)]


def _rod(left: float, right: float, radius: float, threaded: float) -> Floats:
    x = np.arange(left, right + 0.1, 0.25)
    upper, lower = (
        2 * np.abs((x / 4.5 + phase) % 1 * 2 - 1) * (x > right - threaded) for phase in (0, 0.5)
    )
    return np.r_[np.c_[x, upper - radius], np.c_[x, radius - lower][::-1]]


def hardware() -> dict[str, Sprite]:
    """The five objects of Vázquez and Sossa."""
    head = [
        (-52, -16),
        (-49, -20),
        (-35, -20),
        (-33, -17),
        (-33, 17),
        (-35, 20),
        (-49, 20),
        (-52, 16),
    ]
    elbow = np.r_[
        arc(-62, 10, 15.5, 90, 180), [(-77.5, -35), (-66.5, -35)], arc(-62, 10, 4.5, 180, 90)
    ]
    tail = [(-5, -15), (50, -27), (50, 27), (-5, 15)]
    nail_holes = [arc(20, 0, 4), arc(37, -12, 4), arc(37, 12, 4)]
    return {
        "bolt": draw_sprite([_rod(-35, 52, 12.5, 70), head]),
        "washer": draw_sprite([arc(0, 0, 31)], [arc(0, 0, 10)]),
        "eyebolt": draw_sprite(
            [_rod(-15, 58, 6, 45), [(58, -4.5), (70, 0), (58, 4.5)], arc(-40, 0, 29)],
            [arc(-40, 0, 18)],
        ),
        "hook": draw_sprite(
            [elbow, _rod(-62, 68, 5.5, 45) + np.array([0, 20]), [(68, 16), (80, 20), (68, 24)]]
        ),
        "dovetail": draw_sprite([tail, arc(-22, 0, 28)], [arc(-22, 0, 14), *nail_holes]),
    }


def silhouette(path: Path, length: float) -> Sprite:
    """A picture's white figure, scaled so that the circle around it is length pixels across."""
    picture = read_picture(path)
    figure = (picture.flattened().mean(axis=2) > picture.white // 2) * np.uint8(255)
    (x, y), radius = cv2.minEnclosingCircle(cv2.findNonZero(figure))
    zoom = length * SAMPLES / (2 * radius)
    move = np.array([[zoom, 0, _SIDE / 2 - zoom * x], [0, zoom, _SIDE / 2 - zoom * y]])
    return np.asarray(cv2.warpAffine(figure, move, (_SIDE, _SIDE)), np.uint8)


def junk(random: np.random.Generator) -> Sprite:
    """An object that nobody teaches: a plate, a smooth blob or a bent wire."""
    kind, size = random.integers(3), random.uniform(25, 60)
    phase = np.linspace(0, 2 * np.pi, _STEPS)
    if kind == 0:
        return draw_sprite(
            [arc(0, 0, size * random.uniform(0.45, 1, _STEPS))[: -1 : random.integers(15, 31)]]
        )
    if kind == 1:
        waves = [
            random.uniform(0, 0.2) * np.cos(lobes * phase + random.uniform(0, 7))
            for lobes in (2, 3, 4, 5)
        ]
        return draw_sprite([arc(0, 0, 0.8 * size * (1 + sum(waves)))])
    x, thickness = np.linspace(-1.3, 1.3, _STEPS) * size, random.uniform(4, 10)
    y = random.uniform(4, 20) * np.sin(phase * random.uniform(0.4, 1.2) + random.uniform(0, 7))
    return draw_sprite([np.r_[np.c_[x, y - thickness], np.c_[x, y + thickness][::-1]]])
