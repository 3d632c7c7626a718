"""Estimates from several chains, and whether the chains agree.

A standard error comes from the spread of the chains' own means, which allows for autocorrelation
of any length.
"""

import math

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.sampling.result import Draws, Estimates

_MOST_R_HAT = 1.1
_MOST_DRIFT = 4.0  # Standard errors between the mean energies of the two halves of the run.


def chain_estimates(
    method: str, trace: Floats, shares: Floats, acceptance: float, block: int, kept: Draws | None
) -> Estimates:
    """For each chain, `trace` has its energies and `shares` its frequency of each value."""
    means, half = trace.mean(axis=1), trace.shape[1] // 2
    error, rounding = float(_std_error(means)), 1e-12 * float(np.abs(trace).max())
    within = np.append((shares * (1 - shares)).mean(axis=0), trace.var(axis=1).mean())
    between = np.append(shares.var(axis=0, ddof=1), means.var(ddof=1) * (error > rounding))
    with np.errstate(divide="ignore"):
        r_hat = math.sqrt(1 + (between[between > 0] / within[between > 0]).max(initial=0.0))
    drift = trace[:, half:].mean(axis=1) - trace[:, :half].mean(axis=1)
    warnings = []
    if r_hat > _MOST_R_HAT:
        warnings.append(
            "The chains disagree, so they have not crossed freely between modes. The estimates "
            "depend on where they started. Ask for more draws, or lower β."
        )
    if abs(drift.mean()) > _MOST_DRIFT * _std_error(drift) + rounding:
        warnings.append("The energy was still drifting after burn-in. Ask for more draws.")
    return Estimates(
        method=method,
        mean_energy=float(means.mean()),
        mean_energy_std_error=error,
        flat_marginals=shares.mean(axis=0),
        flat_std_errors=_std_error(shares),
        draws=trace.size,
        ess=float(min(trace.var() / error**2 if error > rounding else math.inf, trace.size)),
        acceptance=acceptance,
        r_hat=r_hat,
        block=block,
        trace=trace.cumsum(axis=1) / np.arange(1, trace.shape[1] + 1),
        kept=kept,
        warnings=tuple(warnings),
    )


def _std_error(by_chain: Floats) -> Floats:
    error: Floats = by_chain.std(axis=0, ddof=1) / math.sqrt(len(by_chain))
    return error
