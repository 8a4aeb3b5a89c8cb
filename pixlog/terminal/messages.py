"""Exit statuses, and notices on standard error."""

import logging
import sys
from contextlib import suppress

UNFINISHED = 1
BAD_INPUT = 2
INTERRUPTED = 130


def notice(line: str) -> None:
    from solver.plain_text import printable

    with suppress(BrokenPipeError):  # That nobody reads it is no reason to stop the work.
        sys.stderr.write(printable(line) + "\n")


def show_logs() -> None:
    logging.basicConfig(handlers=[_NoticeHandler()])


class _NoticeHandler(logging.Handler):
    """What the libraries log may hold a file's name, so it is escaped like any notice."""

    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())
