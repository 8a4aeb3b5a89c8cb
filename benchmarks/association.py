"""Noise, reading half-hidden words, completion, and the comparison with Hopfield networks.

python benchmarks/association.py DATA [--only nearest|words|completion|plot]

DATA holds glyphs/unifont.hex.xz, glyphs/words.txt and textures/*.png. The plot needs matplotlib.
"""

import argparse
from collections import defaultdict
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from glyphs import PackedLookup, each, read_glyphs, require_equal
from measure import peak_resident_megabytes, print_table, seconds, shortest_times

from pixlog.pictures.labelling import Labelling
from solver import Relation, Var, _, backends, query
from solver.association import Memory, complete
from solver.association.windows import Windows
from solver.deadline import Deadline
from vision import read_picture

CPSAT_LIMIT = 10
PLOT = Path(__file__).parent.parent / "docs" / "association.png"


class PackedNearest(PackedLookup):
    def nearest(self, cue, known):
        masks, wanted = (np.packbits(bits).view(np.uint64) for bits in (known, cue))
        counts = np.zeros(len(self.names), np.uint16)
        for column, mask, bits in zip(self.columns, masks, wanted, strict=True):
            counts += np.bitwise_count((column ^ bits) & mask)
        return self.result(np.flatnonzero(counts == counts.min()), cue.shape)


def noisy(images, share, random):
    return images ^ (random.random(images.shape) < share)


def nearest(data):
    names, images = read_glyphs(data)
    random = np.random.default_rng(0)
    cues = noisy(random.permutation(images)[:3000], 0.1, random)
    ways = (
        Memory(dict(zip(names, images, strict=True))).nearest,
        PackedNearest(names, images).nearest,
    )
    runs = {way: partial(each, way, cues, np.ones(cues.shape, bool)) for way in ways}
    require_equal(*(run() for run in runs.values()))
    ours, theirs = shortest_times(runs).values()
    print(f"\nnearest: {1e6 * ours / len(cues):.0f} µs a cue, {theirs / ours:.1f}x NumPy popcount.")


