"""Slow, plain versions of the mathematics, and random games to try them on."""

import numpy as np
from hypothesis import strategies as st

import pdgame


def action_values(payoffs, profile):
    values = []
    for i, table in enumerate(payoffs):
        for j in reversed(range(len(profile))):
            table = table if j == i else np.tensordot(table, profile[j], (j, 0))
        values.append(table)
    return values


def response(payoffs, profile, betas):
    betas = np.broadcast_to(betas, len(profile))
    values = action_values(payoffs, profile)
    weights = [np.exp(beta * (u - u.max())) for beta, u in zip(betas, values, strict=True)]
    return np.concatenate([w / w.sum() for w in weights])


def residual(result):
    boltzmann = response(result.game.to_arrays(), result.profile, result.betas)
    return np.abs(boltzmann - result.profile.flat).max()


def regrets(payoffs, profile):
    values = action_values(payoffs, profile)
    return np.array([u.max() - u @ q for u, q in zip(values, profile, strict=True)])


def symmetric(table):
    table = np.array(table, dtype=float)
    return pdgame.Game.from_arrays(table, table.T)


def random_game(seed, *shape, levels=10_000):
    payoffs = np.random.default_rng(seed).integers(0, levels, (len(shape), *shape))
    return pdgame.Game.from_arrays(*payoffs / (levels - 1))


@st.composite
def payoff_tables(draw):
    """One to four players, with few payoff levels (so many ties) or many, and perhaps a twin."""
    shape = draw(st.lists(st.integers(1, 4), min_size=1, max_size=4))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    levels = draw(st.sampled_from([2, 3, 1000]))
    payoffs = rng.integers(0, levels, (len(shape), *shape)) / (levels - 1)
    if draw(st.booleans()):
        payoffs = payoffs.take([*range(shape[0]), 0], axis=1)
    return payoffs


betas = st.one_of(st.none(), st.floats(0, 60))


# A mean-field problem whose optimum is normal, with mean 4/9 and variance 1/3.
GAUSSIAN = {
    "beta": 2,
    "prior_potential": "x**2/2",
    "payoff": "2*x - x**2/2",
    "features": {"s": "x"},
    "interaction": "-1.5*s**2",
}
