"""Ctrl-C, also at the moments when Python alone would mishandle it."""

import os
import signal
import socket
import sys
import threading
import time
from _thread import interrupt_main
from typing import Self

from pixlog.terminal.messages import INTERRUPTED

# In seconds.
_TIME_TO_REACH_PYTHON = 0.5
_TIME_TO_CLEAN_UP = 5
_BETWEEN_REMINDERS = 0.05

_ERASE_LINE_AND_SHOW_CURSOR = b"\r\x1b[2K\x1b[?25h"


class _Interrupt(KeyboardInterrupt):
    """If a plain one ever leaves an exec(), Python ends by the signal, whatever the status."""


class Interrupts:
    """Within it, Ctrl-C unwinds the stack and leaves silently. After it, the process is ending."""

    def __init__(self) -> None:
        self._handled = threading.Event()
        self._inside = False

    @property
    def happened(self) -> bool:
        return self._handled.is_set()

    def __enter__(self) -> Self:
        self._inside = True
        if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:  # As in a shell's background job.
            self._alarm, self._bell = socket.socketpair()  # Windows wakes only a socket.
            self._bell.setblocking(False)
            signal.set_wakeup_fd(self._bell.fileno(), warn_on_full_buffer=False)
            threading.Thread(target=self._watch, daemon=True).start()
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> bool:
        """An import or a compilation that is broken off may raise any error."""
        self._inside = False
        return self.happened

    def _interrupt(self, *_: object) -> None:
        is_cleaning_up = self.happened and sys.exception() is not None
        self._handled.set()
        sys.unraisablehook = lambda _: None
        if self._inside and not is_cleaning_up:
            raise _Interrupt

    def _watch(self) -> None:
        """No handler runs while LLVM compiles, and what one raises in a finalizer is dropped."""
        while self._alarm.recv(1)[0] != signal.SIGINT:
            pass
        if self._handled.wait(_TIME_TO_REACH_PYTHON):
            for _ in range(round(_TIME_TO_CLEAN_UP / _BETWEEN_REMINDERS)):
                time.sleep(_BETWEEN_REMINDERS)
                interrupt_main()
        if os.isatty(2):
            os.write(2, _ERASE_LINE_AND_SHOW_CURSOR)
        os._exit(INTERRUPTED)
