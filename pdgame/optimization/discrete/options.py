"""What the user can choose about a discrete search."""

import math
from dataclasses import dataclass

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import check_choice
from pdgame.core.seeds import checked_whole

ESTIMATORS = ("auto", "exact", "ageing", "reuse")
UPDATES = ("brouwer", "gradient", "newton")
UTILITIES = ("team", "wonderful-life", "aristocrat")


@dataclass(frozen=True, slots=True, kw_only=True)
class DiscreteOptions:
    """Options that have been checked. The search chooses any that are None."""

    estimator: str = "auto"  # Exact for sums of tables, and otherwise ageing.
    update: str = "brouwer"
    utility: str = "team"
    noisy_actions: bool = False  # Whether the cost is that of a command carried out with slips.
    step: float | None = None  # α: how far each update moves.
    ageing: float | None = None  # The weight that old samples keep after each batch.
    batch: int | None = None  # Samples between updates.
    beta_start: float | None = None
    beta_end: float | None = None

    def __post_init__(self) -> None:
        check_choice("estimator", self.estimator, ESTIMATORS)
        check_choice("update", self.update, UPDATES)
        check_choice("utility", self.utility, UTILITIES)
        if self.step is not None and not 0 < self.step <= 1:
            raise InputError(f"step must be more than 0 and at most 1, got {self.step}.")
        if self.ageing is not None and not 0 <= self.ageing <= 1:
            raise InputError(f"ageing must be from 0 to 1, got {self.ageing}.")
        if self.batch is not None:
            checked_whole("batch", self.batch, 2)
        for name in ("beta_start", "beta_end"):
            if (beta := getattr(self, name)) is not None and not 0 < beta < math.inf:
                raise InputError(f"{name} must be finite and more than 0, got {beta}.")
        if self.beta_start and self.beta_end and self.beta_start > self.beta_end:
            raise InputError(
                f"beta_start must be at most beta_end, got {self.beta_start} and {self.beta_end}."
            )
        if self.estimator == "exact" and self.needs_samples:
            raise InputError(
                "the exact estimator draws no samples, so utility, noisy_actions, ageing and batch "
                "do not apply. Leave them out, or use the ageing estimator."
            )
        if self.estimator == "reuse" and self.ageing is not None:
            raise InputError("the reuse estimator keeps every sample. Leave out ageing.")

    @property
    def needs_samples(self) -> bool:
        """Whether some choice has a meaning only for Monte Carlo estimates."""
        is_tuned = self.ageing is not None or self.batch is not None
        return is_tuned or self.noisy_actions or self.utility != "team"

    def betas(self, progress: Floats | float, start: float, end: float) -> Floats:
        """β on a geometric schedule, from `start` to `end` unless others were chosen."""
        start = self.beta_start or min(start, self.beta_end or math.inf)
        end = self.beta_end or max(end, start)
        betas: Floats = start * np.power(end / start, progress)
        return betas
