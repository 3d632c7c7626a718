"""Hand the kernels to numba. Importing this module imports it."""

import functools
import logging
import pickle
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numba
import numpy as np
from numba import extending
from numba.core import caching, compiler, event, serialize

from pdgame.compiled import cache, marks
from pdgame.compiled.numba.borrowed import Borrowed
from pdgame.compiled.numba.linking import LinkOnly
from pdgame.compiled.numba.simd import vector_loop

P = ParamSpec("P")
R = TypeVar("R")

# Without numba's runtime a kernel cannot allocate, and does not count references to its arrays,
# which would take most of the time of a small game.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_KERNEL_OPTIONS = _OPTIONS | {"pipeline_class": LinkOnly, "forceinline": False}

_method_names: set[str] = set()


def load_or_compile(function: Callable[P, R], args: tuple[Any, ...]) -> Callable[P, R]:
    """An entry's machine code for arguments like these, from the cache if it is there."""
    if numba.config.DISABLE_JIT:  # As numba's own file of settings may ask.
        return np.errstate(all="ignore")(function)
    _register()
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS | {"_nrt": True})
    dispatcher._cache = _Cache(function)
    with (
        cache.turn_to_compile(function.__name__),
        event.install_listener("numba:compile", _Notice()),
    ):
        dispatcher.compile(tuple(numba.typeof(arg) for arg in args))
    return dispatcher  # type: ignore[no-any-return]


class _Cache(caching.NullCache):  # type: ignore[misc]
    """In place of numba's own, which trusts its files and will not read where it cannot write."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__name__
        self._origin = function.__module__, function.__qualname__, function.__code__.co_code

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        data = cache.fetch(self._name, self._key(signature, context.codegen()))
        return data and compiler.CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # Those are addresses in this process.
            key = self._key(signature, result.codegen)
            cache.store(self._name, key, serialize.dumps(result._reduce()))

    def _key(self, signature: Any, codegen: Any) -> str:
        """The processor and its features are in the tuple, as clusters share home folders."""
        return repr((self._origin, [*map(str, signature)], codegen.magic_tuple()))


def _register() -> None:
    """Tell numba of the kernels marked since the last call."""
    while marks.functions:
        function, options = marks.functions.pop()
        extending.register_jitable(**_KERNEL_OPTIONS | options)(function)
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


class _Notice(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        _announce()

    def on_end(self, _: object) -> None:
        pass


@functools.cache
def _announce() -> None:
    kept = "later runs reuse it" if cache.is_writable() else "set PDGAME_CACHE to keep the result"
    logging.getLogger("pdgame").warning("pdgame: compiling the solver for large jobs (%s).", kept)
