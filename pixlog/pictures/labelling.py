"""Pictures as the integer labels that a memory stores, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from pixlog.saving import saving
from vision.arrays import Mask
from vision.picture import Levels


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
            colour = eight_bit(colour)
        if not self.coloured:
            return colour[..., 0]
        red, green, blue = np.moveaxis(three_channels(colour).astype(np.uint32), -1, 0)
        return red << 16 | green << 8 | blue

    def colour(self, labels: Levels) -> Levels:
        if not self.coloured:
            return labels[..., np.newaxis]
        return np.stack([labels >> 16, labels >> 8, labels], axis=-1).astype(np.uint8)


def save_labels(image: Levels, known: Mask, labelling: Labelling, output: Path) -> None:
    """The pixels that are not known are clear."""
    colour = labelling.colour(image)
    options = {}
    if known.all():
        bands = colour
    elif labelling.deep:
        # Pillow writes no 16-bit alpha, so a level that is not in use stands for clear.
        unused = np.setdiff1d(np.arange(labelling.white + 1), colour[known])
        if unused.size == 0:
            raise ValueError(f"cannot write {output}: every grey level is in use; try --json")
        options["transparency"] = int(unused[0])
        bands = np.where(known[..., np.newaxis], colour, unused[0]).astype(np.uint16)
    else:
        bands = np.dstack([colour, known * np.uint8(255)])
    with saving(output) as file:
        Image.fromarray(bands[..., 0] if bands.shape[-1] == 1 else bands).save(
            file, "PNG", **options
        )


def eight_bit(colour: Levels) -> Levels:
    return (colour >> 8).astype(np.uint8) if colour.itemsize == 2 else colour


def three_channels(colour: Levels) -> Levels:
    return np.broadcast_to(colour, (*colour.shape[:-1], 3))
