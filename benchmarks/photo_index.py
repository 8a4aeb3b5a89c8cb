"""The photo index: indexing on one and two cores, checking a folder, and querying many photos.

python benchmarks/photo_index.py [--only cores|checking|queries] [--photos N]
"""

import argparse
import multiprocessing
import random
import sqlite3
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import closing
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from measure import peak_resident_megabytes, print_table, seconds, shortest_times
from PIL import Image

from retrieval import Index, ProcessPool
from retrieval.analysis import Analysis
from retrieval.database import connect, transaction
from retrieval.records import Recorder
from retrieval.walking import File
from vision import Detection, Recognizer, StoredModel
from vision.rendering import render_set

PIXLOG = [sys.executable, "-c", "import sys; from pixlog.cli import main; sys.exit(main())"]
QUERIES = {
    "bolt": lambda counts: counts["bolt"] > 0,
    "bolt=1 & washer=0": lambda counts: counts["bolt"] > 0 and counts["washer"] == 0,
    "bolt>=2": lambda counts: counts["bolt"] >= 2,
    "count(hook)=3 & !eyebolt": lambda counts: counts["hook"] == 3 and counts["eyebolt"] == 0,
}


def command(*arguments):
    run = partial(subprocess.run, [*PIXLOG, *map(str, arguments)], check=True, capture_output=True)
    return seconds(run)[1]


def distinct_copies(contents, folder, count):
    """A decoder stops at the end of a picture, so a number after it makes a new file."""
    for number in range(count):
        path = folder / str(number // 500) / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents[number % len(contents)] + str(number).encode())
    return folder


def cores(folder, photos):
    contents = [path.read_bytes() for path in sorted((folder / "scenes").iterdir())]
    many = distinct_copies(contents, folder / "many", photos)
    one, two = (
        command("index", folder / "model", many, "--db", folder / f"{jobs}.db", "--jobs", jobs)
        for jobs in (1, 2)
    )
    print(
        f"\n{photos:,} photos take {one:.1f} s on one core, {two:.1f} s on two: {one / two:.2f}x."
    )


class Blind(StoredModel):
    """Finds nothing, so that the index's own work is all that is measured."""

    def detect(self, _):
        return []


def indexing_peak(photos, model, connection):
    with ProcessPool(1) as pool:
        Index(photos.with_suffix(".db")).update(photos, Blind(model), pool)
    connection.send(peak_resident_megabytes())


def checking(folder):
    Image.new("L", (8, 8)).save(folder / "tiny.jpg")
    for count in (10_000, 100_000):
        photos = distinct_copies(
            [(folder / "tiny.jpg").read_bytes()], folder / f"tiny{count}", count
        )
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("forkserver").Process(
            target=indexing_peak, args=(photos, folder / "model", theirs)
        )
        process.start()
        process.join()
        index, model = Index(photos.with_suffix(".db")), StoredModel(folder / "model")
        times = shortest_times(
            {
                "api": partial(index.update, photos, model),
                "command": partial(command, "index", folder / "model", photos, "--db", index.path),
            },
            3,
        )
        print(
            f"\n{count:,} photos: indexing peaks at {ours.recv():.0f} MB. Unchanged, they are "
            f"checked in {times['api']:.2f} s, or {times['command']:.2f} s as a whole command."
        )


def made_up_index(path, model, count):
    """One to six objects a photo, as in the rendered scenes, written by the index's own code."""
    draw = random.Random(0)
    with closing(connect(path, create=True)) as connection, transaction(connection, writing=True):
        connection.execute("PRAGMA cache_size = -1000000")
        recorder = Recorder(connection, model)
        for number in range(count):
            names = draw.choices(model.names, k=draw.randint(1, 6))
            found = [
                Detection(name, (9, 9, 99, 99), draw.uniform(0.5, 1), 0, 1, False, 1)
                for name in names
            ]
            digest = number.to_bytes(32)
            recorder.add_analysis(digest, Analysis((640, 480), found, []))
            recorder.add_photo(
                File(f"/photos/{number // 500:04}/IMG_{number:07}.jpg".encode(), "", False), digest
            )


def scan(path, test):
    """The least that Python can do with the stored detections: no boxes, scores or ranking."""
    with closing(sqlite3.connect(path)) as connection:
        names = dict(connection.execute("SELECT id, name FROM objects"))
        rows = connection.execute("SELECT analysis, object FROM detections")
        matching = {
            analysis
            for analysis, group in groupby(rows, itemgetter(0))
            if test(Counter(names[each] for _, each in group))
        }
        return [
            path
            for path, analysis in connection.execute("SELECT path, analysis FROM photos")
            if analysis in matching
        ]


def queries(folder):
    rows = []
    for count in (100_000, 1_000_000):
        made_up_index(folder / f"{count}.db", StoredModel(folder / "model"), count)
        with Index(folder / f"{count}.db") as index:
            for text, test in QUERIES.items():
                expected, scanning = seconds(partial(scan, index.path, test))
                assert len(expected) == len(index.search(text)) == index.count(text)
                times = shortest_times(
                    {ask: partial(ask, text) for ask in (index.search, index.count)}, 3
                )
                ratios = (
                    f"{scanning / taken:,.0f}x ({1000 * taken:.0f} ms)" for taken in times.values()
                )
                rows.append([f"{count:,}", f"`{text}`", f"{len(expected):,}", *ratios])
    print_table(["Photos", "Query", "Matches", "`search` against a scan", "`count`"], rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["cores", "checking", "queries"])
    parser.add_argument("--photos", type=int, default=1500, help="to index on one and two cores")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        render_set(folder, scenes=50, views=3)
        Recognizer.teach(folder / "teach").save(folder / "model")
        parts = {
            "cores": partial(cores, photos=arguments.photos),
            "checking": checking,
            "queries": queries,
        }
        for name in [arguments.only] if arguments.only else parts:
            parts[name](folder)


if __name__ == "__main__":
    main()
