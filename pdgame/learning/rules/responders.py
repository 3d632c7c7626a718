"""From a forecast to a strategy, and from a round to the outcome that the forecast was for.

A block leaves out one entry that the rest imply. A forecast of utilities holds each action's gain
over the last, scaled to [0, 1]. The others are distributions without their last probability.
"""

import math
from typing import NamedTuple

from pdgame.compiled import kernel, kernel_methods
from pdgame.core.arrays import Floats, Ints
from pdgame.equilibrium.boltzmann import boltzmann
from pdgame.game.packed.values import player_gains
from pdgame.learning.forecasts.state import Forecasts, forecast, learn_outcome
from pdgame.learning.rounds import Round

FORECASTS = ("utilities", "actions", "trust")
_UTILITIES, _ACTIONS, _TRUST = range(3)
EXPLORATION = 0.1  # The share of uniform play, for those who see only their own payoff.


@kernel_methods
class Responders(NamedTuple):
    """Arrays are indexed by player, or else flat by action."""

    players: Ints
    owners: Ints  # Those who have a block.
    betas: Floats
    kind: int
    own_payoff: bool
    forecasts: Forecasts
    starts: Ints  # Of the blocks.
    sizes: Ints
    lows: Floats  # An action's gain is its low, plus its width times its coordinate.
    widths: Floats
    other_start: Ints  # Whose joint action each player forecasts.
    others: Ints
    matrix_start: Ints  # Its gains against each of those joint actions.
    matrices: Floats
    baselines: Floats  # The payoff that it expects from its last action.
    announced: Floats
    values: Floats
    outcome: Floats
    joint: Floats
    bias: Floats  # By coordinate: the sum of the errors.
    seconds: float

    def choose(self, now: Round) -> None:
        forecast(self.forecasts)
        if self.kind == _TRUST:
            for i in self.owners:
                _distribution(self, i, self.announced[now.first[i] : now.first[i + 1]])
        for i in self.players:
            low, high = now.first[i], now.first[i + 1]
            _expect(self, now, i, self.values[low:high])
            boltzmann(self.values[low:high], self.betas[i], now.strategies[low:high])
            for a in range(low, high if self.own_payoff else low):
                now.strategies[a] += EXPLORATION * (1 / (high - low) - now.strategies[a])

    def observe(self, now: Round) -> None:
        state = self.forecasts
        for i in self.owners:
            outcome = self.outcome[self.starts[i] : self.starts[i] + self.sizes[i]]
            if self.kind == _UTILITIES:
                _utilities(self, now, i, outcome)
            elif self.kind == _ACTIONS:
                _joint_action(self, now, i, outcome)
            else:
                for k in range(len(outcome)):
                    outcome[k] = now.seen[now.first[i] + k]
        now.miscalibration[0] -= state.totals[0]
        learn_outcome(state, self.outcome)
        now.miscalibration[0] += state.totals[0]
        for j in range(len(self.bias)):
            self.bias[j] += state.errors[j]


@kernel
def _expect(rule: Responders, now: Round, i: int, values: Floats) -> None:
    """Each action's value under the forecast, up to a constant."""
    count, low = len(values), now.first[i]
    if rule.kind == _TRUST:
        player_gains(now.terms, i, rule.announced, values, now.sizes, now.chances)
    elif rule.kind == _UTILITIES:
        for a in range(count - 1):
            p = rule.forecasts.z[rule.starts[i] + a] / rule.forecasts.tables.resolution
            values[a] = rule.lows[low + a] + rule.widths[low + a] * p
        values[count - 1] = 0.0
    else:
        joint, matrix = rule.joint[: rule.sizes[i] + 1], rule.matrices[rule.matrix_start[i] :]
        _distribution(rule, i, joint)
        for a in range(count):
            values[a] = 0.0
            for k in range(len(joint)):
                values[a] += joint[k] * matrix[k * count + a]


@kernel
def _distribution(rule: Responders, i: int, out: Floats) -> None:
    """The nearest point to player i's block whose sum is at most 1, and the rest of that 1."""
    top, z = rule.forecasts.tables.resolution, rule.forecasts.z[rule.starts[i] :]
    cut = 0.0
    for _ in range(len(out)):
        total, count = 0.0, 0
        for k in range(len(out) - 1):
            if z[k] > cut:
                total, count = total + z[k], count + 1
        cut = max(cut, (total - top) / max(count, 1))
    rest = 1.0
    for k in range(len(out) - 1):
        out[k] = max(z[k] - cut, 0.0) / top
        rest -= out[k]
    out[len(out) - 1] = max(rest, 0.0)


@kernel
def _joint_action(rule: Responders, now: Round, i: int, outcome: Floats) -> None:
    for k in range(len(outcome)):
        outcome[k], rest = 1.0, k
        for n in range(rule.other_start[i + 1] - 1, rule.other_start[i] - 1, -1):
            j = rule.others[n]
            rest, action = divmod(rest, now.first[j + 1] - now.first[j])
            outcome[k] *= now.seen[now.first[j] + action]


@kernel
def _utilities(rule: Responders, now: Round, i: int, outcome: Floats) -> None:
    low, last = now.first[i], len(outcome)
    gains = now.gains[low:]
    if rule.own_payoff and now.is_sampled:
        # The forecast, corrected at the action played by the surprise over its probability. That
        # is unbiased for any baseline, and a good one makes it less noisy.
        gains, played, rounds = rule.values[low:], now.actions[i], rule.forecasts.rounds[0]
        surprise = now.payoffs[i] - gains[played] - rule.baselines[i]
        rule.baselines[i] += surprise / math.sqrt(rounds + 1)
        gains[played] += surprise / now.strategies[low + played] if rounds else 0.0
    for a in range(last):
        width = rule.widths[low + a]
        outcome[a] = (gains[a] - gains[last] - rule.lows[low + a]) / width if width else 0.5
