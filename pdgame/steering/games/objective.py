"""A principal's objective in a game: a formula of play, payoffs and parameters.

`payoffs` is the sum of the players' expected payoffs. `welfare` is that sum for the same play in
the game as it was given, so whatever the controls add to a payoff is a transfer and no gain.
`revenue` is the difference, which is what the players pay the principal.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted, suggestion
from pdgame.formula.evaluation import CONSTANTS, Formula
from pdgame.game.game import Game
from pdgame.game.payoffs import Payoffs, Slopes
from pdgame.game.profile import totals
from pdgame.steering.games.controls import Controls

SUMS = ("welfare", "revenue", "payoffs")


class Linear(NamedTuple):
    """A weighted sum of some probabilities."""

    actions: Ints
    weights: Floats


class ObjectiveSlopes(NamedTuple):
    """The partial derivatives of an objective."""

    in_log_play: Floats  # They sum to zero for each player.
    in_payoffs: float  # In any one player's expected payoff, with play held fixed.
    in_controls: list[Floats]  # Where the formula names a control, for each listed player.


class Objective:
    """Φ for a game."""

    def __init__(self, text: str, controls: Controls) -> None:
        self._formula, self._controls = Formula(text), controls
        game, names = controls.game, self._formula.names
        self._copies = game.payoffs.copies
        self._linear: dict[str, Linear] = {}
        self._sums = {text.strip()} & set(SUMS)  # Alone, these words are never the game's own.
        for name in sorted(names - self._sums - game.parameters.keys()):
            if (linear := _linear(game, name)) is not None:
                self._linear[name] = linear
            elif name in SUMS:
                self._sums.add(name)
            elif name != "players" and name not in CONSTANTS:
                advice = suggestion(name, dict.fromkeys(_known(game)))
                raise InputError(f"the objective has the unknown name {quoted(name)}. {advice}")
        self._untaxed = game.payoffs.slopes()

    def value(self, play: Floats, decision: Floats) -> float:
        value = float(self._formula.evaluate(self._variables(play, decision)))
        if not math.isfinite(value):
            shown = ", ".join(f"{entry:.4g}" for entry in decision[:4])
            raise InputError(
                f"the objective {quoted(self._formula.text)} is not finite at the decision "
                f"{shown}{', ...' * (len(decision) > 4)}. Change it, or narrow the range."
            )
        return value

    def slopes(self, play: Floats, decision: Floats, couplings: Slopes | None) -> ObjectiveSlopes:
        """Without the `couplings` of the game at this decision, play is held fixed."""
        names = [*SUMS, *self._linear, *self._controls.ranges]
        found = self._formula.differentiate(self._variables(play, decision), names)[1]
        by = {name: float(found[name]) if name in self._sums else 0.0 for name in SUMS}
        in_payoffs = self._copies * (by["payoffs"] - by["revenue"])
        in_untaxed = self._copies * (by["welfare"] + by["revenue"])
        game, in_log_play = self._controls.game, np.zeros(len(play))
        if couplings:
            for name, (actions, weights) in self._linear.items():
                in_log_play[actions] += found[name] * weights * play[actions]
            for weight, source in ((in_payoffs, couplings), (in_untaxed, self._untaxed)):
                if weight:
                    own = play * source.payoffs.values(play)
                    in_log_play += weight * (own + source.spillovers(play))
            in_log_play -= play * totals(game.payoffs.first, in_log_play)
        count = len(game.players)
        in_controls = [
            np.full(count, 0.0 if name in self._sums else found[name] / count)
            for name in self._controls.ranges
        ]
        return ObjectiveSlopes(in_log_play, in_payoffs, in_controls)

    def sums(self, play: Floats, decision: Floats, names: Sequence[str]) -> dict[str, float]:
        """These of welfare, revenue and payoffs."""
        controls, wanted = self._controls, set(names)
        untaxed = self._total(controls.game.payoffs, play) if wanted - {"payoffs"} else 0.0
        taxed = self._total(controls.at(decision).payoffs, play) if wanted - {"welfare"} else 0.0
        known = {"welfare": untaxed, "revenue": untaxed - taxed, "payoffs": taxed}
        return {name: known[name] for name in names}

    def _total(self, payoffs: Payoffs, play: Floats) -> float:
        return self._copies * float(play @ payoffs.values(play))

    def _variables(self, play: Floats, decision: Floats) -> dict[str, float]:
        game = self._controls.game
        parameters = {**game.parameters, **self._controls.split(decision)}
        return {
            "players": game.count,
            **{name: float(np.mean(value)) for name, value in parameters.items()},
            **{name: float(w @ play[actions]) for name, (actions, w) in self._linear.items()},
            **self.sums(play, decision, sorted(self._sums)),
        }


def _linear(game: Game, name: str) -> Linear | None:
    """An action's share among those who have it, one player's chance of it, or its mean action."""
    first = game.payoffs.first
    places = [first[i] + own.index(name) for i, own in enumerate(game.actions) if name in own]
    if places:
        return Linear(np.array(places), np.full(len(places), 1 / len(places)))
    for i, player in enumerate(game.players):
        labels = game.actions[i]
        if name.startswith(f"{player}:") and (action := name[len(player) + 1 :]) in labels:
            return Linear(first[i : i + 1] + labels.index(action), np.ones(1))
        if name == player:
            try:
                return Linear(np.arange(first[i], first[i + 1]), np.array(labels, np.float64))
            except ValueError:
                raise InputError(
                    f"in the objective, {quoted(name)} has no mean, as its actions are not "
                    f"numbers. For the chance of one, write `{player}:{labels[0]}`."
                ) from None
    return None


def _known(game: Game) -> Iterator[str]:
    yield from (*SUMS, *game.parameters, "players")
    for i in range(min(len(game.players), 100)):
        yield from game.actions[i]
        yield from (f"{game.players[i]}:{action}" for action in game.actions[i])
