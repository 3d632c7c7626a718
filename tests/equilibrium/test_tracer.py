import math

import numpy as np
import pytest
from reference import random_game, regrets, symmetric
from scipy.optimize import brentq
from soak import awkward_game, small_steps

import pdgame
from pdgame.equilibrium.continuation import tracer
from pdgame.equilibrium.continuation.path import is_periodic
from pdgame.equilibrium.continuation.principal import trace_principal
from pdgame.equilibrium.continuation.state import ARRIVED, FOLD, PATH_ROWS, STATE
from pdgame.equilibrium.request import Request
from pdgame.equilibrium.result import Event


class Cubic:
    """β = y³ − 3y² + 2.5y, written in Python: an S with folds at y = 1 ± 1/√6."""

    @staticmethod
    def beta(y):
        return y**3 - 3 * y**2 + 2.5 * y

    def residual(self, x, out):
        out[0] = self.beta(x[0]) - math.expm1(x[1])
        return abs(out[0]), abs(out[0]) < 1e-14

    def factor(self, x, border, slack):
        self.matrix = np.array([[3 * x[0] ** 2 - 6 * x[0] + 2.5, -math.exp(x[1])], border])
        return np.sign(np.linalg.det(self.matrix))

    def solve(self, right, out):
        out[:] = np.linalg.solve(self.matrix, right)

    def weigh(self, x, out):
        out[:] = 1

    def reach(self, x, tangent):
        return np.inf


def test_any_system_is_traced_to_its_first_arrivals():
    top, bottom = 1 - 6**-0.5, 1 + 6**-0.5
    peak = Cubic.beta(top)
    targets = np.array([0.5, peak - 1e-7, peak + 1e-7, 3.0])
    states = np.zeros(2, STATE)
    state = states[0]
    state["fineness"], state["resolution"] = 1, 1e-5
    rows, answers, events = np.zeros((PATH_ROWS, 2)), np.empty((4, 2)), np.empty((9, 3))
    assert tracer.follow(Cubic(), states, rows, targets, answers, events, 999) == ARRIVED

    brackets = [(0, top), (0, top), (bottom, 3), (bottom, 3)]
    for (y, _), target, bracket in zip(answers, targets, brackets, strict=True):
        assert y == pytest.approx(brentq(lambda y, t=target: Cubic.beta(y) - t, *bracket), abs=1e-8)
    folds = [[FOLD, peak, 2], [FOLD, Cubic.beta(bottom), 2]]
    assert events[: state["events"]] == pytest.approx(np.array(folds), rel=0.005)


@pytest.mark.parametrize("actions", [2, 3, 4])
def test_coordination_goes_straight_through_its_bifurcation(actions):
    game = symmetric(np.eye(actions))
    before, at, after = pdgame.sweep(game, [actions - 0.1, actions, actions + 0.1])
    for result in (before, at, after):
        assert result.profile.flat == pytest.approx(1 / actions, abs=1e-12)
    assert (before.events, before.stable, at.stable, after.stable) == ((), True, False, False)
    assert after.events == (("bifurcation", pytest.approx(actions, rel=1e-3)),)


@pytest.mark.parametrize("edge", [1e-2, 1e-4, 1e-7])
@pytest.mark.parametrize("actions", [2, 3, 5])
def test_the_slightest_edge_breaks_a_tie(actions, edge):
    result = pdgame.solve(symmetric(np.diag(1 + edge * np.arange(actions))))
    assert result.profile[0][-1] == pytest.approx(1)
    assert "bifurcation" not in [event.kind for event in result.events]


def test_a_symmetric_game_gets_its_symmetric_equilibrium():
    result = pdgame.solve(symmetric([[0.8, 0.8], [1, 0.2]]))
    assert result.profile.flat == pytest.approx([0.75, 0.25] * 2, abs=1e-7)
    assert [event.kind for event in result.events] == ["bifurcation"]
    assert result.stable is False


def test_play_jumps_at_the_first_fold():
    game = pdgame.example("minimum_effort")
    first, second = pdgame.solve(game).events[:2]
    assert (first.kind, second.kind, first.beta > second.beta) == ("fold", "fold", True)
    early, below, above = pdgame.sweep(game, first.beta * np.array([0.99, 0.995, 1.005]))
    drift = np.abs(below.profile.flat - early.profile.flat).max()
    assert np.abs(above.profile.flat - below.profile.flat).max() > 5 * drift
    assert (len(below.events), len(above.events)) == (0, 2)


