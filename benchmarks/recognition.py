"""Recognition against two OpenCV peers, on one thread: accuracy, time, scaling and memory.

python benchmarks/recognition.py [DATA] [--seed N] [--scenes N] [--only accuracy|scaling|memory]

DATA may hold photos/<set>/ (teach/, scenes/, truth.csv) and silhouettes/<class>/*.png.
"""

import argparse
import multiprocessing
import tempfile
from functools import partial
from pathlib import Path
from statistics import mean, median
from types import SimpleNamespace

import cv2
import numpy as np
from measure import peak_resident_megabytes, print_table, seconds, shortest_times
from peers import Orb, RotatedTemplates
from PIL import Image

from pixlog.photos.truth import labelled_photos
from vision import Recognizer, Tally, evaluate
from vision.rendering import hardware, junk, render_set, silhouette

PEER_PHOTOS = 20


def rendered_sets(folder, data, seed, scenes):
    options = {"hardware": {}, "scale and clutter": {"scale": (0.7, 1.4), "clutter": 3}}
    if classes := sorted({path.parent for path in data.glob("silhouettes/*/*.png")}):
        random = np.random.default_rng(seed)
        files = [
            random.choice(sorted(each.glob("*.png"))) for each in random.permutation(classes)[:25]
        ]
        sprites = {file.parent.name: silhouette(file, random.uniform(90, 170)) for file in files}
        options["25 silhouettes"] = {"sprites": sprites}
    for name, chosen in options.items():
        render_set(folder / name, seed=seed, scenes=scenes, **chosen)
        yield folder / name


def total(names, found, truths):
    return sum(evaluate(names, zip(found, truths, strict=False)).values(), Tally())


def best_f1(names, found, truths):
    """A peer gets the score threshold that suits each set best."""
    scores = [score for triples in found for _, _, score in triples] or [0]
    tallies = (
        total(
            names,
            [
                [
                    SimpleNamespace(name=name, box=box)
                    for name, box, score in triples
                    if score >= least
                ]
                for triples in found
            ],
            truths,
        )
        for least in np.quantile(scores, 1 - np.geomspace(0.002, 1, 60))
    )
    return max(tally.f1 for tally in tallies)


def accuracy_row(folder):
    labelled = labelled_photos(folder / "scenes", folder / "truth.csv")
    ours, teaching = seconds(lambda: Recognizer.teach(folder / "teach"))
    finders = {
        "ours": ours,
        "orb": Orb(ours, 6),
        "lean": Orb(ours, 20),
        "hu": Recognizer.teach(folder / "teach", "hu"),
    }
    runs = [
        {name: seconds(partial(finder.detect, photo)) for name, finder in finders.items()}
        for photo in labelled
    ]
    found = {name: [run[name][0] for run in runs] for name in finders}
    times = {name: [run[name][1] for run in runs] for name in finders}
    some = list(labelled)[:: -(-len(labelled) // PEER_PHOTOS)]
    templates = RotatedTemplates(ours)
    matched, matching = seconds(lambda: [templates.detect(photo) for photo in some])
    names, truths = ours.names, list(labelled.values())
    return [
        folder.name,
        f"{total(names, found['ours'], truths).f1:.3f}",
        f"{best_f1(names, matched, [labelled[photo] for photo in some]):.2f}",
        f"{max(best_f1(names, found[name], truths) for name in ('orb', 'lean')):.2f}",
        f"{total(names, found['hu'], truths).presence_accuracy:.0%}",
        f"{teaching:.1f}",
        f"{1000 * median(times['ours']):.0f} ({1000 * max(times['ours']):.0f})",
        *(
            f"{sum(times['ours']) / sum(times[name]):.1f}x ({1000 * mean(times[name]):.0f})"
            for name in ("orb", "lean")
        ),
        f"{sum(times['ours']) / len(labelled) / (matching / len(some)):.2f}x",
    ]


def accuracy(folder, data, seed, scenes):
    real = sorted(path.parent for path in data.glob("photos/*/truth.csv"))
    rows = [accuracy_row(each) for each in [*rendered_sets(folder, data, seed, scenes), *real]]
    header = ["Set", "F1", "matchTemplate F1", "ORB F1", "hu presence", "Teaching, s"]
    print_table(
        [*header, "ms a photo (most)", "Against ORB (its ms)", "lean ORB", "matchTemplate"], rows
    )


def scaling(folder, seed):
    random = np.random.default_rng(seed)
    others = {f"other {number}": junk(random) for number in range(45)}
    render_set(folder / "few", seed=seed, scenes=30, views=3)
    render_set(folder / "many", seed=seed, scenes=0, views=3, sprites=hardware() | others)
    photos = sorted((folder / "few" / "scenes").iterdir())
    models = {name: Recognizer.teach(folder / name / "teach") for name in ("few", "many")}
    times = shortest_times(
        {
            name: lambda model=model: list(map(model.detect, photos))
            for name, model in models.items()
        }
    )
    print(f"\n50 objects cost {times['many'] / times['few']:.1f}x the time of 5.")


def detect_large(folder):
    cv2.setNumThreads(1)
    recognizer = Recognizer.load(folder / "model")
    recognizer.detect(np.eye(50))
    found, taken = seconds(lambda: recognizer.detect(folder / "large.jpg"))
    return len(found), taken, peak_resident_megabytes()


def memory(folder, seed):
    """A 4000 x 3000 colour photo of large objects, and one of many objects at their taught size."""

    def tinted(grey):
        return Image.fromarray((grey[..., None] * np.float32([1, 0.9, 0.7])).astype(np.uint8))

    render_set(folder / "small", seed=seed, scenes=1, views=3)
    scene = np.asarray(Image.open(folder / "small" / "scenes" / "0000.jpg"))
    for title, zoom in (("close up", 6.25), ("small objects", 1)):
        views = {
            each.name: [
                tinted(cv2.resize(np.asarray(Image.open(view)), None, fx=zoom, fy=zoom))
                for view in sorted(each.iterdir())
            ]
            for each in sorted((folder / "small" / "teach").iterdir())
        }
        Recognizer.teach(views).save(folder / "model")
        large = cv2.resize(scene, None, fx=zoom, fy=zoom)
        tinted(
            np.pad(large, [(0, 3000 - large.shape[0]), (0, 4000 - large.shape[1])], "symmetric")
        ).save(folder / "large.jpg")
        with multiprocessing.get_context("forkserver").Pool(1) as pool:
            count, taken, peak = pool.apply(detect_large, [folder])
        print(f"\n12 megapixels, {title}: {count} objects in {taken:.2f} s and {peak:.0f} MB.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=Path())
    parser.add_argument("--seed", type=int, default=100)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--only", choices=["accuracy", "scaling", "memory"])
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    Recognizer.teach({"square": np.pad(np.ones((40, 40)), 20)}).detect(
        np.eye(50)
    )  # Loads the kernels.
    with tempfile.TemporaryDirectory() as folder:
        if arguments.only in (None, "accuracy"):
            accuracy(Path(folder), arguments.data, arguments.seed, arguments.scenes)
        if arguments.only in (None, "scaling"):
            scaling(Path(folder), arguments.seed)
        if arguments.only in (None, "memory"):
            memory(Path(folder), arguments.seed)


if __name__ == "__main__":
    main()
