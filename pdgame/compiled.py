"""Kernels: plain functions that run interpreted for small jobs, and compiled by numba for large.

Importing numba takes longer than solving a small game, so the decorators here only make a list.
An `Entry` hands that list to numba once the work in this process justifies the wait. The
environment variable PDGAME_COMPILE (`always` or `never`) overrides that judgement.
"""

import functools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

import numpy as np

if TYPE_CHECKING:
    from pathlib import Path

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type)

# Seconds of interpreted work that are worth less than loading cached code, or than compiling it.
_LOAD_SECONDS = 0.6
_COMPILE_SECONDS = 6.0
_BATCH_SECONDS = 3.0  # Between the two, since a batch must not depend on what is cached.

# Without numba's runtime a kernel cannot allocate, and does not count references to its arrays,
# which would take most of the time of a small game.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "fastmath": False, "no_cfunc_wrapper": True}

_functions: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_formulas: list[tuple[Callable[..., Any], Callable[..., Any], bool]] = []
_classes: list[type] = []
_registered: set[object] = set()
_interpreted_seconds = 0.0

# In a job of a batch: the number of jobs, the forced mode, and the work asked of each entry.
_job: ContextVar[tuple[int, str | None, dict[object, float]] | None] = ContextVar(
    "job", default=None
)


@contextmanager
def repeatable(jobs: int, mode: str | None) -> Iterator[None]:
    """Run one of so many similar jobs, with `mode` in place of PDGAME_COMPILE.

    Interpreted and compiled results differ in their last bits. Here the choice between them rests
    on this job's own estimates alone, and not on the clock, the cache or what ran before.
    """
    token = _job.set((jobs, mode, {}))
    try:
        yield
    finally:
        _job.reset(token)


def kernel(function: F) -> F:
    """Mark a function that compiled code may call. It must not allocate arrays."""
    _functions.append((function, _OPTIONS))
    return function


def inlined_kernel(function: F) -> F:
    """Mark a kernel that is called for each player, where a call would cost as much as its work."""
    _functions.append((function, _OPTIONS | {"forceinline": True}))
    return function


def borrow(owner: R) -> R:
    """A NamedTuple, which compiled code then passes to kernels by reference.

    The reference holds until the caller returns. It does not keep the arrays alive: if the caller
    allocated them, it must call `release` after their last use.
    """
    return owner


@kernel
def release(owner: object) -> None:
    """Mark the end of a `borrow`, before which numba may not free the arrays."""


def summation(formula: Callable[..., Any]) -> Callable[..., float]:
    """A kernel that sums a formula of arrays and numbers along its first argument."""

    def in_numpy(*operands: Any) -> Any:
        return formula(*_trimmed(operands)).sum()

    _formulas.append((in_numpy, formula, True))
    return in_numpy


def assignment(formula: Callable[..., Any]) -> Callable[..., None]:
    """A kernel that stores a formula in its first argument, or a pair in its first two."""

    def in_numpy(*operands: Any) -> None:
        trimmed = _trimmed(operands)
        result = formula(*trimmed)
        if isinstance(result, tuple):
            trimmed[0][:], trimmed[1][:] = map(np.array, result)
        else:
            trimmed[0][:] = result

    _formulas.append((in_numpy, formula, False))
    return in_numpy


def _trimmed(operands: tuple[Any, ...]) -> list[Any]:
    length = len(operands[0])
    return [x[:length] if type(x) is np.ndarray else x for x in operands]


def allocating_kernel(function: F) -> F:
    """Mark a function that an entry may call, and that allocates arrays."""
    _functions.append((function, _OPTIONS | {"_nrt": True}))
    return function


def kernel_methods(cls: C) -> C:
    """Mark a NamedTuple whose methods are kernels. Compiled code must `borrow` it to call them."""
    _classes.append(cls)
    return cls


