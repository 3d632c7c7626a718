"""The choice between interpreting a job and running it as machine code."""

import functools
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

from pdgame.compiled import cache

P = ParamSpec("P")
R = TypeVar("R")

# Seconds of interpreted work that are worth less than loading cached code, or than compiling it.
_FIRST_LOAD_SECONDS = 0.06
_LOAD_SECONDS = 0.003
_COMPILE_SECONDS = 5.0
_BATCH_SECONDS = 3.0  # Between the two, since a batch must not depend on what is cached.

_IS_DISABLED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")

failures: list[Exception] = []  # Of the compiler, in this process.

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


class Entry(Generic[P, R]):
    """A kernel that Python calls. Use it as a decorator, and call it through `sized`."""

    _has_loaded = False  # Whether any entry has, so that llvmlite is imported.
    _all_spent = 0.0

    def __init__(self, function: Callable[P, R]) -> None:
        self._function, self._name = function, function.__name__
        self._forms: tuple[Callable[..., Any], ...] = ()  # One for each mixture of classes.
        self._addresses: dict[str, int] = {}
        self._spent, self._earlier = 0.0, 0.0  # Seconds interpreted: here, and in other processes.
        self._has_looked, self._is_cached, self._has_failed = False, False, _IS_DISABLED

    def sized(self, seconds: float, otherwise: Callable[..., R] | None = None) -> Callable[P, R]:
        """The quickest form of this kernel for a job that would take so long interpreted.

        `otherwise` does the same work in Python, where that beats interpreting the kernel.
        """
        job = _job.get()
        mode = job[1] if job else os.environ.get("PDGAME_COMPILE")
        if self._has_failed or mode in ("always", "never"):
            may_load = may_compile = mode == "always" and not self._has_failed
        elif job:
            job[2][self] = job[2].get(self, 0.0) + seconds
            may_load = may_compile = job[0] * job[2][self] > _BATCH_SECONDS
        else:
            may_load = bool(self._forms) or self._is_worth_loading(seconds)
            may_compile = self._earlier + self._spent + seconds > _COMPILE_SECONDS
        if may_load or may_compile:
            return functools.partial(self._run, may_compile, otherwise or self._function)
        return functools.partial(self._interpret, otherwise or self._function)

    def _is_worth_loading(self, seconds: float) -> bool:
        if Entry._has_loaded:
            is_worth = self._spent + seconds > _LOAD_SECONDS
        else:
            is_worth = Entry._all_spent + seconds > _FIRST_LOAD_SECONDS
        if is_worth and not self._has_looked:
            self._has_looked = True
            self._is_cached, self._earlier = cache.has(self._name), cache.seconds_spent(self._name)
        return is_worth and self._is_cached

    def _interpret(self, function: Callable[..., R], *args: Any) -> R:
        start = time.perf_counter()
        with np.errstate(all="ignore"):  # As in compiled code, which tests its results instead.
            result = function(*args)
        seconds = time.perf_counter() - start
        if self._has_looked and not self._has_failed:
            cache.add_seconds_spent(self._name, self._spent, seconds)
        self._spent += seconds
        Entry._all_spent += seconds
        return result

    def _run(self, may_compile: bool, otherwise: Callable[..., R], *args: Any) -> R:
        for form in self._forms:
            if (result := form(*args)) is not NotImplemented:
                return result  # type: ignore[no-any-return]
        try:
            loaded = None if self._has_failed else self._load(args, may_compile)
        except Exception as error:  # Whatever the compiler's trouble, there is still an answer.
            loaded, self._has_failed = None, True
            failures.append(error)
            _say_once(f"cannot compile, so large jobs are slow ({_cause(error)})")
        if loaded is None:
            return self._interpret(otherwise, *args)
        self._forms += (loaded,)
        return loaded(*args)

    def _load(self, args: tuple[Any, ...], may_compile: bool) -> Callable[..., R] | None:
        from pdgame.compiled import loader
        from pdgame.compiled.signature import type_of

        classes: list[object] = []
        kinds, function = type_of(args, classes), self._function
        key = repr((function.__module__, function.__code__.co_code, kinds, loader.processor()))
        if key not in self._addresses:
            code = cache.fetch(self._name, key)
            if not (code or may_compile):
                return None
            code = code or self._compile(key, kinds)
            self._addresses[key], Entry._has_loaded = loader.load(code), True
        return loader.bind(self._addresses[key], classes)

    def _compile(self, key: str, kinds: Any) -> bytes:
        with cache.turn_to_compile(self._name):
            if not (code := cache.fetch(self._name, key)):  # Another process may have just done it.
                from pdgame.compiled.numba.compiler import object_code

                kept = cache.is_writable()
                advice = "later runs reuse it" if kept else "set PDGAME_CACHE to keep the result"
                _say_once(f"compiling the solver for large jobs ({advice})")
                cache.store(self._name, key, code := object_code(self._function, kinds))
        return code


def _cause(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        return "numba is not installed"
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0][:100]}"


@functools.cache
def _say_once(words: str) -> None:
    import logging

    logging.getLogger("pdgame").warning("pdgame: %s.", words)
