"""Importance sampling, from a fixed proposal or from one that learns the marginals."""

import math

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import ConvergenceError
from pdgame.equilibrium.boltzmann import log_sum, softmax
from pdgame.sampling.products import distributions as products
from pdgame.sampling.products.distributions import ProductMixture
from pdgame.sampling.result import Draws, Estimates
from pdgame.sampling.target import Target

LEAST_ESS_SHARE = 0.05
_ROUNDS = 10


def importance(
    target: Target, proposal: ProductMixture, draws: int, rng: np.random.Generator
) -> Estimates:
    """Weight independent draws from the proposal."""
    points, energies, log_chances = target.room_for(draws), np.empty(draws), np.empty(draws)
    for part in target.chunks(draws, "while drawing"):
        points[part] = drawn = proposal.draw(part.stop - part.start, rng)
        energies[part], log_chances[part] = target.energies(drawn), proposal.log_chances(drawn)
    return _weighted("importance", target, points, energies, log_chances)


def fit_marginals(target: Target, draws: int, rng: np.random.Generator) -> Estimates:
    """Minimise KL(p‖q) in rounds. Each weights all draws so far against all proposals so far."""
    first, q = target.first, products.uniform(target.first)
    points, energies, log_chances = target.room_for(draws), np.empty(draws), np.empty(draws)
    ends = np.linspace(0, draws, _ROUNDS + 1).astype(np.int64)
    proposals = []
    for number in range(1, _ROUNDS + 1):
        stage, start, stop = f"in round {number} of {_ROUNDS}", ends[number - 1], ends[number]
        proposals.append(products.widened(first, q))
        for part in target.chunks(stop - start, stage):
            drawn = products.draw(first, proposals[-1], part.stop - part.start, rng)
            points[start:][part], energies[start:][part] = drawn, target.energies(drawn)
        pooled = ProductMixture(first, np.array(proposals), np.diff(ends)[:number] / stop)
        for part in target.chunks(stop, stage):
            log_chances[part] = pooled.log_chances(points[part])
        if number == _ROUNDS or np.isfinite(energies[:stop]).any():
            fit = _weighted("marginals", target, points[:stop], energies[:stop], log_chances[:stop])
            q = fit.flat_marginals
    return fit


def _weighted(
    method: str, target: Target, points: Ints, energies: Floats, log_chances: Floats
) -> Estimates:
    draws, allowed = len(points), np.isfinite(energies)
    if not allowed.any():
        raise ConvergenceError(
            f"none of {draws:,} draws has a finite energy and meets the constraints. "
            "Ask for more draws, or use the exact method."
        )
    logs = target.log_weights(energies) - log_chances
    weights = softmax(logs)
    squares = float(weights @ weights)
    mean = float(weights[allowed] @ energies[allowed])
    marginals, square_sums = np.zeros((2, target.first[-1]))
    for part in target.chunks(draws, "while weighing"):
        marginals += products.tally(target.first, points[part], weights[part, None])
        square_sums += products.tally(target.first, points[part], weights[part, None] ** 2)
    variances = square_sums * (1 - 2 * marginals) + squares * marginals**2
    with np.errstate(invalid="ignore"):  # There is no mean until some draw has weight.
        trace = np.cumsum(weights * np.where(allowed, energies, 0.0)) / np.cumsum(weights)
    warning = (
        f"The {draws:,} draws are worth only {1 / squares:,.0f}, as the proposal fits "
        "the distribution poorly."
    )
    return Estimates(
        method=method,
        log_z=float(log_sum(logs)) - math.log(draws),
        log_z_std_error=math.sqrt(max(squares - 1 / draws, 0.0)),
        mean_energy=mean,
        mean_energy_std_error=float(np.linalg.norm(weights[allowed] * (energies[allowed] - mean))),
        flat_marginals=marginals,
        flat_std_errors=np.sqrt(np.maximum(variances, 0.0)),
        draws=draws,
        ess=1 / squares,
        trace=trace[None],
        kept=Draws(points, energies, weights),
        warnings=(warning,) if 1 / squares < LEAST_ESS_SHARE * draws else (),
    )
