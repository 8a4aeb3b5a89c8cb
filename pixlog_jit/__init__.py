"""How the solver's and the recognizer's kernels are compiled and cached."""

from pixlog_jit.decorators import Entries, compiled, kernel, subroutine
from pixlog_jit.linking import ShortLoopsCompiler

__all__ = ["Entries", "ShortLoopsCompiler", "compiled", "kernel", "subroutine"]
