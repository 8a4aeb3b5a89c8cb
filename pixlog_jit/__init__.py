"""How the solver's and the recognizer's kernels are compiled and cached."""

from pixlog_jit.decorators import Entries, compiled, kernel, spliced, subroutine

__all__ = ["Entries", "compiled", "kernel", "spliced", "subroutine"]
