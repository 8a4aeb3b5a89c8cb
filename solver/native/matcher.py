"""Many cues against images that may contradict them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver.native.kernels.jit import compiled
from solver.native.kernels.mismatches import NEAREST, match_images
from solver.native.kernels.state import WORD_BITS, Flags, Words

_words = np.empty(0, np.int64)
_match_images = compiled(
    match_images,
    _words.reshape(0, 0, 0),
    0,
    _words,
    _words.astype(bool),
    0,
    _words,
    _words.astype(np.int32),
)


class Matcher:
    def __init__(self, rows: NDArray[Any]) -> None:
        """rows is (images, pixels) of integer labels."""
        self._lowest = int(rows.min())
        depth = max(1, (int(rows.max()) - self._lowest).bit_length())
        words = -(-rows.shape[1] // WORD_BITS)
        self._planes = np.empty((words, depth, len(rows)), np.int64)
        # The difference may wrap round in a signed type, but its bits are right.
        raised = rows - rows.dtype.type(self._lowest)
        padded = np.zeros((len(rows), words * 8), np.uint8)
        for plane in range(depth):
            packed = np.packbits(raised >> plane & 1 != 0, axis=1, bitorder="little")
            padded[:, : packed.shape[1]] = packed
            self._planes[:, plane] = padded.view("<i8").T

    def match(
        self, cue: NDArray[Any], known: Flags, tolerance: int | None
    ) -> tuple[list[int], int, Words, Flags]:
        """The images within tolerance, or with None the nearest, and the fewest mismatches.

        Then the labels that those images agree on, and where they agree.
        """
        _, depth, images = self._planes.shape
        labels, agreed = cue.astype(np.int64, order="C"), known.astype(bool, order="C")
        work, counts = np.empty(images + depth, np.int64), np.empty(images, np.int32)
        most = NEAREST if tolerance is None else min(tolerance, cue.size)
        found, fewest = _match_images(
            self._planes, self._lowest, labels.ravel(), agreed.ravel(), most, work, counts
        )
        return counts[:found].tolist(), fewest, labels, agreed
