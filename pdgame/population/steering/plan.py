"""The settings of a run, and its clock."""

import copy
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from pdgame.errors import ConvergenceError, InputError
from pdgame.messages import listed
from pdgame.seeds import checked_whole

METHODS = ("composite", "vanilla", "derivative-free")
SENSITIVITIES = ("adjoint", "recursion", "estimated")
MAX_ROUNDS = 1_000_000
MAX_BATCH = 1_000_000


@dataclass(frozen=True, slots=True)
class Plan:
    """With a `step`, the principal acts online, while the population is still moving. Without
    one, the population settles after each decision, and the steps choose themselves.
    """

    method: str = "composite"  # Or "all".
    rounds: int | None = None
    step: float | None = None
    free_step: float | None = None  # The derivative-free method's own step.
    probe: float | None = None  # How far a probing decision lies from the current one.
    batch: int | None = None  # None observes everyone.
    sensitivity: str = "adjoint"

    def __post_init__(self) -> None:
        for name, known in (("method", (*METHODS, "all")), ("sensitivity", SENSITIVITIES)):
            if (given := getattr(self, name)) not in known:
                raise InputError(f"there is no {name} {given!r}. Choose from {listed(known)}.")
        if self.rounds is not None:
            checked_whole("the number of rounds", self.rounds, 1, MAX_ROUNDS)
        if self.batch is not None:
            checked_whole("the batch", self.batch, 1, MAX_BATCH)
        for name, size in (("step", self.step), ("step", self.free_step), ("probe", self.probe)):
            if size is not None and not (isinstance(size, Real) and 0 < size < math.inf):
                raise InputError(f"the {name} must be a finite number above 0, got {size!r}.")

    @property
    def methods(self) -> tuple[str, ...]:
        return METHODS if self.method == "all" else (self.method,)

    def but(self, **given: Any) -> "Plan":
        """With the settings that are not None changed."""
        return replace(self, **{key: value for key, value in given.items() if value is not None})

    def with_batch(self, batch: int | None) -> "Plan":
        """None keeps the batch, and 0 observes everyone."""
        return self if batch is None else replace(self, batch=batch or None)

    def step_of(self, method: str) -> float | None:
        return (self.free_step or self.step) if method == "derivative-free" else self.step

    def is_noisy(self, method: str) -> bool:
        """Whether samples or probes keep the decision moving for ever."""
        return bool(self.batch) or self.is_probing(method)

    def is_probing(self, method: str) -> bool:
        is_estimating = method == "composite" and self.sensitivity == "estimated"
        return is_estimating or method == "derivative-free"


class OutOfTime(ConvergenceError):
    """Unlike a steady state that is not found, this ends the whole search."""


class Clock:
    """Keeps the time limit, and tells `progress` what share of all the stages is done."""

    def __init__(
        self,
        time_limit: float | None = None,
        progress: Callable[[float], None] | None = None,
        stages: int = 1,
    ) -> None:
        if time_limit is not None and not time_limit > 0:
            raise InputError(f"the time limit must be more than 0 seconds, got {time_limit}.")
        self._deadline = time.monotonic() + (time_limit or math.inf)
        self._progress, self._stages = progress, stages
        self._stage, self._activity, self._share, self._round = -1, "the first steady state", 0.0, 0

    def begin(self, activity: str) -> None:
        self._stage, self._activity, self._share, self._round = self._stage + 1, activity, 0.0, 0

    def quiet(self) -> "Clock":
        """The same limit, for preliminary work that is not to count as progress."""
        other = copy.copy(self)
        other._progress = None
        return other

    def tick(self, number: int, share: float) -> None:
        """Note that round `number` begins, with this share of the stage done."""
        self._round, self._share = number, max(self._share, share)
        if self._progress:
            self._progress((self._stage + min(self._share, 1.0)) / self._stages)
        self.left()

    def left(self) -> float | None:
        """The seconds that remain, if there is a limit. Raises once there are none."""
        if (seconds := self._deadline - time.monotonic()) <= 0:
            place = f"round {self._round:,} of " if self._round else ""
            raise OutOfTime(
                f"ran out of time in {place}{self._activity}. "
                "Allow more time, or ask for fewer rounds."
            )
        return seconds if seconds < math.inf else None
