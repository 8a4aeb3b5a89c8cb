"""`pixlog teach`, from folders of photos to a model and a report."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from pixlog.photos.overlay import draw_sketches, drawing_paths
from pixlog.saving import is_same_file, require_folder_for, saving
from pixlog.terminal.messages import notice
from pixlog.terminal.output import print_line, standard_output
from pixlog.terminal.progress import working
from solver.language.printing import first_few
from solver.plain_text import printable
from solver.rendering import table
from vision import ModelError, Recognizer, list_folder
from vision.names import name_key


def run_teach(
    examples: Path, model: Path, settings: dict[str, Any], *, add: bool, draw: Path | None
) -> None:
    """settings holds only those that the user gave."""
    for output in filter(None, (model, draw)):
        if _is_among(output, examples):
            raise ValueError(
                f"{output} would be among the teaching photos; put it outside {examples}"
            )
    old = _existing(model, add)
    if old is not None and not add:
        _require_nothing_dropped(old, examples, model)
    with working("Learning"):
        new = (
            old.extended(examples, **settings)
            if old and add
            else Recognizer.teach(examples, **settings)
        )
        new.save(model)
        if draw is not None:
            _draw(new, drawing_paths(draw, new.names, [model]))
        alike = new.look_alikes()
    if old is not None:
        _note_fewer_photos(old, new)
    console = standard_output()
    _print_lessons(console, new)
    for pair in alike:
        ratio = max(pair.size_ratio, 1 / pair.size_ratio)
        larger = pair.second if pair.size_ratio > 1 else pair.first
        size = f"{larger} is {ratio:.2f} times as large" if ratio > 1.05 else "they are of one size"
        common = f"{pair.likeness:.0%} of their outlines coincide"
        line = f"{pair.first} and {pair.second} look alike: {common}, and {size}."
        console.print(printable(line), style="yellow")
    if not alike and len(new.names) > 1:
        console.print("No two objects look alike.")
    print_line(f"Saved {model}.")
    if draw is not None:
        print_line(f"Drew the outlines and essential parts in {draw}.")


def _draw(recognizer: Recognizer, paths: Sequence[Path]) -> None:
    for name, path in zip(recognizer.names, paths, strict=True):
        sheet = draw_sketches(recognizer.sketches(name))
        with saving(path) as file:
            sheet.save(file, "PNG")


def chosen_parts(options: Sequence[str]) -> dict[str, list[tuple[float, float]]]:
    parts: dict[str, list[tuple[float, float]]] = {}
    for option in options:
        name, _, point = option.rpartition("=")
        try:
            x, y = map(float, point.split(","))
        except ValueError:
            raise ValueError(
                f"write --part as NAME=X,Y, such as bolt=120,85, not {option}"
            ) from None
        parts.setdefault(name, []).append((x, y))
    return parts


def _is_among(output: Path, examples: Path) -> bool:
    """A model may lie beside the objects' folders, but nothing may lie in or become one."""
    output = output.resolve()
    if is_same_file(output.parent, examples):
        return not output.suffix
    return any(is_same_file(folder, examples) for folder in (output, *output.parents))


def _existing(model: Path, add: bool) -> Recognizer | None:
    if not model.exists():
        if add:
            raise ValueError(f"there is no model {model} to add to; leave out --add to make it")
        require_folder_for(model)
        return None
    if not add and model.is_file() and model.stat().st_size == 0:
        return None
    try:
        return Recognizer.load(model)
    except ModelError as error:
        raise ValueError(f"{error}. It is left as it is, so choose another output") from None


def _require_nothing_dropped(old: Recognizer, examples: Path, model: Path) -> None:
    offered = {name_key(entry.name) for entry in list_folder(examples) if entry.is_dir()}
    if dropped := [name for name in old.names if name_key(name) not in offered]:
        raise ValueError(
            f"{model} also knows {first_few(dropped)}; use --add, or choose another output"
        )


def _note_fewer_photos(old: Recognizer, new: Recognizer) -> None:
    before = {name_key(lesson.name): lesson.photos for lesson in old.lessons()}
    if fewer := [
        each.name for each in new.lessons() if each.photos < before.get(name_key(each.name), 0)
    ]:
        notice(
            f"The model now has fewer photos of {first_few(fewer)}; --add would keep the old ones."
        )


def _print_lessons(console: Console, recognizer: Recognizer) -> None:
    headings = ["Object", "Photos", "Length, px", "Holes", "Poses", "Essential parts"]
    rows = [
        [
            each.name,
            *(
                f"{count:,.0f}"
                for count in (each.photos, each.length, each.holes, each.poses, each.parts)
            ),
        ]
        for each in recognizer.lessons()
    ]
    console.print(table(headings, rows, right=range(1, len(headings))))
    least, most = recognizer.settings.scale
    sizes = (
        "at the taught size"
        if recognizer.settings.method == "hu"
        else f"at {least:g} to {most:g} times the taught size"
    )
    console.print(f"\nThe {recognizer.settings.method} method seeks them {sizes}.")
