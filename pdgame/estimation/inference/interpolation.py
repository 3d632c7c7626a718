"""Play near an estimate, interpolated between equilibria that all draws of a bootstrap share."""

from dataclasses import dataclass, field, fields
from functools import partial
from itertools import product

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.estimation.model import FitPoint, Model

MOST_DIMENSIONS = 3  # A cell needs 4 nodes along each.
MOST_INTERPOLATED_ACTIONS = 10_000

_SPACING = 0.06  # Of a large change in θ.
_ROUGHEST = 2e-3  # A third difference in probability. The error is about a hundredth of it.
_MOST_HALVINGS = 4
_OFFSETS = np.arange(-1, 3)
_CUBIC = np.linalg.inv(np.vander(_OFFSETS))


@dataclass(frozen=True, eq=False)
class Lattice(Model):
    """A model that solves only at the nodes of a lattice, and where cubics would not do."""

    centre: Floats
    spacing: Floats
    _nodes: dict[tuple[int, ...], Floats] = field(default_factory=dict)
    _cells: dict[tuple[int, ...], Floats | None] = field(default_factory=dict)

    @classmethod
    def around(cls, model: Model, estimate: FitPoint) -> Model:
        """The model itself, where a lattice would not pay."""
        centre = estimate.theta
        is_large = model.choices.first[-1] > MOST_INTERPOLATED_ACTIONS
        if not model.predictor.is_costly or is_large or len(centre) > MOST_DIMENSIONS:
            return model
        given = {own.name: getattr(model, own.name) for own in fields(Model)}
        spaced, spacing = partial(cls, **given, centre=centre), _SPACING * model.sizes(centre)
        # Play without segments is dearest, so a finer lattice still costs less than none.
        for halvings in range(0 if model.predictor.has_segments else _MOST_HALVINGS):
            lattice = spaced(spacing=spacing / 2**halvings)
            lattice.point(centre, estimate.y)
            if all(cell is not None for cell in lattice._cells.values()):
                return spaced(spacing=spacing / 2 ** (halvings + 1))  # For rougher cells nearby.
        return spaced(spacing=spacing)

    def point(self, theta: Floats, start: Floats | None = None) -> FitPoint:
        # The estimate is in the middle of a cell, so that no derivative there straddles two.
        corner, shares = np.divmod((theta - self.centre) / self.spacing + 0.5, 1)
        cell = tuple(corner.astype(np.int64).tolist())
        if cell not in self._cells:
            self._cells[cell] = self._fill(cell, start)
        if (y := self._cells[cell]) is None:
            return super().point(theta, start)
        for weights in np.vander(shares, 4) @ _CUBIC:
            y = np.tensordot(weights, y, 1)
        return self.scored(theta, [log_normalised(self.choices.first, y)])

    def _fill(self, cell: tuple[int, ...], start: Floats | None) -> Floats | None:
        nodes = list(product(*((k + _OFFSETS).tolist() for k in cell)))
        try:
            for node in nodes:
                if node not in self._nodes:
                    theta = self.centre + (np.array(node) - 0.5) * self.spacing
                    self._nodes[node] = super().point(theta, start).y
        except (ConvergenceError, InputError):
            return None
        y = np.reshape([self._nodes[node] for node in nodes], (*[4] * len(cell), -1))
        weights = np.exp(y.reshape(len(nodes), -1).max(axis=0))
        roughness = max(np.abs(np.diff(y, 3, axis) * weights).max() for axis in range(len(cell)))
        return y if roughness <= _ROUGHEST else None
