"""Incentives in games, against finite differences and scalar searches."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar
from scipy.special import expit

from pdgame import Game, solve
from pdgame.core.errors import InputError
from pdgame.formats.games.files import example
from pdgame.formats.games.yaml.reader import read_yaml
from pdgame.steering.games import feedback
from pdgame.steering.games.controls import Control
from pdgame.steering.games.incentives import Incentives
from pdgame.steering.steer import steer

PENNIES = """
parameters: {a: 0, b: 0}
players: {Row: [heads, tails], Column: [heads, tails]}
payoffs:
  Row: [[1 - a, -a], [0, 1/3]]
  Column: [[-b, 1], [1 - b, 0]]
"""
TRIO = """
parameters: {t: 0.1, s: 0}
players: {A: 0..2, B: [0, 1], C: [1, 3], Idle: [0]}
payoffs:
  A: sin(A + 2*B*C) - t*A + s*B
  B: cos(A*C + B) - t^2*B*C
  C: A*B*C/5 - sqrt(t + s)*C
  Idle: A*B - C
"""
TERMS = """
parameters: {t: 0, s: 0}
players: {A: [x, y], B: [x, y], C: [x, y, z]}
terms:
  - {between: [A, B], payoffs: [[[1 - t, 1], [0, s]], [[0, 0.5 - t], [2, 2]]]}
  - {player: C, over: [A, C, B], table: '(A == C) + 2*(B == C) - t*(C == "z")'}
"""
EDGES = """
parameters: {t: 0, s: 0}
network:
  edges: [[A, B, 2], [B, C], [C, A], [C, D]]
  directed: true
  combine: mean
  actions: [x, y]
  payoffs: [[[2 - t, 1 - t], [-t, s]], [[1, 0.3 - t], [1 + s, 2]]]
"""
COUNTING = """
parameters: {t: 0, s: 0}
network:
  edges: [[A, B], [B, C], [C, A], [C, D]]
  payoffs: {x: sqrt(x) - t, y: x*z - s*t, z: 0.5*y + s}
"""
CROWD = """
parameters: {t: 0, s: 0}
symmetric:
  players: 5
  payoffs: {x: 1 - x^2/8 - t, y: x*z/5 - s*t, z: 0.2*y + s}
"""
FISHING = """
parameters: {tax: 0, k: 1}
players: {Ann: [light, heavy], Bo: [light, heavy]}
payoffs:
  - [[3*k, 3*k], [k, 4*k - tax]]
  - [[4*k - tax, k], [2*k - tax, 2*k - tax]]
"""
ADOPTION = """
parameters: {subsidy: 0}
players: {A: [adopt, wait], B: [adopt, wait]}
payoffs:
  - [[0.8 + subsidy, 0.8 + subsidy], [subsidy - 1.2, 0]]
  - [[0, subsidy - 1.2], [0, 0]]
