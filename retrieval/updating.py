"""Bringing the index of one folder up to date."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from sqlite3 import Connection
from time import monotonic

from retrieval.analysis import Analysis, Detector
from retrieval.database import transaction
from retrieval.dispatch import Outcome, analyse_all
from retrieval.records import Recorder
from retrieval.walking import File, Walk

Progress = Callable[[int, int], None]

_COMMIT_INTERVAL = 0.25  # Seconds of work that a crash can lose.
_PAGE = 500
_logger = logging.getLogger("retrieval")


@dataclass
class Update:
    """How many photos of the folder met each fate."""

    analysed: int = 0
    recognised: int = 0
    """Moved, copied or touched: their content had been analysed already."""
    unchanged: int = 0
    unreadable: int = 0
    removed: int = 0
    kept: int = 0
    """Out of reach, as on an unmounted drive, and still in the index."""


def below(folder: Path) -> tuple[bytes, bytes]:
    """The bounds between which all paths under a folder sort."""
    start = os.fsencode(folder).rstrip(os.sep.encode())
    return start + os.sep.encode(), start + bytes([ord(os.sep) + 1])


class Updater:
    """Lists of files are kept in temporary tables, so memory does not grow with the folder."""

    def __init__(
        self, connection: Connection, folder: Path, detector: Detector, progress: Progress | None
    ) -> None:
        self._connection, self._folder, self._detector = connection, folder, detector
        self._progress = progress or (lambda *_: None)
        with transaction(connection, writing=True):
            self._recorder = Recorder(connection, detector)
        self._update = Update()
        self._due = 0
        self._unwritten: list[tuple[File, bytes, Outcome | None]] = []
        self._written_at = monotonic()
        self._copies: dict[bytes, list[File]] = {}

    def run(self, executor: Executor | None, prune: bool, most_pixels: int) -> Update:
        walk = Walk(self._folder)
        seen = self._survey(walk)
        self._remove_missing(walk.closed, is_empty=seen == 0, prune=prune)
        self._progress(0, self._due)
        try:
            with closing(
                analyse_all(self._new_contents(), self._detector, executor, most_pixels)
            ) as outcomes:
                for file, digest, outcome in outcomes:
                    copies = self._copies.pop(digest)
                    self._note(file, digest, outcome)
                    for copy in copies:
                        self._note(copy, digest, None if isinstance(outcome, Analysis) else outcome)
        finally:
            self._write()
        self._forget_unused()
        return self._update

    def _survey(self, walk: Walk) -> int:
        """Fill `seen` with the folder's files and `due` with those to look at; count the former."""
        run = self._connection.execute
        run("CREATE TEMP TABLE seen (path PRIMARY KEY, stamp, on_other_drive) WITHOUT ROWID")
        with transaction(self._connection):
            seen = self._connection.executemany("INSERT INTO seen VALUES (?, ?, ?)", walk).rowcount
        self._adopt_other_paths(walk)
        run("CREATE TEMP TABLE unused AS SELECT analysis FROM released")
        # An unreadable photo is tried again: the cause may be gone while the file is as it was.
        run(
            "CREATE TEMP TABLE due AS SELECT seen.* FROM seen LEFT JOIN photos USING (path) "
            "WHERE photos.stamp IS NOT seen.stamp OR model != ? OR problem IS NOT NULL",
            (self._recorder.model,),
        )
        [(self._due,)] = run("SELECT count(*) FROM due").fetchall()
        with transaction(self._connection, writing=True):
            run(
                "UPDATE photos SET inventory = NULL, problem = ? WHERE path IN (SELECT path FROM "
                "due JOIN photos old USING (path) WHERE old.stamp != due.stamp)",
                ("it has changed, and waits to be indexed again",),
            )
        self._update.unchanged = seen - self._due
        return seen

    def _adopt_other_paths(self, walk: Walk) -> None:
        """Photos that were indexed through a link, or in another letter case, take this path."""
        run = self._connection.execute
        suspects = run(
            "SELECT path FROM photos WHERE stamp IN (SELECT stamp FROM seen) "
            "AND path NOT IN (SELECT path FROM seen)"
        )
        for other in {os.path.dirname(os.fsdecode(path)) for (path,) in suspects}:  # noqa: PTH120
            own = walk.entered_as(other)
            if own is None or own.path == other:
                continue
            old, new = below(Path(other)), below(Path(own.path))
            inside = "path > ? AND path < ? AND NOT instr(substr(path, ?), ?)"
            bounds = *old, len(old[0]) + 1, os.sep.encode()
            with transaction(self._connection, writing=True):
                for (path,) in run(f"SELECT path FROM photos WHERE {inside}", bounds).fetchall():
                    run(
                        "UPDATE OR IGNORE photos SET path = ?, on_other_drive = ? WHERE path = ?",
                        (new[0] + path.removeprefix(old[0]), own.on_other_drive, path),
                    )
                run(f"DELETE FROM photos WHERE {inside}", bounds)

    def _remove_missing(
        self, closed: list[tuple[Path, str]], *, is_empty: bool, prune: bool
    ) -> None:
        run = self._connection.execute
        run(
            "CREATE TEMP TABLE missing AS SELECT path, on_other_drive FROM photos "
            "WHERE path > ? AND path < ? AND path NOT IN (SELECT path FROM seen)",
            below(self._folder),
        )
        # A hidden folder is never walked, so its photos were indexed on their own.
        start = len(below(self._folder)[0])
        run("DELETE FROM missing WHERE instr(substr(path, ?), ?)", (start, f"{os.sep}.".encode()))
        for folder, reason in closed:
            _logger.warning("Cannot read the folder %s: %s.", folder, reason)
        if not prune:
            for folder in [self._folder] if is_empty else [folder for folder, _ in closed]:
                self._update.kept += run(
                    "DELETE FROM missing WHERE path > ? AND path < ?", below(folder)
                ).rowcount
            self._connection.create_function("is_unmounted", 1, self._is_unmounted)
            self._update.kept += run(
                "DELETE FROM missing WHERE on_other_drive AND is_unmounted(path)"
            ).rowcount
        with transaction(self._connection, writing=True):
            self._update.removed = run(
                "DELETE FROM photos WHERE path IN (SELECT path FROM missing)"
            ).rowcount

    def _is_unmounted(self, path: bytes) -> bool:
        """Whether the place of a photo that was on another drive is now on the folder's own."""
        nearest = next(filter(os.path.isdir, Path(os.fsdecode(path)).parents))
        return nearest.stat().st_dev == self._folder.stat().st_dev

    def _new_contents(self) -> Iterator[tuple[File, bytes]]:
        """The due files that need analysing. The others are noted on the way."""
        for start in range(0, self._due, _PAGE):
            sql = "SELECT * FROM due WHERE rowid > ? ORDER BY rowid LIMIT ?"
            for file in map(File._make, self._connection.execute(sql, (start, _PAGE)).fetchall()):
                try:
                    digest = _digest(Path(os.fsdecode(file.path)))
                except OSError as error:
                    self._note(file, b"", error.strerror or str(error))
                    continue
                if digest in self._copies:
                    self._copies[digest].append(file)
                elif self._is_analysed(digest):
                    self._note(file, digest, None)
                else:
                    self._copies[digest] = []
                    yield file, digest

    def _is_analysed(self, digest: bytes) -> bool:
        unwritten = (each for _, each, outcome in self._unwritten if isinstance(outcome, Analysis))
        return self._recorder.has_analysed(digest) or digest in unwritten

    def _note(self, file: File, digest: bytes, outcome: Outcome | None) -> None:
        """With no outcome, the file shares an analysis that was noted before."""
        self._unwritten.append((file, digest, outcome))
        if outcome is None:
            self._update.recognised += 1
        elif isinstance(outcome, Analysis):
            self._update.analysed += 1
        else:
            self._update.unreadable += 1
            _logger.warning("Skipped %s: %s.", os.fsdecode(file.path), outcome)
        if monotonic() - self._written_at > _COMMIT_INTERVAL or len(self._unwritten) >= _PAGE:
            self._write()
        update = self._update
        self._progress(update.analysed + update.recognised + update.unreadable, self._due)

    def _write(self) -> None:
        with transaction(self._connection, writing=True):
            for file, digest, outcome in self._unwritten:
                if isinstance(outcome, str):
                    self._recorder.add_unreadable(file, outcome)
                    continue
                if outcome is not None:
                    self._recorder.add_analysis(digest, outcome)
                self._recorder.add_photo(file, digest)
                if outcome is None:
                    self._update.removed += self._recorder.remove_former_paths(file, digest)
        self._unwritten, self._written_at = [], monotonic()

    def _forget_unused(self) -> None:
        with transaction(self._connection, writing=True):
            self._connection.execute(
                "DELETE FROM analyses WHERE id IN (SELECT analysis FROM unused) "
                "AND NOT EXISTS (SELECT 1 FROM photos WHERE analysis = analyses.id)"
            )
            self._connection.execute(
                "DELETE FROM released WHERE analysis IN (SELECT analysis FROM unused)"
            )


def _digest(path: Path) -> bytes:
    if path.exists() and not path.is_file():
        raise OSError("it is no ordinary file")  # Reading a pipe would wait for ever.
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
