"""Enumeration of every state."""

import math

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import InputError
from pdgame.equilibrium.boltzmann import softmax
from pdgame.sampling.result import Estimates, equally_weighted
from pdgame.sampling.target import Target

MOST_STATES = 2**24


def state_count(target: Target) -> float:
    """How many states there are, or infinity if too many to list."""
    is_vast = np.log2(target.sizes).sum() > math.log2(MOST_STATES) + 1e-9
    return math.inf if is_vast else math.prod(target.sizes.tolist())


def enumerate_states(target: Target, kept: int, rng: np.random.Generator) -> Estimates:
    """The exact answer, with `kept` independent draws from it."""
    if state_count(target) > MOST_STATES:
        raise InputError(
            f"there are about 10^{np.log10(target.sizes).sum():.0f} states, and exact lists at "
            f"most {MOST_STATES:,}. Nor is the problem a sum of tables on a sparse "
            "graph. Leave out the method to have one chosen."
        )
    energies, points = np.empty(int(state_count(target))), target.room_for(kept)
    for part in target.chunks(len(energies), "while listing states"):
        energies[part] = target.energies(_points(target, np.arange(part.start, part.stop)))
    allowed = np.isfinite(energies)
    if not allowed.any():
        raise no_state(target)
    p = target.log_weights(energies)
    top, p = p.max(), softmax(p)
    marginals, rest = [], p
    for size in target.sizes:
        table = rest.reshape(size, -1)
        marginals.append(table.sum(axis=1))
        rest = table.sum(axis=0)
    states = rng.choice(len(p), kept, p=p)
    for part in target.chunks(kept, "while drawing"):
        points[part] = _points(target, states[part])
    log_z, mean = float(top - math.log(p.max())), float(p[allowed] @ energies[allowed])
    return exact_estimates(log_z, mean, np.concatenate(marginals), points, energies[states])


def exact_estimates(
    log_z: float, mean: float, marginals: Floats, points: Ints, energies: Floats
) -> Estimates:
    """An answer without error, and any independent draws from it."""
    return Estimates(
        method="exact",
        log_z=log_z,
        log_z_std_error=0.0,
        mean_energy=mean,
        mean_energy_std_error=0.0,
        flat_marginals=marginals,
        flat_std_errors=np.zeros(len(marginals)),
        draws=len(points),
        kept=equally_weighted(points, energies),
    )


def no_state(target: Target) -> InputError:
    return InputError(
        "every state breaks a constraint or has no finite energy. Check the problem. "
        f"{target.first_failure()}".rstrip()
    )


def _points(target: Target, states: Ints) -> Ints:
    """The points with these numbers. The last variable changes fastest."""
    strides = np.cumprod(target.sizes[::-1])[::-1] // target.sizes
    points: Ints = states[:, None] // strides % target.sizes
    return points
