"""Play over the rounds, and how its regrets and gaps fall."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pdgame.learning.result import Learning
from pdgame.report.plots.equilibria.panels import Panel, panels_of
from pdgame.report.plots.equilibria.titles import titled
from pdgame.report.plots.style import (
    COLOURS,
    GREY,
    grid,
    legend_above,
    legend_below,
    log_axis,
    text,
)
from pdgame.report.views.learning import FIGURES, VERDICTS, rule_text

_MOST_RUNS = 20


def learning_figure(result: Learning) -> Figure:
    """The first run's play, and the diagnostics of several."""
    history = result.runs[0].history
    panels = panels_of(result.game, [history.strategies.max(axis=0)])
    title = titled(result.game.title, [rule_text(result)])
    figure, (*cells, last) = grid(len(panels) + 1, f"{title}: {VERDICTS[result.verdict]}")
    for axes, panel in zip(cells, panels, strict=True):
        _play(axes, panel, result)
    _diagnostics(last, result)
    key: dict[str, Artist] = {
        "strategy in the round": Line2D([], [], color=GREY, lw=0.6, alpha=0.5),
        "mean so far": Line2D([], [], color=GREY),
    }
    if result.runs[0].logit:
        key["logit equilibrium"] = Line2D([], [], color=GREY, ls=":")
    legend_below(figure, key)
    return figure


def _play(axes: Axes, panel: Panel, result: Learning) -> None:
    run, handles = result.runs[0], []
    rounds, values = run.history.column("round"), panel.values(run.history.strategies)
    means = panel.values(run.history.means)
    for k in range(len(panel.lines)):
        axes.plot(rounds, values[:, k], color=COLOURS[k], lw=0.6, alpha=0.35)
        handles += axes.plot(rounds, means[:, k], color=COLOURS[k], zorder=3)
        if run.logit:
            axes.axhline(panel.values([run.logit.profile.flat])[0, k], color=GREY, ls=":", zorder=4)
    is_single = len(panel.lines) == 1
    axes.set(xlabel="Round", ylim=panel.limits, xlim=(0, rounds[-1]))
    axes.set_ylabel(text(panel.heading(panel.lines[0] if is_single else None), 40))
    axes.locator_params(axis="x", nbins=4)
    if not is_single:
        legend_above(axes, handles, [line.label for line in panel.lines])


def _diagnostics(axes: Axes, result: Learning) -> None:
    runs, floor = result.runs[:_MOST_RUNS], 10 ** np.floor(np.log10(result.ranges.max()) - 3)
    handles: list[Artist] = []
    for k, name in enumerate(FIGURES):
        for run in runs:  # The later figures are drawn thinner, as they often lie on the earlier.
            rounds, values = (
                run.history.column("round"),
                np.maximum(run.history.column(name), 0),
            )
            width = 2.2 - 0.5 * k if len(runs) == 1 else 0.7
            lines = axes.plot(rounds, values, color=COLOURS[k], lw=width, alpha=len(runs) ** -0.2)
        handles += lines
    log_axis(axes)
    axes.set(xlabel="Round", ylabel="Payoff forgone so far")
    axes.set_yscale("symlog", linthresh=floor)
    axes.set_ylim(bottom=-floor / 10)
    legend_above(axes, handles, ["external", "internal", "CE gap", "Nash gap"])
