"""The parameters of a game that a principal sets, and how payoffs change with them."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import located, quoted, suggestion
from pdgame.game.game import Game
from pdgame.game.payoffs import Payoffs
from pdgame.steering.feasible import LARGEST

MAX_PLAYERS = 250_000
MAX_COUPLINGS = 10_000_000  # Pairs of actions of players who affect each other.
MAX_CELLS = 60_000_000  # In the copies of the payoffs that are held at once.
_NUDGE = 1e-5  # In widths of a range.


class Control(NamedTuple):
    """The range of a parameter. With `each`, every player gets a value of its own."""

    low: float
    high: float
    each: bool = False


GivenControls: TypeAlias = Mapping[str, Control | tuple[float, float]]


class Controls:
    """A decision lists the controls in order, with an entry for each player where they differ."""

    def __init__(self, game: Game, given: GivenControls) -> None:
        if not game.parameters:
            raise InputError(
                "the game has no parameters to control. Add one, as in parameters: {tax: 0}, and "
                "use it in the payoffs."
            )
        if not isinstance(given, Mapping) or not given:
            raise InputError(f"name a parameter to control, as in {next(iter(game.parameters))}.")
        self.game = game
        self.ranges = {name: _checked(game, name, control) for name, control in given.items()}
        self.counts = np.array([len(game.players) if c.each else 1 for c in self.ranges.values()])
        self.low = np.repeat([control.low for control in self.ranges.values()], self.counts)
        self.high = np.repeat([control.high for control in self.ranges.values()], self.counts)
        check_size(game.payoffs, len(given))
        self._last = self.low, self._build(self.low)
        self._layout = self._last[1].payoffs
        check_size(self._layout, len(given))
        self._check_separate()
        self._fixed_slopes = self._slopes_if_affine()

    @cached_property
    def names(self) -> list[str]:
        return [
            f"{name}:{player}" if control.each else name
            for name, control in self.ranges.items()
            for player in (self.game.players if control.each else [""])
        ]

    def split(self, decision: Floats) -> dict[str, float | Floats]:
        """A decision as parameters for `Game.at`."""
        parts = zip(self.ranges.items(), np.split(decision, self.counts.cumsum()), strict=False)
        return {name: part if control.each else part.item() for (name, control), part in parts}

    def at(self, decision: Floats) -> Game:
        if not np.array_equal(decision, self._last[0]):
            self._last = decision.copy(), self._build(decision)
        return self._last[1]

    @property
    def untouched(self) -> Floats:
        """The game's own values as a decision, which may lie outside the ranges."""
        own = (self.game.parameters[name] for name in self.ranges)
        parts = zip(own, self.counts.tolist(), strict=True)
        return np.concatenate([np.broadcast_to(v if n > 1 else np.mean(v), n) for v, n in parts])

    def slopes(self, decision: Floats) -> Sequence[Payoffs]:
        """For each control, the derivative of every payoff in its owner's value of that control.

        A player's value enters its own payoffs alone, so one difference serves all the players.
        """
        if self._fixed_slopes is not None:
            return self._fixed_slopes
        slopes = []
        for k, control in enumerate(self.ranges.values()):
            move = self._only(k) * (nudge := _NUDGE * (control.high - control.low))
            # Payoffs may be undefined outside the range, so the pair is kept within it.
            centre = np.clip(decision, self.low + move, self.high - move)
            rise = self._numbers(centre + move) - self._numbers(centre - move)
            slopes.append(self._layout.with_numbers(rise / (2 * nudge)))
        return slopes

    def gathered(self, by_player: Sequence[Floats]) -> Floats:
        """A gradient, from each control's derivatives in each player's value."""
        pairs = zip(self.ranges.values(), by_player, strict=True)
        return np.concatenate([part if c.each else [part.sum()] for c, part in pairs])

    def _only(self, control: int) -> Floats:
        return np.repeat(np.eye(len(self.counts))[control], self.counts)

    def _build(self, decision: Floats) -> Game:
        return self.game.at(**self.split(decision))

    def _numbers(self, decision: Floats) -> Floats:
        return self._payoffs(decision).numbers

    def _payoffs(self, decision: Floats) -> Payoffs:
        with located("a control must take any value in its range, and change only payoffs"):
            payoffs = self._build(decision).payoffs
            if (
                payoffs.numbers.shape != self._layout.numbers.shape
                or payoffs.copies != self._layout.copies
            ):
                raise InputError("this one changes the size of the game. Use pdgame sweep.")
        return payoffs

    def _slopes_if_affine(self) -> list[Payoffs] | None:
        """Taxes and subsidies have the same slopes everywhere, which saves rebuilding the game."""
        base, slopes = self._layout, []
        for k, control in enumerate(self.ranges.values()):
            rise = self._numbers(np.where(self._only(k), self.high, self.low)) - base.numbers
            slopes.append(base.with_numbers(rise / (control.high - control.low)))
        rng, sizes = np.random.default_rng(0), base.sizes
        play = rng.uniform(0.5, 1, base.first[-1])
        play /= np.repeat(np.add.reduceat(play, base.first[:-1]), sizes)
        rates, before = [slope.values(play) for slope in slopes], base.values(play)
        for _ in range(3):
            move = rng.random(len(self.low)) * (self.high - self.low)
            change = self._payoffs(self.low + move).values(play) - before
            moves = (np.broadcast_to(part, len(sizes)) for part in self.split(move).values())
            linear = sum(np.repeat(m, sizes) * rate for m, rate in zip(moves, rates, strict=True))
            if (
                np.abs(change - linear) > 1e-9 * np.abs(change) + 1e-13 * np.abs(before).max()
            ).any():
                return None
        return slopes

    def _check_separate(self) -> None:
        """Games from files always pass. A family written in Python may not."""
        sizes, players = self._layout.sizes, len(self.game.players)
        if self.counts.max() > 1:
            play = np.repeat(1 / sizes, sizes)
            raised = np.random.default_rng(0).permutation(players) < players // 2
            chosen = np.concatenate([raised if n > 1 else [False] for n in self.counts])
            after = self._payoffs(np.where(chosen, self.high, self.low)).values(play)
            before = self._layout.values(play)
            rounding = 1e-12 * np.abs(self._layout.numbers).max(initial=0) + 1e-12 * np.abs(before)
            if (np.abs(after - before) > rounding)[np.repeat(~raised, sizes)].any():
                raise InputError(
                    "one player's value of a control changes another's payoffs. "
                    "Give each of those values a parameter of its own."
                )


