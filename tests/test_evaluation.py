"""Counting found, false and missed objects, and reading the truth."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixlog.photos.truth import read_truth
from vision import Detection, Tally, Truth, evaluate

SPANS = st.lists(st.tuples(st.integers(0, 4), st.integers(1, 5)), max_size=4)
CLEAN = "image,object,x0,y0,x1,y1\na.jpg,bolt,1,2,30.5,40\na.jpg,nut,,,,\nb.jpg,,,,,\n"


def detection(name, box):
    return Detection(name, box, 1, 0, 1, False, 1)


@given(SPANS, SPANS)
def test_matches_are_the_most_possible(found, true):
    def fit(one, other):
        first, second = (set(range(start, start + length)) for start, length in (one, other))
        return 2 * len(first & second) >= len(first | second)

    fewer, more = sorted([found, true], key=len)
    most = max(sum(map(fit, fewer, order)) for order in permutations(more))
    detections = [detection("a", (start, 0, start + length, 1)) for start, length in found]
    truths = [Truth("a", (start, 0, start + length, 1)) for start, length in true]
    tally = evaluate(["a"], [(detections, truths)])["a"]
    assert (tally.found, tally.false, tally.missed) == (most, len(found) - most, len(true) - most)


def test_figures():
    box = (0, 0, 9, 9)
    photos = [
        ([detection("a", box)] * 2, [Truth("a")]),
        ([detection("b", box)], [Truth("a", box)]),
        ([], []),
    ]
    tallies = evaluate(["a", "b", "c"], photos)
    assert tallies["a"] == Tally(
        found=1, false=1, missed=1, cases=3, right_presence=2, right_count=1
    )
    assert (tallies["b"].precision, tallies["b"].recall, tallies["c"].f1) == (0, None, None)
    assert sum(tallies.values(), Tally()).f1 == 2 / 5


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace("30.5", "30,5"),
        "My labels\n" + CLEAN.replace("image,object", "Image, OBJECT"),
        "object,image,y1,y0,x1,x0,note\nbolt,a.jpg,40,2,30.5,1,x\nnut,a.jpg,,,,,\n,b.jpg,,,,,\n",
    ],
)
def test_truth_as_people_save_it(tmp_path, text):
    (tmp_path / "truth.csv").write_bytes(text.encode())
    assert read_truth(tmp_path / "truth.csv") == {
        "a.jpg": [Truth("bolt", (1, 2, 30.5, 40)), Truth("nut")],
        "b.jpg": [],
    }


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("object", "thing", "no column 'object'"),
        ("30.5", "wide", "line 2.*four numbers"),
        ("30.5", "nan", "line 2.*four numbers"),
        ("bolt", "écrou", "not UTF-8 text; save it as CSV UTF-8$"),
        ("30.5", "0", "line 2.*greater"),
        ("b.jpg,", ",bolt", "line 4.*no image"),
    ],
)
def test_truth_with_a_mistake(tmp_path, old, new, message):
    (tmp_path / "truth.csv").write_text(CLEAN.replace(old, new), encoding="cp1252")
    with pytest.raises(ValueError, match=f"truth.csv.*{message}"):
        read_truth(tmp_path / "truth.csv")
