"""Machine code for `span` and `prefetch`. Importing this module imports numba."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.extending import lower_builtin, type_callable

from pdgame.compiled.marks import prefetch, span


def register() -> None:
    type_callable(span)(lambda _: lambda array, start, n: array if array.layout == "C" else None)
    lower_builtin(span, types.Array, types.Integer, types.Integer)(_span)
    type_callable(prefetch)(lambda _: lambda array, index: types.none)
    lower_builtin(prefetch, types.Array, types.Integer)(_prefetch)


def _span(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    view = context.make_array(signature.args[0])(context, builder, values[0])
    view.data, view.nitems = builder.gep(view.data, [values[1]]), values[2]
    view.shape = cgutils.pack_array(builder, [values[2]])
    return impl_ret_borrowed(context, builder, signature.return_type, view._getvalue())


def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, word = context.make_array(signature.args[0])(context, builder, values[0]), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    address = builder.bitcast(builder.gep(array.data, [values[1]]), cgutils.voidptr_t)
    builder.call(function, [address, word(0), word(3), word(1)])  # To read, to keep, and as data.
    return context.get_dummy_value()
