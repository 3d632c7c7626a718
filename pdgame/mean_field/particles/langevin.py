"""Langevin chains: x ← x + τ ∇ log density + √(2τ) ξ, plain or with a Metropolis test."""

import math

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.mean_field.options import MeanFieldRun
from pdgame.mean_field.particles.response import Density, prior_density
from pdgame.mean_field.problem import MeanFieldProblem

_ACCEPTANCE = 0.6  # Near the rate at which such chains mix fastest.
_LONGEST_DRIFT = 4.0  # In units of the noise. A steep tail would otherwise reject every move.
_MOVES_PER_DIFFERENCE = 3
_PRIOR_CHAINS, _PRIOR_ROUNDS, _PRIOR_BATCHES = 1000, 40, 10


class Boundary:
    """The ends of the variables' ranges."""

    def __init__(self, problem: MeanFieldProblem) -> None:
        self.low = np.array([[variable.low] for variable in problem.variables])
        self.high = np.array([[variable.high] for variable in problem.variables])
        self.ranged = np.flatnonzero(np.isfinite(self.low))

    def reflected(self, x: Floats) -> Floats:
        """The points, folded back into their ranges in place."""
        for i in self.ranged:
            low, high, row = self.low[i, 0], self.high[i, 0], x[i]
            if (out := (row < low) | (row > high)).any():
                row[out] = high - np.abs((row[out] - low) % (2 * (high - low)) - (high - low))
        return x


def plain_step(
    x: Floats, drift: Floats, step: float | Floats, boundary: Boundary, rng: np.random.Generator
) -> Floats:
    return boundary.reflected(x + step * drift + np.sqrt(2 * step) * rng.standard_normal(x.shape))


class PlainChains:
    """The user's τ and no test, so that a normal variance comes out 1/(1 − τP/2) times too big."""

    acceptance: float | None = None

    def __init__(self, run: MeanFieldRun, x: Floats, step: float) -> None:
        self.x, self._step, self._boundary, self._rng = x, step, Boundary(run.problem), run.rng

    def advance(self, density: Density, steps: int) -> None:
        for _ in range(steps):
            self.x = plain_step(self.x, density(self.x)[1], self._step, self._boundary, self._rng)


class MetropolisChains:
    """Each variable's τ is a tuned share of its variance. The test removes the step's bias."""

    def __init__(self, run: MeanFieldRun, x: Floats) -> None:
        self.x, self._first, self._boundary, self._rng = x.copy(), x, Boundary(run.problem), run.rng
        self._variance = x.var(axis=1, keepdims=True)
        self._share, self._moves = 0.5 / len(x) ** (1 / 3), 0
        self.acceptance: float | None = None

    def advance(self, density: Density, steps: int) -> None:
        self._logs, self._drift = map(np.array, density(self.x))
        rate = sum(self._langevin_move(density) for _ in range(steps)) / steps
        self._moves += steps
        if self._moves >= _MOVES_PER_DIFFERENCE:
            self._moves = 0
            self._difference_move(density)
        self._share *= math.exp(rate - _ACCEPTANCE)
        self._variance += 0.3 * (self.x.var(axis=1, keepdims=True) - self._variance)
        self.acceptance = rate if self.acceptance is None else 0.9 * self.acceptance + 0.1 * rate

    def _langevin_move(self, density: Density) -> float:
        spread = np.sqrt(2 * self._share * self._variance)
        noise = self._rng.standard_normal(self.x.shape)
        move = noise + np.clip(spread * self._drift / 2, -_LONGEST_DRIFT, _LONGEST_DRIFT)
        proposed = self.x + spread * move
        logs, drift = self._inside(density, proposed)
        back = move + np.clip(spread * drift / 2, -_LONGEST_DRIFT, _LONGEST_DRIFT)
        return self._test(proposed, logs, drift, (noise**2 - back**2).sum(axis=0) / 2)

    def _difference_move(self, density: Density) -> None:
        """Propose the difference of two points, which can cross a valley between modes."""
        source = self.x if self._rng.random() < 0.5 else self._first
        one, other = self._rng.integers(source.shape[1], size=(2, self.x.shape[1]))
        proposed = self.x + source[:, one] - source[:, other]
        self._test(proposed, *self._inside(density, proposed), 0.0)

    def _inside(self, density: Density, x: Floats) -> tuple[Floats, Floats]:
        """The density, which is never asked about a point outside the ranges."""
        if not len(self._boundary.ranged):
            return density(x)
        inside = ((x >= self._boundary.low) & (x <= self._boundary.high)).all(axis=0)
        logs, drift = density(np.where(inside, x, self.x))
        return np.where(inside, logs, -np.inf), drift

    def _test(self, x: Floats, logs: Floats, drift: Floats, bias: Floats | float) -> float:
        taken = logs - self._logs + bias > -self._rng.standard_exponential(len(logs))
        for kept, new in (self.x, x), (self._logs, logs), (self._drift, drift):
            np.copyto(kept, new, where=taken)
        return np.count_nonzero(taken) / len(taken)


def prior_draws(run: MeanFieldRun, count: int) -> Floats:
    """Points from the prior. Unless it is a network's, those past 10,000 are repeats."""
    problem, rng = run.problem, run.rng
    if problem.network:
        return problem.network.spreads[:, None] * rng.standard_normal((len(problem.names), count))
    boundary, x = Boundary(problem), rng.standard_normal((len(problem.names), _PRIOR_CHAINS))
    for i in boundary.ranged:
        x[i] = rng.uniform(boundary.low[i], boundary.high[i], _PRIOR_CHAINS)
    allowed = prior_density(problem, x)[0] != -np.inf
    x = x[:, rng.choice(np.flatnonzero(allowed), _PRIOR_CHAINS)] if allowed.any() else x
    problem.finite(problem.potential, x)
    problem.check_gradients(x[:, :100])
    chains = MetropolisChains(run, x)
    for _ in range(_PRIOR_ROUNDS):
        mean, spread = chains.x.mean(axis=1), chains.x.std(axis=1)
        for _ in range(8):
            run.deadline.check("before the first step")
            chains.advance(lambda x: prior_density(problem, x), 3)
        moved = np.abs(chains.x.mean(axis=1) - mean) + np.abs(chains.x.std(axis=1) - spread)
        if (moved < 0.25 * spread).all():
            break
    else:
        raise InputError(
            "draws from the prior do not settle. The prior_potential must grow in every "
            "direction, as x**2/2 does, or each variable needs a range."
        )
    batches = []
    for _ in range(min(math.ceil(count / _PRIOR_CHAINS), _PRIOR_BATCHES)):
        run.deadline.check("before the first step")
        chains.advance(lambda x: prior_density(problem, x), 3)
        batches.append(chains.x.copy())
    return np.hstack(batches)[:, np.arange(count) % (len(batches) * _PRIOR_CHAINS)]
