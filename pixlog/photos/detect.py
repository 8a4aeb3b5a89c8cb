"""`pixlog detect`, from photos to a report."""

import sys
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from rich.console import Console

from pixlog.photos.overlay import draw_detections, drawing_paths, photos_in
from pixlog.saving import saving
from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_json, standard_output
from pixlog.terminal.progress import tracked, working
from solver.plain_text import printable
from solver.rendering import table
from vision import Detection, Picture, PictureError, Recognizer, read_picture
from vision.detection import photo_summary


def run_detect(model: Path, given: Sequence[Path], draw: Path | None, *, as_json: bool) -> bool:
    """Report on each photo as it is done, and return whether all could be read."""
    recognizer = Recognizer.load(model)
    photos = [photo for path in given for photo in _photos_at(path)]
    drawings = (
        drawing_paths(draw, [photo.stem for photo in photos], [model, *photos]) if draw else []
    )
    console, done, found = standard_output(), 0, 0
    results = _examined(recognizer, photos, drawings)
    try:
        for photo, detections in results:
            done, found = done + 1, found + len(detections)
            if as_json:
                print_json(photo_summary(photo, detections))
                sys.stdout.flush()
            else:
                _print_photo(console, photo, detections)
    except (BrokenPipeError, SystemExit):  # rich exits when the reader, such as head, has left.
        if drawings:
            deque(results, maxlen=0)
        raise
    finally:
        results.close()
    if done and not found and recognizer.settings.method == "outline":
        least, most = recognizer.settings.scale
        notice(
            f"An object outside {least:g} to {most:g} times its taught size is too small "
            "or too large to be found; see teach --scale."
        )
    return done == len(photos)


def _examined(
    recognizer: Recognizer, photos: Sequence[Path], drawings: Sequence[Path]
) -> Generator[tuple[Path, list[Detection]]]:
    """Each photo that can be read, once any drawing of it is saved."""
    on_screen = sys.stdout.isatty()  # A bar would break up a report that is printed as it goes.
    for number, photo in enumerate(photos if on_screen else tracked(photos, "Detecting")):
        with working(f"Examining {photo.name}") if on_screen else nullcontext():
            result = examine(recognizer, photo)
        if result is None:
            continue
        picture, detections = result
        if drawings:
            drawn = draw_detections(picture.flattened(), detections, recognizer.names)
            with saving(drawings[number]) as file:
                drawn.save(file, "PNG", compress_level=1)
        yield photo, detections


def examine(recognizer: Recognizer, photo: Path) -> tuple[Picture, list[Detection]] | None:
    """A photo and its objects, or None after a line that says why not."""
    try:
        picture = read_picture(photo)
        return picture, recognizer.detect(picture)
    except PictureError as error:
        notice(f"pixlog: {error}")
    except ValueError as error:
        notice(f"pixlog: cannot examine {photo}: {error}")
    except MemoryError:
        notice(f"pixlog: cannot examine {photo}: there is too little memory for it")
    return None


def _photos_at(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
    elif photos := photos_in(path):
        yield from photos
    else:
        raise ValueError(f"there is no picture directly in {path}; name the folders that hold them")


def _print_photo(console: Console, photo: Path, detections: Sequence[Detection]) -> None:
    count = (
        f"{len(detections)} object{'s' * (len(detections) > 1)}" if detections else "nothing found"
    )
    console.print(printable(f"{photo}: {count}"), style="bold", soft_wrap=True)
    if detections:
        headings = ["Object", "Score", "Visible", "Angle", "Scale", "Flipped", "Box"]
        rows = [
            [
                each.name,
                f"{each.score:.2f}",
                f"{each.visible:.0%}",
                f"{round(each.angle) % 360}",
                f"{each.scale:.2f}",
                "yes" if each.mirrored else "no",
                ", ".join(map(str, each.box)),
            ]
            for each in detections
        ]
        console.print(table(headings, rows, right=range(1, 5)))
        console.print()
