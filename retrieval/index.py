"""The photo index."""

import logging
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING, Self

from retrieval.analysis import Detector
from retrieval.database import IndexFileError, connect, transaction, translated
from retrieval.language import parse
from retrieval.matches import PATH_SEPARATOR, Details, Matches
from retrieval.records import read_analysis
from retrieval.sql import Compiled
from retrieval.updating import Progress, Update, Updater
from vision.reader import MOST_PIXELS

if TYPE_CHECKING:
    from solver import Relation

# CROSS JOIN fixes SQLite's order: a condition on counts is tried once for each inventory.
_PHOTOS = "inventories i CROSS JOIN photos p ON p.inventory = i.id"
_logger = logging.getLogger("retrieval")


class Index:
    """Photos by the objects in them, in one SQLite file. The first update makes the file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._file = self.path.absolute()
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._disconnect()

    def update(
        self,
        folder: str | os.PathLike[str],
        recognizer: Detector,
        executor: Executor | None = None,
        *,
        prune: bool = False,
        progress: Progress | None = None,
        most_pixels: int = MOST_PIXELS,
    ) -> Update:
        """Analyse what is new under a folder, and drop what is gone from it.

        Without an executor the work is done in this process. prune also drops the photos of a
        folder that is unreadable or wholly empty. progress gets the numbers done and due.
        """
        if not Path(folder).exists():
            raise ValueError(f"there is no folder {folder}")
        if not Path(folder).is_dir():
            raise ValueError(f"{folder} is no folder")
        with closing(connect(self._file, create=True)) as connection, translated(self.path):
            return Updater(connection, Path(folder).resolve(), recognizer, progress).run(
                executor, prune, most_pixels
            )

    def search(self, query: str) -> Matches:
        with self._asking(query) as (connection, sql, unjudged):
            [(paths, analyses, ranks)] = connection.execute(
                f"SELECT CAST(group_concat(p.path, :separator) AS BLOB), group_concat(p.analysis), "
                f"group_concat({sql.rank}) FROM {_PHOTOS} WHERE {sql.judged} AND {sql.holds}",
                {"separator": PATH_SEPARATOR, **sql.parameters},
            )
        return Matches(paths or b"", analyses or "", ranks or "", unjudged, self._details)

    def count(self, query: str) -> int:
        with self._asking(query) as (connection, sql, _):
            counting = f"SELECT count(*) FROM {_PHOTOS} WHERE {sql.judged} AND {sql.holds}"
            return int(connection.execute(counting, sql.parameters).fetchall()[0][0])

    @property
    def names(self) -> list[str]:
        """The objects of every model that has been used."""
        with self._reading() as connection:
            return [name for (name,) in connection.execute("SELECT name FROM objects ORDER BY id")]

    def unreadable(self) -> dict[Path, str]:
        """The photos that could not be analysed, each with the reason."""
        with self._reading() as connection:
            rows = connection.execute("SELECT path, problem FROM photos WHERE inventory IS NULL")
            return {Path(os.fsdecode(path)): problem for path, problem in rows}

    def counts(self) -> "Relation":
        """(photo, object, count), for each object that a photo was examined for, zeros included."""
        return self._relation(
            "counts",
            "SELECT path, name, ifnull(count, 0) FROM photos p JOIN taught t USING (model) "
            "JOIN objects ON id = t.object "
            "LEFT JOIN counts c ON c.inventory = p.inventory AND c.object = t.object "
            "WHERE problem IS NULL",
        )

    def detections(self) -> "Relation":
        """(photo, number, object, x0, y0, x1, y1, score in percent)."""
        return self._relation(
            "detections",
            "SELECT path, number, name, x0, y0, x1, y1, CAST(round(100 * score) AS INTEGER) "
            "FROM photos JOIN detections USING (analysis) JOIN objects ON id = object "
            "WHERE problem IS NULL",
        )

    def _details(self, analysis: int) -> Details:
        with self._reading() as connection:
            details = read_analysis(connection, analysis)
        if details is None:
            raise IndexFileError(f"a photo has left {self.path} since the search; search again")
        return details

    def _relation(self, name: str, sql: str) -> "Relation":
        from solver import Relation

        with self._reading() as connection:
            rows = [(os.fsdecode(path), *rest) for path, *rest in connection.execute(sql)]
        return Relation(name, rows)

    @contextmanager
    def _asking(self, query: str) -> Iterator[tuple[Connection, Compiled, int]]:
        condition = parse(query)
        with self._reading() as connection:
            sql = Compiled(condition, dict(connection.execute("SELECT name, id FROM objects")))
            [(unreadable, unexamined)] = connection.execute(
                "SELECT (SELECT count(*) FROM photos WHERE inventory IS NULL), "
                f"(SELECT count(*) FROM {_PHOTOS} WHERE NOT {sql.judged})",
                sql.parameters,
            )
            if unjudged := unreadable + unexamined:
                _logger.warning(
                    "%d photo%s could not be judged: %d unreadable or changed, "
                    "%d not examined for these objects.",
                    *(unjudged, "s" * (unjudged > 1), unreadable, unexamined),
                )
            yield connection, sql, unjudged

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        with self._lock, translated(self.path):
            self._connection = self._connection or connect(self._file)
            try:
                with transaction(self._connection):
                    yield self._connection
            finally:
                if self._closed:
                    self._disconnect()

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
