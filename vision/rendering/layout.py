"""Where the objects of a scene lie."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vision.arrays import Floats, Mask, Pixels
from vision.detection import Box
from vision.filters import grown, shrunk
from vision.rendering.sprites import REACH, SAMPLES, Sprite

Size: TypeAlias = tuple[int, int]
"""Width and height."""

_LEAST_VISIBLE = 0.5
_PILED = 0.8
_FRAME_MARGIN = 4
_TRIES = 200


@dataclass(frozen=True, eq=False)
class Placed:
    name: str
    """Empty for clutter."""
    angle: float
    scale: float
    centre: Floats
    coverage: Pixels
    """Of each pixel of the frame, from 0 to 255."""

    @cached_property
    def mask(self) -> Mask:
        return self.coverage > 127

    @property
    def box(self) -> Box:
        left, top, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        return left, top, left + width, top + height


def place(
    name: str, sprite: Sprite, centre: ArrayLike, size: Size, angle: float = 0, scale: float = 1
) -> Placed | None:
    """The sprite in a frame, turned counter-clockwise; None if it does not fit."""
    centre, reach = np.asarray(centre, float), int(np.ceil(REACH * scale))
    corner = np.floor(centre).astype(int) - reach
    move = cv2.getRotationMatrix2D((REACH * SAMPLES, REACH * SAMPLES), angle, scale)
    move[:, 2] += (centre - corner - REACH) * SAMPLES
    fine = cv2.warpAffine(sprite, move, (2 * reach * SAMPLES,) * 2)
    tile = cv2.resize(fine, (2 * reach,) * 2, interpolation=cv2.INTER_AREA)
    x, y, width, height = cv2.boundingRect(tile)
    left, top = corner[0] + x, corner[1] + y
    if min(left, top, size[0] - left - width, size[1] - top - height) < _FRAME_MARGIN:
        return None
    coverage = np.zeros(size[::-1], np.uint8)
    coverage[top : top + height, left : left + width] = tile[y : y + height, x : x + width]
    return Placed(name, angle, scale, centre, coverage)


def visibility(objects: Sequence[Placed]) -> list[float]:
    """For each object, the share of its outline that borders the ground."""
    beside_ground = grown(~np.logical_or.reduce([each.mask for each in objects]), 1)
    return [float(beside_ground[each.mask & ~shrunk(each.mask, 1)].mean()) for each in objects]


def arrange(
    random: np.random.Generator,
    items: Sequence[tuple[str, Sprite]],
    scales: tuple[float, float],
    size: Size,
) -> list[Placed]:
    """Drop the items, most onto an earlier one, and keep half of each named outline in sight."""
    placed: list[Placed] = []
    for name, sprite in items:
        piled = bool(placed) and random.random() < _PILED
        scale = float(np.exp(random.uniform(*np.log(scales))))
        for _ in range(_TRIES):
            angle = random.uniform(0, 360)
            if piled:
                centre = placed[random.integers(len(placed))].centre + random.normal(0, 55, 2)
            else:
                centre = random.uniform(0, size)
            new = place(name, sprite, centre, size, angle, scale)
            if new is None or (piled and not any((new.mask & old.mask).any() for old in placed)):
                continue
            trial = [*placed, new]
            shares = zip(trial, visibility(trial), strict=True)
            if all(share >= _LEAST_VISIBLE for each, share in shares if each.name):
                placed = trial
                break
    return placed
