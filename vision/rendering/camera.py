"""What makes placed objects look photographed."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.arrays import Floats, Pixels
from vision.filters import blurred
from vision.rendering.layout import Placed, Size


def photograph(random: np.random.Generator, objects: Sequence[Placed], size: Size) -> Pixels:
    """Dark objects, the last on top, with shading, shadow, uneven light, blur and noise."""
    shape = size[::-1]

    def mottle(cell: int) -> Floats:
        coarse = random.standard_normal((shape[0] // cell + 2, shape[1] // cell + 2), np.float32)
        return np.asarray(cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC), np.float32)

    sun = random.uniform(0, 2 * np.pi)
    sun_x, sun_y = float(np.cos(sun)), float(np.sin(sun))
    coverages = [each.coverage.astype(np.float32) / 255 for each in objects]
    union = np.maximum.reduce([np.zeros(shape, np.float32), *coverages])
    shadow = cv2.warpAffine(union, np.array([[1, 0, 4 * sun_x], [0, 1, 4 * sun_y]]), size)
    image = (random.uniform(175, 210) + 2 * mottle(40)) * (1 - 0.2 * blurred(shadow, 3.5))
    grey = random.uniform(60, 85)
    for coverage in coverages:
        down, across = np.gradient(blurred(coverage, 3))
        surface = (
            grey + random.uniform(-5, 5) + 4 * mottle(25) + 70 * (across * sun_x + down * sun_y)
        )
        image += coverage * (surface - image)
    y, x = np.mgrid[: shape[0], : shape[1]]
    sunward = (x / size[0] - 0.5) * sun_x + (y / size[1] - 0.5) * sun_y
    image = blurred(image * (1 - random.uniform(0.1, 0.3) * sunward), random.uniform(0.6, 1.1))
    return (image + random.normal(0, random.uniform(2, 5), shape)).clip(0, 255).astype(np.uint8)
