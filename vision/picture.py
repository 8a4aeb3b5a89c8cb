"""An upright picture, free of the details of its file."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Levels: TypeAlias = NDArray[np.unsignedinteger[Any]]

OPAQUE = 255
_LIGHT = 0.75
_PIXELS_AT_ONCE = 2**18  # Blending takes about 50 bytes for each.


@dataclass(frozen=True, eq=False)
class Picture:
    """Pixels by row and column, from the top left."""

    colour: Levels
    """(height, width, 1) grey or (height, width, 3) sRGB; uint8 or uint16, with 0 for black."""
    opacity: NDArray[np.uint8] | None = None
    """(height, width), with 0 for clear; None if every pixel is opaque."""
    lossy: bool = False
    """Whether the file's format may have changed the pixels to save space."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.colour.shape[0], self.colour.shape[1]

    @property
    def white(self) -> int:
        return int(np.iinfo(self.colour.dtype).max)

    def flattened(self) -> Levels:
        """The colour over white, or over black if all of it is too light to show on white."""
        if self.opacity is None:
            return self.colour
        height, width = self.shape
        step, faint = 1 + _PIXELS_AT_ONCE // width, self.opacity.max() // 2
        strips = [slice(top, top + step) for top in range(0, height, step)]
        darkest = min(
            self.colour[rows][self.opacity[rows] > faint].min(initial=self.white) for rows in strips
        )
        backdrop = 0 if self.opacity.any() and darkest > _LIGHT * self.white else self.white
        blended = np.empty_like(self.colour)
        for rows in strips:
            share = self.opacity[rows, :, np.newaxis] / np.float32(OPAQUE)
            blended[rows] = np.rint(self.colour[rows] * share + backdrop * (1 - share))
        return blended
