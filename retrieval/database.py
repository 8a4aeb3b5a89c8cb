"""Opening the SQLite file of an index."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

SCHEMA_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"PXLG")
_PATIENCE = 120  # Seconds to wait for another process's transaction.


class IndexFileError(ValueError):
    """An index cannot be read or written. The message is one line with the file and the cause."""


def connect(path: Path, *, create: bool = False) -> sqlite3.Connection:
    """With SQLite's rollback journal, an index at rest is one file, also on a network drive."""
    missing = IndexFileError(f"there is no index {path}; pixlog index makes one")
    if not create and not path.exists():
        raise missing
    with translated(path):
        connection = sqlite3.connect(path, _PATIENCE, isolation_level=None, check_same_thread=False)
        try:
            connection.execute("PRAGMA foreign_keys = ON")
            with transaction(connection, writing=create):
                if connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                    _require_ours(connection, path)
                elif create:
                    _create_schema(connection)
                else:
                    raise missing
        except BaseException:
            connection.close()
            raise
    return connection


@contextmanager
def transaction(connection: sqlite3.Connection, *, writing: bool = False) -> Iterator[None]:
    """A writer takes its lock at once, since SQLite does not wait to upgrade a reader's."""
    with connection:
        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield


@contextmanager
def translated(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise IndexFileError(f"cannot use {path} as an index: {error}") from None


def _require_ours(connection: sqlite3.Connection, path: Path) -> None:
    if connection.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise IndexFileError(f"{path} is another program's database; choose another file")
    if (version := connection.execute("PRAGMA user_version").fetchone()[0]) > SCHEMA_VERSION:
        raise IndexFileError(
            f"{path} has schema version {version}, and this pixlog reads up to "
            f"{SCHEMA_VERSION}; upgrade pixlog"
        )


def _create_schema(connection: sqlite3.Connection) -> None:
    # executescript would end the transaction.
    for statement in files("retrieval").joinpath("schema.sql").read_text("utf-8").split(";\n\n"):
        connection.execute(statement)
    connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
    connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
