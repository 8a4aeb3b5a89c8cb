"""Models and indexes that version 0.1.0 made open whole. Never make these fixtures again."""

import shutil
from pathlib import Path

import pytest
from shapes import examples, item, names, photo, save

from retrieval import Index, Update
from vision import Recognizer, StoredModel

FIXTURES = Path(__file__).parent / "fixtures"
SCENE = photo(item("L", angle=30), item("ring", 250 + 100j), size=(350, 200))
BOXES = {"ring": (218, 68, 282, 132), "L": (55, 71, 141, 149)}


@pytest.mark.parametrize(
    ("method", "setting", "value", "lessons"),
    [
        ("outline", "scale", (0.8, 1.25), [("L", 2, 0), ("ring", 1, 1), ("étoile", 1, 0)]),
        ("hu", "radius", 24, [("L", 1, 0), ("ring", 1, 1)]),
    ],
)
def test_a_model_of_format_1(method, setting, value, lessons):
    path = FIXTURES / f"{method}-format-1.model"
    recognizer = Recognizer.load(path)
    assert (recognizer.settings.method, getattr(recognizer.settings, setting)) == (method, value)
    assert [(each.name, each.photos, each.holes) for each in recognizer.lessons()] == lessons
    assert recognizer.fingerprint == StoredModel(path).fingerprint
    found = recognizer.detect(SCENE)
    assert names(found) == ["L", "ring"]
    for each in found:
        assert each.box == pytest.approx(BOXES[each.name], abs=2)
    assert {"L", "ring"} <= set(names(recognizer.extended(examples("cross")).detect(SCENE)))


@pytest.fixture
def index(tmp_path):
    with Index(shutil.copy(FIXTURES / "schema-1.db", tmp_path)) as index:
        yield index


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("ring", ["apart.png", "tray/copy.png", "tray/pile é.png"]),
        ("count(ring)=2 & ÉTOILE", ["tray/pile é.png"]),
        ("ring touching étoile", ["tray/pile é.png"]),
        ("L left_of ring & only L, ring", ["apart.png", "tray/copy.png"]),
        ("nothing", ["empty.png"]),
    ],
)
def test_queries_on_an_index_of_schema_1(index, query, expected):
    paths = sorted(match.path for match in index.search(query))
    assert paths == [Path("/photos", name) for name in expected]


def test_the_details_in_an_index_of_schema_1(index):
    assert index.names == ["L", "ring", "étoile"]
    assert list(index.unreadable()) == [Path("/photos/broken.jpg")]
    assert (len(list(index.counts())), len(list(index.detections()))) == (12, 7)
    match = index.search("L")[0]
    assert (match.size, {each.name: each.box for each in match.detections}) == ((350, 200), BOXES)
    assert [[len(loop.seen) for loop in each.outline] for each in match.detections] == [
        [67, 30],
        [88],
    ]


def test_an_index_of_schema_1_takes_more_photos(index, tmp_path):
    save(photo(item("L", angle=100)), tmp_path / "more" / "new.png")
    model = StoredModel(FIXTURES / "outline-format-1.model")
    assert index.update(tmp_path / "more", model) == Update(analysed=1)
    assert index.count("L") == 3
