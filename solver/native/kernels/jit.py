"""The decorators of the engine's kernels."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from pixlog_jit import Entries, compiled, kernel, spliced, subroutine
from solver.native.kernels import vectors

__all__ = ["compiled", "count_ones", "entry", "kernel", "lowest_bit", "spliced", "subroutine"]

vectors.register()


def _count_ones(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, words: builder.ctpop(words[0])


count_ones: Callable[[int], int] = intrinsic(_count_ones)
lowest_bit: Callable[[int], int] = trailing_zeros
entry = Entries(
    Path(__file__).parent, "the native engine", logging.getLogger("solver.native")
).entry
