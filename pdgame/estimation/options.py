"""What the user can choose about a fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypedDict

from pdgame.core.errors import InputError
from pdgame.core.messages import check_choice
from pdgame.core.seeds import MOST_WORKERS, checked_seed, checked_whole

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
        check_choice("method", self.method, METHODS)
        check_choice("branch", self.branch, BRANCHES)
        if self.draws and not FEWEST_DRAWS <= checked_whole("draws", self.draws, 0) <= MOST_DRAWS:
            raise InputError(
                f"a 95% interval takes from {FEWEST_DRAWS} to {MOST_DRAWS:,} draws, "
                f"got {self.draws}. Use 0 for no bootstrap."
            )
        checked_seed(self.seed)
        checked_whole("jobs", self.jobs, 1, MOST_WORKERS)
