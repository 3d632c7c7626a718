"""The choice between interpreting a job and compiling it."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

# Seconds of interpreted work that are worth less than loading cached code, or than compiling it.
_LOAD_SECONDS = 0.6
_COMPILE_SECONDS = 6.0
_BATCH_SECONDS = 3.0  # Between the two, since a batch must not depend on what is cached.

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


class Entry(Generic[P, R]):
    """A kernel that Python calls. Use it as a decorator, and call it through `sized`."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._compiled: Callable[P, R] | None = None

    def is_compiled(self, seconds: float) -> bool:
        """Whether to use compiled code for a job that would take so long interpreted."""
        if os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0"):
            return False
        if job := _job.get():
            jobs, mode, asked = job
            lasts = jobs * (asked.get(self, 0.0) + seconds) > _BATCH_SECONDS
            return mode == "always" or (mode != "never" and lasts)
        mode = os.environ.get("PDGAME_COMPILE")
        if mode in ("always", "never"):
            return mode == "always"
        if self._compiled is not None:
            return True
        total = _interpreted_seconds + seconds
        return total > _COMPILE_SECONDS or (total > _LOAD_SECONDS and self._is_cached())

    def sized(self, seconds: float) -> Callable[P, R]:
        """The quickest form of this kernel for a job that would take so long interpreted."""
        form = (self._compiled or self._compile) if self.is_compiled(seconds) else self._interpret
        if job := _job.get():
            job[2][self] = job[2].get(self, 0.0) + seconds
        return form

    def _interpret(self, *args: P.args, **kwargs: P.kwargs) -> R:
        global _interpreted_seconds
        start = time.perf_counter()
        with np.errstate(all="ignore"):  # As in compiled code, which tests its results instead.
            result = self._function(*args, **kwargs)
        _interpreted_seconds += time.perf_counter() - start
        return result

    def _compile(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._compiled is None:
            from pdgame.compiled.numba.compiler import load_or_compile

            self._compiled = load_or_compile(self._function, args)
        return self._compiled(*args, **kwargs)

    def _is_cached(self) -> bool:
        from pdgame.compiled.cache import is_cached

        return is_cached(self._function.__name__)
