"""Sets of 0..63 as the bits of a word. These are machine instructions, which may wrap round."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_WORD = ir.IntType(64)
_NOT_ZERO = ir.IntType(1)(1)


def _instruction(build: Callable[[Any, Any], Any], kind: Any = types.int64) -> Callable[[Any], int]:
    def typed(_: Any, word: Any) -> Any:
        return types.int64(kind), lambda _, builder, __, words: build(builder, words[0])

    return intrinsic(typed)


count_ones = _instruction(lambda code, word: code.ctpop(word))
lowest_bit = _instruction(lambda code, word: code.cttz(word, _NOT_ZERO))
highest_bit = _instruction(lambda code, word: code.sub(_WORD(63), code.ctlz(word, _NOT_ZERO)))
without_lowest = _instruction(lambda code, word: code.and_(word, code.sub(word, _WORD(1))))
bits_up_to = _instruction(lambda code, highest: code.not_(code.shl(_WORD(-2), highest)))
# Those of positive floats are in the same order as the floats.
bits_of_float = _instruction(lambda code, real: code.bitcast(real, _WORD), types.float64)