class Entry(Generic[P, R]):
    """A kernel that Python calls. Use it as a decorator, and call it through `sized`."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[P, R] | None = None

    def is_compiled(self, seconds: float) -> bool:
        """Whether to use compiled code for a job that would take so long interpreted."""
        if job := _job.get():
            jobs, mode, asked = job
            lasts = jobs * (asked.get(self, 0.0) + seconds) > _BATCH_SECONDS
            return mode == "always" or (mode != "never" and lasts)
        if self._compiled is not None:
            return True
        mode = os.environ.get("PDGAME_COMPILE")
        if mode in ("always", "never"):
            return mode == "always"
        total = _interpreted_seconds + seconds
        return total > _COMPILE_SECONDS or (total > _LOAD_SECONDS and self._is_cached())

    def sized(self, seconds: float) -> Callable[P, R]:
        """The quickest form of this kernel for a job that would take so long interpreted."""
        if job := _job.get():
            form = self._compile if self.is_compiled(seconds) else self._interpret
            job[2][self] = job[2].get(self, 0.0) + seconds
            return form
        return self._compiled or (self._compile if self.is_compiled(seconds) else self._interpret)

    def _interpret(self, *args: P.args, **kwargs: P.kwargs) -> R:
        global _interpreted_seconds
        start = time.perf_counter()
        with np.errstate(all="ignore"):  # As in compiled code, which tests its results instead.
            result = self._function(*args, **kwargs)
        _interpreted_seconds += time.perf_counter() - start
        return result

    def _compile(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._compiled is None:
            self._compiled = _load_or_compile(self._function, args)
        return self._compiled(*args, **kwargs)

    def _is_cached(self) -> bool:
        folder = _cache_folder()
        return folder is not None and any(folder.glob(f"*/*.{self._function.__name__}-*.nbi"))


def _load_or_compile(function: Callable[P, R], args: tuple[Any, ...]) -> Callable[P, R]:
    import numba
    from numba.core import event

    class Notice(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            _announce()

        def on_end(self, _: object) -> None:
            pass

    _register()
    dispatcher = numba.njit(function, error_model="numpy", nogil=True, no_cfunc_wrapper=True)
    if folder := _cache_folder():
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
    with _turn_to_compile(folder), event.install_listener("numba:compile", Notice()):
        dispatcher.compile(tuple(numba.typeof(arg) for arg in args))
    return dispatcher  # type: ignore[no-any-return]


@contextmanager
def _turn_to_compile(folder: "Path | None") -> Iterator[None]:
    """Processes that share a cache take turns, so that one compiles and the others load."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Without locks, each compiles for itself.
            import fcntl

            if folder:
                fcntl.flock(stack.enter_context(open(folder / "lock", "a")), fcntl.LOCK_EX)
        yield


def _register() -> None:
    """Tell numba of the kernels marked since the last call."""
    from numba import extending, types

    from pdgame.borrowed import Borrowed, lend
    from pdgame.simd import vector_loop

    def function_finder(source: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args: source

    def method_finder(name: str) -> Callable[..., Any]:
        def find(self: Any, *args: Any) -> Any:
            return getattr(self.instance_class, name) if self.instance_class in _classes else None

        return find

    if borrow not in _registered:
        _registered.add(borrow)
        extending.type_callable(borrow)(lambda _: lambda owner: Borrowed(owner))
        extending.lower_builtin(borrow, types.BaseNamedTuple)(lend)
    while _functions:
        function, options = _functions.pop()
        extending.register_jitable(**options)(function)
    while _formulas:
        function, formula, summed = _formulas.pop()
        finder = function_finder(vector_loop(formula, summed=summed))
        extending.overload(function, _OPTIONS | {"forceinline": True}, strict=False)(finder)
    for cls in _classes:
        for name, method in vars(cls).items():
            if callable(method) and not name.startswith("_") and name not in _registered:
                _registered.add(name)
                finder = functools.wraps(method)(method_finder(name))
                extending.overload_method(
                    Borrowed, name, jit_options=_OPTIONS, strict=False
                )(finder)


@functools.cache
def _announce() -> None:
    import logging

    kept = "later runs reuse it" if _cache_folder() else "set PDGAME_CACHE to keep the result"
    logging.getLogger("pdgame").warning("pdgame: compiling the solver for large jobs (%s).", kept)


@functools.cache
def _cache_folder() -> "Path | None":
    """A writable folder for compiled code, or None.

    Numba watches only the file of the entry function, so the name is a hash of every kernel.
    """
    import hashlib
    from pathlib import Path

    import platformdirs

    package = Path(__file__).parent
    digest = hashlib.sha256(os.fsencode(package))
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if b"pdgame.compiled" in source or b"llvmlite" in source:
            digest.update(source)
    root = os.environ.get("PDGAME_CACHE") or platformdirs.user_cache_dir("pdgame")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
