"""The paper's recognizer, piece by piece and as a whole."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from shapes import examples, item, names, photo

from pixlog.photos.truth import labelled_photos
from vision import AssociativeMemory, Recognizer, Tally, TeachingError, evaluate
from vision.filters import disc
from vision.hu.moments import hu_invariants, rooted, window_invariants
from vision.hu.thresholds import THRESHOLDS
from vision.hu.windows import RADIUS, Binarized

PATTERNS = arrays(int, st.tuples(st.integers(1, 9), st.just(3)), elements=st.integers(-20, 20))


@given(PATTERNS, PATTERNS, st.data())
def test_the_memory_is_chebyshev_distance_to_each_minimum(patterns, cues, data):
    classes = [data.draw(st.sampled_from("abc")) for _ in patterns]
    minima = {label: patterns[np.array(classes) == label].min(axis=0) for label in classes}
    expected = [min(minima, key=lambda label: abs(cue - minima[label]).max()) for cue in cues]
    assert AssociativeMemory(patterns, classes).classify_many(cues) == expected


def test_the_sep_operator():
    memory = AssociativeMemory([[1, 5], [3, 2], [9, 9]], ["a", "a", "b"])
    assert memory.matrix.tolist() == [[4, 7], [18, 18]]


@pytest.mark.parametrize(("patterns", "classes"), [([], []), ([[1], [2]], "a"), ([[np.nan]], "a")])
def test_bad_patterns(patterns, classes):
    with pytest.raises(ValueError, match="patterns"):
        AssociativeMemory(patterns, classes)


def test_a_cue_of_another_length():
    with pytest.raises(ValueError, match="2 finite numbers"):
        AssociativeMemory([[1, 2]], "a").classify([1])


@pytest.mark.parametrize("seed", range(4))
def test_convolution_gives_each_windows_invariants(seed):
    figure = np.random.default_rng(seed).random((6, 7)).repeat(4, 0).repeat(4, 1) < 0.6
    invariants, _ = window_invariants(figure, 9, figure)
    padded = np.pad(figure, 9)
    expected = [
        hu_invariants(padded[y : y + 19, x : x + 19] & disc(9)) for y, x in np.argwhere(figure)
    ]
    assert rooted(invariants) == pytest.approx(rooted(np.array(expected)), abs=1e-4)


@pytest.mark.parametrize("threshold", THRESHOLDS.values())
def test_thresholds_part_two_humps(threshold):
    random = np.random.default_rng(0)
    dark, light = (
        random.normal(60, 6, 300).astype(np.uint8),
        random.normal(180, 9, 900).astype(np.uint8),
    )
    assert dark.max() <= threshold(np.append(dark, light)) < light.min()


def test_a_window_ignores_specks_and_polarity():
    clean = photo(item("L"))
    specked = clean.copy()
    specked[52:54, 64:66] = 40
    patterns = [
        Binarized(each[..., None].astype(np.float32), "otsu").pattern(70 + 60j)
        for each in (clean, specked, 255 - clean)
    ]
    window = (clean < 130)[60 - RADIUS : 61 + RADIUS, 70 - RADIUS : 71 + RADIUS] & disc(RADIUS)
    assert np.array(patterns) == pytest.approx(
        np.tile(rooted(hu_invariants(window)), (3, 1)), abs=1e-3
    )


def test_presence_on_overlapping_hardware(rendered):
    recognizer = Recognizer.teach(rendered / "teach", "hu")
    labelled = labelled_photos(rendered / "scenes", rendered / "truth.csv")
    judged = [(recognizer.detect(path), truths) for path, truths in labelled.items()]
    assert sum(evaluate(recognizer.names, judged).values(), Tally()).presence_accuracy >= 0.83


@pytest.mark.parametrize("threshold", THRESHOLDS)
def test_blocking_leaves_one_detection_for_each_object(threshold):
    recognizer = Recognizer.teach(examples("L", "ring"), "hu", threshold=threshold)
    items = item("ring", 60 + 60j), item("ring", 190 + 80j), item("L", 300 + 120j, 90)
    found = recognizer.detect(photo(*items, size=(400, 200)))
    assert names(found) == ["L", "ring", "ring"]
    assert next(each.box for each in found if each.name == "L") == pytest.approx(
        (260, 95, 340, 150), abs=5
    )
    assert recognizer.detect(photo()) == []


def test_parts_chosen_by_hand():
    recognizer = Recognizer.teach(
        examples("L", "ring"), "hu", radius=24, parts={"ring": [(100, 100)]}
    )
    [sketch] = recognizer.sketches("ring")
    assert sketch.part_centres + sketch.view.corner == pytest.approx([100 + 100j], abs=2)
    assert sketch.part_radius == pytest.approx(24)
    assert names(recognizer.detect(photo(item("ring", 80 + 120j)))) == ["ring"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"parts": {"L": [(3, 3)]}}, "near its edge"),
        ({"parts": {"M": [(3, 3)]}}, "'M'"),
        ({"radius": 500}, "smaller radius"),
    ],
)
def test_unusable_parts(options, message):
    with pytest.raises(TeachingError, match=message):
        Recognizer.teach(examples("L"), "hu", **options)
