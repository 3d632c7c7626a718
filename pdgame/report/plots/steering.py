"""The methods of steering, side by side."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pdgame.report.plots.style import COLOURS, GREY, MARKERS, grid, legend_below, text
from pdgame.report.views.steering import benchmarks
from pdgame.steering.options import METHODS
from pdgame.steering.result import Steering

_DASHES = {"offline optimum": ":", "best uniform": "-."}
_MOST_MARKED = 30
_MOST_IN_ORDER = 200


def steering_figure(result: Steering) -> Figure:
    """The objective at each round's decision, its shortfall, and the decisions."""
    figure, (values, gaps, decisions) = grid(3, result.model.title)
    histories = [result.history(run) for run in result.runs]
    floor = 1e-9 * (
        max(np.ptp(np.append(own[own == own], result.best)) for _, own in histories) or 1
    )
    key: dict[str, Artist] = {}
    for run, (rounds, objectives) in zip(result.runs, histories, strict=True):
        k = METHODS.index(run.method)
        key[run.method] = Line2D([], [], color=COLOURS[k], marker=MARKERS[k])
        for axes, line in (
            (values, objectives),
            (gaps, np.maximum(result.best - objectives, floor)),
        ):
            axes.plot(
                rounds, line, color=COLOURS[k], marker=MARKERS[k], markevery=[-1], zorder=5 - k
            )
    for name, benchmark in benchmarks(result).items():
        key[name] = values.axhline(benchmark.objective, color=GREY, ls=_DASHES[name], lw=1)
    values.set_ylabel(text(f"Steady state: {result.model.aim}", 44))
    gaps.set(yscale="log", ylabel="Shortfall from the best found")
    _round_axis(values)
    _round_axis(gaps)
    (_paths if len(result.decision) == 1 else _entries)(decisions, result)
    legend_below(figure, key)
    return figure


def _round_axis(axes: Axes) -> None:
    axes.set_xscale("symlog", linthresh=1, linscale=0.4)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("Round")
    axes.set_xlim(left=0)


def _paths(axes: Axes, result: Steering) -> None:
    for run in result.runs:
        k = METHODS.index(run.method)
        path = np.array([(iterate.round, iterate.decision[0]) for iterate in run.iterates])
        axes.plot(*path.T, color=COLOURS[k], marker=MARKERS[k], markevery=[-1], zorder=5 - k)
    for name, benchmark in benchmarks(result).items():
        axes.axhline(benchmark.decision[0], color=GREY, ls=_DASHES[name], lw=1)
    axes.set_ylabel(text(result.model.names[0], 40))
    _round_axis(axes)


def _entries(axes: Axes, result: Steering) -> None:
    size = len(result.decision)
    places, is_sorted = np.arange(1, size + 1), size > _MOST_IN_ORDER
    for run in result.runs:
        k, entries = METHODS.index(run.method), np.sort(run.decision) if is_sorted else run.decision
        form = MARKERS[k] if size <= _MOST_MARKED else "-"
        axes.plot(places, entries, form, color=COLOURS[k], zorder=5 - k)
    for name, benchmark in benchmarks(result).items():
        entries = np.sort(benchmark.decision) if is_sorted else benchmark.decision
        axes.step(places, entries, where="mid", color=GREY, ls=_DASHES[name], lw=1, zorder=6)
    axes.set(xlabel="Entries, from lowest to highest" if is_sorted else "Entry")
    axes.set_ylabel("Last decision")
    axes.locator_params(axis="x", integer=True, nbins=5)
    if size <= 4:
        axes.set_xticks(places, [text(name, 40 // size) for name in result.model.names])
        axes.set(xlabel="", xlim=(0.5, size + 0.5))
