"""The commands, run as a user runs them."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from pixlog.cli import main
from solver.association import Memory
from vision import read_picture

FIGURES = {
    "bar": "..... ..... ##### ..... .....",
    "post": "..#.. ..#.. ..#.. ..#.. ..#..",
    "fall": "#.... .#... ..#.. ...#. ....#",
}
LEFT_COLUMN = np.indices((5, 5))[1] == 0
TOP_RIGHT = np.arange(25).reshape(5, 5) == 4


def ink(name):
    return np.array([[mark == "#" for mark in row] for row in FIGURES[name].split()])


def grey(name):
    return np.where(ink(name), 0, 255).astype(np.uint8)


def save(pixels, path, **options):
    Image.fromarray(pixels).save(path, **options)


def save_cue(pixels, known):
    save(np.dstack([pixels, known * np.uint8(255)]), "cue.png")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    Path("stored").mkdir()
    for name in FIGURES:
        save(grey(name), f"stored/{name}.png")
    save_cue(grey("bar"), LEFT_COLUMN)


@pytest.fixture
def run(capsys):
    def run(command):
        status = main(command.split())
        out, err = capsys.readouterr()
        return status, re.sub(" +$", "", out, flags=re.MULTILINE), err

    return run


@pytest.fixture
def recalled(run):
    def recalled(arguments):
        status, out, _ = run(f"recall stored {arguments} --json")
        assert status == 0
        return json.loads(out)

    return recalled


def test_the_report_draws_cue_result_and_candidates(run):
    save_cue(grey("bar"), np.arange(25).reshape(5, 5) == 0)
    assert run("recall stored cue.png") == (
        0,
        """\
Cue              Result
..????????       ....??....
??????????       ....??....
??????????       ????##????
??????????       ....??....
??????????       ....??....
1 of 25 known    17 of 25 known

Candidates:
bar          post
..........   ....##....
..........   ....##....
##########   ....##....
..........   ....##....
..........   ....##....

