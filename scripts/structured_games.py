"""The classic games with many ordered actions, at seeded sizes, for the soak test."""

import itertools

import numpy as np

import pdgame


def minimum_effort(own, other, rng):
    return np.minimum(own, other) - rng.choice([0.1, 0.25, 0.5, 0.5, 0.75, 0.9]) * own


def travellers(own, other, rng):
    return np.minimum(own, other) + rng.choice([2, 5, 10, 25]) * np.sign(other - own)


def _wins(own, other):
    return (1 + np.sign(own - other)) / 2


def first_price(own, other, rng):
    return (rng.choice([0.6, 1.0]) * own.max() - own) * _wins(own, other)


def second_price(own, other, rng):
    return (rng.choice([0.6, 1.0]) * own.max() - other) * _wins(own, other)


def all_pay(own, other, rng):
    return rng.choice([0.6, 1.0]) * own.max() * _wins(own, other) - own


def war_of_attrition(own, other, rng):
    return rng.choice([0.2, 0.5]) * own.max() * _wins(own, other) - np.minimum(own, other)


def tullock(own, other, rng):
    power = rng.choice([1, 1, 3])
    return own.max() * own**power / (own**power + other**power) - own


def bertrand(own, other, rng):
    demand = rng.choice([0, 1]) * (own.max() - own) + 1
    return (own - rng.choice([0, 2])) * demand * _wins(other, own)


def cournot(own, other, rng):
    return own * np.maximum(rng.choice([1, 2]) * own.max() - own - other, 0) - own


def nash_demand(own, other, rng):
    return own * (own + other <= own.max())


def blotto(own, other, rng):
    """Soldiers on three fields: as many as give about this number of ways to split them."""
    soldiers = int((np.sqrt(8 * own.size + 1) - 3) / 2)
    pairs = itertools.product(range(soldiers + 1), repeat=2)
    splits = np.array([(a, b, soldiers - a - b) for a, b in pairs if a + b <= soldiers])
    return np.sign(splits[:, None] - splits[None]).sum(axis=2)


KINDS = (
    minimum_effort, travellers, first_price, second_price, all_pay, war_of_attrition, tullock,
    bertrand, cournot, nash_demand, blotto,
)  # fmt: skip


def structured_game(seed):
    """A game of 20 to 300 actions a player, and a β. One in four has unlike players."""
    rng, kind = np.random.default_rng(seed), KINDS[seed % len(KINDS)]
    levels = np.arange(1.0, 1 + round(20 * 15 ** rng.random()))
    row = kind(levels[:, None], levels[None], rng)
    column = kind(levels[:, None], levels[None], rng) if rng.random() < 0.25 else row
    game = pdgame.Game.from_arrays(row, column.T, title=f"{kind.__name__} {len(row)}")
    return game, 10 ** rng.uniform(0, 3.5) / np.ptp(row)
