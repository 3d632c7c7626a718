"""Equilibria as CSV rows: one for each β, or in the long layout one for each action."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from pdgame.batch import Outcome
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.solve import Beta
from pdgame.errors import ConvergenceError
from pdgame.game.game import Game
from pdgame.report.view import Cell, Row

_LONG = ("player", "action", "probability", "action_value")
_CHECKS = ("max_regret", "residual", "status", "file")


def status(outcome: Outcome, result: Equilibrium | None) -> str:
    """One word for what became of a β."""
    if result:
        return "converged"
    return "not_converged" if isinstance(outcome.error, ConvergenceError) else "error"


def action_names(game: Game | None) -> list[tuple[str, str]]:
    """The player and the label of each action, in the order of a flat profile."""
    players = zip(game.players, game.actions, strict=True) if game else ()
    return [(player, action) for player, actions in players for action in actions]


@dataclass(frozen=True, slots=True)
class Layout:
    """The columns of a CSV file, which its first game decides."""

    long: bool
    actions: Sequence[tuple[str, str]]
    parameters: Sequence[str]
    own_betas: Sequence[str]  # The players with a column for their own β.

    @classmethod
    def of(cls, outcome: Outcome, *, long: bool) -> "Layout":
        """The layout for this outcome and others like it."""
        betas = () if long else outcome.job.betas or ()
        named = dict.fromkeys(name for beta in betas if isinstance(beta, Mapping) for name in beta)
        return cls(long, action_names(outcome.game), list(outcome.job.parameters), list(named))

    def header(self) -> Row:
        """The names of the columns. A parameter that would repeat one gets a prefix."""
        middle = _LONG if self.long else [f"{player}:{action}" for player, action in self.actions]
        fixed = ["beta", *middle, *_CHECKS]
        parameters = [f"parameter:{name}" if name in fixed else name for name in self.parameters]
        return [*fixed, *parameters, *(f"beta:{name}" for name in self.own_betas)]

    def rows(self, outcome: Outcome) -> Iterator[Row]:
        """The rows of one outcome. A β without an answer gets one with empty probabilities."""
        names = action_names(outcome.game)
        place = {name: index for index, name in enumerate(names)}
        same_names = place.keys() == set(self.actions)
        order = [place[name] for name in self.actions] if same_names else list(place.values())
        for asked, result in outcome.points():
            beta = result.beta if result and asked is None else asked
            end: list[Cell] = [
                *((result.max_regret, result.residual) if result else (None, None)),
                status(outcome, result),
                outcome.job.source,
                *outcome.job.parameters.values(),
                *(_beta_of(name, beta) for name in self.own_betas),
            ]
            if not result:
                yield [_largest(beta), *[None] * len(_LONG if self.long else self.actions), *end]
            elif self.long:
                shares, values = result.profile.flat, result.report.action_values.flat
                for (player, action), share, value in zip(names, shares, values, strict=True):
                    yield [_beta_of(player, beta), player, action, share, value, *end]
            else:
                yield [_largest(beta), *result.profile.flat[order].tolist(), *end]


def _beta_of(player: str, beta: Beta | None) -> float | None:
    return beta.get(player) if isinstance(beta, Mapping) else beta


def _largest(beta: Beta | None) -> float | None:
    return max(beta.values()) if isinstance(beta, Mapping) else beta
