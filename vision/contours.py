"""Closed curves as points."""

import cv2
import numpy as np

from vision.arrays import Mask, Points
from vision.filters import unit


def loops_of(mask: Mask) -> list[Points]:
    """The mask's border and those of its holes, longest first, each with the mask on its left."""
    doubled = mask.repeat(2, axis=0).repeat(2, axis=1).view(np.uint8)
    contours, _ = cv2.findContours(doubled, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    loops = [(contour[:, 0] @ [1, 1j] - (0.5 + 0.5j)) / 2 for contour in contours]
    return sorted(loops, key=len, reverse=True)


def perimeter(loop: Points) -> float:
    return float(np.abs(loop - np.roll(loop, 1)).sum())


def evenly(loop: Points, spacing: float) -> Points:
    closed = np.append(loop, loop[0])
    along = np.append(0, np.abs(np.diff(closed)).cumsum())
    steps = np.linspace(0, along[-1], max(4, round(along[-1] / spacing)), endpoint=False)
    return np.interp(steps, along, closed).astype(complex)


def smoothed(loop: Points, sigma: float) -> Points:
    """Blurred along itself; sigma counts points."""
    frequencies = 2 * np.pi * np.fft.fftfreq(len(loop))
    return np.fft.ifft(np.fft.fft(loop) * np.exp(-((sigma * frequencies) ** 2) / 2))


def outward(loop: Points) -> Points:
    """Unit normals that point away from the mask."""
    return unit(1j * (np.roll(loop, -1) - np.roll(loop, 1)))
