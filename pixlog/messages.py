"""Exit statuses and notices."""

import logging
import sys

UNFINISHED = 1
BAD_INPUT = 2


def notice(line: str) -> None:
    from solver.rendering import printable

    sys.stderr.write(printable(line) + "\n")


class NoticeHandler(logging.Handler):
    """What the libraries log may hold a file's name, so it is escaped like any notice."""

    def emit(self, record: logging.LogRecord) -> None:
        notice(record.getMessage())
