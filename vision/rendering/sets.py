"""A labelled set of rendered photos: teach/<object>/, scenes/ and truth.csv."""

import csv
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from vision.rendering.camera import photograph
from vision.rendering.layout import Placed, Size, arrange, place, visibility
from vision.rendering.sprites import Sprite, hardware, junk

_VIEW_SIZE = (256, 256)
_COLUMNS = ["image", "object", "x0", "y0", "x1", "y1", "touching", "angle", "scale", "visible"]


def render_set(
    folder: str | os.PathLike[str],
    *,
    seed: int = 0,
    scenes: int = 100,
    views: int = 20,
    sprites: Mapping[str, Sprite] | None = None,
    scale: tuple[float, float] = (1, 1),
    clutter: int = 0,
    size: Size = (640, 480),
) -> None:
    """Fill a new or empty folder. A scene has one to six objects, and untaught clutter."""
    folder, sprites = Path(folder), sprites or hardware()
    if folder.exists() and any(folder.iterdir()):
        raise ValueError(f"{folder} is not empty; render into a new folder")
    names = list(sprites)
    random = np.random.default_rng([seed, 0])
    for name in names:
        for number in range(views):
            angle = random.uniform(0, 360) if number else 0
            alone = place(name, sprites[name], 128 + random.uniform(-20, 20, 2), _VIEW_SIZE, angle)
            if alone is None:
                raise ValueError(f"{name} is too large for a teaching photo")
            _save(random, [alone], _VIEW_SIZE, folder / "teach" / name / f"{number:02}.jpg")
    (folder / "scenes").mkdir(parents=True)
    with (folder / "truth.csv").open("w", newline="", encoding="utf-8") as file:
        truth = csv.writer(file, lineterminator="\n")
        truth.writerow(_COLUMNS)
        for number in range(scenes):
            random = np.random.default_rng([seed, 1, number])
            drawn = random.integers(len(names), size=random.integers(1, 7))
            items = [(names[index], sprites[names[index]]) for index in drawn]
            objects = arrange(
                random, items + [("", junk(random)) for _ in range(clutter)], scale, size
            )
            stacked = [objects[index] for index in random.permutation(len(objects))]
            _save(random, stacked, size, folder / "scenes" / f"{number:04}.jpg")
            for each, visible in zip(objects, visibility(objects) if objects else [], strict=True):
                if each.name:
                    pose = f"{each.angle:.2f}", f"{each.scale:.3f}", f"{visible:.3f}"
                    truth.writerow(
                        [f"{number:04}.jpg", each.name, *each.box, int(visible < 1), *pose]
                    )


def _save(random: np.random.Generator, objects: Sequence[Placed], size: Size, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(photograph(random, objects, size)).save(
        path, quality=int(random.integers(75, 93))
    )
