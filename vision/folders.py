"""Which files of a folder are pictures."""

import os
from itertools import chain
from pathlib import Path

from vision.reader import FORMAT_SUFFIXES, PictureError

_SUFFIXES = tuple(chain(*FORMAT_SUFFIXES.values()))
_SYSTEM_FILES = {"thumbs.db", "desktop.ini"}


def list_folder(folder: str | os.PathLike[str]) -> list[Path]:
    """A folder's entries in name order, without those that a file manager hides."""
    try:
        names = sorted(entry.name for entry in Path(folder).iterdir())
    except OSError as error:
        raise PictureError(f"cannot read the folder {folder}: {error.strerror}") from None
    shown = (name for name in names if not name.startswith("."))
    return [Path(folder, name) for name in shown if name.lower() not in _SYSTEM_FILES]


def has_picture_suffix(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES)


def is_picture_file(path: Path) -> bool:
    """Whether a path is named like a picture. A broken link counts, so that it gets reported."""
    return has_picture_suffix(path.name) and (path.is_file() or not path.exists())
