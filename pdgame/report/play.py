"""Tables of who plays what, kept short however large the game is."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Ints
from pdgame.equilibrium.rationality import Report
from pdgame.game.game import Game
from pdgame.game.profile import Profile
from pdgame.report.numbers import brief, column, negligible_payoffs
from pdgame.report.page import Page

MAX_PLAYERS = 16
MAX_LINES = 24  # Of actions, shared among the players shown.
VISIBLE = 5e-5  # Smaller probabilities are printed as 0.

_HEADINGS = {
    "rationality": "Rationality",
    "entropy": "Entropy",
    "payoff": "Expected payoff",
    "regret": "Regret",
    "best_response": "P(best)",
    "divergence": "KL left",
}


class Line(NamedTuple):
    """One action of a player, or the sum of all those that get no line of their own."""

    player: int
    actions: Ints
    label: str
    heading: str  # The player's name on its first line, and empty after that.

    def share(self, profile: Profile) -> float:
        """The probability of this line's actions."""
        return float(profile[self.player][self.actions].sum())


def action_lines(game: Game, profiles: Sequence[Profile]) -> list[Line]:
    """The lines to show: every action, or for a player with many those most played, in order."""
    players = min(len(game.players), MAX_PLAYERS)
    room = min(max(MAX_LINES // players, 3), 9)
    lines = []
    for i in range(players):
        labels = game.actions[i]
        shown = np.arange(len(labels))
        if len(labels) > room:
            peak = np.max([profile[i] for profile in profiles], axis=0)
            top = np.argsort(-peak, kind="stable")[: room - 1]
            shown = np.sort(top[peak[top] >= min(VISIBLE, peak.max())])
        for a in shown.tolist():
            lines.append(Line(i, np.array([a]), labels[a], game.players[i] * int(a == shown[0])))
        if len(rest := np.delete(np.arange(len(labels)), shown)):
            lines.append(Line(i, rest, f"({len(rest):,} others)", ""))
    return lines


def heading(game: Game, source: str, page: Page, *, omit: Container[str] = ()) -> Iterator[str]:
    """The game's title, or else its file, and its parameters but for those to `omit`."""
    title = " ".join(game.title.split()) or ("Standard input" if source == "-" else source)
    values = ", ".join(
        f"{name} = {brief(float(value), 6)}"
        for name, value in game.parameters.items()
        if np.ndim(value) == 0 and name not in omit
    )
    return page.paragraph(f"{title} ({values})" if values else title)


def side_by_side(
    game: Game, columns: Sequence[tuple[str, Profile]], page: Page, *, decimals: int
) -> Iterator[str]:
    """Several profiles, each a column under its name."""
    lines = action_lines(game, [profile for _, profile in columns])
    rows = [
        [line.heading, line.label, *(f"{line.share(q):.{decimals}f}" for _, q in columns)]
        for line in lines
    ]
    return page.table([["Player", "Action", *(name for name, _ in columns)], *rows], labels=2)


def action_table(report: Report, page: Page) -> Iterator[str]:
    """Each action's probability, and what it earns against the others' play."""
    lines = action_lines(report.game, [report.profile])
    floors = negligible_payoffs(report.game, lines[-1].player + 1)
    single = [line for line in lines if len(line.actions) == 1]
    values = np.array([report.action_values[line.player][line.actions[0]] for line in single])
    values[np.abs(values) < floors[[line.player for line in single]]] = 0
    texts = iter(column(values))
    rows = [
        [
            line.heading,
            line.label,
            f"{line.share(report.profile):.4f}",
            next(texts) if len(line.actions) == 1 else "",
        ]
        for line in lines
    ]
    return page.table([["Player", "Action", "Probability", "Expected payoff"], *rows], labels=2)


def player_table(report: Report, page: Page, extra: Sequence[str] = ()) -> Iterator[str]:
    """The rationality report, with any `extra` measures of `Report` after the usual four."""
    players = min(len(report.game.players), MAX_PLAYERS)
    floors = negligible_payoffs(report.game, players)
    columns = [["Player", *report.game.players[:players]]]
    for measure in ("rationality", "entropy", "payoff", "regret", *extra):
        values = getattr(report, measure)[:players]
        if measure in ("payoff", "regret"):
            texts = column(np.where(np.abs(values) < floors, 0, values))
        elif measure == "rationality":
            texts = [brief(value) for value in values]
        else:
            texts = [f"{abs(value):.3f}" for value in values]
        columns.append([_HEADINGS[measure], *texts])
    yield from page.table(list(zip(*columns, strict=True)), labels=1)
    yield from players_left_out(report.game, page)


def players_left_out(game: Game, page: Page) -> Iterator[str]:
    """Says so if the tables stop short of the last player."""
    if len(game.players) > MAX_PLAYERS:
        yield from page.paragraph(
            f"These are the first {MAX_PLAYERS} of {len(game.players):,} players. "
            "JSON and CSV list them all."
        )
