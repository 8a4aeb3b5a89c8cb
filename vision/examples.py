"""Teaching examples: a folder of photos for each object, or a mapping of names to photos."""

import logging
import os
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np

from vision.folders import is_picture_file, list_folder
from vision.names import name_key
from vision.photos import Photo, picture_of
from vision.picture import Picture
from vision.reader import PictureError
from vision.views import TeachingError, View, cut_out

Examples: TypeAlias = str | os.PathLike[str] | Mapping[str, Photo | Iterable[Photo]]

MOST_OBJECTS = 1000
MOST_VIEWS = 100
_logger = logging.getLogger("vision")


def read_examples(examples: Examples, known: Mapping[str, Sequence[View]]) -> dict[str, list[View]]:
    """The known views, and then the examples'. A photo that cannot be used is logged."""
    photos = _listed(examples) if isinstance(examples, Mapping) else _in_folder(Path(examples))
    objects = {name: list(views) for name, views in known.items()}
    spellings = {name_key(name): name for name in known}
    _require_distinct(photos)
    if len({*map(name_key, photos), *spellings}) > MOST_OBJECTS:
        raise TeachingError(f"a model holds at most {MOST_OBJECTS:,} objects")
    for name, each in photos.items():
        if len(each) > MOST_VIEWS:
            raise TeachingError(
                f"{name} has {len(each)} photos; keep at most {MOST_VIEWS}, and 20 are plenty"
            )
    for name, each in photos.items():
        views = objects.setdefault(
            spellings.get(name_key(name), unicodedata.normalize("NFC", name)), []
        )
        for view in _views(name, each):
            if not any(np.array_equal(view.pixels, other.pixels) for other in views):
                views.append(view)
        if len(views) > MOST_VIEWS:
            raise TeachingError(
                f"{name} would have {len(views)} photos, and the limit is {MOST_VIEWS}"
            )
    return objects


def _listed(examples: Mapping[str, Photo | Iterable[Photo]]) -> dict[str, list[Photo]]:
    if not examples or not all(isinstance(name, str) and name.strip() for name in examples):
        raise TeachingError("give one or more objects, each with a name and its photos")
    return {name: _each_photo(photos) for name, photos in examples.items()}


def _each_photo(photos: Photo | Iterable[Photo]) -> list[Photo]:
    if isinstance(photos, str | os.PathLike):
        return list(_files(Path(photos))) if Path(photos).is_dir() else [photos]
    is_many = isinstance(photos, Iterable) and not isinstance(photos, np.ndarray)
    return list(photos) if is_many else [photos]  # type: ignore[arg-type, list-item]


def _in_folder(folder: Path) -> dict[str, list[Photo]]:
    entries = list_folder(folder)
    photos: dict[str, list[Photo]] = {
        entry.name: list(_files(entry)) for entry in entries if entry.is_dir()
    }
    if not photos:
        raise TeachingError(
            f"{folder} has no subfolder; put each object's photos in one named after it"
        )
    for loose in filter(is_picture_file, entries):
        _logger.warning("Skipped %s: it is in no object's folder.", loose)
    return photos


def _files(folder: Path) -> Iterator[Path]:
    for entry in list_folder(folder):
        if not entry.is_dir():
            yield entry
        elif not entry.is_symlink():
            yield from _files(entry)


def _require_distinct(names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(name_key(name), name)) != name:
            raise TeachingError(
                f"{other!r} and {name!r} count as one name; merge them or rename one"
            )


def _views(name: str, photos: Sequence[Photo]) -> list[View]:
    views, problems = [], []
    for number, photo in enumerate(photos, 1):
        is_file = isinstance(photo, str | os.PathLike)
        source = str(photo) if is_file else f"photo {number} of {name}"
        try:
            views.append(
                cut_out(_with_clear_margin(picture_of(photo)).flattened(), Path(source).name)
            )
        except PictureError as error:
            problems.append(str(error))
        except TeachingError as error:
            problems.append(f"cannot learn from {source}: {error}")
    for problem in problems if views else problems[:-1]:
        _logger.warning("Skipped a photo: %s.", problem)
    if not views:
        raise TeachingError(
            problems[-1] if problems else f"{name} has no photo; add one, or leave it out"
        )
    return views


def _with_clear_margin(picture: Picture) -> Picture:
    """A cut-out picture often ends where its object does."""
    if picture.opacity is None:
        return picture
    margins = [(max(8, min(picture.shape) // 10),) * 2] * 2
    return Picture(np.pad(picture.colour, [*margins, (0, 0)]), np.pad(picture.opacity, margins))
