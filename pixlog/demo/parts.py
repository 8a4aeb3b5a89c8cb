"""The second half of `pixlog demo`: render photos, teach, index and query."""

from pathlib import Path
from tempfile import TemporaryDirectory

from pixlog.photos.query import print_matches
from pixlog.photos.truth import labelled_photos
from pixlog.terminal.output import standard_output
from pixlog.terminal.progress import working
from retrieval import Index
from vision import Recognizer, Tally, evaluate
from vision.rendering import render_set

_SCENES, _VIEWS = 24, 3
_QUERIES = ("bolt=1 & washer=0", "count(washer)>=2 | only eyebolt", "hook touching dovetail")


def search_parts() -> None:
    console = standard_output()
    with TemporaryDirectory() as temporary, Index(Path(temporary, "photos.db")) as index:
        folder = Path(temporary).resolve()
        with working("Rendering, teaching and indexing"):
            render_set(folder, scenes=_SCENES, views=_VIEWS)
            recognizer = Recognizer.teach(folder / "teach")
            index.update(folder / "scenes", recognizer)
        console.print(
            f"\nTaught from {_VIEWS} rendered photos each: {', '.join(recognizer.names)}."
        )
        truths = labelled_photos(folder / "scenes", folder / "truth.csv")
        judged = [(photo.detections, truths[photo.path]) for photo in index.search("bolt | !bolt")]
        total = sum(evaluate(recognizer.names, judged).values(), Tally())
        console.print(
            f"Indexed {_SCENES} photos of them in piles: {total.found} of "
            f"{total.found + total.missed} objects found, and {total.false} false."
        )
        for query in _QUERIES:
            console.print(f"\n{query}", style="bold")
            print_matches(console, index.search(query), most_rows=4, base=folder)
