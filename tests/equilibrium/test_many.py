import numpy as np
import pytest
from reference import regrets, response

import pdgame


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("PDGAME_COMPILE", "never")


def test_each_game_gets_its_own_equilibrium():
    payoffs = np.random.default_rng(0).integers(0, 3, (3, 8, 2, 3, 2))
    at_beta, limits = (pdgame.solve_many(*payoffs, beta=beta, threads=2) for beta in (4, None))
    for g, tables in enumerate(payoffs.swapaxes(0, 1)):
        play = [part[g] for part in at_beta.profile]
        assert np.concatenate(play) == pytest.approx(response(tables, play, 4), abs=1e-10)
        assert regrets(tables, [part[g] for part in limits.profile]).max() <= 2e-8
    assert (at_beta.beta == 4).all()


def test_a_game_that_outlasts_its_steps_is_solved_alone(monkeypatch):
    monkeypatch.setattr("pdgame.equilibrium.many._MOST_STEPS", 3)
    found = pdgame.solve_many([[[9, 0], [0, 1]]], [[[0, 1], [1, 0]]])
    assert found.profile[1][0] == pytest.approx([0.1, 0.9], abs=1e-7)


@pytest.mark.parametrize("payoffs", [(), (np.eye(2), np.eye(2)), ([[1, np.nan]],)])
def test_a_bad_stack_is_refused(payoffs):
    with pytest.raises(pdgame.InputError):
        pdgame.solve_many(*payoffs)
