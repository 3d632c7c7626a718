"""Hand the kernels to numba. Importing this module imports it."""

import functools
import logging
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numba
from numba import extending
from numba.core import event

from pdgame.compiled import marks
from pdgame.compiled.borrowed import Borrowed
from pdgame.compiled.cache import cache_folder, turn_to_compile
from pdgame.compiled.linking import LinkOnly
from pdgame.compiled.simd import vector_loop

P = ParamSpec("P")
R = TypeVar("R")

# Without numba's runtime a kernel cannot allocate, and does not count references to its arrays,
# which would take most of the time of a small game.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_KERNEL_OPTIONS = _OPTIONS | {"pipeline_class": LinkOnly, "forceinline": False}

_method_names: set[str] = set()


def load_or_compile(function: Callable[P, R], args: tuple[Any, ...]) -> Callable[P, R]:
    """An entry's machine code for arguments like these, from the cache if it is there."""
    _register()
    dispatcher = numba.njit(function, nogil=True, **_OPTIONS | {"_nrt": True})
    if folder := cache_folder():
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    with (
        turn_to_compile(folder, function.__name__),
        event.install_listener("numba:compile", _Notice()),
    ):
        dispatcher.compile(tuple(numba.typeof(arg) for arg in args))
    return dispatcher  # type: ignore[no-any-return]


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
    kept = "later runs reuse it" if cache_folder() else "set PDGAME_CACHE to keep the result"
    logging.getLogger("pdgame").warning("pdgame: compiling the solver for large jobs (%s).", kept)