def words(data):
    font = dict(zip(*read_glyphs(data, range(ord("a"), ord("z") + 1), width=8), strict=True))
    memory, hidden = Memory(font), np.full((8, 8), _)
    by_tops, by_length = defaultdict(list), defaultdict(list)
    for word in sorted(set((data / "glyphs" / "words.txt").read_text().split())):
        if len(word) >= 6 and set(word) <= font.keys():
            by_tops[b"".join(font[letter][:8].tobytes() for letter in word)].append(word)
            by_length[len(word)].append(tuple(word))
    relations = {length: Relation("word", rows) for length, rows in by_length.items()}

    def read(word):
        letters = Var.array("letter", len(word))
        tops = (np.vstack([font[letter][:8], hidden]) for letter in word)
        answers = query(relations[len(word)](*letters), *map(memory, letters, tops))
        return sorted("".join(answer.values()) for answer in answers)

    groups = [group for group in by_tops.values() for _ in group]
    read(groups[0][0])
    sample = groups[:: len(groups) // 500]
    results, times = zip(*(seconds(partial(read, group[0])) for group in sample), strict=True)
    assert list(results) == sample
    unique = sum(len(group) == 1 for group in groups) / len(groups)
    print(
        f"\nwords: {unique:.0%} have one reading; {1e3 * median(times):.1f} ms each, "
        f"at most {1e3 * max(times):.1f}."
    )


def on_cpsat(example, side):
    model = Windows([example], 3).model(np.zeros((side, side), int), np.zeros((side, side), bool))
    search = backends.Search(tuple(range(side**2)), Deadline(CPSAT_LIMIT), first_only=True)
    with suppress(TimeoutError):
        return next(backends.answers(backends.load("cpsat"), model, search))


def completion(data):
    def grow(example, side, seed):
        blank = np.zeros((side, side), int)
        return complete(blank, blank > 0, examples=[example], seed=seed, timeout=30)

    backends.load("native")
    files = sorted(data.glob("textures/*.png"))
    examples = [Labelling(coloured=True).labels(read_picture(file).flattened()) for file in files]
    large = [seconds(partial(grow, example, 256, 0))[1] for example in examples]
    peak, rows = peak_resident_megabytes(), []
    for file, example, large_time in zip(files, examples, large, strict=True):
        pictures, times = zip(
            *(seconds(partial(grow, example, 48, seed)) for seed in range(9)), strict=True
        )
        variety = min(map(Windows([example], 3).variety, pictures))
        answer, peer = seconds(partial(on_cpsat, example, 48))
        ratio = f"{'over ' * (answer is None)}{min(peer, CPSAT_LIMIT) / median(times):.0f}x"
        rows.append(
            [file.stem, f"{1e3 * median(times):.0f}", ratio, f"{variety:.0%}", f"{large_time:.1f}"]
        )
    print_table(
        ["Sample", "48x48, ms", "Against CP-SAT", "Windows used, at least", "256x256, s"], rows
    )
    print(f"\nThe process peaks at {peak:.0f} MB.")


def recalled_shares(images, hidden, noise, random):
    """For each method, the share of 200 cues whose image it gives back exactly."""
    stored = images.reshape(len(images), -1) * 2.0 - 1
    truth = random.integers(len(images), size=200)
    known = random.random((200, stored.shape[1])) >= hidden
    bits = noisy(stored[truth] > 0, noise, random)
    cues = (bits * 2.0 - 1) * known
    mean = stored.mean(axis=0)
    weights, hebbian = (stored - mean).T @ (stored - mean), np.where(known, cues, mean)
    np.fill_diagonal(weights, 0)
    modern = cues
    for _step in range(10):
        hebbian = np.where((hebbian - mean) @ weights / len(mean) + mean > 0, 1.0, -1.0)
        likeness = modern @ stored.T
        attention = np.exp(likeness - likeness.max(axis=1, keepdims=True))
        modern = attention @ stored / attention.sum(axis=1, keepdims=True)
    likeness = cues @ stored.T
    alone = (likeness == likeness.max(axis=1, keepdims=True)).sum(axis=1) == 1
    memory = Memory(dict(enumerate(stored > 0)))

    def share(results):
        return np.mean([each.names == (image,) for each, image in zip(results, truth, strict=True)])

    return {
        "masked lookup": np.mean((likeness.argmax(axis=1) == truth) & alone),
        "nearest": share(map(memory.nearest, bits, known)),
        "recall": share(memory.recall_many(bits, known)),
        "modern Hopfield": (np.sign(modern) == stored[truth]).all(axis=1).mean(),
        "Hebbian Hopfield": (hebbian == stored[truth]).all(axis=1).mean(),
    }


def plot(data):
    from matplotlib.figure import Figure

    random = np.random.default_rng(0)
    images = random.permutation(read_glyphs(data)[1])
    sweeps = {
        "stored glyphs (half hidden)": {
            size: (size, 0.5, 0) for size in (3, 10, 30, 100, 1000, 20_000)
        },
        "hidden share (1,000 glyphs)": {
            share: (1000, share, 0) for share in (0, 0.5, 0.8, 0.9, 0.95, 0.98)
        },
        "flipped share (1,000 glyphs)": {
            share: (1000, 0, share) for share in (0, 0.01, 0.1, 0.2, 0.3, 0.4)
        },
    }
    figure = Figure((10, 3), layout="constrained")
    panels = figure.subplots(1, 3, sharey=True)
    for panel, (label, points) in zip(panels, sweeps.items(), strict=True):
        shares = [
            recalled_shares(images[:size], *damage, random) for size, *damage in points.values()
        ]
        for method, style in zip(shares[0], ("-", "o-", "s--", "^:", "v:"), strict=True):
            wide = {"linewidth": 7, "color": "lightgrey"} if style == "-" else {"markersize": 4}
            panel.plot(list(points), [each[method] for each in shares], style, label=method, **wide)
        panel.set_xlabel(label)
    panels[0].set(xscale="log", ylabel="recalled exactly")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(PLOT, dpi=90)


def main():
    parts = {part.__name__: part for part in (nearest, words, completion, plot)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
