"""Play as a function of θ: one β or one for each player, and then the parameters being fitted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted, suggestion
from pdgame.equilibrium.betas import Beta
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.equilibrium.refine import refine
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.solve import solve
from pdgame.estimation.choices import Choices
from pdgame.estimation.predictors.empirical import losses
from pdgame.estimation.score import Score, floored, unfloored
from pdgame.game.game import Game

MOST_ROLES = 16


class Point(NamedTuple):
    """A value of θ, the log-probabilities there, and their score."""

    theta: Floats
    y: Floats
    score: float


@dataclass(frozen=True, eq=False)
class Model:
    """What is fitted to what. It is plain data, so it can be sent to a worker."""

    choices: Choices
    score: Score
    is_empirical: bool
    roles: tuple[str, ...]  # The players' names, or none for a common β.
    parameters: tuple[str, ...]

    @classmethod
    def of(
        cls, choices: Choices, method: str, per_player: bool, parameters: Sequence[str]
    ) -> "Model":
        """Refuses what cannot be fitted."""
        for name in parameters:
            _check_parameter(choices, name)
        score = Score(choices.counts, choices.first, method == "least-squares")
        score = replace(score, usual=score.totals)
        roles = _roles(choices) if per_player else ()
        model = cls(choices, score, method == "empirical", roles, tuple(dict.fromkeys(parameters)))
        if not model.names:
            raise InputError(
                "every player has a cost of computation, so there is no β to fit. Make the cost a "
                "parameter, and name it with --estimate."
            )
        if model.is_empirical and model.has_models:
            raise InputError(
                "--method empirical is a plain logit response, and would ignore the game's model "
                "of a player. Use --method mle or least-squares."
            )
        return model

    @cached_property
    def beta_count(self) -> int:
        """0 if every player's cost sets its β."""
        return len(self.roles) or int(any(own.game.needs_beta for own in self.choices.treatments))

    @cached_property
    def has_models(self) -> bool:
        """Whether some player is no plain logit player, here or at parameters nearby."""
        games = [own.game for own in self.choices.treatments]
        return any(game.models for game in games) or any(
            nudged(game, name).models
            for game in games
            for name in self.parameters
            if name in game.parameters
        )

    @property
    def names(self) -> list[str]:
        betas = [f"beta:{role}" for role in self.roles] or ["beta"] * self.beta_count
        return [*betas, *self.parameters]

    @cached_property
    def origin(self) -> Floats:
        """θ with a moderate β, and the parameters as the games have them."""
        games = [own.game for own in self.choices.treatments]
        values = [
            np.mean([game.parameters[name] for game in games if name in game.parameters])
            for name in self.parameters
        ]
        return np.array([self.choices.beta_unit] * self.beta_count + values)

    def sizes(self, theta: Floats) -> Floats:
        """What counts as a large change in each part of θ."""
        return np.asarray(np.maximum(np.abs(theta), np.where(self.origin, np.abs(self.origin), 1)))

    def resampled(self, counts: Floats) -> "Model":
        """The same model of other counts."""
        return replace(self, score=replace(self.score, counts=counts))

    def games(self, theta: Floats) -> list[Game]:
        """Each treatment's game at these parameters."""
        values = dict(zip(self.parameters, theta[self.beta_count :].tolist(), strict=True))
        return [
            own.game.at(**{k: v for k, v in values.items() if k in own.game.parameters})
            for own in self.choices.treatments
        ]

    def betas(self, theta: Floats, game: Game) -> Floats:
        """The β of each player of this game."""
        if not self.roles:
            return np.full(len(game.players), theta[0])
        return theta[[self.roles.index(name) for name in game.owners or game.players]]

    def asked(self, theta: Floats, game: Game) -> Beta | None:
        """The β to solve this game at. None if its players' costs set theirs."""
        if not game.needs_beta:
            return None
        if not self.roles:
            return float(theta[0])
        return dict(zip(game.players, self.betas(theta, game), strict=True))

    def solved(self, theta: Floats, game: Game) -> Equilibrium:
        """What `solve` gives in one of the games at θ."""
        return solve(game, self.asked(theta, game))

    def point(self, theta: Floats, start: Floats | None) -> Point:
        """Play at θ, continued from the log-probabilities `start`, or else as `solve` finds it."""
        parts = []
        for game, part in zip(self.games(theta), self.choices.parts, strict=True):
            if self.is_empirical:
                own = self.betas(theta, game)
                exponents = -np.repeat(own, game.sizes) * losses(game, self.observed[part])
                parts.append(log_normalised(game.payoffs.first, exponents))
            elif start is None or (beta := self.asked(theta, game)) is None:
                parts.append(self.solved(theta, game).log_profile.flat)
            else:
                parts.append(refine(game, beta, unfloored(start[part])).log_profile.flat)
        y = floored(np.concatenate(parts))
        return Point(theta, y, self.score(y))

    @cached_property
    def observed(self) -> Floats:
        """The frequencies. A player whom a resample left out keeps those of the data."""
        original = Score(self.choices.counts, self.choices.first).frequencies
        return np.where(self.score.totals > 0, self.score.frequencies, original)


def _roles(choices: Choices) -> tuple[str, ...]:
    games = [own.game for own in choices.treatments]
    if any(game.models and any(own.cost for own in game.models.behaviours) for game in games):
        raise InputError(
            "--per-player does not go with a cost of computation, which sets a player's β. Give "
            "each player a parameter for its cost, and name those with --estimate."
        )
    roles = tuple(dict.fromkeys(name for game in games for name in game.owners or game.players))
    if len(roles) == 1:
        raise InputError(
            "--per-player needs two or more roles, and here there is one, as in any symmetric "
            "game. Leave it out, or use --by to fit subjects or groups separately."
        )
    if len(roles) > MOST_ROLES:
        raise InputError(
            f"--per-player fits at most {MOST_ROLES} players, and there are {len(roles):,}. "
            "Leave it out, or use --by player."
        )
    return roles


def nudged(game: Game, name: str) -> Game:
    """The game with one parameter a little larger."""
    value = float(game.parameters[name])
    return game.at(**{name: value + 1e-4 * (abs(value) or 1)})


def _check_parameter(choices: Choices, name: str) -> None:
    owners = [own for own in choices.treatments if name in own.game.parameters]
    if not owners:
        known = {key for own in choices.treatments for key in own.game.parameters}
        advice = suggestion(name, sorted(known)) if known else "Add it under `parameters:`."
        raise InputError(f"--estimate: no game has a parameter {quoted(name)}. {advice}")
    if name == "beta":
        raise InputError("--estimate: 'beta' is the name of β. Rename the game's parameter.")
    if any(name in own.settings for own in owners):
        raise InputError(
            f"--estimate: {quoted(name)} is set by a column of the data. "
            f"Ignore that column with --column {name}=, or do not estimate it."
        )
    game, value = owners[0].game, owners[0].game.parameters[name]
    if np.ndim(value):
        raise InputError(
            f"--estimate: {quoted(name)} has a value for each player. Give it one with --set."
        )
    try:
        moved = nudged(game, name)
    except InputError as error:
        raise InputError(f"--estimate: {quoted(name)} cannot vary freely: {error}") from None
    if not np.array_equal(moved.sizes, game.sizes):
        raise InputError(f"--estimate: {quoted(name)} changes the actions. Fix it with --set.")
