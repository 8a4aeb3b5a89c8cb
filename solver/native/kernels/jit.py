"""The decorators of the engine's kernels."""

import logging
from collections.abc import Callable
from pathlib import Path

from numba.cpython.unsafe.numbers import trailing_zeros

from pixlog_jit import Entries, compiled, kernel, spliced, subroutine
from solver.native.kernels import vectors

__all__ = ["compiled", "entry", "kernel", "lowest_bit", "spliced", "subroutine"]

vectors.register()

lowest_bit: Callable[[int], int] = trailing_zeros
entry = Entries(
    Path(__file__).parent, "the native engine", logging.getLogger("solver.native")
).entry
