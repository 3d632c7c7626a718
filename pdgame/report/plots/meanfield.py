"""The distribution as it evolves, how play converges, and a network's fit."""

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from pdgame.mean_field.network import Network
from pdgame.mean_field.result import Frame, MeanField
from pdgame.report.layout.numbers import brief
from pdgame.report.plots.equilibria.titles import equation, titled
from pdgame.report.plots.style import COLOURS, GREY, SHADES, grid, legend_above, legend_below, text

_MOST_VARIABLES, _MOST_FRAMES, _MOST_LABELS = 3, 6, 12


def meanfield_figure(result: MeanField) -> Figure:
    """The first few variables. A network's last panels are its error and its fit."""
    problem, frames = result.problem, _frames(result)
    shown = min(len(problem.names), 2 if problem.network else _MOST_VARIABLES)
    title = titled(problem.title, [equation("β", result.beta)])
    figure, panels = grid(shown + (2 if problem.network else 1), title)
    shades = colormaps[SHADES](np.linspace(0, 0.9, len(frames)))[::-1]
    lines = [
        Line2D([], [], color=shade, lw=2 if frame is frames[-1] else 1)
        for frame, shade in zip(frames, shades, strict=True)
    ]
    for index in range(shown):
        _evolution(panels[index], result, index, frames, lines)
    if problem.network:
        _training(panels[-2], result)
        _fit(panels[-1], result, problem.network)
    elif result.method == "grid":
        _convergence(panels[-1], result)
    else:
        panels[-1].plot(*np.transpose([(m.time, m.payoff) for m in result.history]), c=COLOURS[0])
        panels[-1].set(xlabel="Time of play", ylabel="Payoff G")
    key: dict[str, Artist] = {
        f"time {brief(frame.time, 3)}": line for frame, line in zip(frames, lines, strict=True)
    }
    legend_below(figure, key)
    return figure


def _frames(result: MeanField) -> list[Frame]:
    """The start, the answer, and the frames between in which most happens."""
    first, *between, last = result.frames if len(result.frames) > 1 else [*result.frames] * 2
    end = min(last.time, 6.0)  # By then, all but exp(−6) of the start has been replaced.
    between = [frame for frame in between if frame.time < 0.7 * end][2 - _MOST_FRAMES :]
    return [last] if first is last else [first, *between, last]


def _evolution(
    axes: Axes, result: MeanField, index: int, frames: list[Frame], lines: list[Line2D]
) -> None:
    variable, ends = result.problem.variables[index], []
    for frame, line in zip(frames, lines, strict=True):
        places, masses = frame.marginals[index]
        order = np.argsort(places)
        heights = masses if variable.labels else result.densities(index, frame.marginals[index])
        is_few = 0 < len(variable.labels) <= 40
        axes.plot(
            places[order], heights[order], color=line.get_color(), lw=line.get_linewidth(),
            marker="o" if is_few else "",
        )  # fmt: skip
        ends += [*places[masses > 5e-3 * masses.max()]]
    axes.set_xlabel(text(variable.name, 40))
    axes.set_ylabel("Probability" if variable.labels else "Density")
    if result.method == "no-pool":
        axes.set_ylabel("Density of the chains")
    axes.set_ylim(bottom=0)
    if 0 < len(variable.labels) <= _MOST_LABELS:
        axes.set_xticks(places, [text(label, 48 // len(places)) for label in variable.labels])
    elif min(ends) < max(ends):
        axes.set_xlim(min(ends), max(ends))


def _convergence(axes: Axes, result: MeanField) -> None:
    times, values, certificates = np.transpose(
        [(m.time, m.value, m.certificate) for m in result.history]
    )
    curves = {"certificate": certificates, "value still to gain": values[-1] - values}
    if (bounds := result.bounds) is not None:
        curves["bound"] = bounds
    handles: list[Artist] = []
    for (name, curve), colour in zip(curves.items(), COLOURS, strict=False):
        style = {"certificate": "-", "bound": ":"}.get(name, "--")
        marker = "o" if len(times) < 4 else ""
        shown = np.where(curve > 0, curve, np.nan)
        handles += axes.plot(times, shown, color=colour, ls=style, marker=marker)
    if (certificates > 0).any():
        axes.set_yscale("log")
    axes.set(xlabel="Time of play", ylabel="Distance from the end, in payoff")
    legend_above(axes, handles, list(curves))


def _training(axes: Axes, result: MeanField) -> None:
    network = result.problem.network
    assert network
    errors = [network.rmse(snapshot.features) for snapshot in result.history]
    axes.plot([snapshot.time for snapshot in result.history], errors, color=COLOURS[0])
    axes.set(xlabel="Time of play", ylabel="RMSE")
    axes.set_ylim(bottom=0)


def _fit(axes: Axes, result: MeanField, network: Network) -> None:
    fitted, name = network.in_units(result.history[-1].features), network.target_name
    size = 12 if len(fitted) < 200 else 3
    if len(network.input_names) > 1:
        axes.scatter(network.targets, fitted, size, color=COLOURS[0], linewidths=0)
        middle = float(network.targets.mean())
        axes.axline((middle, middle), slope=1, color=GREY, lw=0.8)
        axes.set(xlabel=text(name, 40), ylabel="Prediction")
        return
    z = network.inputs[:, 0]
    data = axes.scatter(z, network.targets, size, color=GREY, linewidths=0)
    if result.points is None:
        z, fitted = np.sort(z), fitted[np.argsort(z)]
    else:
        z = np.linspace(z.min(), z.max(), 200)
        fitted = result.predict(z)
    (curve,) = axes.plot(z, fitted, color=COLOURS[1])
    axes.set(xlabel=text(network.input_names[0], 40), ylabel=text(name, 40))
    legend_above(axes, [data, curve], ["data", "network"])
