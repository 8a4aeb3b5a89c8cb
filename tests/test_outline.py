"""The outline method finds what was drawn, where and as it was drawn."""

import csv
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import ExifTags, Image
from shapes import coverage, examples, item, names, photo, save

from pixlog.photos.truth import labelled_photos
from vision import PictureError, Recognizer, Tally, evaluate
from vision.detection import overlap
from vision.rendering import render_set


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer.teach(examples("L", "star", "cross", "ring"))


def turn_between(first, second):
    return abs((first - second + 180) % 360 - 180)


def f1(recognizer, folder):
    labelled = labelled_photos(folder / "scenes", folder / "truth.csv")
    judged = [(recognizer.detect(path), truths) for path, truths in labelled.items()]
    return sum(evaluate(recognizer.names, judged).values(), Tally()).f1


@pytest.mark.parametrize("seed", range(24))
def test_pose_is_recovered(recognizer, seed):
    random = np.random.default_rng(seed)
    angle, scale = random.uniform(0, 360), random.uniform(0.7, 1.4)
    mirrored, (ink, ground) = bool(seed % 2), [(40, 220), (230, 30), (120, 150)][seed % 3]
    drawn = item("L", complex(*random.uniform(90, 110, 2)), angle, scale, mirrored)
    [found] = recognizer.detect(photo(drawn, ink=ink, ground=ground))
    assert (found.name, found.mirrored) == ("L", mirrored)
    assert turn_between(found.angle, angle) < 1
    assert found.scale == pytest.approx(scale, abs=0.02)
    x, y = drawn[0].real, drawn[0].imag
    assert found.box == pytest.approx((x.min(), y.min(), x.max(), y.max()), abs=2.5)
    assert found.visible > 0.95


def test_the_hidden_stretch_is_outlined_and_marked():
    recognizer = Recognizer.teach(examples("L", "star"))
    cover = item("disc", 120 + 135j, scale=0.8)
    [found] = recognizer.detect(photo(item("L"), cover))
    [border] = found.outline
    from_cover = np.hypot(*(border.points - (119.5, 134.5)).T)
    assert not border.seen[from_cover < 22].any()
    assert border.seen[from_cover > 30].all()
    assert found.box == pytest.approx((70, 60, 125, 140), abs=1)
    assert found.visible == pytest.approx((from_cover > 25.6).mean(), abs=0.05)


def test_overlapping_hardware(hardware_recognizer, rendered):
    assert f1(hardware_recognizer, rendered) >= 0.99


