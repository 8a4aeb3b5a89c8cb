"""Cutting objects out of teaching photos, and what is said about photos that will not do."""

import numpy as np
import pytest
from shapes import coverage, examples, item, names, photo, ring_of, save, save_examples

from vision import Recognizer, TeachingError
from vision.filters import blurred
from vision.segmentation import object_mask

NOISE = np.random.default_rng(0).normal(0, 1, (200, 200))
SLOPE = np.linspace(0, 1, 200)
BAD_PHOTOS = {
    "blank": (photo(), "blank"),
    "noise": (128 + 10 * NOISE, "told from its ground"),
    "uneven light": (100 + 80 * SLOPE + NOISE, "told from its ground"),
    "too faint": (photo(item("star"), ink=125, ground=128) + 8 * NOISE, "told from its ground"),
    "chequered": (255 * (np.indices((200, 200)) // 20).sum(axis=0) % 2 * 255, "ground"),
    "cut off": (photo(item("star", 5 + 100j)), "runs off"),
    "two objects": (photo(item("star", 55 + 55j), item("L", 145 + 140j)), "several objects"),
    "speck": (photo(item("star", scale=0.08)), "move closer"),
}


@pytest.mark.parametrize("shape", ["L", "star", "ring"])
@pytest.mark.parametrize(("ink", "ground"), [(50, 200), (220, 60), (150, 190)])
def test_the_mask_ignores_shadow_uneven_light_and_noise(shape, ink, ground):
    share = coverage(item(shape))
    shadow = 1 - 0.1 * blurred(np.roll(share, (5, 5), (0, 1)), 4)
    image = (share * ink + (1 - share) * ground * shadow) * (1 - 0.2 * SLOPE) + NOISE
    mask = object_mask(image[..., None].astype(np.float32))
    assert mask[share == 1].mean() > 0.97
    assert mask[blurred(share, 1) < 0.02].sum() < 0.03 * mask.sum()


@pytest.mark.parametrize("kind", BAD_PHOTOS)
def test_a_bad_photo_is_named_with_advice(tmp_path, caplog, kind):
    pixels, advice = BAD_PHOTOS[kind]
    save(pixels.astype(np.uint8), tmp_path / "star" / "bad.png")
    with pytest.raises(TeachingError, match=f"bad.png.*{advice}"):
        Recognizer.teach(tmp_path)
    assert Recognizer.teach(save_examples(tmp_path, "star")).lessons()[0].photos == 1
    assert "bad.png" in caplog.text


def test_foreign_files_are_named_and_hidden_ones_are_not(tmp_path, caplog):
    save_examples(tmp_path, "star")
    for name in ("notes.txt", ".DS_Store"):
        (tmp_path / "star" / name).write_text("words")
    save(photo(), tmp_path / "loose.png")
    assert Recognizer.teach(tmp_path).names == ["star"]
    assert [
        "loose.png" in caplog.messages[0],
        "notes.txt" in caplog.messages[1],
        len(caplog.messages),
    ] == [True, True, 2]


@pytest.mark.parametrize("intruder", ["table", "shadow"])
def test_what_shows_around_the_rim_is_not_the_object(intruder):
    pixels = photo(item("star", 200 + 120j), size=(400, 300)).astype(float)
    if intruder == "table":
        pixels[:20] = pixels[:, :40] = pixels[:, -30:] = 90
    else:
        pixels *= 1 - 0.25 * blurred(np.pad(np.ones((110, 240)), [(190, 0), (80, 80)]), 6)
    [lesson] = Recognizer.teach({"star": pixels}).lessons()
    assert lesson.length == pytest.approx(88, abs=4)


def test_a_pale_half_belongs_to_the_object():
    half = np.where(np.arange(200) < 100, 30, 185)
    share = coverage(item("square"))
    mask = object_mask((share * half + (1 - share) * 220 + NOISE)[..., None].astype(np.float32))
    assert mask.sum() == pytest.approx(share.sum(), rel=0.08)


def test_a_stripe_along_the_border_is_not_the_object():
    pixels = photo(item("star"))
    pixels[:8] = 0
    assert names(Recognizer.teach({"star": pixels}).detect(photo(item("star", angle=5)))) == [
        "star"
    ]


def test_folders_that_teach_nothing(tmp_path):
    with pytest.raises(TeachingError, match="no subfolder"):
        Recognizer.teach(tmp_path)
    (tmp_path / "empty").mkdir()
    with pytest.raises(TeachingError, match="empty has no photo"):
        Recognizer.teach(tmp_path)


@pytest.mark.parametrize(
    ("taught", "options", "message"),
    [
        ({}, {}, "one or more objects"),
        ({"Nut": photo(), "nut": photo()}, {}, "one name"),
        ({"nut": [photo()] * 101}, {}, "at most 100"),
        (examples("L"), {"method": "sift"}, "outline or hu"),
        (examples("L"), {"scale": (2, 1)}, "runs upwards"),
        (examples("L"), {"scale": (np.nan, 1)}, "runs upwards"),
        (examples("L"), {"radius": 15}, "for the hu method"),
        (examples("L"), {"method": "hu", "scale": (1, 2)}, "needs outline"),
    ],
)
def test_mistakes(taught, options, message):
    with pytest.raises(ValueError, match=message):
        Recognizer.teach(taught, **options)


def test_extending_keeps_objects_views_and_settings():
    first = Recognizer.teach(examples("L", "ring"), scale=(0.5, 1))
    second = first.extended({"RING": photo(item("square")), **examples("L", "star")})
    assert [(each.name, each.photos) for each in second.lessons()] == [
        ("L", 1),
        ("ring", 2),
        ("star", 1),
    ]
    assert (second.settings.scale, first.names) == ((0.5, 1), ["L", "ring"])


def test_lessons_and_look_alikes():
    recognizer = Recognizer.teach(
        {"big ring": photo(item("ring", scale=1.5)), **examples("ring", "star", "L")}
    )
    assert [(each.holes, round(each.length / 8)) for each in recognizer.lessons()[:2]] == [
        (1, 12),
        (1, 8),
    ]
    [pair] = recognizer.look_alikes()
    assert (pair.first, pair.second, pair.size_ratio) == (
        "big ring",
        "ring",
        pytest.approx(1 / 1.5, rel=0.02),
    )


def test_look_alikes_are_found_among_many_objects():
    random = np.random.default_rng(0)
    outlines = [ring_of(random.uniform(20, 45, 12)) for _ in range(14)]
    outlines.append(outlines[3].conj() * 1.3j)
    taught = {f"{at}": photo([each + (100 + 100j)]) for at, each in enumerate(outlines)}
    best = Recognizer.teach(taught).look_alikes()[0]
    assert (best.first, best.second, round(best.size_ratio, 1)) == ("3", "14", 1.3)
