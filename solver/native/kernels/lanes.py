"""Eight words at a time, in vector instructions. LLVM fits them to whatever the machine has.

A choice of lanes is the low bits of an integer. Planes are eight sets of lanes.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from solver.native.kernels.vectors import apart, item_address

LANE_COUNT = 8
_WORD = ir.IntType(64)
_WORDS, _FLAGS = ir.VectorType(_WORD, LANE_COUNT), ir.VectorType(ir.IntType(1), LANE_COUNT)
_EACH = range(LANE_COUNT)


class _Lanes(types.Type):  # type: ignore[misc]
    pass


_LANES = _Lanes("lanes")
_PLANES = types.UniTuple(_LANES, LANE_COUNT)
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORDS))


def _operation(signature: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make a kernel's step of a function that writes its code. Planes come and go as lists."""

    def decorate(write: Callable[..., Any]) -> Callable[..., Any]:
        def generate(_: Any, code: Any, __: Any, given: Any) -> Any:
            pairs = zip(given, signature.args, strict=True)
            result = write(
                code, *(cgutils.unpack_tuple(code, a) if b == _PLANES else a for a, b in pairs)
            )
            return cgutils.pack_array(code, result) if isinstance(result, list) else result

        by_count = (
            lambda _: (signature, generate),
            lambda _, first: (signature, generate),
            lambda _, first, second: (signature, generate),
            lambda _, first, second, third: (signature, generate),
        )
        return intrinsic(by_count[len(signature.args)])

    return decorate


def _load(_: Any, words: Any, start: Any) -> Any:
    def generate(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
        address = item_address(context, code, signature, arguments, _WORDS)
        return apart(code.load(address, align=8), words.name)

    return _LANES(words, start), generate


def _store(_: Any, words: Any, start: Any, lanes: Any) -> Any:
    def generate(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
        address = item_address(context, code, signature, arguments, _WORDS)
        apart(code.store(arguments[2], address, align=8), words.name)

    return types.none(words, start, lanes), generate


def _gather(_: Any, words: Any, places: Any) -> Any:
    def generate(context: Any, code: Any, signature: Any, arguments: Any) -> Any:
        lanes, one = _WORDS(None), types.int64(words, types.int64)
        for lane in map(_WORD, _EACH):
            place = code.extract_element(arguments[1], lane)
            word = code.load(item_address(context, code, one, [arguments[0], place]))
            lanes = code.insert_element(lanes, apart(word, words.name), lane)
        return lanes

    return _LANES(words, places), generate


load_lanes: Callable[..., Any] = intrinsic(_load)
store_lanes: Callable[..., None] = intrinsic(_store)
gather_lanes: Callable[..., Any] = intrinsic(_gather)


@_operation(_PLANES())
def empty_planes(_: Any) -> Any:
    return [_WORDS(None)] * LANE_COUNT


@_operation(_PLANES(_LANES, types.int64))
def bytes_as_bits(code: Any, lanes: Any, count: Any) -> Any:
    """Plane n has, in each lane, the bit that the lane's byte n stands for, if n is below count."""
    planes = []
    for n in _EACH:
        bits = _call(code, "llvm.fshl.v8i64", _all(1), _all(1), code.lshr(lanes, _all(8 * n)))
        planes.append(code.select(code.icmp_signed("<", _WORD(n), count), bits, _all(0)))
    return planes


@_operation(types.int64(_PLANES, _LANES, types.int64))
def within(code: Any, planes: Any, sets: Any, count: Any) -> Any:
    """Those of the first lanes that, in each plane n, have no bit outside lane n of the sets."""
    lacking = code.not_(sets)
    strays = (code.and_(planes[n], _spread(code, lacking, n)) for n in _EACH)
    counts = code.insert_element(_all(0), count, _WORD(0))
    first = code.icmp_signed("<", _WORDS([*_EACH]), _spread(code, counts, 0))
    fitting = code.icmp_unsigned("==", reduce(code.or_, strays), _all(0))
    return _choice(code, code.and_(first, fitting))


@_operation(_PLANES(_PLANES, _PLANES, types.int64))
def merged(code: Any, planes: Any, others: Any, choice: Any) -> Any:
    """The planes with the bits of the others' chosen lanes added."""
    flags, pairs = _flags(code, choice), zip(planes, others, strict=True)
    return [code.select(flags, code.or_(plane, other), plane) for plane, other in pairs]


@_operation(_LANES(_PLANES))
def unions(code: Any, planes: Any) -> Any:
    """Lane n has all the bits of plane n."""
    evens, odds = range(0, 2 * LANE_COUNT, 2), range(1, 2 * LANE_COUNT, 2)
    while len(planes) > 1:
        pairs = zip(planes[::2], planes[1::2], strict=True)
        planes = [
            code.or_(_shuffled(code, *two, evens), _shuffled(code, *two, odds)) for two in pairs
        ]
    return planes[0]


@_operation(_LANES(_LANES, types.int64))
def chosen_first(code: Any, lanes: Any, choice: Any) -> Any:
    name = "llvm.experimental.vector.compress.v8i64"
    return _call(code, name, lanes, _flags(code, choice), _WORDS(ir.Undefined))


@_operation(types.int64(_LANES, _LANES))
def differing(code: Any, lanes: Any, others: Any) -> Any:
    return _choice(code, code.icmp_unsigned("!=", lanes, others))


@_operation(types.int64(_LANES))
def having_several_bits(code: Any, lanes: Any) -> Any:
    return _choice(
        code, code.icmp_unsigned("!=", code.and_(lanes, code.sub(lanes, _all(1))), _all(0))
    )


def _all(word: int) -> Any:
    return _WORDS([word] * LANE_COUNT)


def _shuffled(code: Any, lanes: Any, others: Any, places: Any) -> Any:
    return code.shuffle_vector(lanes, others, ir.VectorType(ir.IntType(32), LANE_COUNT)([*places]))


def _spread(code: Any, lanes: Any, lane: int) -> Any:
    return _shuffled(code, lanes, lanes, [lane] * LANE_COUNT)


def _choice(code: Any, flags: Any) -> Any:
    return code.zext(code.bitcast(flags, ir.IntType(LANE_COUNT)), _WORD)


def _flags(code: Any, choice: Any) -> Any:
    return code.bitcast(code.trunc(choice, ir.IntType(LANE_COUNT)), _FLAGS)


def _call(code: Any, name: str, *arguments: Any) -> Any:
    kind = ir.FunctionType(_WORDS, [argument.type for argument in arguments])
    return code.call(cgutils.get_or_insert_function(code.module, kind, name), arguments)
