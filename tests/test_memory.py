"""Recall against a masked lookup, and the schemes against their definitions."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise, product

import numpy as np
import pytest

from solver.association import Memory, memory, schemes

BAR, POST, CORNER = [[1, 1], [0, 0]], [[1, 0], [1, 0]], [[1, 0], [0, 0]]


def random_images(random, shape=(2, 3)):
    labels = [[0, 1], [0, 1], [-5, 0, 255], [7]][random.integers(4)]
    return {f"i{n}": random.choice(labels, shape) for n in range(random.integers(1, 9))}


def random_figures(random):
    """Binary images that meet the paper's conditions: they share at most two figure pixels."""
    figures = []
    for _attempt in range(20):
        pixels = set(random.choice(12, random.integers(4, 6), replace=False).tolist())
        if all(len(pixels & other) <= 2 for other in figures):
            figures.append(pixels)
    arrays = (np.isin(np.arange(12), list(pixels)).reshape(3, 4) for pixels in figures)
    return {f"i{number}": array.astype(np.uint8) for number, array in enumerate(arrays)}


def random_memory(seed):
    random = np.random.default_rng(seed)
    if seed % 3 == 0:
        images = random_figures(random)
        return random, images, Memory(images, "paper", figure=1, seed=seed)
    images = random_images(random)
    own = [random.choice(6, random.integers(1, 4)) for _tuple in range(random.integers(6))]
    return random, images, Memory(images, "exact" if seed % 3 == 1 else own)


def random_cue(random, images):
    cue = np.array(list(images.values())[random.integers(len(images))])
    cue = cue + (random.random(cue.shape) < 0.06)
    return cue, random.random(cue.shape) < random.random()


def assert_is_lookup(result, images, cue, known):
    fitting = {name: image for name, image in images.items() if (image == cue)[known].all()}
    assert result.names == tuple(fitting)
    for pixel in np.ndindex(cue.shape):
        labels = {image[pixel] for image in fitting.values()}
        expected = (True, *labels) if len(labels) == 1 else (False, 0)
        assert (result.known[pixel], result.image[pixel]) == expected


@pytest.mark.parametrize("seed", range(60))
def test_recall_is_a_masked_lookup(backend, seed):
    random, images, stored = random_memory(seed)
    for _cue in range(4):
        cue, known = random_cue(random, images)
        assert_is_lookup(stored.recall(cue, known=known, backend=backend), images, cue, known)


@pytest.mark.parametrize(
    ("count", "shape", "labels"),
    [
        (3000, (4, 4), 2),
        (5000, (9,), 3),
        (1500, (2, 2), 300),
        (3, (1, 1), 2),
        (9, (3, 2, 2), 100),
        (9, (40, 33), 3),
    ],
)
def test_recall_many_is_a_masked_lookup(count, shape, labels):
    random = np.random.default_rng(count)
    images = dict(enumerate(random.integers(labels, size=(count, *shape))))
    cues, masks = zip(*(random_cue(random, images) for _cue in range(25)), strict=True)
    results = Memory(images).recall_many(cues, known=masks)
    for result, cue, known in zip(results, cues, masks, strict=True):
        assert_is_lookup(result, images, cue, known)


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint32])
def test_large_images_recall_as_small_ones_do(dtype):
    random = np.random.default_rng(0)
    images = {
        name: random.integers(-2, 2, (2, 2)).repeat(300, 1).astype(dtype) for name in "abcdef"
    }
    stored = Memory(images)
    for image, share in product([*images.values(), ~images["a"]], [0, 0.002, 1]):
        known = random.random(image.shape) < share
        assert_is_lookup(stored.recall(image, known), images, image, known)


def test_recall_many_spans_batches_and_threads():
    images = np.random.default_rng(0).integers(2, size=(600, 16, 16))
    stored, known = Memory(dict(enumerate(images))), np.tri(16, dtype=bool)

    def names(_thread):
        return [result.names for result in stored.recall_many(images, known=known)]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(names, range(3))) == [[(number,) for number in range(600)]] * 3
    assert stored.recall_many([], known=known) == []


