"""Analyses and photos as rows of the index. Each function runs in its caller's transaction."""

import json
import os
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter
from sqlite3 import Connection

import numpy as np

from retrieval.analysis import Analysis, Detector
from retrieval.matches import Details
from retrieval.walking import File
from vision import Detection, Loop
from vision.names import name_key

_POINT = np.dtype([("xy", "<f4", 2), ("detection", "<u2"), ("loop", "<u2"), ("seen", "?")])
_POINT_STRIDE = 3
_FIT = attrgetter("score", "angle", "scale", "mirrored", "visible")
_NO_SCORE, _FULL_SCORE = ord("!"), ord("~")


class Recorder:
    """Writes what one model finds."""

    def __init__(self, connection: Connection, detector: Detector) -> None:
        self._connection = connection
        self.model = self._one(
            "INSERT INTO models (fingerprint) VALUES (?) ON CONFLICT DO UPDATE SET id = id",
            detector.fingerprint,
        )
        self._objects = {
            name: self._one(
                "INSERT INTO objects (key, name) VALUES (?, ?) "
                "ON CONFLICT DO UPDATE SET name = excluded.name",
                name_key(name),
                name,
            )
            for name in detector.names
        }
        taught = ((self.model, number) for number in self._objects.values())
        connection.executemany("INSERT OR IGNORE INTO taught VALUES (?, ?)", taught)

    def has_analysed(self, digest: bytes) -> bool:
        sql = "SELECT 1 FROM analyses WHERE digest = ? AND model = ?"
        return bool(self._connection.execute(sql, (digest, self.model)).fetchall())

    def add_analysis(self, digest: bytes, analysis: Analysis) -> None:
        if self.has_analysed(digest):  # Another indexer was quicker.
            return
        found = analysis.detections
        objects = [self._objects[each.name] for each in found]
        scores = bytearray([_NO_SCORE]) * max(self._objects.values())
        for number, each in zip(objects, found, strict=True):
            scores[number - 1] = max(
                scores[number - 1], _NO_SCORE + round(each.score * (_FULL_SCORE - _NO_SCORE))
            )
        row = digest, self.model, self._inventory(Counter(objects)), scores.decode(), *analysis.size
        new = self._one("INSERT INTO analyses VALUES (NULL, ?, ?, ?, ?, ?, ?)", *row)
        self._connection.executemany(
            "INSERT INTO detections VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (new, number, objects[number], *each.box, *_FIT(each))
                for number, each in enumerate(found)
            ),
        )
        self._connection.execute("INSERT INTO outlines VALUES (?, ?)", (new, _packed(found)))
        pairs = {
            (objects[a], objects[b]) for pair in analysis.contacts for a, b in (pair, pair[::-1])
        }
        self._connection.executemany(
            "INSERT INTO contacts VALUES (?, ?, ?)", ((new, *pair) for pair in pairs)
        )

    def add_photo(self, file: File, digest: bytes) -> None:
        """If another indexer has dropped the analysis meanwhile, the next update makes it again."""
        self._remove(file)
        self._connection.execute(
            "INSERT INTO photos SELECT ?, ?, ?, model, id, inventory, scores, NULL "
            "FROM analyses WHERE digest = ? AND model = ?",
            (*file, digest, self.model),
        )

    def remove_former_paths(self, file: File, digest: bytes) -> int:
        """Renaming a folder keeps its files' stamps, and copying them does not."""
        rows = self._connection.execute(
            "SELECT path FROM photos JOIN analyses ON id = analysis WHERE digest = ? AND stamp = ?",
            (digest, file.stamp),
        )
        gone = [(path,) for (path,) in rows.fetchall() if not os.path.lexists(path)]
        return self._connection.executemany("DELETE FROM photos WHERE path = ?", gone).rowcount

    def add_unreadable(self, file: File, problem: str) -> None:
        self._remove(file)
        storable = problem.encode(errors="backslashreplace").decode()
        self._connection.execute(
            "INSERT INTO photos VALUES (?, ?, ?, ?, NULL, NULL, NULL, ?)",
            (*file, self.model, storable),
        )

    def _remove(self, file: File) -> None:
        self._connection.execute("DELETE FROM photos WHERE path = ?", (file.path,))

    def _inventory(self, counts: Counter[int]) -> int:
        row = self.model, json.dumps(sorted(counts.items())), len(counts)
        inventory = self._one(
            "INSERT INTO inventories VALUES (NULL, ?, ?, ?) "
            "ON CONFLICT DO UPDATE SET kinds = kinds",
            *row,
        )
        rows = ((inventory, *item) for item in counts.items())
        self._connection.executemany("INSERT OR IGNORE INTO counts VALUES (?, ?, ?)", rows)
        return inventory

    def _one(self, insertion: str, *values: object) -> int:
        return self._connection.execute(f"{insertion} RETURNING id", values).fetchall()[0][0]


def read_analysis(connection: Connection, analysis: int) -> Details | None:
    """The photo's size and detections, or None if the analysis is gone."""
    sql = "SELECT width, height, points FROM analyses JOIN outlines ON analysis = id WHERE id = ?"
    for width, height, packed in connection.execute(sql, (analysis,)).fetchall():
        outlines = _unpacked(packed)
        rows = connection.execute(
            "SELECT number, name, x0, y0, x1, y1, score, angle, scale, mirrored, visible "
            "FROM detections JOIN objects ON id = object WHERE analysis = ? ORDER BY number",
            (analysis,),
        )
        found = []
        for number, name, x0, y0, x1, y1, score, angle, scale, mirrored, visible in rows:
            box, outline = (x0, y0, x1, y1), outlines.get(number, ())
            found.append(
                Detection(name, box, score, angle, scale, bool(mirrored), visible, outline)
            )
        return (width, height), found
    return None


def _packed(detections: Sequence[Detection]) -> bytes:
    pieces = []
    for number, detection in enumerate(detections):
        for order, loop in enumerate(detection.outline):
            points = np.empty(len(loop.seen), _POINT)
            points["xy"], points["seen"] = loop
            points["detection"], points["loop"] = number, order
            pieces.append(points[::_POINT_STRIDE].tobytes())
    return b"".join(pieces)


def _unpacked(packed: bytes) -> dict[int, tuple[Loop, ...]]:
    """Each detection's outline. A loop's points lie together."""
    points = np.frombuffer(bytearray(packed), _POINT)
    owners, loops, places, seen = (points[field] for field in ("detection", "loop", "xy", "seen"))
    starts = ((owners[1:] != owners[:-1]) | (loops[1:] != loops[:-1])).nonzero()[0] + 1
    outlines: dict[int, tuple[Loop, ...]] = {}
    for start, stop in pairwise([0, *starts.tolist(), len(points)] if packed else []):
        owner = owners.item(start)
        outlines[owner] = (*outlines.get(owner, ()), Loop(places[start:stop], seen[start:stop]))
    return outlines
