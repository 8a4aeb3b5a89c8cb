"""Noise, memories as goals, and completion, each against brute force."""

from itertools import product

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from solver import Relation, Var, _, query
from solver.association import Memory, complete, completion

PALETTES = [
    np.uint8([0, 1]),
    np.array([False, True]),
    np.int8([-128, 3, 127]),
    np.array([0, 0xFFAA00, -(2**61), 2**61]),
    np.array([7]),
]
BRICKS = np.array([[1, 1, 1, 1], [1, 0, 0, 2], [1, 1, 1, 1], [0, 0, 1, 0]])[np.arange(9) % 4][
    :, np.arange(9) % 4
]


def windows(picture, side):
    return set(
        map(
            tuple,
            sliding_window_view(picture, (side,) * picture.ndim)
            .reshape(-1, side**picture.ndim)
            .tolist(),
        )
    )


@pytest.mark.parametrize("seed", range(150))
def test_nearest_and_tolerance_match_brute_force(seed):
    random = np.random.default_rng(seed)
    palette, shape = PALETTES[seed % 5], [(3,), (8, 8), (5, 13), (3, 7, 9)][seed % 4]
    base = random.choice(palette, shape)
    count = random.choice([1, 5, 150])
    images = np.where(
        random.random((count, *shape)) < 0.05, random.choice(palette, (count, *shape)), base
    )
    cue = np.where(random.random(shape) < 0.02, random.choice([-1, 2, 300, -(2**63)], shape), base)
    known = random.random(shape) < random.choice([0, 0.5, 1])
    counts = ((images != cue) & known).reshape(count, -1).sum(axis=1)
    memory, tolerance = Memory(dict(enumerate(images))), int(random.integers(1, 5))
    for result, most in (
        (memory.nearest(cue, known), counts.min()),
        (memory.recall(cue, known, tolerance=tolerance), tolerance),
    ):
        chosen = images[counts <= most]
        agreed = (chosen == chosen[:1]).all(axis=0) & bool(len(chosen))
        assert result.names == tuple(np.flatnonzero(counts <= most))
        assert result.mismatches == (counts.min() if len(chosen) else 0)
        assert np.array_equal(result.known, agreed)
        assert np.array_equal(
            result.image, np.where(agreed, chosen[0], 0) if len(chosen) else 0 * agreed
        )
    assert memory.recall_many([cue], known, tolerance=tolerance)[0].names == result.names


@pytest.mark.parametrize("tolerance", [-1, 0.1])
def test_a_tolerance_counts_pixels(tolerance):
    with pytest.raises(ValueError, match="number of pixels"):
        Memory({"a": [1]}).recall([1], tolerance=tolerance)


@pytest.mark.parametrize("seed", range(25))
def test_a_memory_joins_with_other_goals(backend, seed):
    random = np.random.default_rng(seed)
    images = dict(zip("abcd", random.integers(2, size=(4, 2, 2)), strict=True))
    name, x, y = Var("name", list("abcde")), Var("x", range(3)), Var("y", range(2))
    cells = [[x, y, _, 0, 1, np.uint8(1)][kind] for kind in random.integers(6, size=4)]
    shown = Memory(images)(name, [cells[:2], cells[2:]])
    goal = (~shown if seed % 3 == 0 else shown) & ~Relation("banned", [("a", 0)])(name, x)

    def holds(label, first, second):
        wanted = [first if cell is x else second if cell is y else cell for cell in cells]
        fits = label in images and all(
            cell is _ or cell == pixel
            for cell, pixel in zip(wanted, images[label].flat, strict=True)
        )
        return fits != (seed % 3 == 0) and (label, first) != ("a", 0)

    answers = query(name, x, y, goal).using(backend)
    assert sorted(tuple(each.values()) for each in answers) == [
        row for row in product("abcde", range(3), range(2)) if holds(*row)
    ]


def test_a_memory_gives_domains_and_checks_the_shape():
    memory, pixels = Memory({"bar": [[1, 1]], "dot": [[0, 1]]}), Var.array("p", (1, 2))
    assert [tuple(each.values()) for each in query(memory("dot", pixels))] == [(0, 1)]
    assert query(memory(Var("name"), [[5, 5]])).count() == 0
    with pytest.raises(ValueError, match="shape"):
        memory("dot", [1])


@pytest.mark.parametrize("way", ["whole", "blocks", "linked"])
@pytest.mark.parametrize("seed", range(40))
def test_none_means_that_no_completion_exists(monkeypatch, way, seed):
    if way == "blocks":
        monkeypatch.setattr(completion, "_SMALL_PICTURE", 0)
        monkeypatch.setattr(completion, "_BLOCK_PIXELS", 4)
    elif way == "linked":
        monkeypatch.setattr(completion, "_REOPENED", ())
    random = np.random.default_rng(seed)
    example, picture = random.integers(2, size=(4, 4)), random.integers(2, size=(3, 4))
    known, allowed = random.random((3, 4)) < 0.35, windows(example, 2)

    def is_completion(filled):
        return windows(filled, 2) <= allowed and np.array_equal(filled[known], picture[known])

    def fillings():
        for labels in product(range(2), repeat=(~known).sum()):
            filled = picture.copy()
            filled[~known] = labels
            yield filled

    result = complete(picture, known, examples=[example], window=2, seed=seed)
    assert not any(map(is_completion, fillings())) if result is None else is_completion(result)


def test_a_hole_in_a_pattern_is_repaired():
    whole = np.tile(BRICKS[:4, :4], (16, 17))
    known = np.ones(whole.shape, bool)
    known[10:50, 15:45] = False
    assert np.array_equal(complete(whole * known, known, examples=[BRICKS]), whole)


def test_growth_is_seeded_and_varied():
    example = np.zeros((20, 20), np.uint8)
    example[3:6, 3:7] = example[12:16, 9:12] = 5
    blank = np.zeros((48, 48), np.uint8)
    first, again, other = (
        complete(blank, blank > 0, examples=[example], seed=seed) for seed in (1, 1, 2)
    )
    assert (np.array_equal(first, again), np.array_equal(first, other), first.dtype) == (
        True,
        False,
        np.uint8,
    )
    assert windows(first, 3) <= windows(example, 3)
    assert 2 * len(windows(first, 3)) >= len(windows(example, 3))


def test_choices_follow_frequencies():
    blank = np.zeros((40, 40), int)
    assert 0.7 < complete(blank, blank > 0, examples=[[[1] * 99 + [0]]], window=1).mean() < 0.99


def test_voxels():
    example, blank = np.indices((4, 4, 4)).sum(axis=0) % 3, np.zeros((15, 15, 15), int)
    assert windows(complete(blank, blank > 0, examples=[example], window=2), 2) <= windows(
        example, 2
    )


@pytest.mark.parametrize(
    ("example", "window", "message"),
    [
        (
            np.random.default_rng(0).integers(256, size=(900, 900)),
            3,
            "5,000 distinct windows.*fewer colours",
        ),
        (BRICKS, 10, "larger than example 1"),
        (BRICKS[0], 3, "axes"),
    ],
)
def test_unusable_examples(example, window, message):
    with pytest.raises(ValueError, match=message):
        complete(np.zeros((20, 20), int), examples=[example], window=window)
