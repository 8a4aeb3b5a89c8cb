"""The clock that a query's timeout runs on."""

import math
from time import monotonic


class Deadline:
    """A moment after which work must stop; None seconds means never. It may lie within another."""

    def __init__(self, seconds: float | None = None, within: "Deadline | None" = None) -> None:
        self._outer = within
        self._seconds = math.inf if seconds is None else seconds
        self._end = monotonic() + self._seconds

    def check(self) -> None:
        """Raise TimeoutError if the moment has passed. Backends call this often."""
        if self._outer:
            self._outer.check()
        if monotonic() >= self._end:
            raise TimeoutError(f"the search did not finish within {self._seconds:g} s")

    def expire(self) -> None:
        self._end = -math.inf
