"""`pixlog index` and `pixlog query`."""

import base64
import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from lxml import html
from painted import KINDS, Reader, paint
from PIL import ExifTags, Image
from shapes import examples, item, photo, save

from pixlog.cli import main
from retrieval import Index
from vision import Recognizer

ODD_FILE = "=[bold]<i>&\x1b\n.png"
ODD_QUERY = '"' + KINDS[3].replace('"', '""') + '"'


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    paint(Path("painted/a.png"), "star", "star", "ring")
    paint(Path("painted", ODD_FILE), KINDS[3])
    Index("photos.db").update("painted", Reader())

    def run(*arguments):
        return main(arguments), *capsys.readouterr()

    return run


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_index_then_query(run, caplog, jobs):
    Recognizer.teach(examples("L", "star")).save("m")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    save(np.rot90(photo(item("L"), size=(200, 300))), Path("photos/sub/turned.jpg"), exif=exif)
    Path("photos/a.HEIC").write_text("no picture")
    assert run("index", "m", "photos", "--db", "new.db", "--jobs", jobs)[:2] == (
        0,
        "new.db: 1 analysed, 1 unreadable.\n",
    )
    assert "a.HEIC: it is damaged" in caplog.text
    assert run("query", "l", "--db", "new.db")[:2] == (
        0,
        f"{Path('photos/sub/turned.jpg').resolve()}\n",
    )
    assert "1 photo could not be judged" in caplog.text
    detected = run("detect", "m", str(Path("photos/sub/turned.jpg").resolve()), "--json")[1]
    assert run("query", "L", "--db", "new.db", "--json")[1] == detected
    run("query", "L", "--db", "new.db", "--html", "page.html")
    [picture] = html.parse("page.html").xpath("//image/@href")
    assert Image.open(io.BytesIO(base64.b64decode(picture.split(",")[1]))).size == (200, 300)


def test_count_json_and_csv(run):
    assert [run("query", text, "--count")[1] for text in ("star", "nothing")] == ["1\n", "0\n"]
    assert Path(json.loads(run("query", ODD_QUERY, "--json")[1])["photo"]).name == ODD_FILE
    rows = list(csv.reader(run("query", f"star | {ODD_QUERY}", "--csv")[1].splitlines()))
    assert [row[1:] for row in rows] == [
        ["objects", "found"],
        ["3", "1 ring, 2 star"],
        ["1", f"1 {KINDS[3]}"],
    ]


def test_odd_names_stay_text_in_a_terminal_and_a_pipe(run, monkeypatch):
    assert run("query", ODD_QUERY)[1].endswith("/=[bold]<i>&\\x1b\\n.png\n")
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    assert re.search(
        r"(?s)painted/=\[bold\]<i>&\\x1b\\n.png .*1 <b>'.*1 photo matches",
        run("query", ODD_QUERY)[1],
    )


def test_the_gallery_is_self_contained_and_escaped(run):
    Path("painted/a.png").unlink()
    assert run("query", f"star | {ODD_QUERY}", "--html", "page.html")[:2] == (
        0,
        "Saved page.html: 2 photos match.\n",
    )
    page = html.parse("page.html").getroot()
    assert page.xpath("//script | //link | //b | //i | //*[@src]") == []
    assert page.findtext(".//h1") == f"star | {ODD_QUERY}"
    assert [
        len(page.xpath(path))
        for path in ("//figure", "//image", "//g", "//polyline[@class='hidden']")
    ] == [2, 1, 4, 4]
    assert "cannot be read now" in page.text_content()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "star", "--db", "none.db"], "no index"),
        (["query", "star &"], "column 7"),
        (["query", "star", "--count", "--json"], "choose one"),
        (["query", "star", "--html", "painted/a.png"], "ending .html"),
        (["query", "star", "--db", "painted/a.png"], "not a database"),
        (["index", "painted/a.png", "painted"], "no model"),
    ],
)
def test_mistakes_get_one_line_and_change_nothing(run, arguments, message):
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, out, err = run(*arguments)
    assert (status, out, err.count("\n"), message in err) == (2, "", 1, True)
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before


def test_querying_and_checking_load_no_heavy_library(run):
    Recognizer.teach(examples("L")).save("m")
    run("index", "m", "painted", "--jobs", "1")
    program = (
        "import os, sys; from pixlog.cli import main; os.environ['TTY_COMPATIBLE'] = '1'\n"
        "assert main(['query', '!L']) == main(['index', 'm', 'painted']) == 0\n"
        "print(sorted({'numba', 'cv2', 'ortools'} & set(sys.modules)))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert re.search(r"(?s)2 photos match.*2 unchanged.*\[\]", done.stdout)
