"""A problem on the nodes of a grid, where a distribution is the logarithms of its masses."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import argument, quoted
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.mean_field.functions import check_finite
from pdgame.mean_field.problem import MeanFieldProblem
from pdgame.mean_field.result import Marginal, Snapshot
from pdgame.mean_field.variables import MAX_POINTS

MAX_RANGES = 3
MAX_AXES = 32
MAX_CELLS = 2_000_000
MAX_KERNEL_CELLS = 4_000
MAX_NUMBERS = 30_000_000  # Cells times variables and features.

# Along each range, by the number of ranges.
_POINTS, _KERNEL_POINTS = (0, 801, 201, 61), (0, 801, 41, 13)
_NO_MASS = -700.0  # The logarithm of a mass that counts for nothing, but can still grow.


class GridState(NamedTuple):
    logs: Floats
    masses: Floats
    features: Floats
    response: Floats  # Its logarithms.
    payoff: float
    kl: float
    value: float
    certificate: float


def misfit(problem: MeanFieldProblem) -> str | None:
    """Why the problem has no grid, if it has none."""
    if problem.network:
        return "a network's weights have no range"
    ranged = [variable for variable in problem.variables if not variable.labels]
    if unbounded := [variable.name for variable in ranged if not variable.has_range]:
        return f"{quoted(unbounded[0])} has no range"
    if len(ranged) > MAX_RANGES:
        return f"it has {len(ranged)} ranges, and a grid at most {MAX_RANGES}"
    if len(problem.variables) > MAX_AXES:
        return f"it has {len(problem.variables)} variables, and a grid at most {MAX_AXES}"
    sizes = [len(axis) for axis in _axes(problem)]
    most = MAX_KERNEL_CELLS if problem.kernel else MAX_CELLS
    most = min(most, MAX_NUMBERS // (len(sizes) + len(problem.features.names)))
    if (cells := math.prod(sizes)) > most:
        count = f"{cells:,}" if cells < 1e18 else "over 1e18"
        return f"it has {count} cells, and the limit for this problem is {most:,}"
    return None


def normalised(logs: Floats) -> Floats:
    return log_normalised(np.array([0, len(logs)]), logs)


class Grid:
    def __init__(self, problem: MeanFieldProblem, beta: float) -> None:
        self.problem, self.beta, self.axes = problem, beta, _axes(problem)
        cells = np.arange(math.prod(map(len, self.axes)))
        self._places = np.array(np.unravel_index(cells, [len(a) for a in self.axes]), np.int32)
        self.x = np.array([axis[row] for axis, row in zip(self.axes, self._places, strict=True)])
        potential = problem.potential.value(self.x) if problem.potential else np.zeros(len(cells))
        allowed = potential != np.inf  # The prior rules the other nodes out.
        if allowed.any() and not allowed.all():
            self.x, self._places = self.x[:, allowed], self._places[:, allowed]
            potential = potential[allowed]
        check_finite("the prior potential", potential, self.x, problem.names)
        rows = zip(problem.variables, self.axes, self._places, strict=True)
        volumes = sum(np.log(v.widths(len(axis)))[row] for v, axis, row in rows)
        self.prior = normalised(volumes - potential)
        self.own = problem.finite(problem.payoff, self.x)
        self.features = problem.finite_features(self.x)
        self.kernel = problem.kernel_matrix(self.x) if problem.kernel else None

    def start(self) -> Floats:
        logs = normalised(self.prior + np.log(self.problem.start_weights(self.x)))
        return np.where(np.isfinite(logs), logs, self.prior + _NO_MASS)

    def carried(self, other: "Grid", logs: Floats) -> Floats:
        """A distribution on another grid of this problem, interpolated on to this one."""
        tilts = logs - other.prior
        table = np.full([len(axis) for axis in other.axes], tilts @ np.exp(logs))
        table[tuple(other._places)] = tilts
        for k, (old, new) in enumerate(zip(other.axes, self.axes, strict=True)):
            if len(old) != len(new):
                place = np.linspace(0, len(old) - 1, len(new))
                left = np.minimum(place.astype(int), len(old) - 2)
                rows, share = np.moveaxis(table, k, -1), place - left
                rows = (1 - share) * rows[..., left] + share * rows[..., left + 1]
                table = np.moveaxis(rows, -1, k)
        return normalised(self.prior + table[tuple(self._places)])

    def state(self, logs: Floats) -> GridState:
        masses = np.exp(logs)
        means = self.features @ masses
        shared, prices = self.problem.shared(means)
        payoff, margin = shared + self.own @ masses, self.own + prices @ self.features
        if self.kernel is not None:
            met = self.kernel @ masses
            payoff, margin = payoff + met @ masses / 2, margin + met
        response = normalised(self.beta * (margin - margin.max()) + self.prior)
        kl = _divergence(logs, masses, self.prior)
        value, certificate = payoff - kl / self.beta, _divergence(logs, masses, response)
        return GridState(
            logs, masses, means, response, float(payoff), kl, float(value), certificate / self.beta
        )

    def snapshot(self, state: GridState, step: int, time: float) -> Snapshot:
        numeric = [variable.is_numeric for variable in self.problem.variables]
        mean = np.where(numeric, self.x @ state.masses, np.nan)
        variance = (self.x - mean[:, None]) ** 2 @ state.masses
        numbers = state.value, state.kl, state.certificate
        return Snapshot(step, time, state.payoff, mean, variance, state.features, *numbers)

    def marginals(self, state: GridState) -> list[Marginal]:
        rows = zip(self.axes, self._places, strict=True)
        return [
            Marginal(axis, np.asarray(np.bincount(row, state.masses, len(axis)), np.float64))
            for axis, row in rows
        ]

    def edge_mass(self, state: GridState) -> float:
        """The mass at the ends of ranges that stand for the whole line."""
        on_edge = np.zeros(len(state.masses), bool)
        for variable, row in zip(self.problem.variables, self.x, strict=True):
            if variable.has_range and not variable.bounded:
                on_edge |= (row == variable.low) | (row == variable.high)
        return float(state.masses[on_edge].sum())


def rescaled(problem: MeanFieldProblem, factor: float) -> MeanFieldProblem:
    """The problem with so many times the intervals along each range, as far as one can have."""
    variables = [
        replace(v, points=min(max(int(factor * (len(axis) - 1)) + 1, 2), MAX_POINTS))
        if v.has_range
        else v
        for v, axis in zip(problem.variables, _axes(problem), strict=True)
    ]
    return replace(problem, variables=tuple(variables))


def check_fits(problem: MeanFieldProblem) -> None:
    if reason := misfit(problem):
        remedy = f"Use {argument('method', 'particles')}"
        if any(variable.labels for variable in problem.variables):
            remedy = "Make it smaller: a list of values needs a grid"
        raise InputError(f"the problem does not fit on a grid: {reason}. {remedy}.")


def _axes(problem: MeanFieldProblem) -> list[Floats]:
    ranges = sum(variable.has_range for variable in problem.variables)
    points = (_KERNEL_POINTS if problem.kernel else _POINTS)[ranges]
    return [variable.nodes(points) for variable in problem.variables]


def _divergence(logs: Floats, masses: Floats, other: Floats) -> float:
    """KL, as a sum of terms that are each at least 0, so that a tiny one keeps its digits."""
    gaps = other - logs
    surplus = masses * np.expm1(np.minimum(gaps, 1))
    far = gaps > 1
    surplus[far] = np.exp(other[far]) - masses[far]
    return max(float((surplus - masses * gaps).sum()), 0.0)
