"""Changes to how Numba compiles, which nearly halve the time that it takes.

They override private methods, which is why pyproject.toml caps Numba's version.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from llvmlite import binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnlyLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Numba's own option to inline would compile a callee again for each kind of caller."""

    inlining = "alwaysinline"

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.add(self.inlining)
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Once it is finished, there is no machine code in which to set an environment."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _CalledLibrary(_LinkedOnlyLibrary):
    inlining = "noinline"


class _ShortLoopsLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_unrolling = tuning.loop_interleaving = tuning.slp_vectorization = False
        tuning.loop_vectorization = True
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class KernelCompiler(Compiler):  # type: ignore[misc]
    """For a kernel that is linked into an entry. Only that needs optimising and machine code."""

    library_class: Any = _LinkedOnlyLibrary

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class SubroutineCompiler(KernelCompiler):
    library_class = _CalledLibrary


class ShortLoopsCompiler(KernelCompiler):
    """For an entry whose loops mostly run a few times. Unrolling those only adds branches."""

    library_class = _ShortLoopsLibrary
