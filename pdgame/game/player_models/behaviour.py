"""Models of a player that replace its Boltzmann response. Other models rewrite the game instead."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.game.payoffs import Payoffs

RISKS = ("variance", "action-variance", "exponential")
COSTS = ("per_nat", "quadratic", "budget", "per_beta")
MOST_TSALLIS = 5.0


@dataclass(frozen=True, eq=False)
class Behaviour:
    """How one player departs from a logit player. The default is no departure."""

    risk: tuple[str, float] | None = None  # One of RISKS, and its weight.
    tsallis: float | None = None
    log_prior: Floats | None = None  # For each action. It need not be normalised.
    cost: tuple[str, float] | None = None  # One of COSTS, and its amount.
    # Objective 0 is the payoff, and objective k is `Models.objectives[k - 1]`.
    maximin: tuple[int, ...] = ()  # Maximise the least expectation among these objectives.
    at_least: tuple[tuple[int, float], ...] = ()  # Objectives, each with a bound on its mean.
    # A number for each action, such as a head count, and the mean that a price on it must give.
    mean_targets: tuple[tuple[Floats, float], ...] = ()

    def __post_init__(self) -> None:
        if self.risk and (self.risk[0] not in RISKS or not math.isfinite(self.risk[1])):
            raise InputError(f"risk must be one of {RISKS} with a finite weight, got {self.risk}.")
        if self.tsallis is not None and not 0 < self.tsallis <= MOST_TSALLIS:
            raise InputError(
                f"tsallis must be above 0 and at most {MOST_TSALLIS:g}, got {self.tsallis:g}."
            )
        if self.log_prior is not None and not np.isfinite(self.log_prior).all():
            raise InputError("a prior must be above 0 for every action. Drop an action instead.")
        if self.cost and (self.cost[0] not in COSTS or not 0 < self.cost[1] < math.inf):
            raise InputError(
                f"a cost is one of {', '.join(COSTS)}, with an amount above 0. "
                f"Got {self.cost[0]}: {self.cost[1]:g}."
            )
        for values, target in self.mean_targets:
            if not values.min() < target < values.max():
                raise InputError(
                    f"a target mean must lie strictly between {values.min():g} and "
                    f"{values.max():g}, got {target:g}."
                )
        fields = vars(self).items()
        given = {name for name, v in fields if (len(v) if isinstance(v, tuple) else v is not None)}
        if self.risk and self.cost and (self.risk[0], self.cost[0]) == ("variance", "per_beta"):
            raise InputError(
                "variance and per_beta do not go together: that cost is set against a mean "
                "payoff. Use action-variance."
            )
        for one, other, reason in _MEANINGLESS:
            if {one, other} <= given:
                names = (_SPOKEN.get(name, name) for name in (one, other))
                raise InputError(f"{' and '.join(names)} do not go together: {reason}. Keep one.")


@dataclass(frozen=True, eq=False)
class Models:
    """The behaviour of each player of a game, with the further tables that they need.

    Those tables differ from the game's in their numbers alone. Risk is over a player's whole
    payoff, so a player with risk has one term, or else `masks` is 1 in the cells where a term
    applies, and exactly one of its terms does at any profile.
    """

    behaviours: Sequence[Behaviour]
    objectives: tuple[Payoffs, ...] = ()
    masks: Payoffs | None = None
    names: Mapping[int, Sequence[str]] = field(default_factory=dict)  # By player, of `objectives`.

    @property
    def need_beta(self) -> bool:
        """Whether some player has no cost of computation to set its own β."""
        return any(behaviour.cost is None for behaviour in self.behaviours)


_SPOKEN = {"log_prior": "a prior", "mean_targets": "a target mean"}
_MEANINGLESS = (
    ("tsallis", "log_prior", "a prior belongs to Shannon's entropy"),
    ("tsallis", "cost", "effort is measured in Shannon's nats"),
    ("risk", "maximin", "there is no one payoff to be at risk"),
    ("maximin", "at_least", "each is a whole rule for weighing objectives"),
    ("cost", "maximin", "it is unsaid which objective pays for the effort"),
    ("cost", "at_least", "it is unsaid which objective pays for the effort"),
    ("cost", "mean_targets", "the price would set the effort, and the effort the price"),
)
