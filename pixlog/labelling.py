"""Pictures as the integer labels that a memory stores, and back."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vision.picture import Levels

Mask = NDArray[np.bool_]

_BLACK_AND_WHITE = np.array([[0], [255]], np.uint8)
# As shares of the distance between the two tones.
_MOST_NOISE = 0.4
_MOST_MEAN_NOISE = 0.08
_MOST_NOISE_IN_A_PATCH = 0.15
_MOST_NOISE_FAR_FROM_EDGES = 0.04
_BLOCK = 8


@dataclass(frozen=True)
class Labelling:
    """A label is a grey level, or 0xRRGGBB."""

    coloured: bool = False
    deep: bool = False

    @classmethod
    def shared_by(cls, pictures: Sequence[Levels]) -> "Labelling":
        """The finest labelling in which all these pictures can be compared."""
        return cls(
            coloured=any(picture.shape[-1] == 3 for picture in pictures),
            deep=all(picture.itemsize == 2 for picture in pictures),
        )

    @property
    def white(self) -> int:
        return 2**16 - 1 if self.deep else 255

    def labels(self, colour: Levels) -> Levels:
        if not self.deep:
            colour = _eight_bit(colour)
        if not self.coloured:
            return colour[..., 0]
        red, green, blue = np.moveaxis(_three_channels(colour).astype(np.uint32), -1, 0)
        return red << 16 | green << 8 | blue

    def colour(self, labels: Levels) -> Levels:
        if not self.coloured:
            return labels[..., np.newaxis]
        return np.stack([labels >> 16, labels >> 8, labels], axis=-1).astype(np.uint8)


def two_tones(exact: Iterable[Levels]) -> Levels | None:
    """The two colours that lossy pictures should have, going by the (pixels, channels) exact ones.

    They are black and white unless the exact ones have just two others, and None if more.
    """
    tones: set[int] = set()
    for pixels in exact:
        tones.update(np.unique(Labelling(coloured=True).labels(pixels)).tolist())
        if len(tones) > 2:
            return None
    if tones <= {0, 0xFFFFFF}:
        return _BLACK_AND_WHITE
    if len(tones) == 1:
        return None
    colours = Labelling(coloured=True).colour(np.array(sorted(tones), np.uint32))
    return colours[:, :1] if (colours == colours[:, :1]).all() else colours


def without_noise(colour: Levels, tones: Levels, known: Mask) -> Levels | None:
    """Each pixel as the nearer tone, or None if the known ones are not clearly two-tone."""
    low, high = _three_channels(tones).astype(np.float32)
    pixels = _three_channels(_eight_bit(colour)).astype(np.float32)
    nearer_high = (pixels - low) @ (high - low) > ((high - low) ** 2).sum() / 2
    errors = pixels - np.where(nearer_high[..., np.newaxis], high, low)
    noise = known * np.linalg.norm(errors, axis=-1) / np.linalg.norm(high - low)
    patches = np.minimum.reduce([noise[1:, 1:], noise[1:, :-1], noise[:-1, 1:], noise[:-1, :-1]])
    near_edges = _near(nearer_high | ~known) & _near(~nearer_high | ~known)
    is_compression = (
        noise.max() <= _MOST_NOISE
        and noise.sum() <= _MOST_MEAN_NOISE * known.sum()
        and patches.max(initial=0) <= _MOST_NOISE_IN_A_PATCH
        and noise[~near_edges].max(initial=0) <= _MOST_NOISE_FAR_FROM_EDGES
    )
    return tones[nearer_high.astype(np.intp)] if is_compression else None


def stay_distinct(before: Iterable[Levels], after: Iterable[Levels]) -> bool:
    """Whether cleaning made no two different pictures equal."""
    return len({each.tobytes() for each in after}) == len({each.tobytes() for each in before})


def _near(marked: Mask) -> Mask:
    """The pixels in, or next to, a compression block that has a marked one."""
    for axis, side in enumerate(marked.shape):
        blocks = np.logical_or.reduceat(marked, np.arange(0, side, _BLOCK), axis=axis)
        own = np.arange(side) // _BLOCK
        neighbours = [blocks.take(own + step, axis, mode="clip") for step in (-1, 0, 1)]
        marked = np.logical_or.reduce(neighbours)
    return marked


def _eight_bit(colour: Levels) -> Levels:
    return (colour >> 8).astype(np.uint8) if colour.itemsize == 2 else colour


def _three_channels(colour: Levels) -> Levels:
    return np.broadcast_to(colour, (*colour.shape[:-1], 3))
