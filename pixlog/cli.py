"""The entry point. It imports next to nothing, so that Ctrl-C is handled from the start."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from pixlog.terminal.interrupts import Interrupts
from pixlog.terminal.messages import BAD_INPUT, INTERRUPTED, UNFINISHED, notice, show_logs

# Importing Numba makes objects that all stay, and at the default of 700 they are scanned often.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. With no arguments given, it owns the process."""
    if arguments is not None:
        return _run(list(arguments) or ["--help"], nullcontext())
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Spares the collections at exit.
    interrupts = Interrupts()
    # Typer expands wildcards on Windows only in arguments that it reads for itself.
    status = _run(None if sys.argv[1:] else ["--help"], interrupts)
    try:
        sys.stdout.flush()
    except OSError:  # Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return INTERRUPTED if interrupts.happened else status


def _run(arguments: list[str] | None, interrupts: AbstractContextManager[object]) -> int:
    """A user's mistake gets one line."""
    show_logs()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with interrupts:
            from pixlog.commands import run_command

            status = run_command(arguments)
            sys.stdout.flush()
            return status
        return INTERRUPTED
    except BrokenPipeError:  # The reader, such as head, has had enough.
        return UNFINISHED
    except (ValueError, OSError) as error:
        notice(f"pixlog: {error}")
        return BAD_INPUT
    except MemoryError:
        notice("pixlog: out of memory; use fewer or smaller inputs")
        return UNFINISHED
