"""The first four Hu invariants, of one figure or of every circular window at once."""

import cv2
import numpy as np

from vision.arrays import Floats, Mask, Points
from vision.filters import disc


def hu_invariants(figure: Mask) -> Floats:
    return cv2.HuMoments(cv2.moments(figure.view(np.uint8), binaryImage=True))[:4, 0]


def window_invariants(figure: Mask, radius: int, wanted: Mask) -> tuple[Floats, Points]:
    """The (n, 4) invariants of the windows on the wanted pixels, and each one's centroid.

    A centroid is measured from its window's centre. Every wanted window must hold some figure.
    """
    down, across = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    z, window, pixels = across + 1j * down, disc(radius), figure.astype(np.float32)

    def total(weights: Floats) -> Floats:
        kernel = (weights * window).astype(np.float32)
        return cv2.filter2D(pixels, -1, kernel, borderType=cv2.BORDER_CONSTANT)[wanted]

    area = total(np.ones(z.shape))

    def mean(weights: Points) -> Points:
        return (total(weights.real) + 1j * total(weights.imag)).astype(complex) / area

    # Hu's invariants are the squared lengths of the central complex moments c20, c30 and c21.
    centroid, squares, spread = mean(z), mean(z**2), total(abs(z) ** 2) / area
    c11 = spread - abs(centroid) ** 2
    c20 = squares - centroid**2
    c30 = mean(z**3) - 3 * centroid * squares + 2 * centroid**3
    c21 = mean(z * abs(z) ** 2) - centroid.conj() * c20 - centroid * (c11 + spread)
    invariants = c11 / area, abs(c20 / area) ** 2, abs(c30) ** 2 / area**3, abs(c21) ** 2 / area**3
    return np.stack(invariants, axis=1), centroid


def rooted(invariants: Floats) -> Floats:
    """With the square roots of the last three, all four are of one order of magnitude."""
    return np.concatenate([invariants[..., :1], np.sqrt(invariants[..., 1:])], axis=-1)
