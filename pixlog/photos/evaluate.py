"""`pixlog evaluate`: a model's detections against a table of the truth."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pixlog.photos.detect import examine
from pixlog.photos.truth import labelled_photos
from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_json, standard_output
from pixlog.terminal.progress import tracked
from retrieval.measure import QueryMeasure, measure_queries
from solver.language.printing import first_few
from solver.rendering import table
from vision import Recognizer, Tally, Truth, evaluate
from vision.names import name_key

_HEADINGS = {
    "found": "Found",
    "false": "False",
    "missed": "Missed",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "presence_accuracy": "Presence",
    "count_accuracy": "Count",
}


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
        print_json({**report, **_figures(total), "objects": objects, "retrieval": asdict(queries)})
    else:
        _print_tallies(tallies, total, exact, len(judged))
        _print_queries(queries)
    return len(judged) == len(truths)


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
    return {name: getattr(tally, name) for name in _HEADINGS}


def _print_tallies(tallies: Mapping[str, Tally], total: Tally, exact: int, photos: int) -> None:
    headings = ["Object", *_HEADINGS.values()]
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
