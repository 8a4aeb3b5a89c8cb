"""The kinds of kernel. None allocates: Python hands each one the arrays that it fills."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from pixlog_jit.linking import KernelCompiler, SubroutineCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

_COMMON = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """A step that only other kernels call. It is inlined, and counts no references."""
    return cast(Function, register_jitable(pipeline_class=KernelCompiler, **_COMMON)(function))


def subroutine(function: Function) -> Function:
    """A kernel that is large, or called from many places, and so is not inlined."""
    return cast(Function, register_jitable(pipeline_class=SubroutineCompiler, **_COMMON)(function))


def compiled(function: Function, *sample: Any) -> Function:
    """An entry's machine code, from the cache or compiled now, for arguments like the sample.

    It does not check their types, which would take longer than a small job does.
    """
    return cast(Function, cast(Any, function).compile(tuple(map(numba.typeof, sample))))


class Entries(event.Listener):  # type: ignore[misc]
    """The kernels of one folder that Python calls. It logs once if any has to be compiled."""

    def __init__(self, folder: Path, title: str, logger: logging.Logger, **options: Any) -> None:
        paths = sorted([*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")])
        self._digest = hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:12]
        self._title, self._logger, self._options = title, logger, options
        self._dispatchers: list[Any] = []
        self._announced = False
        event.register("numba:compile", self)

    def entry(self, function: Function) -> Function:
        # Numba names a cache file after its function and checks only that function's source file.
        # With the digest in the name, an edit to any kernel misses the cache.
        function.__qualname__ += f"_{self._digest}"
        jit = numba.njit(nogil=True, **_COMMON | self._options)
        dispatcher = jit(function)
        with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
            dispatcher.enable_caching()
        self._dispatchers.append(dispatcher)
        return cast(Function, dispatcher)

    def on_start(self, compilation: Any) -> None:
        """Numba calls it only when the cache misses."""
        dispatcher = compilation.data["dispatcher"]
        if dispatcher in self._dispatchers and not self._announced:
            self._announced = True
            outlook = (
                "later runs will reuse it"
                if dispatcher.stats.cache_path
                else "set NUMBA_CACHE_DIR to a writable folder so that later runs can reuse it"
            )
            self._logger.warning("Compiling %s; %s.", self._title, outlook)

    def on_end(self, _: object) -> None:
        pass
