"""Remembered results, for the length of one compilation."""

from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")


class Memo(dict[tuple[Any, ...], Result]):
    """`memo[a, b]` is `function(a, b)`, worked out once.

    Making a `functools.cache` takes as long as compiling several goals, and a query needs many.
    """

    def __init__(self, function: Callable[..., Result]) -> None:
        self._function = function

    def __missing__(self, arguments: tuple[Any, ...]) -> Result:
        result = self[arguments] = self._function(*arguments)
        return result
