"""The picture files under a folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from vision.folders import has_picture_suffix


class File(NamedTuple):
    path: bytes
    """As the system has it, since not every file's name is text."""
    stamp: str
    on_other_drive: bool
    """Whether it is on another drive than the folder that was walked."""


def stamp_of(path: str | os.DirEntry[str]) -> str:
    """It changes when the file does. The change time shows an edit that kept the date."""
    try:
        status = path.stat() if isinstance(path, os.DirEntry) else Path(path).stat()
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def walk(root: Path, closed: list[tuple[Path, str]]) -> Iterator[File]:
    """Hidden entries are passed over. Each folder that cannot be listed joins closed, with why.

    Linked folders are followed, after the real ones, and no folder is entered twice.
    """
    real, linked = [str(root)], list[str]()
    drive = root.stat().st_dev
    entered = set()
    while real or linked:
        folder = real.pop() if real else linked.pop(linked.index(min(linked)))
        try:
            status = Path(folder).stat()
            if (identity := (status.st_dev, status.st_ino or folder)) in entered:
                continue
            entered.add(identity)
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.startswith("."):
                        continue
                    if entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
                        if not root.is_relative_to(Path(entry).resolve()):
                            linked.append(entry.path)
                    elif entry.is_dir(follow_symlinks=False):
                        real.append(entry.path)
                    elif has_picture_suffix(entry.name):
                        yield File(os.fsencode(entry.path), stamp_of(entry), status.st_dev != drive)
        except OSError as error:
            closed.append((Path(folder), error.strerror or str(error)))
