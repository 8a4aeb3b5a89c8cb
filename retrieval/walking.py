"""The picture files under a folder."""

import os
from collections.abc import Iterator
from heapq import heappop, heappush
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


class Folder(NamedTuple):
    path: str
    on_other_drive: bool


class Walk:
    """Hidden entries are passed over. Linked folders follow the real ones, and none comes twice."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._entered: dict[tuple[int, int | str], Folder] = {}
        self.closed: list[tuple[Path, str]] = []
        """Each folder that could not be listed, and why."""

    def __iter__(self) -> Iterator[File]:
        real, linked = [str(self._root)], list[str]()
        drive = self._root.stat().st_dev
        while real or linked:
            folder = real.pop() if real else heappop(linked)
            try:
                if (identity := _identity(folder)) in self._entered:
                    continue
                on_other_drive = identity[0] != drive
                self._entered[identity] = Folder(folder, on_other_drive)
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if entry.name.startswith("."):
                            continue
                        if entry.is_symlink() and os.path.isdir(entry):  # noqa: PTH112
                            if not self._root.is_relative_to(Path(entry).resolve()):
                                heappush(linked, entry.path)
                        elif entry.is_dir(follow_symlinks=False):
                            real.append(entry.path)
                        elif has_picture_suffix(entry.name):
                            yield File(os.fsencode(entry.path), stamp_of(entry), on_other_drive)
            except OSError as error:
                self.closed.append((Path(folder), error.strerror or str(error)))

    def entered_as(self, folder: str) -> Folder | None:
        """How the walk came to a folder, which may have several paths."""
        try:
            return self._entered.get(_identity(folder))
        except OSError:
            return None


def _identity(folder: str) -> tuple[int, int | str]:
    """Some network drives number every file 0."""
    status = Path(folder).stat()
    return status.st_dev, status.st_ino or folder
