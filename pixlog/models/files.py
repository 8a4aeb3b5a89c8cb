"""The queries in XCSP3 and Python model files."""

import ast
import inspect
import re
import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from itertools import product
from pathlib import Path
from typing import Any

import solver
from solver import Query

Parameters = Mapping[str, Any]

_MOST_SETTINGS = 10_000
_RANGE = re.compile(r"(-?\d+)\.\.(-?\d+)")


def parameter_settings(options: Sequence[str]) -> list[dict[str, Any]]:
    """Every combination of options such as `n=8..12` and `kind=a,b`."""
    choices: dict[str, Sequence[Any]] = {}
    count = 1
    for option in options:
        name, _, text = map(str.strip, option.partition("="))
        values = _values(text)
        if not (name.isidentifier() and text and values) or name in choices:
            raise ValueError(f"give each --param once, as n=8, n=8..12 or n=8,16; not {option!r}")
        choices[name] = values
        if (count := count * len(values[: _MOST_SETTINGS + 1])) > _MOST_SETTINGS:
            raise ValueError(f"--param gives more than {_MOST_SETTINGS:,} settings")
    return [dict(zip(choices, row, strict=True)) for row in product(*choices.values())]


def _values(text: str) -> Sequence[Any]:
    if ends := _RANGE.fullmatch(text):
        return range(int(ends[1]), int(ends[2]) + 1)
    with suppress(ValueError, SyntaxError):
        return list(ast.literal_eval(f"[{text}]"))
    words = text.split(",")
    return (
        [text.strip()] if len(words) == 1 else [value for word in words for value in _values(word)]
    )


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def require_file(path: Path) -> None:
    if not path.is_file():
        raise ValueError(f"there is no file {path}; give an XCSP3 file or a Python model")


def read_query(path: Path, parameters: Parameters) -> Query:
    require_file(path)
    if not is_python(path):
        if parameters:
            raise ValueError(f"--param is for Python models, and {path} is not one")
        return solver.read_xcsp3(path)
    with users_code(path):
        namespace = runpy.run_path(str(path), run_name="pixlog_model")
    model = namespace.get("model")
    if callable(model) and (parameters or "QUERY" not in namespace):
        try:
            inspect.signature(model).bind(**parameters)
        except TypeError as error:
            raise ValueError(
                f"{path}: model(...): {error}; set it with --param name=value"
            ) from None
        with users_code(path):
            query = model(**parameters)
    elif parameters:
        raise ValueError(f"{path} has no function model(...) for --param to call")
    else:
        query = namespace.get("QUERY")
    if not isinstance(query, Query):
        raise ValueError(f"{path} must define QUERY = query(...), or model(...) that returns one")
    return query


@contextmanager
def users_code(path: Path) -> Iterator[None]:
    """Run a model file as Python would, but keep its prints and tracebacks out of the results."""
    sys.path.insert(0, folder := str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        raise ValueError(describe_fault(path, error)) from None
    finally:
        sys.path.remove(folder)


def describe_fault(path: Path, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    if isinstance(error, SyntaxError):
        return f"{path}: line {error.lineno}: {error.msg}"
    if not lines:
        return f"{path}: {error}"
    return f"{path}: line {lines[-1]}: {type(error).__name__}: {error}"


@contextmanager
def faults_of(path: Path) -> Iterator[None]:
    """Goals are checked, and predicates called, only once a query is put to a backend."""
    try:
        yield
    except (OSError, MemoryError):
        raise
    except Exception as error:
        raise ValueError(describe_fault(path, error)) from None
