"""The solvers that can answer a flat model. Each is imported only when it is first used."""

from collections.abc import Generator, Mapping
from contextlib import closing
from importlib import import_module
from typing import Any, cast

import numpy as np

from solver.backends import improving
from solver.backends.protocol import Backend, Packed, Search, Statistics, nonempty
from solver.labels import Ranks
from solver.model import Model

__all__ = ["Backend", "Packed", "Search", "Statistics"]

_NATIVE_OPTIONS = {
    "order": ("wdeg", "ff", "input", "random"),
    "values": ("up", "down", "random", "rows"),
    "restarts": bool,
    "learning": bool,
    "seed": int,
}
_BUILT_IN: dict[str, tuple[str, Mapping[str, Any]]] = {
    "auto": ("solver.backends.auto", _NATIVE_OPTIONS),
    "native": ("solver.native.engine", _NATIVE_OPTIONS),
    "cpsat": ("solver.backends.cpsat", {"lean": bool, "seed": int}),
    "dfs": ("solver.backends.dfs", {"order": ("input",), "values": ("up", "down")}),
    "python-constraint": ("solver.backends.python_constraint", {"values": ("up", "down")}),
}
BACKENDS = tuple(_BUILT_IN)
DEFAULT = "auto"


def require_known(backend: str | Backend, options: Mapping[str, Any] | None = None) -> None:
    """Refuse an unknown backend, and any option that it cannot honour."""
    if not (backend in BACKENDS if isinstance(backend, str) else hasattr(backend, "solve")):
        raise ValueError(f"there is no backend {backend!r}; choose from {', '.join(BACKENDS)}")
    honoured = (
        _BUILT_IN[backend][1] if isinstance(backend, str) else getattr(backend, "options", {})
    )
    for option, value in (options or {}).items():
        allowed = honoured.get(option)
        if allowed is None:
            takes = ", ".join(honoured) or "no options"
            raise ValueError(f"{name_of(backend)} cannot honour {option}; it takes {takes}")
        if not (isinstance(value, allowed) if isinstance(allowed, type) else value in allowed):
            takes = (
                allowed.__name__ if isinstance(allowed, type) else " or ".join(map(repr, allowed))
            )
            raise ValueError(
                f"{name_of(backend)} cannot honour {option}={value!r}; it takes {takes}"
            )


def name_of(backend: str | Backend) -> str:
    return backend if isinstance(backend, str) else getattr(backend, "name", type(backend).__name__)


def is_ours(backend: Backend) -> bool:
    """Whether a loaded backend runs the native engine."""
    return getattr(backend, "__name__", None) in (_BUILT_IN["auto"][0], _BUILT_IN["native"][0])


def load(backend: str | Backend) -> Backend:
    """The backend, ready to solve: imported and, if it has kernels, compiled."""
    require_known(backend)
    if isinstance(backend, str):
        return cast(Backend, import_module(_BUILT_IN[backend][0]))
    return backend


def answers(backend: Backend, model: Model, search: Search) -> Generator[Ranks]:
    """The backend's batches as arrays."""
    with closing(batches(backend, model, search)) as found:
        yield from map(np.asarray, found)


def batches(backend: Backend, model: Model, search: Search) -> Generator[Ranks | Packed]:
    """The backend's batches. A model that needs no search never reaches it."""
    if model.refuted:
        return
    if not model.domains:
        yield np.empty((1, 0), np.int64)
        return
    yield from nonempty(backend.solve(model, search))


def improvements(backend: Backend, model: Model, search: Search) -> Generator[Ranks]:
    """Rows whose last shown variable falls ever lower. If they end, the last is optimal."""
    if model.refuted:
        return
    if hasattr(backend, "improve"):
        yield from backend.improve(model, search)
        return
    probe = improving.prober(backend.solve, model, search)
    yield from improving.improve(model, search.shown[-1], probe)
