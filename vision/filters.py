"""Small steps on images that teaching and both methods share."""

import cv2
import numpy as np

from vision.arrays import Floats, Indices, Mask, Pixels, Points


def zoomed(pixels: Pixels, zoom: float) -> Floats:
    """(height, width, channels) float32, with each side multiplied by exactly zoom."""
    if zoom < 1:
        # OpenCV refuses a result with no pixels.
        missing = [max(0, int(np.ceil(1 / zoom)) - side) for side in pixels.shape[:2]]
        if any(missing):
            pixels = np.pad(pixels, [(0, missing[0]), (0, missing[1]), (0, 0)], "edge")
        pixels = cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    elif zoom > 1:
        pixels = cv2.resize(
            pixels.astype(np.float32), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC
        )
    return np.atleast_3d(pixels).astype(np.float32, copy=False)


def zoomed_points(points: Points, zoom: float) -> Points:
    """Where zooming puts points. It keeps the image's corner, not its first pixel's centre."""
    half = 0.5 + 0.5j
    return (points + half) * zoom - half


def blurred(image: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma).reshape(image.shape)


def gradient(image: Floats) -> tuple[Floats, Floats, Floats]:
    """Across, down and magnitude, in levels a pixel, of the channel that changes most."""
    steepest: tuple[Floats, ...] = ()
    for channel in cv2.split(image):
        across = cv2.Sobel(channel, cv2.CV_32F, 1, 0, scale=1 / 8)
        down = cv2.Sobel(channel, cv2.CV_32F, 0, 1, scale=1 / 8)
        slopes = across, down, cv2.magnitude(across, down)
        if steepest:
            steeper = (slopes[2] > steepest[2]).view(np.uint8)
            for slope, kept in zip(slopes, steepest, strict=True):
                cv2.copyTo(slope, steeper, kept)
        else:
            steepest = slopes
    return steepest[0], steepest[1], steepest[2]


def largest_channel(image: Floats) -> Floats:
    return np.maximum.reduce(cv2.split(image))


def disc(radius: int) -> Mask:
    down, across = np.ogrid[-radius : radius + 1, -radius : radius + 1]
    return across**2 + down**2 <= radius**2


def grown(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), disc(radius).view(np.uint8)).view(bool)


def shrunk(mask: Mask, radius: int) -> Mask:
    return ~grown(~mask, radius)


def components(mask: Mask, connectivity: int = 8) -> tuple[Indices, Indices]:
    """Each pixel's component, 0 outside the mask, and OpenCV's statistics of each."""
    _, labels, statistics, _ = cv2.connectedComponentsWithStats(
        mask.view(np.uint8), connectivity=connectivity
    )
    return labels, statistics


def border_of(image: Pixels) -> Pixels:
    """The first and last rows and columns, as one row."""
    return np.concatenate([image[[0, -1]].ravel(), image[:, [0, -1]].ravel()])


def otsu(levels: Pixels) -> int:
    """The highest of the darker 8-bit levels, by Otsu's rule."""
    return int(cv2.threshold(levels.reshape(1, -1), 0, 255, cv2.THRESH_OTSU)[0])


def sample(image: Pixels, points: Points) -> Pixels:
    """The pixel nearest to each point, also to a point beyond the border."""
    rows = (points.imag + 0.5).astype(np.intp).clip(0, image.shape[0] - 1)
    columns = (points.real + 0.5).astype(np.intp).clip(0, image.shape[1] - 1)
    return image.reshape(-1, *image.shape[2:])[rows * image.shape[1] + columns]


def unit(vectors: Points) -> Points:
    return vectors / np.maximum(np.abs(vectors), np.float32(1e-12))
