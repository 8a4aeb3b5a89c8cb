"""`pixlog teach`, `detect` and `evaluate`."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageColor
from shapes import item, photo, save, save_examples

from pixlog.cli import main
from vision import Recognizer
from vision.appearance import PALETTE


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(command):
        status = main(command.split())
        return status, *capsys.readouterr()

    save_examples(Path("teach"), "L", "star")
    assert run("teach teach -o m")[0] == 0
    return run


def test_teach_reports_and_draws(run):
    save(photo(item("star", scale=1.3)), Path("teach/[bold]big/1.png"))
    status, out, _ = run("teach teach -o m --draw learned --scale 0.5 2")
    assert status == 0
    assert re.search(r"star +1 +\d+ +0 +1 +64", out)
    assert re.search(r"\[bold\]big and star look alike.*\s.*1\.3\d times", out)
    assert "0.5 to 2 times" in out
    assert len(list(Path("learned").glob("*.png"))) == 3


def test_teaching_never_drops_an_object(run):
    before = Path("m").read_bytes()
    save_examples(Path("more"), "ring")
    status, _, err = run("teach more -o m")
    assert (status, Path("m").read_bytes()) == (2, before)
    assert re.fullmatch(r"pixlog: m also knows L, star; use --add.*\n", err)
    assert run("teach more -o m --add")[0] == 0
    assert Recognizer.load("m").names == ["L", "star", "ring"]


def test_hu_options(run):
    assert (
        run("teach teach -o h --method HU --radius 20 --threshold min-error --part L=70,60")[0] == 0
    )
    settings = Recognizer.load("h").settings
    assert (settings.radius, settings.threshold, settings.parts) == (
        20,
        "min-error",
        {"L": [(70, 60)]},
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("teach teach -o notes.txt", "left as it is"),
        ("teach teach -o teach/L/1.png", "among the teaching photos"),
        ("teach teach -o m --draw teach/drawn", "among the teaching photos"),
        ("teach teach -o new --add", "no model new"),
        ("teach teach -o no/m", "no folder"),
        ("teach nowhere -o m", "nowhere"),
        ("teach teach -o m --scale 2 1", "runs upwards"),
        ("teach teach -o m --method hu --part L", "NAME=X,Y"),
        ("detect notes.txt teach/L/1.png", "no model"),
        ("detect m teach", "no picture"),
        ("evaluate m teach/L notes.txt", "no column 'image'"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(run, command, message):
    Path("notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_detect_as_json_and_as_a_table(run):
    save(photo(item("L", angle=90, mirrored=True)), Path("a.png"))
    save(photo(), Path("b.png"))
    first, second = map(json.loads, run("detect m a.png b.png --json")[1].splitlines())
    assert second == {"photo": "b.png", "objects": []}
    [found] = first["objects"]
    assert list(found) == ["name", "box", "score", "angle", "scale", "mirrored", "visible"]
    assert found["box"] == pytest.approx([60, 70, 140, 125], abs=1)
    assert re.search(
        r"(?s)a.png: 1 object.*L +[\d.]+ +100% +90 +1.00 +yes.*b.png: nothing found",
        run("detect m a.png b.png")[1],
    )
    assert "too small" in run("detect m b.png")[2]


def test_bad_photos_get_a_line_each_and_the_others_run(run):
    whole = save(photo(item("star")), Path("good.jpg")).read_bytes()
    Path("half.jpg").write_bytes(whole[: len(whole) // 2])
    Path("words.png").write_text("words")
    status, out, err = run("detect m half.jpg words.png gone.jpg good.jpg --json")
    assert (status, json.loads(out)["photo"]) == (2, "good.jpg")
    assert [line.split()[3] for line in err.splitlines()] == [
        "half.jpg:",
        "words.png:",
        "gone.jpg:",
    ]


def test_drawings_show_hidden_outline_dotted_and_never_share_a_name(run):
    for folder in ("one", "two"):
        save(photo(item("L"), item("disc", 120 + 135j, scale=0.8)), Path(folder, "a.png"))
    assert run("detect m one two --draw one")[0] == 0
    drawings = list(Path("one").glob("a.outlines*.png"))
    assert len(drawings) == 2
    inked = (np.asarray(Image.open(drawings[0])) == ImageColor.getrgb(PALETTE[0])).all(axis=2)
    assert inked[70:130, 67:73].any(axis=1).all()
    assert 0.2 < inked[137:143, 100:122].any(axis=0).mean() < 0.8


def test_evaluate(run):
    save(photo(item("L")), Path("scenes/a.png"))
    save(photo(item("star")), Path("scenes/b.png"))
    save(photo(), Path("scenes/empty.png"))
    rows = [
        "image,object,x0,y0,x1,y1",
        "A.PNG,l,70,60,125,140",
        "b.png,L,,,,",
        "b.png,comet,,,,",
        "gone.png,L,,,,",
    ]
    Path("truth.csv").write_text("\n".join(rows))
    status, out, err = run("evaluate m scenes truth.csv --json")
    report = json.loads(out)
    assert (status, report["photos"], report["exact_photos"], report["f1"]) == (0, 3, 2, 0.5)
    assert (report["objects"]["L"]["recall"], report["objects"]["star"]["precision"]) == (0.5, 0)
    assert re.search(r"(?s)gone.png.*comet", err)
    assert re.search(
        r"(?s)L +1 +0 +1 +1.000 +0.500 +0.667.*2 of 3 photos", run("evaluate m scenes truth.csv")[1]
    )
