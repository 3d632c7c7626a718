"""One equilibrium as bars, for players who set their own β and so have no path to draw."""

import numpy as np
from matplotlib.figure import Figure

from pdgame.equilibrium.result import Equilibrium
from pdgame.report.layout.numbers import brief
from pdgame.report.plots import style
from pdgame.report.plots.equilibria.panels import MAX_PANELS
from pdgame.report.plots.equilibria.titles import title_of

MOST_TICKS = 7


def bars_figure(result: Equilibrium) -> Figure:
    """A panel for each player, with the β that it chose."""
    game = result.game
    count, title = min(len(game.players), MAX_PANELS), title_of(game)
    if count < len(game.players):
        title = f"{title} [the first {count} of {len(game.players):,} players]".strip()
    figure, cells = style.grid(count, title)
    for player, axes in enumerate(cells[:count]):
        labels, beta = game.actions[player], result.betas[player]
        axes.bar(range(len(labels)), result.profile[player], color=style.COLOURS[0])
        ticks = range(0, len(labels), -(-len(labels) // MOST_TICKS))
        axes.set_xticks(ticks, [style.text(labels[k], 10) for k in ticks])
        own = "whose β is undefined" if np.isnan(beta) else f"at β = {brief(beta)}"
        axes.set(xlabel=f"{style.text(game.players[player], 24)}, {own}", ylabel="Probability")
        axes.set_ylim(0, 1 if len(labels) <= MOST_TICKS else None)
    return figure
