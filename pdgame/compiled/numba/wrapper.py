"""The C function around an entry, which Python can call without numba.

It reads each argument straight from its object, runs the entry without the GIL, and builds the
result. It needs only Python's stable API, the first fields of NumPy's arrays, and `malloc`.
"""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.numpy_support import as_dtype, from_dtype

from pdgame.compiled.loader import FIRST_CLASS, MISMATCH, NEW_ARRAY, NONE, SYMBOL
from pdgame.compiled.signature import ArgumentType, ArrayType, TupleType

_POINTER, _INT, _LONG, _DOUBLE = cgutils.voidptr_t, ir.IntType(32), ir.IntType(64), ir.DoubleType()
_VOID = ir.VoidType()
# In words past an object's head, in NumPy's PyArrayObject_fields.
_DATA, _NDIM, _SHAPE, _STRIDES, _BASE, _DTYPE, _FLAGS = range(7)
_HEAD = object.__basicsize__ // 8  # It ends with the class.
_C_CONTIGUOUS, _EQUAL = 1, 2
_SCALARS = {"bool": types.boolean, "int": types.int64, "float": types.float64, "none": types.none}


def numba_type(kind: ArgumentType) -> Any:
    if isinstance(kind, ArrayType):
        return types.Array(from_dtype(kind.dtype), kind.ndim, "C" if kind.is_contiguous else "A")
    if isinstance(kind, TupleType):
        return types.BaseTuple.from_types([*map(numba_type, kind.items)], kind.cls)
    return _SCALARS.get(kind) or types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")


def wrapper_module(compiled: Any) -> Any:
    """The wrapper for what numba compiled, and the two functions of its runtime that are in C."""
    module = compiled.target_context.create_module("wrapper")
    _Wrapper(compiled.target_context, module).wrap(compiled)
    _define_memory(module)
    return module


