"""Results as pictures. matplotlib is imported only when one is drawn."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pdgame.formats.text import FilePath, replacing
from pdgame.report.plots.files import format_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pdgame.collectives.optimum import Optimum
    from pdgame.collectives.sampling.result import Sample
    from pdgame.equilibrium.branches import Diagram
    from pdgame.equilibrium.result import Equilibrium
    from pdgame.estimation.result import Fit
    from pdgame.learning.result import Learning


def plot(
    result: "Equilibrium | Sequence[Equilibrium] | Diagram | Fit | Learning | Optimum | Sample",
    path: FilePath | None = None,
) -> "Figure":
    """Draw the result of `solve`, `sweep`, `branches`, `fit`, `learn`, `optimize` or `sample`.

    With `path`, also save it, as the PNG, SVG or PDF that the extension names.
    """
    from pdgame.report.plots.figures import figure_of
    from pdgame.report.plots.style import encoded, house_style

    form = "" if path is None else format_of(path)
    with house_style():
        figure = figure_of(result)
        if path is not None:
            with replacing(path) as stream:
                stream.buffer.write(encoded(figure, form))
    return figure
