"""The settings of a search in a box."""

from dataclasses import dataclass
from numbers import Integral
from typing import Literal, TypeAlias, get_args

from pdgame.errors import InputError

Model: TypeAlias = Literal["gaussian", "product", "mixture", "bagging", "stacking", "boosting"]
Schedule: TypeAlias = Literal["ess", "cross-validated"]


@dataclass(frozen=True, kw_only=True)
class ContinuousOptions:
    """How immediate sampling fits its distribution, for a box of d dimensions."""

    model: Model = "gaussian"  # The form of the distribution.
    schedule: Schedule = "ess"  # What sets β: the effective sample size, or held-out cost.
    surrogate: bool | None = None  # Whether to consult a quadratic fit. None: where it is cheap.
    components: int = 3  # The most Gaussians in a "mixture", or in a fit that "stacking" mixes.
    batch: int | None = None  # Points between fits. None: 10 + 2d.

    def __post_init__(self) -> None:
        for name, choices in (("model", get_args(Model)), ("schedule", get_args(Schedule))):
            if getattr(self, name) not in choices:
                raise InputError(
                    f"{name} must be one of {', '.join(choices)}, got {getattr(self, name)!r}."
                )
        if self.surrogate not in (True, False, None):
            raise InputError(f"surrogate must be True, False or None, got {self.surrogate!r}.")
        check_count("components", self.components)
        if self.batch is not None:
            check_count("batch", self.batch)


def check_count(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number, at least 1, got {value!r}.")