class _Wrapper:
    def __init__(self, context: Any, module: Any) -> None:
        function = ir.Function(module, ir.FunctionType(_POINTER, [_POINTER] * 2), SYMBOL)
        self._context, self._build = context, ir.IRBuilder(function.append_basic_block())
        self._constants, self._arguments = function.args
        self._classes: Iterator[int] = count(FIRST_CLASS)

    def wrap(self, compiled: Any) -> None:
        build, context, signature = self._build, self._context, compiled.signature
        packed = self._read(types.Tuple(signature.args), self._arguments)
        callee = context.declare_function(build.module, compiled.fndesc)
        thread = self._call("PyEval_SaveThread", _POINTER)
        status, result = context.call_conv.call_function(
            build,
            callee,
            signature.return_type,
            signature.args,
            cgutils.unpack_tuple(build, packed),
        )
        self._call("PyEval_RestoreThread", _VOID, thread)
        with build.if_then(status.is_error):  # Only an allocation can fail.
            build.ret(self._call("PyErr_NoMemory", _POINTER))
        built = self._write(signature.return_type, result)
        context.nrt.decref(build, signature.return_type, result)
        build.ret(built)

    def _read(self, kind: Any, source: Any) -> Any:
        build, context = self._build, self._context
        self._require(build.icmp_unsigned("==", self._word(source, _HEAD - 1), self._next_class()))
        if isinstance(kind, types.Array):
            return self._read_array(kind, source)
        if isinstance(kind, types.BaseTuple):
            size = self._call("PyTuple_Size", _LONG, source)
            self._require(build.icmp_signed("==", size, _LONG(len(kind))))
            items = [self._read(item, self._item(source, k)) for k, item in enumerate(kind)]
            return context.make_tuple(build, kind, items)
        if isinstance(kind, types.NumPyRandomGeneratorType):
            return self._read_generator(kind, source)
        if kind == types.boolean:
            return build.icmp_signed("!=", self._call("PyObject_IsTrue", _INT, source), _INT(0))
        if kind == types.float64:
            return self._call("PyFloat_AsDouble", _DOUBLE, source)
        if kind == types.none:
            return context.get_dummy_value()
        number = self._call("PyLong_AsLongLong", _LONG, source)
        with build.if_then(cgutils.is_not_null(build, self._call("PyErr_Occurred", _POINTER))):
            build.ret(_POINTER(None))
        return number

    def _read_array(self, kind: Any, source: Any) -> Any:
        build, context = self._build, self._context
        dtype, expected = self._word(source, _HEAD + _DTYPE), self._next_class()
        same = self._call("PyObject_RichCompareBool", _INT, dtype, expected, _INT(_EQUAL))
        self._require(build.icmp_signed("==", same, _INT(1)))
        ndim, flags = (self._word(source, _HEAD + k, _INT) for k in (_NDIM, _FLAGS))
        self._require(build.icmp_signed("==", ndim, _INT(kind.ndim)))
        layout = build.and_(flags, _INT(_C_CONTIGUOUS))
        self._require(build.icmp_signed("==", layout, _INT(int(kind.layout == "C"))))
        array = context.make_array(kind)(context, build)
        shape, strides = (
            [self._word(self._word(source, _HEAD + field), k, _LONG) for k in range(kind.ndim)]
            for field in (_SHAPE, _STRIDES)
        )
        context.populate_array(
            array, data=build.bitcast(self._word(source, _HEAD + _DATA), array.data.type),
            shape=shape, strides=strides, itemsize=as_dtype(kind.dtype).itemsize, meminfo=None,
        )  # fmt: skip
        return array._getvalue()

    def _read_generator(self, kind: Any, source: Any) -> Any:
        """From NumPy's bitgen_t, which lives as long as the generator does."""
        build, context = self._build, self._context
        owner = self._call("PyObject_GetAttrString", _POINTER, source, self._text("bit_generator"))
        capsule = self._call("PyObject_GetAttrString", _POINTER, owner, self._text("capsule"))
        table = self._call("PyCapsule_GetPointer", _POINTER, capsule, self._text("BitGenerator"))
        for held in (capsule, owner):
            self._call("Py_DecRef", _VOID, held)
        generator = cgutils.create_struct_proxy(kind)(context, build)
        bits = cgutils.create_struct_proxy(types.NumPyRandomBitGeneratorType("bit_generator"))(
            context, build
        )
        fields = "state", "fnptr_next_uint64", "fnptr_next_uint32", "fnptr_next_double"
        for k, field in enumerate(fields):
            setattr(bits, field, self._word(table, k, _LONG))
        generator.bit_generator = bits._getvalue()
        return generator._getvalue()

    def _write(self, kind: Any, value: Any) -> Any:
        build, context = self._build, self._context
        if isinstance(kind, types.BaseTuple):
            items = map(self._write, kind, cgutils.unpack_tuple(build, value, len(kind)))
            return self._variadic("Py_BuildValue", [self._text(f"({'N' * len(kind)})")], *items)
        if isinstance(kind, types.Array) and kind.layout == "C":
            array = context.make_array(kind)(context, build, value)
            data, size = (
                build.bitcast(array.data, _POINTER),
                build.mul(array.nitems, array.itemsize),
            )
            copy = self._call("PyByteArray_FromStringAndSize", _POINTER, data, size)
            fixed = [self._constant(NEW_ARRAY), self._text("Ny" + "L" * kind.ndim)]
            dtype = self._text(np.dtype(as_dtype(kind.dtype)).str)
            shape = cgutils.unpack_tuple(build, array.shape)
            return self._variadic("PyObject_CallFunction", fixed, copy, dtype, *shape)
        if kind == types.none:
            return self._owned(NONE)
        if isinstance(kind, types.Float):
            return self._call("PyFloat_FromDouble", _POINTER, value)
        whole = context.cast(build, value, kind, types.int64)
        if isinstance(kind, types.Boolean):
            return self._call("PyBool_FromLong", _POINTER, whole)
        return self._call("PyLong_FromLongLong", _POINTER, whole)

    def _require(self, holds: Any) -> None:
        with self._build.if_then(self._build.not_(holds), likely=False):
            self._build.ret(self._owned(MISMATCH))

    def _next_class(self) -> Any:
        return self._constant(next(self._classes))

    def _constant(self, k: int) -> Any:
        return self._item(self._constants, k)

    def _owned(self, k: int) -> Any:
        self._call("Py_IncRef", _VOID, constant := self._constant(k))
        return constant

    def _item(self, source: Any, k: int) -> Any:
        return self._call("PyTuple_GetItem", _POINTER, source, _LONG(k))

    def _word(self, source: Any, k: int, kind: Any = _POINTER) -> Any:
        place = self._build.gep(source, [_LONG(8 * k)])
        return self._build.load(self._build.bitcast(place, kind.as_pointer()))

    def _text(self, text: str) -> Any:
        return self._context.insert_const_string(self._build.module, text)

    def _call(self, name: str, result: Any, *arguments: Any) -> Any:
        return _call(self._build, name, result, *arguments)

    def _variadic(self, name: str, fixed: list[Any], *rest: Any) -> Any:
        kind = ir.FunctionType(_POINTER, [argument.type for argument in fixed], var_arg=True)
        function = cgutils.get_or_insert_function(self._build.module, kind, name)
        return self._build.call(function, [*fixed, *rest])


def _define_memory(module: Any) -> None:
    """One block from `malloc` holds numba's MemInfo, and then the data, aligned to a cache line."""
    kind = ir.FunctionType(_POINTER, [_LONG, _INT])
    allocate = ir.Function(module, kind, "NRT_MemInfo_alloc_aligned")
    build, size = ir.IRBuilder(allocate.append_basic_block()), allocate.args[0]
    block = _call(build, "malloc", _POINTER, build.add(size, _LONG(128)))
    with build.if_then(cgutils.is_not_null(build, block)):
        data = build.and_(build.add(build.ptrtoint(block, _LONG), _LONG(128)), _LONG(-64))
        words = build.bitcast(block, _LONG.as_pointer())
        # The references, a destructor and its argument, the data, and their size.
        for k, value in enumerate([_LONG(1), _LONG(0), _LONG(0), data, size]):
            build.store(value, build.gep(words, [_LONG(k)]))
    build.ret(block)

    kind = ir.FunctionType(_VOID, [_POINTER])
    free = cgutils.get_or_insert_function(module, kind, "NRT_MemInfo_call_dtor")
    build = ir.IRBuilder(free.append_basic_block())
    _call(build, "free", _VOID, free.args[0])
    build.ret_void()


def _call(build: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return build.call(cgutils.get_or_insert_function(build.module, kind, name), arguments)
