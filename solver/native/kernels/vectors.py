"""How Numba sees a State: as one pointer to the addresses and sizes of its arrays.

Numba's own arrays take seven words each, test every index for a sign, and might all overlap. Here
an index never counts from the end, every integer is read as an int64, and LLVM is told that no two
arrays or fields overlap. That makes the kernels much quicker, and quicker to compile.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import config, from_dtype, types
from numba.core import cgutils
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_builtin,
    models,
    register_model,
    type_callable,
    typeof_impl,
    unbox,
)

from solver.native.kernels.state import State

_WORD = ir.IntType(64)


class Pointer(types.Type):  # type: ignore[misc]
    """To named fields. Each is at a number of words, and has a type."""

    fields: dict[str, tuple[int, Any]]


class StatePointer(Pointer):
    def __init__(self, state: Any) -> None:
        self.fields = {
            name: (2 * position, (Vector if array.ndim else RecordPointer)(name, array.dtype))
            for position, (name, array) in enumerate(zip(state._fields, state, strict=True))
        }
        super().__init__("state")


class RecordPointer(Pointer):
    def __init__(self, array: str, dtype: np.dtype[np.void]) -> None:
        names = enumerate(dtype.names or ())
        self.fields = {name: (position, from_dtype(dtype[name])) for position, name in names}
        super().__init__(f"record of {array}")


class Vector(Pointer):
    def __init__(self, array: str, dtype: np.dtype[Any]) -> None:
        self.fields = {"size": (1, types.int64)}
        self.item_bytes = dtype.itemsize
        self.stored = RecordPointer(array, dtype) if dtype.names else from_dtype(dtype)
        self.item = types.int64 if dtype.kind == "i" else self.stored
        super().__init__(f"vector of {array}")


class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        return pointer.fields[name][1] if name in pointer.fields else None


def register() -> None:
    for kind in (StatePointer, RecordPointer, Vector):
        register_model(kind)(models.OpaqueModel)
    typeof_impl.register(State)(lambda state, _: StatePointer(state))
    unbox(StatePointer)(_unbox)
    infer_getattr(_Attributes)
    lower_getattr_generic(Pointer)(_read_field)
    lower_setattr_generic(Pointer)(_write_field)
    type_callable(operator.getitem)(lambda _: _type_of_item)
    type_callable(operator.setitem)(lambda _: _type_of_store)
    lower_builtin(operator.getitem, Vector, types.Integer)(_read_item)
    lower_builtin(operator.setitem, Vector, types.Integer, types.Any)(_write_item)


def _type_of_item(vector: Any, index: Any) -> Any:
    return vector.item if isinstance(vector, Vector) and isinstance(index, types.Integer) else None


def _type_of_store(vector: Any, index: Any, item: Any) -> Any:
    return types.none if _type_of_item(vector, index) else None


def _unbox(state: StatePointer, arrays: Any, unboxer: Any) -> Any:
    context, builder = unboxer.context, unboxer.builder
    table = cgutils.alloca_once(builder, _WORD, 2 * len(state.fields))
    array = context.make_array(types.int8[::1])(context, builder)
    item_type = ir.FunctionType(arrays.type, [arrays.type, _WORD])
    item = cgutils.get_or_insert_function(builder.module, item_type, "PyTuple_GetItem")
    with cgutils.for_range(builder, _WORD(len(state.fields))) as loop:
        unboxer.pyapi.numba_array_adaptor(
            builder.call(item, [arrays, loop.index]),
            builder.bitcast(array._getpointer(), cgutils.voidptr_t),
        )
        for offset, word in enumerate((builder.ptrtoint(array.data, _WORD), array.nitems)):
            position = builder.add(builder.add(loop.index, loop.index), _WORD(offset))
            builder.store(word, builder.gep(table, [position]))
    return NativeValue(builder.bitcast(table, cgutils.voidptr_t))


def _read_field(context: Any, builder: Any, pointer: Pointer, value: Any, name: str) -> Any:
    position, kind = pointer.fields[name]
    if isinstance(kind, Vector):
        return builder.gep(value, [_WORD(8 * position)])
    address = _address(context, builder, value, _WORD(8 * position), kind)
    return apart(builder.load(address), f"{pointer}.{name}")


def _write_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    pointer, given = signature.args
    position, kind = pointer.fields[name]
    address = _address(context, builder, arguments[0], _WORD(8 * position), kind)
    content = context.cast(builder, arguments[1], given, kind)
    apart(builder.store(content, address), f"{pointer}.{name}")


def _read_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = signature.args[0]
    address = item_address(context, builder, signature, arguments)
    if isinstance(vector.stored, RecordPointer):
        return builder.bitcast(address, cgutils.voidptr_t)
    content = apart(builder.load(address), vector.name)
    return context.cast(builder, content, vector.stored, vector.item)


def _write_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = signature.args[0]
    content = context.cast(builder, arguments[2], signature.args[2], vector.stored)
    address = item_address(context, builder, signature, arguments)
    apart(builder.store(content, address), vector.name)
    return context.get_dummy_value()


def item_address(
    context: Any, builder: Any, signature: Any, arguments: Any, wider: Any = None
) -> Any:
    """Of one item, or of a wider run of them."""
    vector = signature.args[0]
    index = context.cast(builder, arguments[1], signature.args[1], types.int64)
    if config.BOUNDSCHECK:
        size = _read_field(context, builder, vector, arguments[0], "size")
        for last in (index, builder.add(index, _WORD(wider.count - 1 if wider else 0))):
            cgutils.do_boundscheck(context, builder, last, size)
    start = builder.load(builder.bitcast(arguments[0], cgutils.voidptr_t.as_pointer()))
    offset = builder.mul(index, _WORD(vector.item_bytes), flags=["nsw"])
    address = _address(context, builder, apart(start, "addresses"), offset, vector.stored)
    return builder.bitcast(address, wider.as_pointer()) if wider else address


def _address(context: Any, builder: Any, start: Any, offset: Any, kind: Any) -> Any:
    address = builder.gep(start, [offset], inbounds=True)
    return builder.bitcast(address, context.get_value_type(kind).as_pointer())


def apart(access: Any, region: str) -> Any:
    """Tag a load or a store for LLVM's type-based alias analysis."""
    module = access.module
    kind = module.add_metadata([region, module.add_metadata(["engine"])])
    access.set_metadata("tbaa", module.add_metadata([kind, kind, _WORD(0)]))
    return access
