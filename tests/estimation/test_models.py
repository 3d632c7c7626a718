"""Fits of players who are not plain logit players."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

import pdgame
from pdgame.core.errors import InputError
from pdgame.estimation.choices import Choices

PENNIES = """\
parameters: {prize: 4, r: 0.1}
players: {Row: [up, down], Column: [left, right]}
payoffs: [[[prize, 0], [0, 1]], [[1, 2], [2, 0]]]
risk: {kind: exponential, weight: r}
"""
CHOICE = "parameters: {c: 1}\nplayers: {Solo: [a, b, c]}\npayoffs: {Solo: [2, 1, 0]}\n"


@pytest.fixture
def game_of(tmp_path):
    def load(text):
        (tmp_path / "game.yaml").write_text(text)
        return pdgame.load(tmp_path / "game.yaml")

    return load


def test_risk_aversion_and_beta_are_recovered_from_several_games(game_of):
    game = game_of(PENNIES)
    data = pdgame.simulate(game.at(r=0.5), 2.0, choices=5000, grid={"prize": [2, 4, 9]}, seed=1)
    start = Choices(tuple(replace(own, game=own.game.at(r=0.1)) for own in data.treatments))
    fit = pdgame.fit(start, estimate="r")
    for name, truth in {"beta": 2.0, "r": 0.5}.items():
        low, high = fit.estimates[name].interval
        assert 0.8 * truth < low < truth < high < 1.2 * truth
    assert "Other branches are not searched" in " ".join(fit.remarks)

    def loss(theta):
        beta, r = theta
        total = 0.0
        for own in data.treatments:
            tables = np.array([[[own.settings["prize"], 0], [1, 2]], [[0, 2], [1, 0]]])
            q = np.full((2, 2), 0.5)
            for _ in range(150):
                worth = -np.log(np.einsum("iab,ib->ia", np.exp(-r * tables), q[::-1])) / r
                y = log_softmax(beta * worth, axis=1)
                q += 0.3 * (np.exp(y) - q)
            total -= own.counts[0] @ y.ravel()
        return total

    found = [own.value for own in fit.estimates.values()]
    assert -loss(found) == pytest.approx(fit.log_likelihood, abs=1e-5)
    assert -minimize(loss, found, options={"maxiter": 2}).fun < fit.log_likelihood + 1e-4


def test_a_cost_is_estimated_without_a_beta(game_of):
    # Counts of 4 : 2 : 1 are the response at β = ln 2, and β is one over the cost of a nat.
    game = game_of(CHOICE + "cost: {per_nat: c}")
    fit = pdgame.fit([[400, 200, 100]], game, estimate="c")
    assert list(fit.estimates) == ["c"]
    assert fit.estimates["c"].value == pytest.approx(1 / math.log(2), rel=1e-5)
    assert math.isnan(fit.beta)
    with pytest.raises(InputError, match="no β to fit"):
        pdgame.fit([[400, 200, 100]], game)


def test_an_observed_action_is_never_ruled_out_by_the_likelihood(game_of):
    # At α = 2 play is (1/3 + β/2, 1/3, 1/3 - β/2) up to β = 2/3, where the last action vanishes.
    game, counts = game_of(CHOICE + "entropy: {tsallis: 2}"), [[899, 100, 1]]
    fit = pdgame.fit(counts, game)
    assert fit.beta == pytest.approx(2 / 3 * 898 / 900, rel=1e-5)
    assert fit.interval[0] < fit.beta < fit.interval[1] < 2 / 3
    assert "probability 0" in " ".join(fit.remarks)
    assert pdgame.log_likelihood(counts, game, beta=1) == -math.inf
    assert pdgame.log_likelihood([[3, 1, 0]], game, beta=1) == pytest.approx(math.log(27 / 256))
    assert pdgame.fit(counts, game, method="least-squares", draws=0).log_likelihood == -math.inf


def test_an_estimate_may_start_where_the_model_is_neutral(game_of):
    # With payoffs (2, 1, 0), only α = 2 makes the middle probability the mean of the others.
    game = game_of(CHOICE + "entropy: {tsallis: c}")
    fit = pdgame.fit([[500, 300, 100]], game, estimate="c")
    assert (fit.beta, fit.estimates["c"].value) == pytest.approx((4 / 9, 2), rel=1e-4)


@pytest.mark.parametrize(("option", "value"), [("method", "empirical"), ("branch", "all")])
def test_what_would_ignore_the_model_is_refused(game_of, option, value):
    with pytest.raises(InputError, match=f"{option}={value!r}"):
        pdgame.fit([[5, 5], [5, 5]], game_of(PENNIES), **{option: value})
