import numpy as np
import pytest
from reference import random_game, residual, symmetric

import pdgame
from pdgame.equilibrium.iteration.brouwer import RULES, SCHEDULES

PENNIES = pdgame.Game.from_arrays([[9, 0], [0, 1]], [[0, 1], [1, 0]])


@pytest.mark.parametrize("schedule", SCHEDULES)
@pytest.mark.parametrize("rule", RULES)
def test_every_rule_finds_the_unique_equilibrium_at_a_small_beta(rule, schedule):
    game = random_game(2, 3, 4, 2)
    result = pdgame.solve(game, 1.5, update=pdgame.Brouwer(rule, schedule, stages=4))
    assert result.profile.flat == pytest.approx(pdgame.solve(game, 1.5).profile.flat, abs=1e-9)
    assert result.branch == "annealed"


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_anneals_the_prisoners_to_defection(rule):
    result = pdgame.solve(symmetric([[7, 0], [10, 2]]), update=rule)
    assert result.profile.flat == pytest.approx([0, 1, 0, 1], abs=1e-7)
    assert result.limit


@pytest.mark.parametrize("rule", ["serial", "greedy"])
def test_one_at_a_time_settles_in_a_team_game(rule):
    table = np.random.default_rng(0).random((4, 4, 4))
    game = pdgame.Game.from_arrays(table, table, table)
    assert residual(pdgame.solve(game, 50, update=pdgame.Brouwer(rule, damping=1))) < 1e-9


def test_damping_is_found_for_a_competitive_game():
    with pytest.raises(pdgame.ConvergenceError, match="did not settle at β = 3"):
        pdgame.solve(PENNIES, 3, update=pdgame.Brouwer("parallel", damping=1, max_sweeps=300))
    assert residual(pdgame.solve(PENNIES, 3, update="parallel")) < 1e-9


@pytest.mark.parametrize("rule", RULES)
def test_cycling_is_an_error_and_not_an_answer(rule):
    with pytest.raises(pdgame.ConvergenceError, match="cycles"):
        pdgame.solve(PENNIES, 1e4, update=pdgame.Brouwer(rule, stages=2, max_sweeps=300))


@pytest.mark.parametrize(
    "settings", [{"rule": "x"}, {"schedule": "x"}, {"stages": 0}, {"damping": 2}, {"max_sweeps": 0}]
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(pdgame.InputError, match=next(iter(settings))):
        pdgame.Brouwer(**{"rule": "serial"} | settings)