# is dark, . light and ? unknown.
2 of 3 stored fit: bar, post
""",
        "",
    )


def test_a_terminal_gets_colour(run, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLORTERM", "truecolor")
    assert "\x1b[38;2;0;0;0;48;2;0;0;0m▀" in run("recall stored cue.png")[1]


@pytest.mark.parametrize("scheme", ["exact", "Paper", "own.json"])
def test_every_backend_and_scheme_recalls(recalled, backend, scheme):
    Path("own.json").write_text("[[[2, 0], [2, 1]], [11, 12, 13]]", encoding="utf-16")
    assert recalled(f"cue.png --backend {backend} --scheme {scheme}") == {
        "names": ["bar"],
        "mismatches": 0,
        "pixels": 25,
        "known": 25,
        "image": grey("bar").tolist(),
    }


def test_the_trace_shows_rows_falling_and_pixels_rising(run, recalled):
    rounds = recalled("cue.png --trace")["rounds"]
    assert [(step["rows"], step["known"]) for step in rounds] == [(3, 5), (1, 25)]
    out = run("recall stored cue.png --trace")[1]
    assert re.search(r"n\(R\) = 3 +n\(R\) = 1\n5 of 25 known +25 of 25 known", out)
    assert "The loop reached the result." in out


def test_the_trace_shows_where_the_loop_stopped(run):
    Path("own.json").write_text("[[10, 11]]")
    assert "The loop stopped short" in run("recall stored cue.png --trace --scheme own.json")[1]


@pytest.mark.parametrize("mode", ["1", "L", "RGB", "P", "strokes on clear", "16-bit"])
def test_white_in_a_mask_is_unknown(recalled, mode):
    save(np.where(LEFT_COLUMN, grey("fall"), 99), "torn.bmp")
    hidden = ~LEFT_COLUMN * np.uint8(255)
    if mode == "strokes on clear":
        save(np.dstack([np.full_like(hidden, 255), hidden]), "mask.png")
    elif mode == "16-bit":
        save(hidden * np.uint16(257), "mask.png")
    else:
        Image.fromarray(hidden).convert(mode).save("mask.png")
    assert recalled("torn.bmp --mask mask.png")["names"] == ["fall"]


def test_files_saved_in_other_ways_give_the_same_result(recalled):
    save_cue(grey("bar"), TOP_RIGHT)
    clean = recalled("cue.png")
    for path in Path("stored").iterdir():
        path.unlink()
    save(grey("bar") * np.uint16(257), "stored/bar.TIF")
    save(np.dstack([np.zeros((5, 5), np.uint8), ~grey("post")]), "stored/post.png")
    save(grey("fall"), "stored/fall.jpg")
    Path("stored/.DS_Store").touch()
    assert recalled("cue.png") == clean


def test_the_nearest_is_shown_and_a_tolerance_admits_it(run, recalled):
    cue = grey("bar").copy()
    cue[0, 0] = 255 - cue[0, 0]
    save(cue, "cue.png")
    out = run("recall stored cue.png")[1]
    assert re.search(
        r"(?s)XX.*Nearest: bar, different in 1 known pixel.*No stored picture fits", out
    )
    assert recalled("cue.png")["nearest"] == {"names": ["bar"], "mismatches": 1}
    assert recalled("cue.png --tolerance 1")["names"] == ["bar"]


@pytest.mark.parametrize("stored_too", [False, True])
def test_scans_recall_as_their_originals(recalled, stored_too):
    def scanned(name):
        noise = random.normal(0, 6, (5, 5, 3))
        return (np.where(ink(name)[..., np.newaxis], 60, (225, 215, 195)) + noise).astype(np.uint8)

    random = np.random.default_rng(0)
    save(grey("bar"), "cue.png")
    clean = recalled("cue.png")
    for name in FIGURES if stored_too else ():
        save(scanned(name), f"stored/{name}.png")
    save(scanned("bar"), "cue.png")
    assert recalled("cue.png") == clean


def test_complete(run):
    stripes = np.uint8([(200, 0, 0), (0, 90, 0), (0, 0, 9)])[np.indices((9, 9)).sum(axis=0) % 3]
    save(stripes[:5, :5], "like.png")
    save_cue(stripes, np.indices((9, 9)).sum(axis=0) < 4)
    status, out, _ = run("complete cue.png --like like.png -o whole.png")
    assert (status, "Filled 71 pixels" in out) == (0, True)
    assert np.array_equal(Image.open("whole.png"), stripes)
    assert "No completion exists" in run("complete stored/bar.png --like like.png -o none.png")[1]
    assert not Path("none.png").exists()
    assert run("complete cue.png --like like.png -o like.png")[0] == 2
    assert "larger than example 1" in run("complete cue.png --like like.png --window 6 -o x.png")[2]


def test_grey_levels_are_never_rounded_to_match_a_jpeg(run):
    save(np.arange(0, 250, 10, dtype=np.uint8).reshape(5, 5), "stored/ramp.png")
    Image.open("stored/ramp.png").save("ramp.jpg", quality=30)
    status, out, err = run("recall stored ramp.jpg")
    assert (status, "No stored picture fits" in out, "lossy format" in err) == (0, True, True)


@pytest.mark.parametrize(
    ("dark", "light"),
    [
        (np.uint8([0]), np.uint8([255])),
        (np.uint16([500]), np.uint16([501])),
        (np.uint8([200, 0, 9]), np.uint8([0, 9, 200])),
    ],
)
@pytest.mark.parametrize("known", [LEFT_COLUMN, TOP_RIGHT])
def test_the_saved_result_keeps_its_colours_and_is_a_cue(recalled, dark, light, known):
    for name in FIGURES:
        save(np.where(ink(name)[..., np.newaxis], dark, light).squeeze(), f"stored/{name}.png")
    save(~known, "mask.png")
    first = recalled("stored/bar.png --mask mask.png -o result.png")
    assert read_picture("result.png").colour[2, 2].tolist() == dark.tolist()
    assert recalled("result.png") == first


@pytest.mark.parametrize(
    ("suffix", "options"), [("jpg", {"quality": 95}), ("webp", {"lossless": True})]
)
@pytest.mark.parametrize("scale", [1, 4])
def test_a_faint_figure_is_not_taken_for_noise(recalled, suffix, options, scale):
    for name in FIGURES:
        Path(f"stored/{name}.png").unlink()
        faint = np.where(np.pad(ink(name).repeat(scale, 0).repeat(scale, 1), 20), 200, 255)
        save(faint.astype(np.uint8), f"stored/{name}.{suffix}", **options)
    result = recalled(f"stored/fall.{suffix}")
    assert (result["names"], 150 < np.min(result["image"]) < 230) == (["fall"], True)


def test_no_fit_and_no_known_pixel_are_ordinary_results(run, recalled):
    save_cue(grey("bar"), np.zeros((5, 5), bool))
    assert recalled("cue.png")["names"] == ["bar", "fall", "post"]
    save_cue(~grey("bar"), LEFT_COLUMN)
    assert recalled("cue.png -o result.png")["image"] == [[None] * 5] * 5
    assert not read_picture("result.png").opacity.any()
    status, out, err = run("recall stored cue.png --trace")
    assert (status, out.splitlines()[-1]) == (0, "No stored picture fits the cue (3 tried).")
    assert "--tolerance" not in err


def test_a_near_miss_suggests_a_tolerance(run, recalled):
    save(grey("bar") ^ TOP_RIGHT * np.uint8(255), "cue.png")
    assert "--tolerance 1 would" in run("recall stored cue.png")[2]
    assert recalled("cue.png --tolerance 1")["names"] == ["bar"]


def test_equal_pictures_are_both_named_even_with_one_stem(recalled):
    save(grey("bar"), "stored/bar.bmp")
    assert recalled("cue.png")["names"] == ["bar.bmp", "bar.png"]


def test_file_names_stay_text(run):
    Path("stored/bar.png").rename("stored/[red]:smile:\x1b[2J.png")
    assert run("recall stored cue.png")[1].endswith("fits: [red]:smile:\\x1b[2J\n")


def test_other_files_are_named_as_left_out(run):
    Path("stored/logo.svg").touch()
    assert "logo.svg" in run("recall stored cue.png")[2]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("recall uneven cue.png", "b.png is 7x3 pixels, but uneven/a.png is 5x5"),
        ("recall stored uneven/b.png", "is 7x3 pixels"),
        ("recall stored cue.png --mask uneven/b.png", "is 7x3 pixels, but cue.png is 5x5"),
        ("recall stored cue.png --mask faint.png", "no white pixel"),
        ("recall empty cue.png", "no pictures directly in empty"),
        ("recall absent cue.png", "cannot read the folder absent"),
        ("recall cue.png stored", "cannot read the folder cue.png"),
        ("recall stored stored", "cannot read stored"),
        ("recall stored text.png", "cannot read text.png"),
        ("recall stored huge.png", "more than 1,048,576 pixels"),
        ("recall stored cue.png --backend gecode", "native, cpsat, dfs"),
        ("recall stored cue.png --scheme hopfield", "exact, paper or a .json file"),
        ("recall stored cue.png --scheme absent.json", "cannot read absent.json"),
        ("recall stored cue.png -o cue.png", "one of the inputs"),
        ("recall stored cue.png -o empty/../stored/bar.png", "one of the inputs"),
        ("recall stored cue.png -o stored/new.png", "would join the stored pictures"),
        ("recall stored cue.png -o result.jpg", "ending .png"),
        ("recall stored cue.png -o absent/result.png", "cannot write"),
        ("recall stored", "CUE"),
        ("recall stored cue.png --fast", "--fast"),
        ("forget", "forget"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(run, command, cause):
    for name in ("empty", "uneven"):
        Path(name).mkdir()
    save(grey("bar"), "uneven/a.png")
    save(np.zeros((3, 7), np.uint8), "uneven/b.png")
    save(LEFT_COLUMN.astype(np.uint8), "faint.png")
    save(np.zeros((1100, 1000), bool), "huge.png")
    Path("text.png").write_text("not a picture")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, out, err = run(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_the_demo_finds_that_the_backends_agree(run):
    status, out, _ = run("demo")
    assert status == 0
    assert re.findall(r"(\w+) +52 of 52", out) == ["native", "cpsat", "dfs"]
    assert re.search(r"(?s)(\d+) of \1 objects found.*bolt=1 & washer=0.*scenes.\d+.jpg", out)


def test_the_demo_fails_if_they_disagree(run, monkeypatch):
    recall = Memory.recall

    def blind_cpsat(memory, cue, known, backend):
        return recall(memory, cue, known & (backend != "cpsat"))

    monkeypatch.setattr(Memory, "recall", blind_cpsat)
    status, out, _ = run("demo")
    assert (status, "The backends disagree." in out.splitlines()) == (1, True)


@pytest.mark.parametrize("command", ["--help", "recall stored cue.png --backend dfs"])
def test_heavy_libraries_load_only_when_needed(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "pixlog", *command.split()]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert not re.search("numba|ortools", imports)