def allowed_labellings(stored, images):
    """Each labelling whose every tuple looks as it does in some stored image."""
    stack = np.array(list(images.values()))
    patterns = [{tuple(image[at] for at in pixels) for image in stack} for pixels in stored.tuples]
    for labels in product(*map(np.unique, stack.reshape(len(stack), -1).T)):
        image = np.reshape(labels, stored.shape)
        pairs = zip(stored.tuples, patterns, strict=True)
        if all(tuple(image[at] for at in pixels) in seen for pixels, seen in pairs):
            yield image


@pytest.mark.parametrize("seed", range(30))
def test_query_and_spurious_match_brute_force(seed):
    random, images, stored = random_memory(seed)
    allowed = list(allowed_labellings(stored, images))
    originals = [image.tolist() for image in images.values()]
    assert sorted(image.tolist() for image in stored.spurious()) == sorted(
        image.tolist() for image in allowed if image.tolist() not in originals
    )
    cue, known = random_cue(random, images)
    expected = sorted(tuple(image.flat) for image in allowed if (image == cue)[known].all())
    asked = stored.query(cue, known=known).select(*stored.pixels.flat)
    for backend in ("native", "cpsat", "dfs"):
        assert sorted(tuple(answer.values()) for answer in asked.using(backend)) == expected


@pytest.mark.parametrize("seed", range(300))
def test_the_kernels_reach_the_fixpoint_of_rounds(seed):
    random, images, stored = random_memory(seed)
    cue, known = random_cue(random, images)
    rounds = stored.rounds(cue, known=known)
    domains = stored.query(cue, known=known).domains()
    assert rounds[-1].consistent == all(domains.values())
    for pixel in np.ndindex(cue.shape):
        labels = domains[stored.pixels[pixel]]
        expected = (True, *labels) if len(labels) == 1 else (False, 0)
        assert (rounds[-1].known[pixel], rounds[-1].image[pixel]) == expected
    assert rounds[0].rows == sum(map(len, stored.relations))
    for earlier, later in pairwise(rounds):
        assert later.rows <= earlier.rows
        assert not later.consistent or (later.known >= earlier.known).all()


def test_rounds_spread_one_tuple_at_a_time():
    chain = Memory({"off": [0, 0, 0, 0], "on": [1, 1, 1, 1]}, [(0, 1), (1, 2), (2, 3)])
    rounds = chain.rounds([1, 0, 0, 0], known=[True, False, False, False])
    assert [(step.rows, step.known.sum()) for step in rounds] == [(6, 1), (5, 2), (4, 3), (3, 4)]


@pytest.mark.parametrize("seed", range(20))
def test_the_paper_scheme_has_its_disconnectors_and_descriptors(seed):
    images = random_figures(np.random.default_rng(seed))
    tuples = list(map(set, Memory(images, "paper", figure=1, seed=seed).tuples))
    figures = [set(map(tuple, np.argwhere(image).tolist())) for image in images.values()]
    c = max(len(one & other) for one, other in combinations(figures, 2))
    assert {len(pixels) for pixels in tuples} == {c + 2}
    for one, other in combinations(figures, 2):
        within = [pixels for pixels in tuples if one & other <= pixels <= one | other]
        assert any(pixels - one and pixels - other for pixels in within)
    for figure in figures:
        assert set().union(*(pixels for pixels in tuples if pixels <= figure)) == figure


def test_the_figure_is_the_rarer_label_and_the_seed_repeats():
    images = random_figures(np.random.default_rng(1))
    inverted = {name: 255 - 255 * image for name, image in images.items()}
    assert Memory(inverted, "paper", seed=3).tuples == Memory(images, "paper", seed=3).tuples
    assert Memory(images, "paper", seed=4).tuples != Memory(images, "paper", seed=3).tuples