"""


def slope(model, decision):
    decision = np.array(decision, float)
    return model.gradient(model.settle(decision), decision)


@pytest.mark.parametrize(
    ("text", "beta", "play"),
    [
        (TRIO, {"A": 0.5, "B": 1, "C": 0.7, "Idle": 1}, "A * `B:1`"),
        (TERMS, 0.8, "z * `A:x`"),
        (EDGES, 0.8, "x^2"),
        (COUNTING, 0.8, "`D:y` + x"),
        (CROWD, 0.8, "y / players"),
    ],
    ids=["normal form", "terms", "edges", "counting", "symmetric"],
)
def test_gradients_match_finite_differences(text, beta, play):
    game = read_yaml(text)
    controls = {"t": Control(0.05, 1, each=text != CROWD), "s": (0, 2)}
    model = Incentives(game, beta, controls, f"welfare + 0.7*revenue + payoffs^2/9 + t*s + {play}")
    decision = np.linspace(0.2, 0.6, len(model.names))

    def value(at):
        return model.value(model.settle(at), at)

    steps = 1e-5 * np.eye(len(decision))
    found = [(value(decision + h) - value(decision - h)) / 2e-5 for h in steps]
    assert slope(model, decision) == pytest.approx(found, rel=1e-6, abs=1e-7)


def test_sparse_algebra_agrees_with_dense(monkeypatch):
    model = Incentives(read_yaml(COUNTING), 0.8, {"t": Control(0, 1, each=True)})
    decision = np.array([0.1, 0.5, 0.3, 0.9])
    state = model.settle(decision)
    gradient, dense = model.gradient(state, decision), model.stability(state, decision)
    monkeypatch.setattr(feedback, "DENSE_ACTIONS", 0)
    assert model.gradient(state, decision) == pytest.approx(gradient, abs=1e-8)
    assert model.stability(state, decision)[1:3] == pytest.approx(dense[1:3], abs=1e-2)


def test_sensitivity_in_a_competitive_game():
    game, taxes = read_yaml(PENNIES), {"a": (-1, 1), "b": (-1, 1)}
    models = [Incentives(game, 10, taxes, f"`{name}:heads`") for name in game.players]
    state, none = models[0].settle(np.zeros(2)), np.zeros(2)
    assert state[::2] == pytest.approx([0.5509224, 0.2653299], abs=1e-6)
    expected = np.array([[-0.1784974, -0.4639264], [0.6958895, -0.1406366]])
    assert np.array([slope(model, none) for model in models]) == pytest.approx(expected, abs=1e-6)
    for damping, radius in ((0.3, 1.28), (0.05, 0.967)):
        found = Incentives(game, 10, taxes, damping=damping).stability(state, none)
        assert (found.radius, found.stable) == (pytest.approx(radius, rel=3e-3), True)


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_the_best_tax_does_not_depend_on_units(unit):
    # Heavy fishing gains 1 − tax whatever the other does.
    best = minimize_scalar(lambda tax: -2 * tax * expit(3 * (1 - tax)), bracket=(0, 1), tol=1e-12)
    game = read_yaml(FISHING).at(k=unit)
    result = steer(Incentives(game, 3 / unit, {"tax": (0, 5 * unit)}, "revenue"))
    assert result.decision / unit == pytest.approx([best.x], abs=1e-6)
    assert result.objective / unit == pytest.approx(-best.fun, abs=1e-10)
    solved = solve(game.at(tax=result.decision[0]), 3 / unit)
    assert result.equilibrium.profile.flat == pytest.approx(solved.profile.flat, abs=1e-10)
    assert (result.runs[0].status, result.warnings) == ("stationary", ())


def test_a_transfer_is_no_gain():
    model = Incentives(read_yaml(FISHING), 1, {"tax": (-1, 0.5)})
    composite, vanilla, free = steer(model, method="all", rounds=40, seed=0).runs
    heavy = expit(0.5)
    welfare = 2 * (3 - heavy)
    sums = {"welfare": welfare, "revenue": heavy, "payoffs": welfare - heavy}
    assert composite.figures == pytest.approx(sums)
    assert [*composite.decision, *vanilla.decision] == [0.5, 0]
    assert free.decision == pytest.approx([0.5], abs=0.05)


def test_a_game_is_steered_online_from_samples():
    model = Incentives(read_yaml(FISHING), 2, {"tax": (0, 3)}, "revenue")
    result = steer(model, step=0.1, batch=200, rounds=120, seed=0)
    assert result.runs[0].mean_decision == pytest.approx([1], abs=0.03)  # β·tax·(1 − p) = 1.


def test_the_least_subsidy_that_tips_play_survives_rounding():
    game = read_yaml(ADOPTION)
    result = steer(Incentives(game, 6, {"subsidy": (0, 0.9)}, "adopt - subsidy"))
    assert result.decision == pytest.approx([0.2], abs=1e-4)  # Adopting turns risk dominant.
    assert result.runs[0].status == "jump"
    assert "tipping point" in result.warnings[0]
    assert solve(game.at(subsidy=round(result.decision[0], 6)), 6).profile[0][0] > 0.99


def test_an_equilibrium_near_a_fold_is_reported():
    # The response has the slope β/2 at even odds.
    model = Incentives(read_yaml(ADOPTION), 1.96, {"subsidy": (0, 1)}, "-(subsidy - 0.2)^2")
    result = steer(model, start=0.3)
    assert result.runs[0].stability.fold_distance == pytest.approx(0.02, abs=1e-4)
    assert "near a fold" in result.warnings[0]


def test_an_unstable_equilibrium_is_reported():
    # The symmetric equilibrium repels, towards one in which a single player volunteers.
    game = example("volunteers").at(n=2)
    result = steer(Incentives(game, 20, {"cost": (0.3, 0.4)}, "cost"), start=0.4)
    assert result.runs[0].stability.stable is result.equilibrium.stable is False
    assert "unstable" in result.warnings[0]


def test_play_on_another_branch_is_reported():
    # Play locks into waiting before the subsidy, which rises slowly, makes solve choose adopting.
    model = Incentives(read_yaml(ADOPTION), 8, {"subsidy": (0, 0.3)}, "subsidy")
    result = steer(model, start=0, step=0.02, rounds=40)
    low = brentq(lambda x: expit(8 * (2 * x - 0.9)) - x, 0, 0.2)
    assert result.runs[0].distance == pytest.approx(1 - low, abs=1e-3)
    assert any("another branch" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("game", "controls", "objective", "message"),
    [
        ("cautious_hunters", {}, "welfare", "plain logit players"),
        ("prisoners", {}, "welfare", "no parameters to control"),
        ("volunteers", {"cots": (0, 1)}, "welfare", "Did you mean 'cost'"),
        ("volunteers", {"cost": (1, 0)}, "welfare", "must rise"),
        ("volunteers", {"cost": (0, math.inf)}, "welfare", "finite ends"),
        ("volunteers", {"n": (2, 9)}, "welfare", "changes the size"),
        ("volunteers", {"cost": Control(0, 1, each=True)}, "welfare", "are alike"),
        ("volunteers", {"cost": (0, 1)}, "welfair", "Did you mean 'welfare'"),
        ("volunteers", {"cost": (0, 1)}, "each", "`each:volunteer`"),
        ("volunteers", {"cost": (0, 1)}, "log(cost)", "not finite"),
    ],
)
def test_bad_incentives_are_refused(game, controls, objective, message):
    with pytest.raises(InputError, match=message):
        steer(Incentives(example(game), 1, controls, objective))


def test_one_players_value_must_not_pay_another():
    def family(parameters):
        return Game.from_arrays(*np.ones((2, 2, 2)) * np.sum(parameters["t"]))

    game = replace(family({"t": 0}), parameters={"t": 0.0}, family=family)
    with pytest.raises(InputError, match="changes another's payoffs"):
        Incentives(game, 1, {"t": Control(0, 1, each=True)})
