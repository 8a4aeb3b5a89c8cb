"""Compiling kernels that are only ever linked into an entry.

Numba would optimise each one together with all that it calls, and make machine code for it. Only an
entry needs either, and leaving them out saves nearly a third of the time to compile. This overrides
private methods, which is why pyproject.toml caps Numba's version.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Once it is finished, there is no machine code in which to set an environment."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class LinkedOnlyCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Library(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)
