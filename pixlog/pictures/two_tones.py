"""Two-tone pictures, read without the noise that compression or a scanner has added.

The pictures are (height, width, channels) colours: the stored ones, and last the cue, of which only
the known pixels count. Either all of them are cleaned, or none is.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from pixlog.pictures.labelling import Labelling, eight_bit, three_channels
from vision.arrays import Mask
from vision.picture import Levels

Split: TypeAlias = Callable[[Levels, Mask], Mask | None]
"""Which pixels of a picture have the second tone, or None if the known ones leave that in doubt."""

_BLACK_AND_WHITE = np.array([[0], [255]], np.uint8)

# Of compression, as shares of the distance between the two tones.
_MOST_NOISE = 0.4
_MOST_MEAN_NOISE = 0.08
_MOST_NOISE_IN_A_PATCH = 0.15
_MOST_NOISE_FAR_FROM_EDGES = 0.04
_BLOCK = 8

# Of a scan, as shares of white.
_LEAST_CONTRAST = 0.3
_MOST_BLANK_NOISE = 0.06
_MOST_TINT = 0.25
# The share of the variance that two tones explain. An even spread of greys reaches 0.75.
_LEAST_SEPARATION = 0.82


def uncompressed(
    pictures: Sequence[Levels], lossy: Sequence[bool], known: Mask
) -> list[Levels] | None:
    """In the two tones of those that are not lossy, or else in black and white."""
    pixels = zip(_known_colours(pictures, known), lossy, strict=True)
    tones = _tones_of(colours for colours, is_lossy in pixels if not is_lossy)
    if tones is None:
        return None
    return _in_tones(pictures, known, tones, partial(_split_compressed, tones))


def unscanned(pictures: Sequence[Levels], known: Mask) -> list[Levels] | None:
    """In black and white. Each scan has tones of its own."""
    if all(len(_distinct(colours)) <= 2 for colours in _known_colours(pictures, known)):
        return None
    return _in_tones(pictures, known, _BLACK_AND_WHITE, _split_scanned)


def _in_tones(
    pictures: Sequence[Levels], known: Mask, tones: Levels, split: Split
) -> list[Levels] | None:
    """None if a picture cannot be split, or if two stored ones would become equal."""
    masks = [np.ones_like(known)] * (len(pictures) - 1) + [known]
    cleaned = []
    for picture, mask in zip(pictures, masks, strict=True):
        if (is_second := split(picture, mask)) is None:
            return None
        cleaned.append(tones[is_second.astype(np.intp)])
    before, after = ({each.tobytes() for each in side[:-1]} for side in (pictures, cleaned))
    return cleaned if len(after) == len(before) else None


def _known_colours(pictures: Sequence[Levels], known: Mask) -> list[Levels]:
    return [*(each.reshape(known.size, -1) for each in pictures[:-1]), pictures[-1][known]]


def _distinct(colours: Levels) -> list[int]:
    """Up to three of some (pixels, channels) colours, as 0xRRGGBB."""
    if colours.shape[1] == 1:
        labels, factor = eight_bit(colours[:, 0]), 0x010101
    else:
        labels, factor = Labelling(coloured=True).labels(colours), 1
    found: list[int] = []
    while labels.size and len(found) < 3:
        found.append(int(labels[0]) * factor)
        labels = labels[labels != labels[0]]
    return found


def _tones_of(exact: Iterable[Levels]) -> Levels | None:
    tones: set[int] = set()
    for colours in exact:
        tones.update(_distinct(colours))
    if tones <= {0, 0xFFFFFF}:
        return _BLACK_AND_WHITE
    if len(tones) != 2:
        return None
    colours = Labelling(coloured=True).colour(np.array(sorted(tones), np.uint32))
    return colours[:, :1] if (colours == colours[:, :1]).all() else colours


def _split_compressed(tones: Levels, picture: Levels, known: Mask) -> Mask | None:
    """Compression strays from a tone only a little, in specks, and near an edge."""
    low, high = three_channels(tones).astype(np.float32)
    pixels = three_channels(eight_bit(picture)).astype(np.float32)
    nearer_high = (pixels - low) @ (high - low) > ((high - low) ** 2).sum() / 2
    errors = pixels - np.where(nearer_high[..., np.newaxis], high, low)
    if not errors.any():
        return nearer_high
    noise = known * np.linalg.norm(errors, axis=-1) / np.linalg.norm(high - low)
    patches = np.minimum.reduce([noise[1:, 1:], noise[1:, :-1], noise[:-1, 1:], noise[:-1, :-1]])
    near_edges = _near(nearer_high | ~known) & _near(~nearer_high | ~known)
    is_compression = (
        noise.max() <= _MOST_NOISE
        and noise.sum() <= _MOST_MEAN_NOISE * known.sum()
        and patches.max(initial=0) <= _MOST_NOISE_IN_A_PATCH
        and noise[~near_edges].max(initial=0) <= _MOST_NOISE_FAR_FROM_EDGES
    )
    return nearer_high if is_compression else None


def _near(marked: Mask) -> Mask:
    """The pixels in, or next to, a compression block that has a marked one."""
    for axis, side in enumerate(marked.shape):
        blocks = np.logical_or.reduceat(marked, np.arange(0, side, _BLOCK), axis=axis)
        own = np.arange(side) // _BLOCK
        neighbours = [blocks.take(own + step, axis, mode="clip") for step in (-1, 0, 1)]
        marked = np.logical_or.reduce(neighbours)
    return marked


def _split_scanned(picture: Levels, known: Mask) -> Mask | None:
    """A scan is nearly grey, and either blank or of two levels that lie well apart."""
    colour = picture / np.iinfo(picture.dtype).max
    grey = colour.mean(axis=-1)
    levels = grey[known]
    if levels.size == 0 or np.ptp(colour[known], axis=-1).mean() > _MOST_TINT:
        return None
    if levels.std() < _MOST_BLANK_NOISE and np.ptp(levels) < _LEAST_CONTRAST:
        return np.full(grey.shape, levels.mean() > 0.5)
    middle = (levels.min() + levels.max()) / 2
    dark, light = levels[levels <= middle], levels[levels > middle]
    contrast = light.mean() - dark.mean()
    explained = dark.size * light.size * (contrast / levels.size) ** 2 / levels.var()
    return grey > middle if contrast >= _LEAST_CONTRAST and explained >= _LEAST_SEPARATION else None
