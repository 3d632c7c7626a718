"""The settings of a run."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from pdgame.core.errors import InputError
from pdgame.core.messages import check_choice
from pdgame.core.seeds import checked_whole

METHODS = ("composite", "vanilla", "derivative-free")
FINISHED = "finished"  # The name of the ascent that follows a noisy composite run.
SENSITIVITIES = ("adjoint", "recursion", "estimated")
MAX_ROUNDS = 1_000_000
MAX_BATCH = 1_000_000
FEWER_ROUNDS = "ask for fewer rounds"  # The advice when time runs out.


@dataclass(frozen=True, slots=True)
class SteeringOptions:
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
        check_choice("method", self.method, (*METHODS, "all"))
        check_choice("sensitivity", self.sensitivity, SENSITIVITIES)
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

    def but(self, **given: Any) -> "SteeringOptions":
        """With the settings that are not None changed."""
        return replace(self, **{key: value for key, value in given.items() if value is not None})

    def with_batch(self, batch: int | None) -> "SteeringOptions":
        """None keeps the batch, and 0 observes everyone."""
        return self if batch is None else replace(self, batch=batch or None)

    def step_of(self, method: str) -> float | None:
        if method == FINISHED:
            return None
        return (self.free_step or self.step) if method == "derivative-free" else self.step

    def is_noisy(self, method: str) -> bool:
        """Whether samples or probes keep the decision moving for ever."""
        return method != FINISHED and (bool(self.batch) or self.is_probing(method))

    def is_probing(self, method: str) -> bool:
        is_estimating = method == "composite" and self.sensitivity == "estimated"
        return is_estimating or method == "derivative-free"
