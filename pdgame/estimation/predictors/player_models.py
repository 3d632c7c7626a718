"""Equilibrium where some player is no plain logit player. It is the one that `solve` gives."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError
from pdgame.equilibrium.refine import refine
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.solve import solve, sweep
from pdgame.estimation.predictors.predictor import Predictor, Situation
from pdgame.estimation.result import BranchKind


@dataclass(eq=False)
class SolvedEquilibrium(Predictor):
    """No branches are traced."""

    needs_beta: bool = True
    is_costly = True

    def log_play(self, at: Situation, near: Floats | None = None) -> Floats:
        if near is None or at.beta is None:
            return solve(at.game, at.beta, time_limit=at.deadline.seconds_left()).log_profile.flat
        return refine(at.game, at.beta, near).log_profile.flat

    def admits(self, at: Situation, y: Floats, *, others: bool) -> bool:
        return bool(np.abs(np.exp(y) - np.exp(self.log_play(at))).max() < 1e-6)

    def sweep(self, situations: Sequence[Situation]) -> Sequence[Floats | None]:
        first, betas = situations[0], [at.beta for at in situations if at.beta is not None]
        if not betas:
            return [self.log_play(first)] * len(situations)
        try:
            found: Sequence[object] = sweep(
                first.game, betas, time_limit=first.deadline.seconds_left()
            )
        except ConvergenceError as error:
            if not any(found := error.answers):
                raise
        return [own.log_profile.flat if isinstance(own, Equilibrium) else None for own in found]

    def classify(
        self, at: Situation, y: Floats, kind: BranchKind
    ) -> tuple[BranchKind, bool | None]:
        result = solve(at.game, at.beta)
        return result.branch, result.stable

    def remarks(self) -> Iterator[str]:
        yield (
            "With a model of a player, the fit uses the equilibria that solve gives. Other "
            "branches are not searched, and one of them may fit better."
        )
        if not self.needs_beta:
            yield "No β is fitted: each player's follows from its cost of computation."
