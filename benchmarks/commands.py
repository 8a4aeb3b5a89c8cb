"""Each feature through the API and as a whole warm command, at a usual size and at ten times it.

python benchmarks/commands.py [--only WORD] [--seed N]

The inputs are made up. Times are processor seconds, on one thread.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import deque
from contextlib import chdir
from functools import cache
from pathlib import Path
from runpy import run_path
from time import process_time

import cv2
import numpy as np
from measure import print_table
from PIL import Image

from pixlog.photos.truth import labelled_photos
from retrieval import Index
from retrieval.gallery import gallery
from solver.association import Memory
from vision import Recognizer, evaluate, list_folder, read_picture
from vision.rendering import hardware, junk, photograph, place, render_set

SMALL_INSTANCE = """<instance format="XCSP3" type="CSP">
<variables><array id="x" size="[4]">0..3</array></variables>
<constraints>
<allDifferent>x[]</allDifferent>
<extension><list>x[0] x[1]</list><supports>(0,2)(1,3)(3,1)</supports></extension>
<intension>lt(x[2],x[3])</intension>
</constraints></instance>"""
DIGITS = """from solver import query, variables
QUERY = query(variables("a b c d e f g h"[: 2 * {digits}], range(10)), variables("y z", [0]))
"""


def python_seconds(*arguments):
    before = os.times()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def command_seconds(line):
    return python_seconds("-m", "pixlog", *line.split())


def call_seconds(call):
    start = process_time()
    call()
    return process_time() - start


def start_up():
    Path("small.xml").write_text(SMALL_INSTANCE)
    runs = {
        "importing CP-SAT": ["-c", "from ortools.sat.python import cp_model"],
        "`pixlog --help`": ["-m", "pixlog", "--help"],
        "`pixlog solve` on a small XCSP3 file": ["-m", "pixlog", "solve", "small.xml"],
    }
    rounds = [[python_seconds(*arguments) for arguments in runs.values()] for _ in range(7)]
    best = np.min(rounds, axis=0)
    print_table(
        ["Whole process", "s", "Against importing CP-SAT"],
        [
            [name, f"{each:.2f}", f"{each / best[0]:.2f}x"]
            for name, each in zip(runs, best, strict=True)
        ],
    )


class Jobs:
    """Each method makes inputs of a size, and gives the API's call and the command's arguments."""

    def __init__(self, seed):
        self._seed = seed
        self._random = np.random.default_rng(seed)
        render_set("parts", seed=seed, scenes=0, views=5)
        self._recognizer = Recognizer.teach("parts/teach")
        self._recognizer.save("parts.model")
        self._scenes = cache(self._render_scenes)
        # These load the kernels.
        self._recognizer.detect("parts/teach/bolt/00.jpg")
        memory = Memory({"dot": [1]})
        memory.nearest(memory.recall([1]).image)
        memory.query().count()

    def recall(self, pictures, fitting=True):
        folder = Path(f"stored{pictures}")
        folder.mkdir(exist_ok=True)
        images = self._random.integers(2, size=(pictures, 32, 32), dtype=np.uint8) * 255
        for number, image in enumerate(images):
            Image.fromarray(image).save(f"{folder}/{number}.png")
        known = self._random.random((32, 32)) < 0.5
        cue = images[0] ^ np.eye(32, dtype=np.uint8) * 255 * (not fitting)
        Image.fromarray(np.dstack([cue, known * np.uint8(255)])).save("cue.png")

        def call():
            stored = {path.stem: read_picture(path).colour[..., 0] for path in list_folder(folder)}
            memory = Memory(stored)
            return memory.recall(cue, known).names or memory.nearest(cue, known)

        return call, f"recall {folder} cue.png"

    def recall_of_no_fit(self, pictures):
        return self.recall(pictures, fitting=False)

    def teach(self, objects):
        sprites = {f"part{number}": junk(self._random) for number in range(objects)}
        render_set(f"kinds{objects}", seed=self._seed, scenes=0, views=5, sprites=sprites)
        folder = f"kinds{objects}/teach"
        return lambda: Recognizer.teach(folder), f"teach {folder} -o kinds{objects}.model"

    def detect(self, parts):
        """One photo with a part in each cell of a grid."""
        sprites, columns = list(hardware().items()), parts // 5
        cells = [
            place(*sprites[number % 5], (100, 100), (200, 200), self._random.uniform(0, 360))
            for number in range(parts)
        ]
        shots = [
            photograph(np.random.default_rng(self._seed), [cell], (200, 200)) for cell in cells
        ]
        grid = np.reshape(shots, (5, columns, 200, 200))
        grid[1::2] = grid[1::2, :, ::-1]  # Mirrored cells meet with no step in their light.
        grid[:, 1::2] = grid[:, 1::2, :, ::-1]
        Image.fromarray(np.block([list(row) for row in grid])).save("tray.jpg", quality=90)
        return lambda: self._recognizer.detect("tray.jpg"), "detect parts.model tray.jpg"

    def evaluate(self, photos):
        folder = self._scenes(photos)

        def call():
            truths = labelled_photos(folder / "scenes", folder / "truth.csv")
            found = map(self._recognizer.detect, truths)
            return evaluate(self._recognizer.names, zip(found, truths.values(), strict=True))

        return call, f"evaluate parts.model {folder}/scenes {folder}/truth.csv"

    def index(self, photos):
        scenes = self._scenes(photos) / "scenes"
        return (
            lambda: Index(f"api{photos}.db").update(scenes, self._recognizer),
            f"index parts.model {scenes} --db command{photos}.db --jobs 1",
        )

    def query(self, photos, form=""):
        """Links to 30 photos are quick to index, and a query treats them as any others."""
        folder, originals = Path(f"links{photos}"), list_folder(self._scenes(30) / "scenes")
        index = Index(f"{folder}.db")
        if not folder.exists():
            folder.mkdir()
            for number in range(photos):
                (folder / f"{number}.jpg").hardlink_to(originals[number % len(originals)])
            index.update(folder, self._recognizer)
        return lambda: list(index.search("bolt|!bolt")), f"query bolt|!bolt --db {folder}.db {form}"

    def query_as_json(self, photos):
        search, line = self.query(photos, "--json")
        return lambda: deque((photo.detections for photo in search()), 0), line

    def gallery(self, photos):
        _, line = self.query(photos, "--html page.html")
        index = Index(f"links{photos}.db")
        return lambda: gallery("", index.search("bolt|!bolt"), index.names), line

    def solve_all(self, answers, form=""):
        Path("digits.py").write_text(DIGITS.format(digits=len(str(answers)) - 1))
        return lambda: deque(run_path("digits.py")["QUERY"], 0), f"solve digits.py --all {form}"

    def solve_all_as_json(self, answers):
        return self.solve_all(answers, "--json")

    def _render_scenes(self, photos):
        render_set(f"set{photos}", seed=self._seed, scenes=photos, views=0)
        return Path(f"set{photos}")


USUAL_SIZES = [
    (Jobs.recall, 1000, "pictures"),
    (Jobs.recall_of_no_fit, 1000, "pictures"),
    (Jobs.teach, 5, "objects"),
    (Jobs.detect, 10, "parts in a photo"),
    (Jobs.evaluate, 30, "photos"),
    (Jobs.index, 30, "photos"),
    (Jobs.query, 5000, "photos"),
    (Jobs.query_as_json, 5000, "photos"),
    (Jobs.gallery, 200, "photos"),
    (Jobs.solve_all, 100_000, "answers"),
    (Jobs.solve_all_as_json, 100_000, "answers"),
]


def row(jobs, job, size, unit):
    cells = [job.__name__.replace("_", " "), f"{size:,} {unit}"]
    for each in (size, 10 * size):
        call, line = job(jobs, each)
        cells += [f"{call_seconds(call):.2f}", f"{command_seconds(line):.2f}"]
    return cells


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a part of a row's name, or start-up")
    parser.add_argument("--seed", type=int, default=100)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if arguments.only in ("", "start-up"):
            start_up()
        if chosen := [each for each in USUAL_SIZES if arguments.only in each[0].__name__]:
            jobs = Jobs(arguments.seed)
            header = [
                "Work",
                "Usual size",
                "API, s",
                "Command, s",
                "10x: API, s",
                "10x: command, s",
            ]
            print_table(header, [row(jobs, *each) for each in chosen])


if __name__ == "__main__":
    main()