@pytest.mark.parametrize("shape", [(40, 40), (6, 6, 6), (2,) * 9])
def test_larger_games_reach_a_nash_equilibrium(shape):
    game = random_game(3, *shape)
    assert regrets(game.to_arrays(), pdgame.solve(game).profile).max() <= 1e-8


# Probabilities that fall like β⁻² to β⁻⁴, of which some outlast double precision, and turns that
# are carried by an action too unlikely to matter.
@pytest.mark.parametrize("seed", [267, 851, 1525, 2128, 3276, 3866, 5306, 979, 16888, 18419])
def test_degenerate_games_reach_the_limit_that_small_steps_do(seed):
    game, _ = awkward_game(seed)
    payoffs, result = game.to_arrays(), pdgame.solve(game)
    assert (regrets(payoffs, result.profile) <= 1e-8 * np.array([*map(np.ptp, payoffs)])).all()
    assert result.profile.flat == pytest.approx(small_steps(seed)[1], abs=1e-3)


def minimum_effort(levels, costs=(0.5, 0.5)):
    effort = np.arange(1.0, levels + 1)
    least = np.minimum.outer(effort, effort)
    return pdgame.Game.from_arrays(least - costs[0] * effort[:, None], least - costs[1] * effort)


@pytest.mark.parametrize("costs", [(0.5, 0.5), (0.75, 0.25)])
@pytest.mark.parametrize("levels", [70, 100, 151])
def test_play_that_could_slide_at_no_cost_stays_where_symmetry_puts_it(levels, costs):
    # Reversing the efforts and swapping the players leaves each one's gains as they were.
    game = minimum_effort(levels, costs)
    for result in (*pdgame.sweep(game, [0.5, 1.2, 2, 5]), pdgame.solve(game)):
        assert result.profile[0] == pytest.approx(result.profile[1][::-1], abs=1e-7)
        assert result.branch == "principal"


@pytest.mark.parametrize("seed", range(4))
def test_asking_for_answers_on_the_way_does_not_move_the_steps(seed):
    game, shares = random_game(seed, 12, 12), np.ones(2)
    alone = trace_principal(Request(game.payoffs, shares, np.empty(0), True))
    folds = [event.beta for event in alone.points[-1].events]
    betas = np.unique([*np.geomspace(1, 300, 40), *folds])
    asked = trace_principal(Request(game.payoffs, shares, betas, True))
    for count in ("steps", "rejections"):
        assert asked.effort[count][0] == alone.effort[count][0]
    assert asked.points[-1].q == pytest.approx(alone.points[-1].q, abs=1e-9)


def test_a_limit_found_on_its_support_has_no_finite_beta():
    result = pdgame.solve(awkward_game(3276)[0])
    assert (result.beta, result.stable, result.residual < 1e-8) == (np.inf, None, True)


def test_a_path_that_repeats_its_folds_is_on_a_loop():
    events = [Event("fold", beta + 1e-3 * lap) for lap in range(6) for beta in (17, 8.8, 15, 8.9)]
    assert (is_periodic(events[:20]), is_periodic(events)) == (False, True)


@pytest.mark.parametrize("sign", [-1, 0])
def test_reused_factors_keep_to_the_branch_that_newton_steps_follow(monkeypatch, sign):
    row, other = np.random.default_rng(5).normal(size=(2, 80, 80))
    game = pdgame.Game.from_arrays(row, sign * row + (1 + sign) * other)
    request = Request(game.payoffs, np.ones(2), np.array([20.0]), True)
    monkeypatch.setenv("PDGAME_COMPILE", "always")
    reused = trace_principal(request)
    monkeypatch.setenv("PDGAME_COMPILE", "never")  # In NumPy every iteration factors anew.
    plain = trace_principal(request)
    assert reused.effort["factorisations"][0] < 0.7 * plain.effort["factorisations"][0]
    for ours, theirs in zip(reused.points, plain.points, strict=True):
        assert ours.q == pytest.approx(theirs.q, abs=1e-7)
