"""Counting the known pixels at which each stored image contradicts a cue.

Images are held as bit planes: planes[word, plane, image] has, for 64 pixels, one bit of their
labels less the lowest label. A pixel differs if any of its bits does.
"""

import numpy as np

from solver.native.kernels.jit import entry, kernel
from solver.native.kernels.state import WORD_BITS, Flags, Indexes, Words
from solver.native.kernels.words import count_ones

NEAREST = -1
_STRETCH = 64


@entry
def match_images(
    planes: Words,
    lowest: int,
    cue: Words,
    known: Flags,
    tolerance: int,
    work: Words,
    counts: Indexes,
) -> tuple[int, int]:
    """Find the images within tolerance of the cue or, given NEAREST, those with fewest mismatches.

    Return how many there are and that fewest. Their numbers replace the start of counts, and what
    they agree on replaces the flat cue and known. work has a word for each image and each plane.
    """
    images = planes.shape[2]
    for image in range(images):
        counts[image] = 0
    strays = 0
    for word in range(planes.shape[0]):
        pixels = slice(word * WORD_BITS, (word + 1) * WORD_BITS)
        mask, out_of_range = _pack(cue[pixels], known[pixels], lowest, work[images:])
        strays += out_of_range
        if mask != 0:
            _add_mismatches(planes, word, work[images:], mask, work, counts)
    fewest = _least(counts)
    found = _gather(counts, fewest if tolerance == NEAREST else tolerance - strays)
    for word in range(planes.shape[0]):
        pixels = slice(word * WORD_BITS, (word + 1) * WORD_BITS)
        _agree(planes, word, counts[:found], lowest, cue[pixels], known[pixels])
    return found, fewest + strays


@kernel
def _pack(cue: Words, known: Flags, lowest: int, bits: Words) -> tuple[int, int]:
    """The mask of the known pixels, without and then the count of those that no image can match."""
    mask = visible = 0
    for pixel in range(cue.size):
        visible += known[pixel]
        mask |= (known[pixel] & ((cue[pixel] - lowest) >> bits.size == 0)) * (1 << pixel)
    for plane in range(bits.size):
        word = 0
        for pixel in range(cue.size):
            word |= ((cue[pixel] - lowest) >> plane & 1) << pixel
        bits[plane] = word
    return mask, visible - count_ones(mask)


@kernel
def _add_mismatches(
    planes: Words, word: int, bits: Words, mask: int, differing: Words, counts: Indexes
) -> None:
    last = bits.size - 1
    for plane in range(last):
        stored, wanted = planes[word, plane], bits[plane]
        for image in range(stored.size):
            differing[image] = (differing[image] if plane else 0) | stored[image] ^ wanted
    stored, wanted = planes[word, last], bits[last]
    for image in range(stored.size):
        counts[image] += count_ones(
            ((differing[image] if last else 0) | stored[image] ^ wanted) & mask
        )


@kernel
def _least(counts: Indexes) -> int:
    least = counts[0]
    for image in range(counts.size):
        least = min(least, counts[image])
    return int(least)


@kernel
def _gather(counts: Indexes, most: int) -> int:
    found = 0
    for start in range(0, counts.size, _STRETCH):
        stretch = counts[start : start + _STRETCH]
        if _least(stretch) <= most:  # Few stretches hold one, and this test is a vector's work.
            for offset in range(stretch.size):
                if stretch[offset] <= most:
                    counts[found] = start + offset
                    found += 1
    return found


@kernel
def _agree(
    planes: Words, word: int, chosen: Indexes, lowest: int, labels: Words, known: Flags
) -> None:
    disputed, first = (0, chosen[0]) if chosen.size else (-1, np.int32(0))
    for pixel in range(labels.size):
        labels[pixel] = lowest
    for plane in range(planes.shape[1]):
        bits = planes[word, plane, first]
        for place in range(chosen.size):
            disputed |= planes[word, plane, chosen[place]] ^ bits
        for pixel in range(labels.size):
            labels[pixel] += (bits >> pixel & 1) << plane
    for pixel in range(labels.size):
        known[pixel] = disputed >> pixel & 1 == 0
        labels[pixel] *= known[pixel]
