"""Which few numbers stand for a profile in a picture, however large the game is."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.game.game import Game
from pdgame.report.equilibria.play import Line, player_lines
from pdgame.report.equilibria.summary import Pool
from pdgame.report.layout.text import shorten

MAX_PANELS = 6  # More players than this are pooled.
MAX_LINES = 6


@dataclass(frozen=True, slots=True, eq=False)
class Panel:
    """The lines drawn for one player, or for all players as one."""

    name: str  # Empty if there is nobody to tell it from.
    labels: Sequence[str]
    part: slice | Pool
    lines: list[Line]

    def play(self, flat: Floats) -> Floats:
        """The probability, or the share of players, on each of `labels`."""
        return _play(self.part, flat)

    def values(self, flats: Iterable[Floats]) -> Floats:
        """A row for each profile, and a column for each line."""
        weights = np.array([line.weights for line in self.lines])
        return np.array([weights @ self.play(flat) for flat in flats]).reshape(-1, len(weights))

    @property
    def limits(self) -> tuple[float, float]:
        """The vertical range, with room for a marker at either end."""
        first = self.lines[0]
        low, high = (first.weights.min(), first.weights.max()) if first.is_mean else (0, 1)
        return low - 0.05 * (high - low), high + 0.05 * (high - low)

    def heading(self, line: Line | None = None) -> str:
        """What the vertical axis measures: one line, or else any action."""
        pooled = isinstance(self.part, Pool)
        if line is None:
            what = "share of players" if pooled else "probability"
        elif line.is_mean:
            what = "mean action"
        else:
            label = shorten(line.label, 16)
            what = f"share on {label}" if pooled else f"P({label})"
        return f"{shorten(self.name, 14)}: {what}" if self.name else what[0].upper() + what[1:]


def panels_of(game: Game, flats: Sequence[Floats]) -> list[Panel]:
    """The panels that best show these profiles."""
    parts: list[tuple[str, Sequence[str], slice | Pool]]
    if len(game.players) > MAX_PANELS:
        pool = Pool.of(game)
        parts = [("", pool.labels, pool)]
    else:
        first = game.payoffs.first
        names = [f"Player {name}" if name.isdigit() else name for name in game.players]
        names = names if len(names) > 1 else [""]
        parts = [(n, game.actions[i], slice(first[i], first[i + 1])) for i, n in enumerate(names)]
    panels = []
    for name, labels, part in parts:
        peak = reduce(np.maximum, (_play(part, flat) for flat in flats))
        lines = list(player_lines(0, labels, peak, MAX_LINES))
        if lines[-1].is_mean:
            lines = lines[-1:]
        elif len(labels) == 2:  # The second would only mirror the first.
            lines = lines[:1]
        panels.append(Panel(name, labels, part, lines))
    return panels


def _play(part: slice | Pool, flat: Floats) -> Floats:
    return flat[part] if isinstance(part, slice) else np.bincount(part.kinds, flat) / part.players
