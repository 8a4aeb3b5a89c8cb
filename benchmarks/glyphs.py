"""Recall of the 20,902 CJK glyphs of GNU Unifont with an 11x11 block hidden.

Usage: python benchmarks/glyphs.py DATA, where DATA/glyphs/unifont.hex.xz exists.
"""

import argparse
import lzma
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
from measure import peak_resident_megabytes, print_table, seconds, shortest_times

from solver import backends
from solver.association import Memory

SIDE, HIDDEN = 16, 11
CJK = range(0x4E00, 0x9FA6)


def read_glyphs(data, points=CJK, width=SIDE):
    with lzma.open(data / "glyphs" / "unifont.hex.xz", "rt") as lines:
        pairs = (line.strip().split(":") for line in lines)
        bitmaps = {chr(int(point, 16)): bits for point, bits in pairs if int(point, 16) in points}
    packed = np.frombuffer(bytes.fromhex("".join(bitmaps.values())), np.uint8)
    return list(bitmaps), np.unpackbits(packed).reshape(-1, SIDE, width)


def make_cues(images, seed):
    """Every glyph once, in a random order, each with the block at a random place."""
    random = np.random.default_rng(seed)
    known = np.ones(images.shape, bool)
    for mask, (top, left) in zip(
        known, random.integers(SIDE - HIDDEN + 1, size=(len(images), 2)), strict=True
    ):
        mask[top : top + HIDDEN, left : left + HIDDEN] = False
    return random.permutation(images) * known, known


class PackedLookup:
    """The peer: one contiguous array for each 64 pixels, compared under the mask."""

    def __init__(self, names, images):
        self.names = names
        self.rows = np.packbits(images.reshape(len(images), -1), axis=1).view(np.uint64)
        self.columns = list(np.ascontiguousarray(self.rows.T))

    def recall(self, cue, known):
        masks = np.packbits(known).view(np.uint64)
        wanted = np.packbits(cue).view(np.uint64) & masks
        fits = (self.columns[0] & masks[0]) == wanted[0]
        for word in range(1, len(self.columns)):
            fits &= (self.columns[word] & masks[word]) == wanted[word]
        return self.result(fits.nonzero()[0], cue.shape)

    def result(self, found, shape):
        rows = self.rows[found]
        ones, any_ones = np.bitwise_and.reduce(rows), np.bitwise_or.reduce(rows)
        image = np.unpackbits((ones & any_ones).view(np.uint8)).reshape(shape)
        agreed = np.unpackbits((~(ones ^ any_ones)).view(np.uint8)).view(bool).reshape(shape)
        return tuple(self.names[number] for number in found.tolist()), image, agreed


def require_equal(results, expected):
    for result, (names, image, known) in zip(results, expected, strict=True):
        same_pixels = np.array_equal(result.image, image) and np.array_equal(result.known, known)
        if result.names != names or not same_pixels:
            raise SystemExit(f"recall gave {result.names} where the lookup gave {names}")


def each(recall, cues, known):
    return [recall(cue, mask) for cue, mask in zip(cues, known, strict=True)]


def build(stored, cue, known):
    memory = Memory(stored)
    memory.recall(cue, known)
    return memory


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--slow-cues", type=int, default=3, help="cues for CP-SAT and dfs")
    options = parser.parse_args()
    names, images = read_glyphs(options.data)
    cues, known = make_cues(images, options.seed)
    stored = dict(zip(names, images, strict=True))

    Memory({"dot": [1]}).recall([1])  # Loads the kernels.
    memory, build_time = seconds(partial(build, stored, cues[0], known[0]))
    resident = peak_resident_megabytes()
    tracemalloc.start()
    build(stored, cues[0], known[0])
    allocated = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"{len(memory):,} glyphs: built and first recalled in {build_time:.2f} s")
    print(f"peak memory: {allocated:.0f} MB for that, {resident:.0f} MB for the whole process")

    lookup = PackedLookup(names, images)
    runs = {
        "bit-packed NumPy lookup": partial(each, lookup.recall, cues, known),
        "recall": partial(each, memory.recall, cues, known),
        "recall_many": partial(memory.recall_many, cues, known),
    }
    expected = runs["bit-packed NumPy lookup"]()
    require_equal(runs["recall"](), expected)
    require_equal(runs["recall_many"](), expected)
    per_cue = {way: time / len(cues) for way, time in shortest_times(runs).items()}
    few = slice(options.slow_cues)
    for backend in ("dfs", "cpsat") if options.slow_cues else ():
        backends.load(backend)
        results, time = seconds(partial(memory.recall_many, cues[few], known[few], backend=backend))
        require_equal(results, expected[few])
        per_cue[f"recall on {backend}"] = time / len(results)
    unique = sum(len(names) == 1 for names, _, _ in expected)
    print(f"every recall equals the lookup; {unique / len(cues):.1%} of the cues fit one glyph")
    peer = per_cue["bit-packed NumPy lookup"]
    print_table(
        ("Way", "µs a cue", "Speed against the lookup"),
        [(way, f"{time * 1e6:,.1f}", f"{peer / time:.2g}x") for way, time in per_cue.items()],
    )


if __name__ == "__main__":
    main()
