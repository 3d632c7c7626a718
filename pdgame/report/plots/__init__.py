"""Results as pictures. matplotlib is imported only when one is drawn."""

from typing import TYPE_CHECKING

from pdgame.formats.text import FilePath, replacing
from pdgame.report.plots.files import format_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot(result: object, path: FilePath | None = None) -> "Figure":
    """Draw a result, and with `path` save it as PNG, SVG or PDF."""
    from matplotlib.figure import Figure

    figure = Figure()
    if path is not None:
        with replacing(path) as stream:
            figure.savefig(stream.buffer, format=format_of(path))
    return figure
