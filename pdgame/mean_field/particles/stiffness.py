"""How sharply the response reacts, which limits the steps that are stable."""

from collections.abc import Callable

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.mean_field.options import MeanFieldRun
from pdgame.mean_field.particles.langevin import Boundary
from pdgame.mean_field.particles.response import Density, response_to

_SAMPLE, _ITERATIONS = 200, 8


def feedback(run: MeanFieldRun, x: Floats, s: Floats) -> float:
    """The dominant eigenvalue of −β ∇²G Cov, where `x` samples the response and the means are `s`.

    If it is positive, it is κ − 1. If it is negative, G is not concave.
    """
    problem, x = run.problem, x[:, :_SAMPLE]
    count = x.shape[1]
    features = problem.features.values(x)
    features = features - features.mean(axis=1, keepdims=True)
    kernel = problem.kernel_matrix(x) if problem.kernel else None
    prices = problem.shared(s)[1]

    def reaction(change: Floats) -> Floats:
        change = change - change.mean()
        margin = (
            (problem.shared(s + 1e-3 * features @ change / count)[1] - prices) @ features / 1e-3
        )
        if kernel is not None:
            margin = margin + kernel @ change / count
        return np.asarray(-run.beta * (margin - margin.mean()))

    return _dominant(reaction, run.rng.standard_normal((count,)))


def joint_curvature(run: MeanFieldRun, x: Floats, spread: Floats) -> float:
    """How sharply the drift reacts when all the particles move together, in units of `spread`."""
    boundary, drift = Boundary(run.problem), response_to(run.problem, run.beta, x)(x)[1]

    def reaction(change: Floats) -> Floats:
        moved = boundary.reflected(x + 1e-2 * spread * change)
        return np.asarray((drift - response_to(run.problem, run.beta, moved)(x)[1]) * spread / 1e-2)

    return abs(_dominant(reaction, 1 + run.rng.standard_normal(x.shape)))


def _dominant(linear: Callable[[Floats], Floats], vector: Floats) -> float:
    """The eigenvalue of largest size, by power iteration. What is not finite counts as 0."""
    for _ in range(_ITERATIONS):
        unit = vector / np.sqrt(np.mean(vector**2))
        vector = np.nan_to_num(linear(unit), posinf=0, neginf=0)
        if not vector.any():
            return 0.0
    return float(np.copysign(np.sqrt(np.mean(vector**2)), np.vdot(unit, vector)))


def curvatures(run: MeanFieldRun, density: Density, x: Floats, spread: Floats) -> Floats:
    """For each variable, the typical change of its drift over random moves of the size `spread`.

    For a normal density it is the precision P.
    """
    moved = Boundary(run.problem).reflected(x + spread * run.rng.standard_normal(x.shape))
    change = np.nan_to_num(density(moved)[1] - density(x)[1], posinf=0, neginf=0)
    return np.asarray(np.sqrt(np.mean(change**2, axis=1) / np.mean((moved - x) ** 2, axis=1)))


def has_jump(density: Density, x: Floats) -> bool:
    """Whether the density changes, between some of the points, by more than its gradient tells."""
    one, other = np.split(x[:, : min(x.shape[1] // 2, 50) * 2], 2, axis=1)
    for _ in range(20):
        middle = (one + other) / 2
        (a, da), (b, db), (c, dc) = density(one), density(middle), density(other)
        left = np.abs(b - a - ((da + db) * (middle - one)).sum(axis=0) / 2)
        right = np.abs(c - b - ((db + dc) * (other - middle)).sum(axis=0) / 2)
        one, other = np.where(left > right, one, middle), np.where(left > right, middle, other)
    return bool((np.maximum(left, right) > 0.05 + 1e-9 * np.abs(b)).any())
