"""The course of a search: its best value against the evaluations spent."""

import numpy as np
from matplotlib.figure import Figure

from pdgame.optimization.optimum import Optimum
from pdgame.report.plots.style import COLOURS, grid, legend_below


def optimum_figure(result: Optimum) -> Figure:
    """Under noise, the answer's estimated value stands beside the luckiest one seen."""
    figure, (axes,) = grid(1, result.problem.title)
    counts, values = np.array([*result.history, (result.evaluations, result.history[-1][1])]).T
    (seen,) = axes.step(counts, values, where="post", color=COLOURS[0])
    extreme = "Lowest" if result.problem.sign > 0 else "Highest"
    axes.set(xlabel="Evaluations", ylabel=f"{extreme} value so far")
    axes.set_xlim(left=0)
    if result.repeats:
        mark = axes.axhline(result.best_value, color=COLOURS[1], linestyle="--")
        legend_below(figure, {"one noisy evaluation": seen, "estimate at the answer": mark})
    elif values.min() > 0 and values.max() > 1000 * values.min():
        axes.set_yscale("log")
    return figure
