"""The decorators of the engine's kernels."""

import logging
from pathlib import Path

from pixlog_jit import Entries, ShortLoopsCompiler, compiled, kernel, subroutine
from solver.native.kernels import vectors

__all__ = ["compiled", "entry", "kernel", "subroutine"]

vectors.register()
entry = Entries(
    Path(__file__).parent,
    "the native engine",
    logging.getLogger("solver.native"),
    pipeline_class=ShortLoopsCompiler,
).entry
