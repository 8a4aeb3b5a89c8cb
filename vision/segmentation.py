"""Telling one object from the plain ground of a teaching photo.

Levels alone fail on steel, which takes the ground's colour in places, and on shadows. So levels
only mark what is surely object and surely ground, and a watershed finds the edge between them.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vision.arrays import Floats, Mask
from vision.filters import (
    blurred,
    border_of,
    components,
    gradient,
    grown,
    largest_channel,
    otsu,
    shrunk,
)

_LEAST_CONTRAST = 6  # Times the ground's noise.
_DEEPEST_SHADOW = 0.62
_BRIGHTEST_GLOW = 1.12
_RIM = 0.88  # Beyond this share of the way from the centre, a photo is taken to show its ground.


@dataclass(frozen=True)
class _Contrast:
    distance: Floats
    """Of each pixel's colour from the ground's."""
    split: float
    """The distance that best parts the pixels in two."""
    tinted: Mask
    """Pixels that neither a shadow nor a glow on the ground could explain."""
    calm: Mask
    """Stretches with no tint and no edges."""


def object_mask(image: Floats) -> Mask:
    """What stands out from the ground of a (height, width, channels) image; maybe nothing."""
    smooth = blurred(image, 0.8)
    contrast = _contrast(smooth)
    if contrast is None:
        return np.zeros(image.shape[:2], bool)
    labels, _ = components(np.pad(contrast.calm, 1, constant_values=True), connectivity=4)
    around = labels[1:-1, 1:-1] == labels[0, 0]
    filled = _flood(smooth, contrast, around)
    if (pale := _pale_stretches(contrast.calm & ~around & ~filled, filled, contrast)).any():
        contrast = replace(contrast, tinted=contrast.tinted | pale, calm=contrast.calm & ~pale)
        filled = _flood(smooth, contrast, around)
    return _flood(smooth, contrast, around | _holes(filled, contrast))


def _contrast(image: Floats) -> _Contrast | None:
    ground, noise = _fit_ground(image)
    distance = largest_channel(np.abs(image - ground))
    peak = float(np.sort(distance, axis=None)[-min(30, distance.size)])
    if peak <= _LEAST_CONTRAST * noise:
        return None
    levels = (distance / peak * 255).clip(0, 255).astype(np.uint8)
    split = max(otsu(levels) / 255 * peak, 4 * noise)
    core = distance > split
    brightness = image.sum(axis=2) / np.maximum(ground.sum(axis=2), noise)
    is_light = np.median(brightness[core]) > 1
    lighting = brightness.clip(*((0, 1) if is_light else (_DEEPEST_SHADOW, _BRIGHTEST_GLOW)))
    tint = largest_channel(np.abs(image - ground * lighting[..., np.newaxis]))
    tinted, slope = tint > max(4 * noise, 0.07 * peak), gradient(image)[2]
    if tinted[core].mean() < 0.25:  # The object is as pale as a shadow, but it has sharper edges.
        splits = np.linspace(split, max(split, 0.9 * float(np.median(distance[core]))), 5)
        core = max(
            (distance > level for level in splits),
            key=lambda mask: slope[mask & ~shrunk(mask, 1)].mean(),
        )
    tinted |= core & ((brightness > 1) == is_light)
    sharp = max(4 * np.median(slope[distance <= 2 * noise]), 0.1 * np.quantile(slope[core], 0.95))
    busy = shrunk(grown(tinted | (slope > sharp), 1), 1)
    return _Contrast(distance, split, tinted, grown(shrunk(~busy, 2), 2))


def _fit_ground(image: Floats) -> tuple[Floats, float]:
    """A quadratic in the position, grown from the rim's usual colour, and the noise about it."""
    height, width, channels = image.shape
    y, x = np.meshgrid(
        *(np.linspace(-1, 1, side, dtype=np.float32) for side in (height, width)), indexing="ij"
    )
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    step = max(1, round((height * width / 4000) ** 0.5))
    design = terms[::step, ::step].reshape(-1, terms.shape[2])
    colours = image[::step, ::step].reshape(-1, channels)
    rim = np.abs(design[:, 1:3]).max(axis=1) > _RIM
    errors = np.abs(colours - np.median(colours[rim], axis=0)).max(axis=1)
    fitting = rim & (errors <= np.quantile(errors[rim], 0.7))
    for used in (3, 3, 6, 6):
        weights = np.linalg.lstsq(design[fitting, :used], colours[fitting])[0]
        errors = np.abs(colours - design[:, :used] @ weights).max(axis=1)
        noise = max(1.48 * float(np.median(errors[rim])), 1e-3 * float(image.max()), 1e-6)
        fitting = errors <= 2 * noise
    return terms @ weights, noise


