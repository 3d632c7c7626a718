"""A function of one point at a time as a cost. It may be slow, and it may fail."""

import math
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdgame.core.arrays import Floats
from pdgame.core.deadline import NO_DEADLINE
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.messages import quoted
from pdgame.core.seeds import checked_whole
from pdgame.problems.problem import ContinuousProblem, DiscreteProblem, Problem, no_objective
from pdgame.problems.program import Program, ProgramError

MAX_JOBS = 256
MAX_VALUES = 1_000_000  # Of one variable.
HOPELESS = 200  # Failures from the start, after which the fault is taken to be the function's.
_WAKE_SECONDS = 0.05
_NO_TIME = "time ran out among the evaluations. Allow more time."

Bounds: TypeAlias = Mapping[str, Sequence[float]] | Sequence[Sequence[float]] | Floats
Values: TypeAlias = Mapping[str, Sequence[Any]] | Sequence[Sequence[Any]]


class CutShortError(ConvergenceError):
    """Ends a search from inside a batch: time is up, or nothing can be evaluated."""


class BlackBox:
    """The cost of a problem, by one call of `function` for each point."""

    def __init__(
        self, function: Callable[[Any], Any], problem: Problem, *, named: bool, jobs: int
    ) -> None:
        jobs = checked_whole("jobs", jobs, 1, MAX_JOBS)
        self._function, self._problem, self._named, self._jobs = function, problem, named, jobs
        self._calls, self._has_worked = 0, False
        self._points: NDArray[Any] = np.empty(0)
        self._finished: dict[int, float] = {}
        self.deadline = NO_DEADLINE
        self.first_failure = ""

    def __call__(self, points: NDArray[Any]) -> Floats:
        if self._calls >= HOPELESS and not self._has_worked:
            raise CutShortError(f"every evaluation failed. In the first, {self.first_failure}")
        self._calls += len(points)
        self._points, self._finished = points, {}
        if self._jobs > 1 or isinstance(self._function, Program):
            self._in_threads()
        else:
            for k in range(len(points)):
                if self.deadline.is_over:
                    raise CutShortError(_NO_TIME)
                self._finished[k] = self._cost(points[k])
        return self.take_finished()[1]

    def take_finished(self) -> tuple[NDArray[Any], Floats]:
        """The points of the last batch that were evaluated, if it was cut short, with costs."""
        finished, self._finished = self._finished, {}
        order = sorted(finished)
        return self._points[order], np.array([finished[k] for k in order])

    def _in_threads(self) -> None:
        pool, futures = ThreadPoolExecutor(self._jobs), []
        try:
            for point in self._points:
                futures.append(pool.submit(self._cost, point))
            # A signal that lands on another thread is handled only when this one wakes.
            while wait(futures, _WAKE_SECONDS).not_done:
                if self.deadline.is_over:
                    raise CutShortError(_NO_TIME)
        finally:
            done = {k: future for k, future in enumerate(futures) if future.done()}
            pool.shutdown(wait=False, cancel_futures=True)
            if len(done) < len(self._points) and isinstance(self._function, Program):
                with self._function.stopped():
                    pool.shutdown()
            self._finished = {k: future.result() for k, future in done.items()}

    def _cost(self, point: NDArray[Any]) -> float:
        values = values_at(self._problem, point)
        argument: Any = values if isinstance(self._problem, DiscreteProblem) else point.copy()
        if self._named:
            argument = dict(zip(self._problem.names, values, strict=True))
        try:
            value = float(self._function(argument))
        except ProgramError as error:
            failure = str(error)
        except Exception as error:
            failure = f"{type(error).__name__}: {error}"
        else:
            if math.isfinite(value):
                self._has_worked = True
                return self._problem.sign * value
            failure = f"the value was {value}"
        self.first_failure = self.first_failure or failure
        return math.nan


def black_box_problem(
    function: Callable[[Any], Any], bounds: Bounds | None, values: Values | None,
    over: Problem | None, jobs: int, sign: float = 1.0,
) -> Problem:  # fmt: skip
    """The problem whose objective is a function, of the variables given in one of three ways."""
    if not isinstance(over, Problem | None):
        raise InputError(f"over must come from load_problem(path), got {over!r:.60}.")
    if over and (bounds is not None or values is not None):
        raise InputError("give the variables once: as bounds, as values or as over.")
    space = replace(over or _space_of(bounds, values), sign=sign)
    if space.cost is not no_objective:
        raise InputError("the problem has an objective of its own. Remove it to use a black box.")
    named = bool(over) or isinstance(bounds, Mapping) or isinstance(values, Mapping)
    return replace(space, cost=BlackBox(function, space, named=named, jobs=jobs))


def values_at(problem: Problem, point: NDArray[Any]) -> list[Any]:
    """What each variable is, in the user's terms."""
    if isinstance(problem, DiscreteProblem):
        return [values[k] for values, k in zip(problem.values, point.tolist(), strict=True)]
    return list(point.tolist())


def _space_of(bounds: Bounds | None, values: Values | None) -> Problem:
    """The variables of a function. Those without names are x0, x1 and so on."""
    given: Any = values if bounds is None else bounds
    if (bounds is None) == (values is None) or not hasattr(given, "__len__") or not len(given):
        raise InputError(
            "give a function either bounds=[(low, high), ...] for continuous variables, or "
            "values=[[a, b], ...] for discrete ones."
        )
    named = given if isinstance(given, Mapping) else {f"x{i}": v for i, v in enumerate(given)}
    if bounds is None:
        for name, options in named.items():
            if isinstance(options, str) or not hasattr(options, "__len__") or not len(options):
                raise InputError(f"{quoted(name)} needs a list of values, got {options!r:.60}.")
            if len(options) > MAX_VALUES:
                raise InputError(
                    f"{quoted(name)} has {len(options):,} values, and the limit is "
                    f"{MAX_VALUES:,}. Use fewer, or bounds for a continuous variable."
                )
        lists = [list(options) for options in named.values()]
        return DiscreteProblem(names=tuple(named), values=lists, cost=no_objective)
    low, high = np.array([_ends(name, ends) for name, ends in named.items()]).T.copy()
    return ContinuousProblem(names=tuple(named), low=low, high=high, cost=no_objective)


def _ends(name: str, ends: Any) -> tuple[float, float]:
    try:
        low, high = map(float, ends)
    except (TypeError, ValueError):
        low = high = math.nan
    if not 0 < high - low < math.inf:
        raise InputError(
            f"the bounds of {quoted(name)} must be finite and run upwards, as in (-5, 5). "
            f"Got {ends!r:.60}."
        )
    return low, high
