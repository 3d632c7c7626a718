"""What the user can choose about a fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from pdgame.errors import InputError
from pdgame.messages import listed

BRANCHES = ("stable", "principal", "all")
METHODS = ("mle", "least-squares", "empirical")
FEWEST_DRAWS, MOST_DRAWS = 40, 1_000_000


class Options(TypedDict, total=False):
    """The keywords of `fit` and `fit_each`. `Settings` has their defaults."""

    method: str
    per_player: bool
    estimate: str | Sequence[str]
    branch: str
    draws: int
    seed: int | None
    jobs: int
    time_limit: float | None
    progress: Callable[[int, int], None] | None


@dataclass(frozen=True, slots=True)
class Settings:
    """Options that have been checked."""

    method: str = "mle"
    per_player: bool = False
    estimate: str | Sequence[str] = ()
    branch: str = "stable"
    draws: int = 1000
    seed: int | None = None
    jobs: int = 1
    time_limit: float | None = None
    progress: Callable[[int, int], None] | None = None  # Told the draws done, and their number.

    def __post_init__(self) -> None:
        for name, known in (("method", METHODS), ("branch", BRANCHES)):
            if getattr(self, name) not in known:
                raise InputError(f"{name} is one of {listed(known)}, not {getattr(self, name)!r}.")
        if self.draws and not FEWEST_DRAWS <= self.draws <= MOST_DRAWS:
            raise InputError(
                f"a 95% interval takes from {FEWEST_DRAWS} to {MOST_DRAWS:,} draws, "
                f"got {self.draws}. Use 0 for no bootstrap."
            )
        if self.seed is not None and self.seed < 0:
            raise InputError(f"the seed must be at least 0, got {self.seed}.")
        if self.jobs < 1:
            raise InputError(f"jobs must be at least 1, got {self.jobs}.")
        if self.time_limit is not None and not self.time_limit > 0:
            raise InputError(f"the time limit must be more than 0 seconds, got {self.time_limit}.")