def _flood(image: Floats, contrast: _Contrast, ground: Mask) -> Mask:
    """All that the object's side of the watershed takes."""
    ridges = contrast.distance > 0.8 * cv2.dilate(contrast.distance, np.ones((3, 3), np.uint8))
    surely_object = shrunk(contrast.tinted, 1) | (contrast.tinted & ridges)
    # OpenCV takes 8-bit colour, and overwrites the outermost markers.
    markers = np.pad(np.where(ground, 1, 2 * surely_object).astype(np.int32), 1)
    stretched = (image - image.min()) * (255 / np.ptp(image))
    colour = np.broadcast_to(stretched.astype(np.uint8), (*ground.shape, 3))
    flooded = cv2.watershed(np.pad(colour, [(1, 1), (1, 1), (0, 0)], "edge"), markers)
    return flooded[1:-1, 1:-1] != 1


def _pale_stretches(fenced: Mask, filled: Mask, contrast: _Contrast) -> Mask:
    """Parts of the object that are no darker than a shadow, but wide and fenced in by edges."""
    labels, statistics = components(fenced & (contrast.distance > 0.2 * contrast.split), 4)
    return (labels > 0) & (statistics[labels, cv2.CC_STAT_AREA] > 0.25 * filled.sum())


def _holes(filled: Mask, contrast: _Contrast) -> Mask:
    """Seeds of the ground that shows through the object."""
    area = filled.sum()
    labels, statistics = components(filled & contrast.calm, connectivity=4)
    roomy = (labels > 0) & (statistics[labels, cv2.CC_STAT_AREA] > 0.03 * area)
    interior = shrunk(filled & ~grown(roomy, 4), 2)
    ground_coloured = filled & (contrast.distance < 0.7 * contrast.split)
    # On a shiny object, small patches of the ground's colour are reflections.
    is_shiny = (interior & ~contrast.tinted).sum() > 0.15 * area
    return roomy if is_shiny else roomy | (ground_coloured & _enclosed(ground_coloured, contrast))


def _enclosed(patches: Mask, contrast: _Contrast) -> Mask:
    """The patches that lie within strong contrast."""
    labels, statistics = components(patches, connectivity=4)
    beside = cv2.dilate(labels.astype(np.float32), np.ones((5, 5), np.uint8)).astype(np.intp)
    ring = (beside > 0) & ~patches
    ring_sizes = np.bincount(beside[ring], minlength=len(statistics))
    strong = np.bincount(beside[ring], contrast.distance[ring] > contrast.split, len(statistics))
    return ((strong > 0.6 * ring_sizes) & (statistics[:, cv2.CC_STAT_AREA] >= 3))[labels]


def island_of_edges(image: Floats) -> Mask:
    """The largest cluster of sharp edges that stands alone on the photo's main ground, if any.

    It places an object where the rim shows something else, such as a table or the camera's shadow.
    """
    smooth = blurred(image, 0.8)
    slope = gradient(smooth)[2]
    labels, statistics = components(grown(slope > max(8 * np.median(slope), 0.15 * slope.max()), 4))
    areas = statistics[:, cv2.CC_STAT_AREA].copy()
    areas[0] = areas[border_of(labels)] = 0
    island = (labels == areas.argmax()) & (labels > 0)
    if island.any():
        usual = np.median(smooth, axis=(0, 1))
        shore = np.median(smooth[grown(island, 2) & ~island], axis=0)
        island &= np.abs(shore - usual).max() < 0.35 * usual.max()
    return island
