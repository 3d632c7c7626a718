"""Metropolis-Hastings chains, with a proposal that is fixed or is learnt during burn-in."""

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import ConvergenceError
from pdgame.sampling.monte_carlo.diagnostics import chain_estimates
from pdgame.sampling.monte_carlo.sweeps import Sweep, block_sweep, mixture_sweep
from pdgame.sampling.products import distributions as products
from pdgame.sampling.products.learners import Responder
from pdgame.sampling.products.mean_field import Mode, mixture_of
from pdgame.sampling.result import Draws, Estimates
from pdgame.sampling.target import FEWER_DRAWS, Target

CHAINS = 16
_RANDOM_STARTS = 4  # Chains that owe nothing to mean field.
_LEAST_BURN_IN = 100  # Sweeps.
_PERIOD = 12  # Sweeps between updates: about 200 proposals for each variable.


def run_chains(
    target: Target, method: str, modes: list[Mode], draws: int, block: int, keep: bool,
    rng: np.random.Generator,
) -> Estimates:  # fmt: skip
    """Record every chain after each sweep, until there are at least so many draws."""
    length = -(-draws // CHAINS)
    burn_in = max(length // 9, _LEAST_BURN_IN)
    points = target.room_for(CHAINS * length if keep else 0)
    chains = _Chains(target, method, modes, block, burn_in + length, rng)
    chains.burn_in(burn_in)
    # Learning stops here. If it went on, the chains would not converge to the distribution.
    trace, counts, accepted = np.empty((CHAINS, length)), np.zeros((CHAINS, target.first[-1])), 0.0
    for step in range(length):
        accepted += chains.sweep().acceptance
        trace[:, step] = chains.energies
        counts[np.arange(CHAINS)[:, None], chains.states + target.first[:-1]] += 1
        if keep:
            points[step::length] = chains.states
    kept = None
    if keep:
        weights, numbers = np.full(trace.size, 1 / trace.size), np.repeat(range(CHAINS), length)
        kept = Draws(points, trace.ravel(), weights, numbers)
    return chain_estimates(method, trace, counts / length, accepted / length, block, kept)


class _Chains:
    """They share a proposal, and start as far apart as mean field can tell."""

    def __init__(
        self, target: Target, method: str, modes: list[Mode], block: int, sweeps: int,
        rng: np.random.Generator,
    ) -> None:  # fmt: skip
        self._target, self._method, self._block, self._rng = target, method, block, rng
        self._sweeps, self._done = sweeps, 0
        first, flat = target.first, products.uniform(target.first)
        is_fixed = method == "metropolis"
        is_whole = is_fixed and block == len(target.sizes)
        self._mixture = mixture_of(target, modes) if is_whole else None
        self._propose(np.mean([mode.q for mode in modes], axis=0) if is_fixed else flat)
        starts = [modes[c % len(modes)].q for c in range(CHAINS - _RANDOM_STARTS)]
        starts += [flat] * _RANDOM_STARTS
        self.states: Ints = np.concatenate([products.draw(first, q, 1, rng) for q in starts])
        self.energies = target.energies(self.states)

    def sweep(self) -> Sweep:
        target, states, energies, rng = self._target, self.states, self.energies, self._rng
        target.deadline.check("while running chains", self._done / self._sweeps, FEWER_DRAWS)
        self._done += 1
        if self._mixture:
            return mixture_sweep(target, self._mixture, states, energies, rng)
        return block_sweep(target, self._r, self._block, states, energies, rng, self._sweeps)

    def burn_in(self, sweeps: int) -> None:
        first = self._target.first
        visits = np.ones(first[-1])
        responder = Responder(first, self._target.beta, products.uniform(first))
        for number in range(1, sweeps + 1):
            sweep = self.sweep()
            if self._method == "adaptive":
                visits += products.tally(first, self.states)
                if number % _PERIOD == 0:
                    self._propose(products.normalised(first, visits))
            elif self._method == "intelligent":
                # A change of energy ranks values as the energy does, without the others' noise.
                responder.observe(sweep.proposed, sweep.changes)
                if number % _PERIOD == 0:
                    responder.update()
                    self._propose(responder.q)
        if np.isinf(self.energies).any():
            raise ConvergenceError(
                f"a chain found no point with a finite energy in {sweeps:,} sweeps. "
                "Check the problem, or use importance."
            )

    def _propose(self, q: Floats) -> None:
        self._r = products.widened(self._target.first, q)