def check_size(payoffs: Payoffs, controls: int = 1) -> None:
    """Refuse a game that is too large to steer, before copies of it are made."""

    def check(count: int, limit: int, what: str) -> None:
        if count > limit:
            raise InputError(
                f"this game has {count:,} {what}, and steering is limited to {limit:,}. "
                "Use a smaller game."
            )

    check(len(payoffs.first) - 1, MAX_PLAYERS, "players")
    check(len(payoffs.numbers), MAX_CELLS // (controls + 5), "payoffs")
    check(payoffs.slope_count, MAX_COUPLINGS, "pairs of actions that affect each other")


def _checked(game: Game, name: str, given: Control | tuple[float, float]) -> Control:
    if name not in game.parameters:
        advice = suggestion(name, game.parameters)
        raise InputError(f"the game has no parameter {quoted(name)} to control. {advice}")
    try:
        low, high, each = Control(*given)
        control = Control(float(low), float(high), bool(each))
    except (TypeError, ValueError):
        raise InputError(f"the control {quoted(name)} needs (low, high), got {given!r}.") from None
    if not -LARGEST <= control.low < control.high <= LARGEST:
        raise InputError(
            f"the range of {quoted(name)} must rise between finite ends, as in 0..2. "
            f"Got {control.low:g}..{control.high:g}."
        )
    return control