def test_angles_agree_with_the_renderer(hardware_recognizer, rendered):
    with (rendered / "truth.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["object"] in ("hook", "bolt")][:12]
    for row in rows:
        box = [int(row[corner]) for corner in ("x0", "y0", "x1", "y1")]
        found = max(
            hardware_recognizer.detect(rendered / "scenes" / row["image"]),
            key=lambda each: overlap(each.box, box),
        )
        assert turn_between(found.angle, float(row["angle"])) < 2
        assert not found.mirrored


def test_scale_and_clutter(hardware_recognizer, tmp_path):
    render_set(tmp_path, seed=8, scenes=20, views=0, scale=(0.7, 1.4), clutter=3)
    assert f1(hardware_recognizer, tmp_path) >= 0.97


def test_parts_on_a_striped_ground(recognizer):
    stripes = 150 + 60 * (np.arange(300)[:, None] // 14 % 2) + np.zeros(400)
    share = coverage(item("L", 110 + 150j, 30), item("star", 280 + 140j, 10), size=(400, 300))
    assert names(recognizer.detect(stripes * (1 - share) + 40 * share)) == ["L", "star"]
    assert recognizer.detect(stripes) == []


def test_colours_of_equal_brightness(recognizer):
    assert names(
        recognizer.detect(photo(item("star"), ink=(200, 60, 100), ground=(60, 132, 100)))
    ) == ["star"]


@pytest.mark.parametrize("scale", [0.5, 2])
def test_a_wider_scale_range(scale):
    recognizer = Recognizer.teach(examples("L", "star"), scale=(0.5, 2))
    [found] = recognizer.detect(photo(item("L", 150 + 150j, 37, scale), size=(300, 300)))
    assert (found.name, found.scale) == ("L", pytest.approx(scale, rel=0.03))


def test_several_classes_and_instances(recognizer):
    items = item("star", 60 + 60j), item("star", 190 + 80j, 20), item("L", 300 + 120j, 100)
    assert names(recognizer.detect(photo(*items, size=(400, 200)))) == ["L", "star", "star"]


@pytest.mark.parametrize("shape", ["crescent", "disc", "square"])
@pytest.mark.parametrize("scale", [0.8, 1, 1.3])
def test_an_untaught_object_gets_no_name(recognizer, shape, scale):
    assert recognizer.detect(photo(item(shape, angle=20, scale=scale))) == []


def test_a_hole_tells_objects_apart():
    both, disc_alone = (
        Recognizer.teach(examples(*shapes)) for shapes in (["disc", "ring"], ["disc"])
    )
    assert [names(both.detect(photo(item(shape)))) for shape in ("disc", "ring")] == [
        ["disc"],
        ["ring"],
    ]
    assert disc_alone.detect(photo(item("ring"))) == []


@pytest.mark.parametrize(
    "pixels",
    [
        np.zeros((100, 100), np.uint8),
        np.full((100, 100, 3), 255, np.uint8),
        np.random.default_rng(0).integers(256, size=(200, 200), dtype=np.uint8),
        np.eye(1),
        np.eye(3),
        np.arange(3000.0)[None],
    ],
)
def test_nothing_is_found_in_nothing(recognizer, pixels):
    assert recognizer.detect(pixels) == []


@pytest.mark.parametrize(("scale", "expected"), [((0.7, 1.4), []), ((0.1, 1.4), ["cross"])])
def test_a_tiny_object_is_found_or_not_but_never_misnamed(scale, expected):
    large = {
        shape: [photo(item(shape, 150 + 150j, scale=2.5), size=(300, 300))]
        for shape in ("cross", "star", "L")
    }
    assert (
        names(Recognizer.teach(large, scale=scale).detect(photo(item("cross", scale=0.3))))
        == expected
    )


@pytest.mark.parametrize(
    ("ring_scale", "star_scale", "expected"),
    [
        (1.05, None, "small"),
        (1.2, None, "large"),
        (1.25, 1.25, "small"),
        (1, 0.8, "large"),
        (1, 1, "small"),
    ],
)
def test_objects_that_differ_only_in_size(ring_scale, star_scale, expected):
    taught = {
        "small": photo(item("ring")),
        "large": photo(item("ring", scale=1.25)),
        **examples("star"),
    }
    items = [
        item("ring", scale=ring_scale),
        *([item("star", 250 + 100j, 0, star_scale)] if star_scale else []),
    ]
    found = names(Recognizer.teach(taught).detect(photo(*items, size=(350, 200))))
    assert found == [expected, "star"][: len(items)]


def test_a_bevel_is_no_second_object():
    coin = np.minimum(photo(item("disc"), ink=140), photo(item("disc", scale=0.8)))
    assert names(Recognizer.teach({"coin": coin}).detect(coin)) == ["coin"]


def test_several_resting_poses():
    recognizer = Recognizer.teach(
        {"nut": [photo(item("ring")), photo(item("square")), photo(item("ring", scale=1.01))]}
    )
    assert [(lesson.photos, lesson.poses) for lesson in recognizer.lessons()] == [(3, 2)]
    both = photo(item("ring"), item("square", 250 + 100j, 30), size=(350, 200))
    assert names(recognizer.detect(both)) == ["nut", "nut"]


def test_large_photos_need_no_preparation():
    def large(*items):
        return np.asarray(Image.fromarray(photo(*items, size=(400, 300))).resize((4000, 3000)))

    recognizer = Recognizer.teach({shape: large(item(shape)) for shape in ("L", "star")})
    found = recognizer.detect(large(item("L", 200 + 150j), item("star", 250 + 170j, 15)))
    assert names(found) == ["L", "star"]
    assert next(each.box for each in found if each.name == "L") == pytest.approx(
        (1700, 1100, 2250, 1900), abs=15
    )


def test_objects_on_the_seams_of_tiles_are_found_once(recognizer):
    row = np.tile(photo(item("star", 51 + 60j, 10), size=(103, 120)), 40)
    for start in (0, 40):
        lefts = sorted(
            each.box[0] for each in recognizer.detect(np.pad(row, [(0, 0), (start, 0)], "edge"))
        )
        assert np.diff(lefts) == pytest.approx([103] * 39, abs=1)


def test_an_object_partly_out_of_the_frame(recognizer):
    [found] = recognizer.detect(photo(item("star", 18 + 100j)))
    assert (found.name, found.box[0]) == ("star", 0)
    assert found.visible < 0.85


@pytest.mark.parametrize(("ink", "ground"), [(10000, 50000), (500, 3500)])
def test_sixteen_bits(tmp_path, ink, ground):
    path = save(
        photo(item("square"), ink=ink, ground=ground, dtype=np.uint16), tmp_path / "deep.png"
    )
    assert names(Recognizer.teach(examples("square", "star")).detect(path)) == ["square"]
    assert names(Recognizer.teach({"square": path}).detect(photo(item("square", angle=9)))) == [
        "square"
    ]


@pytest.mark.parametrize("ink", [0, 255])
@pytest.mark.parametrize("mode", ["RGBA", "P"])
def test_a_clear_ground(recognizer, tmp_path, ink, mode):
    opacity = (coverage(item("star")) > 0.5) * np.uint8(255)
    image = Image.fromarray(np.dstack([np.full((200, 200, 3), ink, np.uint8), opacity]))
    (image.quantize() if mode == "P" else image).save(tmp_path / "star.png")
    assert names(recognizer.detect(tmp_path / "star.png")) == ["star"]
    assert names(
        Recognizer.teach({"star": image.crop(image.getbbox())}).detect(photo(item("star")))
    ) == ["star"]


def test_boxes_are_upright(recognizer, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    path = save(
        np.rot90(photo(item("L"), size=(200, 300))), tmp_path / "turned.jpg", exif=exif, quality=95
    )
    for given in (path, Image.open(path)):
        [found] = recognizer.detect(given)
        assert found.box == pytest.approx((70, 60, 125, 140), abs=1)
        assert turn_between(found.angle, 0) < 1


def test_every_kind_of_photo_gives_the_same(recognizer, tmp_path):
    pixels = photo(item("L", angle=50))
    path = save(pixels, tmp_path / "l.png")
    kinds = [
        str(path),
        Image.open(path),
        pixels / 255,
        pixels.astype(int),
        np.dstack([pixels] * 3),
        np.asfortranarray(pixels),
    ]
    assert [[each.box for each in recognizer.detect(kind)] for kind in kinds] == [
        [recognizer.detect(pixels)[0].box]
    ] * len(kinds)


@pytest.mark.parametrize(
    "array", [np.zeros(5), np.zeros((0, 4)), np.zeros((3, 9, 9)), np.full((4, 4), np.nan)]
)
def test_an_array_that_is_no_photo(recognizer, array):
    with pytest.raises(PictureError, match="array"):
        recognizer.detect(array)


def test_threads_and_processes_can_share_a_recognizer(hardware_recognizer, rendered):
    paths = sorted((rendered / "scenes").iterdir())[:6]
    with ThreadPoolExecutor(3) as pool:
        in_threads = list(pool.map(hardware_recognizer.detect, paths))
    assert in_threads == list(map(pickle.loads(pickle.dumps(hardware_recognizer)).detect, paths))
