"""Hand the kernels to numba. Importing this module imports it."""

import functools
from collections.abc import Callable
from typing import Any

import numba
from numba import extending
from numba.core.compiler_lock import global_compiler_lock

from pdgame.compiled import linear, marks
from pdgame.compiled.numba import memory
from pdgame.compiled.numba.borrowed import Borrowed
from pdgame.compiled.numba.indexing import forward_indices
from pdgame.compiled.numba.linking import LinkOnly, ObjectFile
from pdgame.compiled.numba.simd import tile_product, vector_loop
from pdgame.compiled.numba.wrapper import numba_type, wrapper_module
from pdgame.compiled.signature import ArgumentType

# Without numba's runtime a kernel cannot allocate, and does not count references to its arrays,
# which would take most of the time of a small game.
_KERNEL_OPTIONS = {
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
    "pipeline_class": LinkOnly,
    "forceinline": False,
}

_method_names: set[str] = set()
memory.register()


@global_compiler_lock  # type: ignore[untyped-decorator]
def object_code(function: Callable[..., Any], arguments: ArgumentType) -> bytes:
    """An entry for a tuple of arguments like these, as an object file for `loader`."""
    _register()
    options = _KERNEL_OPTIONS | {"_nrt": True, "no_cpython_wrapper": True}
    dispatcher, signature = numba.njit(function, **options), tuple(numba_type(arguments))
    with forward_indices():
        dispatcher.compile(signature)
    compiled = dispatcher.overloads[signature]
    library = ObjectFile(compiled.target_context.codegen(), function.__name__)
    library.add_linking_library(compiled.library)
    with compiled.target_context.push_code_library(library):
        library.add_ir_module(wrapper_module(compiled))
    library.finalize()
    return library.code


def _register() -> None:
    """Tell numba of the kernels marked since the last call."""
    while marks.functions:
        function, source, options = marks.functions.pop()
        extending.overload(function, _KERNEL_OPTIONS | options, strict=False)(_finder(source))
    while marks.formulas:
        function, formula, summed = marks.formulas.pop()
        finder = _finder(vector_loop(formula, summed=summed))
        extending.overload(function, _KERNEL_OPTIONS | {"forceinline": True}, strict=False)(finder)
    while marks.classes:
        for name, method in vars(marks.classes.pop()).items():
            if callable(method) and not name.startswith("_") and name not in _method_names:
                _method_names.add(name)
                register = extending.overload_method(
                    Borrowed, name, jit_options=_KERNEL_OPTIONS, strict=False
                )
                register(functools.wraps(method)(_method_finder(name)))


def _finder(source: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: source


def _method_finder(name: str) -> Callable[..., Any]:
    return lambda self, *args: getattr(self.instance_class, name, None)


extending.overload(linear.subtract_tile, _KERNEL_OPTIONS | {"forceinline": True}, strict=False)(
    _finder(tile_product(*linear.TILE))
)
