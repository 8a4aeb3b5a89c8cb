"""The photos that a search returns."""

import os
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import TypeAlias, overload

import numpy as np

from vision import Detection

Details: TypeAlias = tuple[tuple[int, int], list[Detection]]

PATH_SEPARATOR = b"/./"
"""No indexed path holds it."""


class Photo:
    """A photo that matches. Its details are read when first asked for, even from a closed index."""

    def __init__(self, path: bytes, analysis: int, read: Callable[[int], Details]) -> None:
        self._path, self._analysis, self._read = path, analysis, read

    @property
    def path(self) -> Path:
        return Path(self)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, upright."""
        return self._details[0]

    @property
    def detections(self) -> list[Detection]:
        return self._details[1]

    @cached_property
    def _details(self) -> Details:
        return self._read(self._analysis)

    def __fspath__(self) -> str:
        return os.fsdecode(self._path)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Photo) and (self._path, self._analysis) == (
            other._path,
            other._analysis,
        )

    def __hash__(self) -> int:
        return hash(self._path)

    def __repr__(self) -> str:
        return f"<Photo {os.fspath(self)!r}>"


class Matches(Sequence[Photo]):
    """The photos that match a query, the best first."""

    def __init__(
        self, paths: bytes, analyses: str, ranks: str, unjudged: int, read: Callable[[int], Details]
    ) -> None:
        """Each column comes joined into one value, which takes a third of the time of rows."""
        self._paths = paths.split(PATH_SEPARATOR) if paths else []
        self._analyses, self._read = np.fromstring(analyses, int, sep=","), read
        if ranks:
            self._order = np.argsort(-np.fromstring(ranks, np.int16, sep=","), kind="stable")
        else:
            self._order = np.array(
                sorted(range(len(self._paths)), key=self._paths.__getitem__), int
            )
        self.unjudged = unjudged
        """How many photos were unreadable, or never examined for an object of the query."""

    def __len__(self) -> int:
        return len(self._order)

    @overload
    def __getitem__(self, place: int) -> Photo: ...

    @overload
    def __getitem__(self, place: slice) -> "Matches": ...

    def __getitem__(self, place: int | slice) -> "Photo | Matches":
        if isinstance(place, slice):
            some = copy(self)
            some._order = self._order[place]
            return some
        row = self._order[place]
        return Photo(self._paths[row], int(self._analyses[row]), self._read)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Matches | list) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{len(self):,} matching photos>"
