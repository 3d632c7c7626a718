import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import betas, payoff_tables, regrets, residual

import pdgame


def play(payoffs, beta):
    return pdgame.solve(pdgame.Game.from_arrays(*payoffs), beta).profile


@given(payoff_tables(), betas)
def test_the_answer_is_an_equilibrium(payoffs, beta):
    result = pdgame.solve(pdgame.Game.from_arrays(*payoffs), beta)
    if beta is None:
        assert regrets(payoffs, result.profile).max() <= 1e-8
    else:
        assert residual(result) <= 1e-10
        assert result.residual == pytest.approx(residual(result), abs=1e-13)


@given(payoff_tables(), betas, st.integers(0, 1000))
def test_relabelling_relabels_the_answer(payoffs, beta, seed):
    rng = np.random.default_rng(seed)
    players = rng.permutation(len(payoffs))
    actions = [rng.permutation(size) for size in payoffs.shape[1:]]
    relabelled = [payoffs[i][np.ix_(*actions)].transpose(players) for i in players]
    before = play(payoffs, beta)
    expected = np.concatenate([before[i][actions[i]] for i in players])
    assert play(relabelled, beta).flat == pytest.approx(expected, abs=1e-6)


@given(payoff_tables(), betas, st.integers(-(10**6), 10**6))
def test_shifting_payoffs_changes_nothing(payoffs, beta, shift):
    payoffs = np.round(payoffs * 1024) / 1024  # So that the sums are exact.
    shifted = [table + shift * (i + 1) for i, table in enumerate(payoffs)]
    assert play(shifted, beta).flat == pytest.approx(play(payoffs, beta).flat, abs=1e-12)


@given(payoff_tables(), betas, st.floats(-9, 9))
def test_scaling_payoffs_is_scaling_beta(payoffs, beta, power):
    scaled = play(payoffs * 10**power, beta and beta / 10**power)
    assert scaled.flat == pytest.approx(play(payoffs, beta).flat, abs=1e-6)


@given(payoff_tables(), st.lists(st.floats(0.01, 30), min_size=4, max_size=4))
def test_one_beta_a_player_is_scaling_its_payoffs(payoffs, own):
    each = {str(i + 1): own[i] for i in range(len(payoffs))}
    scaled = [table * beta for table, beta in zip(payoffs, own, strict=False)]
    assert play(payoffs, each).flat == pytest.approx(play(scaled, 1.0).flat, abs=1e-9)


@given(payoff_tables(), st.lists(st.floats(0, 60), max_size=5))
def test_a_sweep_equals_separate_solves(payoffs, asked):
    asked += asked[:1]
    results = pdgame.sweep(pdgame.Game.from_arrays(*payoffs), asked)
    assert [result.beta for result in results] == asked
    for result in results:
        assert result.profile.flat == pytest.approx(play(payoffs, result.beta).flat, abs=1e-10)
