import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import action_values, payoff_tables, random_game, response
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from scipy.stats import entropy

import pdgame


@pytest.mark.parametrize(
    ("values", "play", "expected"),
    [
        ([1, 0], [0.9, 0.1], np.log(9)),
        ([1, 0], [10, 90], -np.log(9)),
        ([1e-9, 0], [9, 1], 1e9 * np.log(9)),
        ([1, 0], [1, 1], 0),
        ([1, 1, 0], [3, 1, 0], np.inf),
        ([1, 0, 0], [0, 1, 0], -np.inf),
        ([2, 2], [9, 1], np.nan),
        ([2], [1], np.nan),
    ],
)
def test_rationality_has_its_closed_form(values, play, expected):
    report = pdgame.rationality(pdgame.Game.from_arrays(values), [play])
    assert report.rationality[0] == pytest.approx(expected, rel=1e-12, nan_ok=True)


def test_the_report_matches_direct_minimisation():
    game = random_game(0, 4, 3, 2)
    play = [np.random.default_rng(size).dirichlet(np.ones(size)) for size in game.sizes]
    report = pdgame.rationality(game, dict(zip(game.players, play, strict=True)))
    for i, (q, u) in enumerate(zip(play, action_values(game.to_arrays(), play), strict=True)):
        best = minimize_scalar(lambda beta, q=q, u=u: entropy(q, softmax(beta * u)))
        assert report.rationality[i] == pytest.approx(best.x, rel=1e-5)
        assert report.divergence[i] == pytest.approx(best.fun, abs=1e-10)
        assert report.action_values[i] == pytest.approx(u)
        found = report.payoff[i], report.regret[i], report.entropy[i], report.best_response[i]
        assert found == pytest.approx((q @ u, u.max() - q @ u, entropy(q), q[u.argmax()]))


@given(payoff_tables(), st.floats(0.1, 10))
def test_at_an_equilibrium_rationality_is_beta(payoffs, beta):
    result = pdgame.solve(pdgame.Game.from_arrays(*payoffs), beta)
    measured = pdgame.rationality(result.game, result.profile)
    clear = np.array([np.ptp(u) > 1e-4 for u in measured.action_values])
    assert measured.rationality[clear] == pytest.approx(beta, rel=1e-6)
    assert (result.report.rationality[clear] == beta).all()


@pytest.mark.parametrize("play", [[[1, 1]], [[1, 1], [1]], [[1, 1], [0, 0]], [[1, 1], [-1, 2]]])
def test_bad_play_is_refused(play):
    with pytest.raises(pdgame.InputError, match="play"):
        pdgame.rationality(random_game(0, 2, 2), play)


@pytest.mark.parametrize("seed", range(12))
def test_stability_matches_finite_differences(seed):
    result = pdgame.solve(random_game(seed, 3, 2, 3), 40)
    payoffs, q = result.game.to_arrays(), result.profile.flat

    def field(q):
        return response(payoffs, np.split(q, [3, 5]), 40) - q

    jacobian = np.array([field(q + h) - field(q - h) for h in 1e-7 * np.eye(8)]) / 2e-7
    assert result.stable == (np.linalg.eigvals(jacobian).real.max() < 0)