@pytest.mark.parametrize("scheme", ["exact", "paper", [[(0, 0), (1, 1)]]])
def test_equal_images_are_both_named(backend, scheme):
    stored = Memory({"one": BAR, "twin": BAR}, scheme)
    assert stored.recall(BAR, backend=backend).names == ("one", "twin")


def test_results_have_the_stored_type_and_leave_the_cue_alone(backend):
    stored = Memory({"bar": np.array(BAR, bool), "post": np.array(POST, bool)})
    cue, known = np.array([[1, 1], [9, 9]]), np.array([[True, True], [False, False]])
    result = stored.recall(cue.T, known=known.T, backend=backend)
    assert (result.names, result.image.dtype, result.image.tolist()) == (("post",), bool, POST)
    assert (cue.tolist(), known.sum()) == ([[1, 1], [9, 9]], 2)


def test_a_huge_label_in_a_cue_does_not_wrap(backend):
    cue = np.array([2**64 - 1], np.uint64)
    assert Memory({"minus one": [-1]}).recall(cue, backend=backend).names == ()


def test_spurious_takes_a_limit_and_will_not_fill_the_machine(monkeypatch):
    free = Memory({"dark": np.zeros(40, int), "light": np.ones(40, int)}, [])
    assert len(free.spurious(limit=5)) == 5
    monkeypatch.setattr(memory, "MOST_SPURIOUS", 10)
    with pytest.raises(ValueError, match="limit=100"):
        free.spurious()


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        ({}, {}, "at least one image"),
        ([BAR], {}, "a dict from names to images"),
        ({"a": BAR, "b": [[1]]}, {}, r"'a' is \(2, 2\) and 'b' is \(1, 1\)"),
        ({"a": [[1, 0], [1]]}, {}, "'a' has rows of unequal length"),
        ({"a": [[0.5]]}, {}, "'a' must hold integers"),
        ({"a": []}, {}, "no pixels"),
        ({"a": np.zeros((2000, 2000), bool)}, {}, "at most 1,048,576"),
        ({"a": BAR}, {"scheme": "Paper"}, "choose from exact, paper"),
        ({"a": BAR}, {"figure": 1}, "belongs to the paper scheme"),
        ({"a": BAR}, {"scheme": [[(0, 2)]]}, r"pixel \(0, 2\) is not in an image"),
        ({"a": BAR}, {"scheme": [[-1]]}, "pixel -1 is not in an image"),
        ({"a": BAR}, {"scheme": [[]]}, "no pixels"),
        ({"a": BAR}, {"scheme": [0, 1]}, "not a tuple"),
        ({"a": [0, 1, 2]}, {"scheme": "paper"}, "binary images.*exact"),
        ({"a": BAR}, {"scheme": "paper", "figure": 2}, "not a label"),
        ({"a": BAR, "b": POST}, {"scheme": "paper"}, "3 pixels, too many for 'a', 'b'.*exact"),
        ({"a": BAR, "b": CORNER}, {"scheme": "paper"}, "'b' lies inside 'a'.*exact"),
    ],
)
def test_bad_images_and_schemes_are_refused(images, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Memory(images, **options)


def test_a_scheme_that_is_too_large_is_refused(monkeypatch):
    monkeypatch.setattr(schemes, "MOST_TUPLES", 2)
    with pytest.raises(ValueError, match="more than 2 tuples"):
        Memory(random_figures(np.random.default_rng(0)), "paper")


@pytest.mark.parametrize("method", ["recall", "rounds", "query"])
@pytest.mark.parametrize(
    ("cue", "known", "message"),
    [
        ([[1, 1]], None, r"cue's shape is \(1, 2\)"),
        (BAR, [[True, False]], r"shape of known is \(1, 2\)"),
        (BAR, BAR, "must be a boolean array"),
        (np.ones((2, 2)), None, "must hold integers"),
    ],
)
def test_bad_cues_are_refused(method, cue, known, message):
    with pytest.raises((TypeError, ValueError), match=message):
        getattr(Memory({"bar": BAR}), method)(cue, known=known)
