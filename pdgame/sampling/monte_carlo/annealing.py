"""Population annealing: draws that follow the distribution from β = 0 to its own β.

Each step of β reweights and resamples the draws, which gives every mode its right share without any
draw crossing between them. The draws form separate *replicas*, whose spread gives the errors.
"""

import math

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import ConvergenceError
from pdgame.equilibrium.boltzmann import log_sum, softmax
from pdgame.sampling.monte_carlo.heat_bath import HeatBath
from pdgame.sampling.monte_carlo.sweeps import block_sweep, mixture_sweep
from pdgame.sampling.products import distributions as products
from pdgame.sampling.products.mean_field import Mode, mixture_of
from pdgame.sampling.result import Draws, Estimates
from pdgame.sampling.target import FEWER_DRAWS, Target

REPLICAS = 32
_EFFORTS = (2, 8, 32)  # Sweeps after each step of β, tried in turn until the replicas agree.
_KEPT_SHARE = 0.8  # Of the effective draws, in one step.
_AGREEING_SHARE = 0.6  # What the replicas must be worth, weighted by their estimates of Z.
_GROUP_CELLS = 2_000_000  # Values in the draws that are swept together.
_JUMPING = 4  # One draw in so many is offered a jump, after each step.


def anneal(target: Target, modes: list[Mode], draws: int, rng: np.random.Generator) -> Estimates:
    """Estimates on which the replicas agree, and which are not below mean field's bound."""
    size = -(-draws // REPLICAS)
    target.room_for(REPLICAS * size)
    bound = modes[0].bound if target.tables and not target.problem.constraints else -math.inf
    for sweeps in _EFFORTS if target.tables else _EFFORTS[:2]:
        found, worth = _Replicas(target, modes, size, sweeps, rng).run()
        assert found.log_z is not None
        slack = 4 * (found.log_z_std_error or 0.0) + 1e-9 * (1 + abs(found.log_z))
        if worth >= _AGREEING_SHARE * REPLICAS and found.log_z + slack >= bound:
            return found
    raise ConvergenceError(
        f"annealing has not found the same modes in its {REPLICAS} replicas, so no error can be "
        "trusted. Ask for more draws, or lower β."
    )


class _Replicas:
    def __init__(
        self, target: Target, modes: list[Mode], size: int, sweeps: int, rng: np.random.Generator
    ) -> None:
        self._target, self._sweeps, self._rng = target, sweeps, rng
        self._flat, self._mixture = products.uniform(target.first), mixture_of(target, modes)
        self._states = products.draw(target.first, self._flat, REPLICAS * size, rng)
        self._energies = np.empty(REPLICAS * size)
        for part in target.chunks(len(self._states), "while drawing"):
            self._energies[part] = target.energies(self._states[part])
        if not (allowed := np.isfinite(self._energies)).any():
            raise ConvergenceError(
                f"none of {len(allowed):,} draws has a finite energy and meets the constraints. "
                "Ask for more draws, or use the exact method."
            )
        tables = None if target.problem.constraints else target.tables
        self._bath = HeatBath(tables) if tables and math.isfinite(tables.largest) else None
        self._span = float(np.ptp(self._energies[allowed]))
        self._log_z = np.full(REPLICAS, np.log(target.sizes).sum())

    def run(self) -> tuple[Estimates, float]:
        """The estimates, and how many equal replicas they are worth."""
        beta, end = 0.0, self._target.beta
        while True:
            step = self._step(end - beta)
            self._resample(step)
            beta = end if step == end - beta else beta + step
            self._move(beta)
            if beta == end:
                return self._estimates()

    def _step(self, most: float) -> float:
        gaps = self._energies[np.isfinite(self._energies)] - self._energies.min()
        while True:
            with np.errstate(over="ignore"):
                weights = np.exp(-most * gaps)
            if weights.sum() ** 2 >= _KEPT_SHARE * len(gaps) * (weights**2).sum():
                return most
            most *= 0.8

    def _resample(self, step: float) -> None:
        logs = self._target.at(step).log_weights(self._energies).reshape(REPLICAS, -1)
        size = logs.shape[1]
        chosen: Ints = np.arange(logs.size).reshape(logs.shape)
        for r, row in enumerate(logs):
            if row.max() == -np.inf:
                self._log_z[r] = -np.inf
                continue
            self._log_z[r] += float(log_sum(row)) - math.log(size)
            ends = softmax(row).cumsum()
            marks = (np.arange(size) + self._rng.random()) / size * ends[-1]
            chosen[r] = chosen[r, np.searchsorted(ends, marks)]
        self._states, self._energies = self._states[chosen.ravel()], self._energies[chosen.ravel()]

    def _move(self, beta: float) -> None:
        stage, count = self._target.at(beta), len(self._states)
        size, share = max(_GROUP_CELLS // len(stage.sizes), 16), beta / (self._target.beta or 1.0)
        for start in range(0, count, size):
            states, energies = self._states[start:][:size], self._energies[start:][:size]
            for _ in range(self._sweeps):
                stage.deadline.check("while annealing", share, FEWER_DRAWS)
                if self._bath:
                    self._bath.sweep(beta, states, energies, self._rng)
                else:
                    block_sweep(stage, self._flat, 1, states, energies, self._rng, self._sweeps)
        # A jump to a mean-field solution reaches a mode that is too narrow to be walked into.
        some = slice(self._rng.integers(_JUMPING), None, _JUMPING)
        states, energies = self._states[some], self._energies[some]
        size = max(_GROUP_CELLS // stage.width, 1)
        for start in range(0, len(states), size):
            part = slice(start, start + size)
            mixture_sweep(stage, self._mixture, states[part], energies[part], self._rng)
        self._target.failures = stage.failures

    def _estimates(self) -> tuple[Estimates, float]:
        target, count, shares = self._target, len(self._states), softmax(self._log_z)
        size, energies = count // REPLICAS, np.where(np.isinf(self._energies), 0, self._energies)
        groups = np.split(self._states, REPLICAS)
        means = np.column_stack(
            [
                energies.reshape(REPLICAS, size).mean(axis=1),
                [products.tally(target.first, group) / size for group in groups],
            ]
        )
        pooled: Floats = (shares[:, None] * means).sum(axis=0)
        squares = float((shares**2).sum())
        # The jackknife over replicas, which allows for the noise in their weights.
        left_out = (means - pooled) * (shares / np.maximum(1 - shares, 1e-12))[:, None]
        errors = left_out.std(axis=0) * math.sqrt(REPLICAS - 1)
        # States rarer than one draw in all go unseen, and lie about ln(draws) / β higher.
        unseen = min(math.log(count) / target.beta if target.beta else math.inf, self._span) / count
        error, weights = max(float(errors[0]), unseen), np.repeat(shares / size, size)
        variance = float((weights * (energies - pooled[0]) ** 2).sum())
        with np.errstate(invalid="ignore"):
            trace = np.cumsum(weights * energies) / np.cumsum(weights)
        found = Estimates(
            method="annealing",
            log_z=float(log_sum(self._log_z)) - math.log(REPLICAS),
            log_z_std_error=math.sqrt(max(REPLICAS * squares - 1, 0.0) / (REPLICAS - 1)),
            mean_energy=float(pooled[0]),
            mean_energy_std_error=error,
            flat_marginals=pooled[1:],
            flat_std_errors=errors[1:],
            draws=count,
            ess=min(max(variance / error**2, 1.0), count) if error and variance else count,
            trace=trace[None],
            kept=Draws(self._states.astype(target.compact), self._energies, weights),
        )
        return found, 1 / squares
