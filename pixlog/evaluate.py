"""`pixlog evaluate`: a model's detections against a table of the truth."""

import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from pixlog.detect import examine
from pixlog.drawing import standard_output
from pixlog.messages import notice
from pixlog.overlay import photos_in
from pixlog.progress import tracked
from pixlog.truth import read_truth
from retrieval.measure import QueryMeasure, measure_queries
from solver.language.printing import first_few
from solver.rendering import table
from vision import Recognizer, Tally, Truth, evaluate
from vision.names import name_key


def run_evaluate(model: Path, scenes: Path, truth_file: Path, *, as_json: bool) -> bool:
    """Print the figures, and return whether every photo could be read."""
    truths = labelled_photos(scenes, truth_file)
    recognizer = Recognizer.load(model)
    truths = _in_taught_names(truths, recognizer.names)
    judged = [
        (result[1], truths[photo])
        for photo in tracked(list(truths), "Detecting")
        if (result := examine(recognizer, photo)) is not None
    ]
    tallies = evaluate(recognizer.names, judged)
    total = sum(tallies.values(), Tally())
    exact = sum(
        Counter(each.name for each in found) == Counter(each.name for each in true)
        for found, true in judged
    )
    present = [
        ({each.name for each in found}, {each.name for each in true}) for found, true in judged
    ]
    queries = measure_queries(recognizer.names, present)
    if as_json:
        report = {
            "photos": len(judged),
            "unreadable": len(truths) - len(judged),
            "exact_photos": exact,
        }
        objects = {name: _figures(tally) for name, tally in tallies.items()}
        sys.stdout.write(
            json.dumps(
                {**report, **_figures(total), "objects": objects, "retrieval": asdict(queries)}
            )
            + "\n"
        )
    else:
        _print_tallies(tallies, total, exact, len(judged))
        _print_queries(queries)
    return len(judged) == len(truths)


def labelled_photos(scenes: Path, truth_file: Path) -> dict[Path, list[Truth]]:
    """The folder's photos with their objects. One that the table does not name has none."""
    photos: dict[Path, list[Truth]] = {photo: [] for photo in photos_in(scenes)}
    by_key = {name_key(photo.name): photo for photo in photos}
    rows = read_truth(truth_file)
    missing = []
    for image, truths in rows.items():
        photo = (
            scenes / image
            if (scenes / image).is_file()
            else by_key.get(name_key(PurePosixPath(image).name))
        )
        if photo is None:
            missing.append(image)
        else:
            photos.setdefault(photo, []).extend(truths)
    if not photos or len(missing) == len(rows) > 0:
        raise ValueError(f"{scenes} holds none of the photos that {truth_file} names")
    if missing:
        notice(f"Left out, since they are not in {scenes}: {first_few(missing)}.")
    return photos


def _in_taught_names(
    truths: Mapping[Path, Sequence[Truth]], names: Sequence[str]
) -> dict[Path, list[Truth]]:
    taught = {name_key(name): name for name in names}
    named = {truth.name for each in truths.values() for truth in each}
    if untaught := sorted(name for name in named if name_key(name) not in taught):
        notice(f"Left out, since the model was not taught them: {first_few(untaught)}.")
    return {
        photo: [
            Truth(taught[name_key(name)], box) for name, box in each if name_key(name) in taught
        ]
        for photo, each in truths.items()
    }


def _figures(tally: Tally) -> dict[str, Any]:
    names = (
        "found",
        "false",
        "missed",
        "precision",
        "recall",
        "f1",
        "presence_accuracy",
        "count_accuracy",
    )
    return {name: getattr(tally, name) for name in names}


def _print_tallies(tallies: Mapping[str, Tally], total: Tally, exact: int, photos: int) -> None:
    headings = [
        "Object",
        "Found",
        "False",
        "Missed",
        "Precision",
        "Recall",
        "F1",
        "Presence",
        "Count",
    ]
    rows = [
        [name, *map(_cell, _figures(tally).values())]
        for name, tally in [*tallies.items(), ("all", total)]
    ]
    report = table(headings, rows, right=range(1, len(headings)))
    report.rows[-1].style = "bold"
    console = standard_output()
    console.print(report)
    console.print("\nPresence and Count are the shares of photos in which each is exactly right.")
    console.print(f"Every count is exact in {exact:,} of {photos:,} photos.")


def _print_queries(measure: QueryMeasure) -> None:
    scores = {
        "this model": measure.detected,
        "returning everything": measure.return_everything,
        "detecting nothing": measure.detect_nothing,
    }
    rows = [[name, *map(_cell, asdict(each).values())] for name, each in scores.items()]
    headings = [
        f"Mean of {measure.queries:,} queries",
        "Precision",
        "Recall",
        "F1",
        "Empty results",
    ]
    standard_output().print("", table(headings, rows, right=range(1, len(headings))))


def _cell(figure: float | None) -> str:
    return "-" if figure is None else f"{figure:,}" if isinstance(figure, int) else f"{figure:.3f}"
