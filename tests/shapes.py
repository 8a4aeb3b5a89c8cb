"""Clean drawings of simple shapes, whose poses are known exactly."""

import numpy as np
from PIL import Image, ImageDraw

FINE = 4


def ring_of(radii):
    return np.asarray(radii) * np.exp(2j * np.pi * np.arange(len(radii)) / len(radii))


CIRCLE = ring_of([1] * 90)
SHAPES = {
    "L": [np.array([-30 - 40j, -10 - 40j, -10 + 20j, 25 + 20j, 25 + 40j, -30 + 40j])],
    "star": [ring_of([45, 19] * 5)],
    "cross": [np.concatenate([np.array([40 - 12j, 40 + 12j, 12 + 12j]) * 1j**k for k in range(4)])],
    "ring": [32 * CIRCLE, 14 * CIRCLE],
    "disc": [32 * CIRCLE],
    "square": [ring_of([40] * 4)],
    "crescent": [40 * CIRCLE, 36 * CIRCLE + 18],
}


def item(shape, centre=100 + 100j, angle=0, scale=1, mirrored=False):
    """A shape's polygons in a photo: the first is solid, and the rest are cut out of it."""
    polygons = [-each.conj() if mirrored else each for each in SHAPES[shape]]
    return [each * scale * np.exp(-1j * np.radians(angle)) + centre for each in polygons]


def coverage(*items, size=(200, 200)):
    union = np.zeros(size[::-1])
    for polygons in items:
        image = Image.new("L", (size[0] * FINE, size[1] * FINE))
        for number, polygon in enumerate(polygons):
            corners = (polygon * FINE)[:, None].view(float).ravel().tolist()
            ImageDraw.Draw(image).polygon(corners, 0 if number else 255)
        union = np.maximum(union, np.asarray(image.reduce(FINE)) / 255)
    return union


def photo(*items, size=(200, 200), ink=40, ground=220, dtype=np.uint8):
    share = coverage(*items, size=size)
    share = share[..., None] if np.ndim(ink) else share
    return np.rint(share * ink + (1 - share) * ground).astype(dtype)


def examples(*shapes):
    return {shape: [photo(item(shape))] for shape in shapes}


def save(pixels, path, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def save_examples(folder, *shapes):
    for shape in shapes:
        save(photo(item(shape)), folder / shape / "1.png")
    return folder


def names(detections):
    return sorted(detection.name for detection in detections)
