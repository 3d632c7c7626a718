"""The solver for other responses, against plain formulas and direct maximisation."""

from dataclasses import replace

import numpy as np
import pytest
from reference import action_values, random_game
from scipy.optimize import brentq, minimize, minimize_scalar
from scipy.special import softmax
from scipy.stats import entropy

import pdgame
from pdgame.equilibrium.refine import refine
from pdgame.game.player_models.behaviour import Behaviour, Models

PENNIES = np.array([[[4.0, 0], [0, 1]], [[0, 1], [1, 0]]])
SECOND = np.array([[[0.0, 1], [2, 1]], [[1, 0], [1, 3]]])  # A second objective for each.


def modelled(payoffs, *objectives, only=None, **behaviour):
    game = payoffs if isinstance(payoffs, pdgame.Game) else pdgame.Game.from_arrays(*payoffs)
    each = [Behaviour(**behaviour if only in (None, i) else {}) for i in range(len(game.players))]
    others = tuple(pdgame.Game.from_arrays(*tables).payoffs for tables in objectives)
    return replace(game, models=Models(each, others))


@pytest.mark.parametrize("beta", [0, 3, None])
@pytest.mark.parametrize(
    "behaviour",
    [
        {"risk": ("variance", 0)},
        {"risk": ("action-variance", 1e-12)},
        {"risk": ("exponential", 1e-12)},
        {"tsallis": 1},
        {"log_prior": np.full(2, 7.0)},
        {"maximin": (0,)},
        {"maximin": (0, 0)},
        {"at_least": ((1, -5.0),)},
    ],
)
def test_a_neutral_setting_gives_the_plain_equilibrium(behaviour, beta):
    plain = pdgame.solve(pdgame.Game.from_arrays(*PENNIES), beta)
    result = pdgame.solve(modelled(PENNIES, SECOND, **behaviour), beta)
    assert result.profile.flat == pytest.approx(plain.profile.flat, abs=1e-9 if beta else 1e-7)
    assert result.stable == plain.stable


def test_a_cost_per_nat_is_a_temperature():
    result = pdgame.solve(modelled(PENNIES, cost=("per_nat", 0.05)))
    plain = pdgame.solve(pdgame.Game.from_arrays(*PENNIES), 20)
    assert result.profile.flat == pytest.approx(plain.profile.flat, abs=1e-10)
    assert (result.beta, result.limit) == (pytest.approx({"1": 20, "2": 20}), False)


def objective(behaviour, table, second, other, beta):
    """What the player maximises, as a function of the probability of its first action."""

    def worth(p):
        q = np.array([p, 1 - p])
        means, nats = table @ other, entropy(q, [0.5, 0.5])
        match behaviour:
            case {"risk": ("variance", weight)}:
                gain = q @ means - weight * (q @ table**2 @ other - (q @ means) ** 2)
            case {"risk": ("action-variance", weight)}:
                gain = q @ (means - weight * (table**2 @ other - means**2))
            case {"risk": ("exponential", r)}:
                gain = -q @ np.log(np.exp(-r * table) @ other) / r
            case {"tsallis": alpha}:
                return q @ means + (1 - (q**alpha).sum()) / (alpha - 1) / beta
            case {"log_prior": logs}:
                return q @ means - entropy(q, np.exp(logs)) / beta
            case {"maximin": _}:
                gain = min(q @ means, q @ second @ other)
            case {"at_least": ((_, bound),)}:
                gain = q @ means - 1e3 * max(bound - q @ second @ other, 0)
            case {"cost": ("quadratic", c)}:
                return q @ means - c * nats**2
            case {"cost": ("budget", most)}:
                return q @ means - 1e3 * max(nats - most, 0)
        return gain - nats / beta

    return worth


@pytest.mark.parametrize(
    "behaviour",
    [
        {"risk": ("variance", 0.1)},
        {"risk": ("action-variance", 0.2)},
        {"risk": ("exponential", 0.8)},
        {"tsallis": 0.5},
        {"tsallis": 2},
        {"tsallis": 3},
        {"log_prior": np.log([0.9, 0.1])},
        {"maximin": (0, 1)},
        {"at_least": ((1, 0.95),)},
        {"cost": ("quadratic", 0.02)},
        {"cost": ("budget", 0.1)},
    ],
)
def test_each_model_converges_where_damped_updates_cycle(behaviour):
    beta = None if "cost" in behaviour else 100
    result = pdgame.solve(modelled(PENNIES, SECOND, **behaviour), beta)
    for i, turn in enumerate((np.array, np.transpose)):
        worth = objective(behaviour, turn(PENNIES[i]), turn(SECOND[i]), result.profile[1 - i], beta)
        best = max(map(worth, np.linspace(0, 1, 401)))
        assert worth(result.profile[i][0]) >= best - 1e-9


def test_damped_updates_do_cycle_there():
    rule = pdgame.Brouwer("parallel", "constant", damping=0.3, max_sweeps=300)
    with pytest.raises(pdgame.ConvergenceError):
        pdgame.solve(pdgame.Game.from_arrays(*PENNIES), 100, update=rule)


def test_a_cost_per_beta_and_a_target_mean_converge_in_a_competitive_game():
    result = pdgame.solve(modelled(PENNIES, cost=("per_beta", 1e-4)))
    for u, beta in zip(action_values(PENNIES, result.profile), result.betas, strict=True):
        net = [softmax(b * u) @ u - 1e-4 * b for b in [beta, *np.geomspace(0.01, 1e4, 500)]]
        assert net[0] >= max(net) - 1e-12
    target = ((np.array([1.0, 0]), 0.3),)
    held = pdgame.solve(modelled(PENNIES, only=0, mean_targets=target), 100)
    assert held.profile.flat == pytest.approx([0.3, 0.7, 1, 0], abs=1e-9)
    assert held.modelled.multipliers[0] == pytest.approx([np.log(3 / 7) / 100 - 4])


def test_variance_takes_the_higher_of_two_peaks():
    # From the prior, play would slide to the sure 0 and stay there.
    logs = np.log([0.99, 0.01])
    game = modelled([[0, 4]], risk=("variance", 0.5), log_prior=logs)
    result = pdgame.solve(game, 2)
    assert (result.profile[0][1] > 0.999, result.modelled.stationary) == (True, ())
    stuck = refine(modelled([[0, 4]], risk=("variance", 0.5)), 2, np.log([0.9997, 0.0003]))
    assert stuck.profile[0][1] == pytest.approx(1, abs=1e-6)


def test_a_fixed_point_that_is_no_best_response_is_called_stationary():
    # Mixing is itself a risk, so in pennies each would rather commit, and then be exploited.
    result = pdgame.solve(modelled(PENNIES, risk=("variance", 5)), 3)
    for i, turn in enumerate((np.array, np.transpose)):
        worth = objective({"risk": ("variance", 5)}, turn(PENNIES[i]), 0, result.profile[1 - i], 3)
        is_beaten = max(map(worth, np.linspace(0, 1, 401))) > worth(result.profile[i][0]) + 1e-9
        assert (i in result.modelled.stationary) == is_beaten


def test_per_beta_passes_over_the_local_optimum_at_zero():
    u = np.eye(10)[0]
    best = minimize_scalar(lambda b: 0.15 * b - softmax(b * u) @ u, (2, 4, 8), tol=1e-12).x
    assert pdgame.solve(modelled([u], cost=("per_beta", 0.15))).betas == pytest.approx([best])
    assert pdgame.solve(modelled([u], cost=("per_beta", 0.24))).betas == [0]


def test_a_budget_that_does_not_bind_leaves_beta_infinite_or_undefined():
    loose = pdgame.solve(modelled([[2, 2, 0]], cost=("budget", 1.0)))
    assert (loose.profile[0].tolist(), loose.betas[0]) == ([0.5, 0.5, 0], np.inf)
    flat = pdgame.solve(modelled([[1, 1]], cost=("budget", 0.1), log_prior=np.log([1, 3])))
    assert (flat.profile[0], np.isnan(flat.betas[0])) == (pytest.approx([0.25, 0.75]), True)


def test_tsallis_reaches_exact_zeros_and_a_limit():
    game = random_game(4, 5, 4)
    result = pdgame.solve(modelled(game, tsallis=2), 30)
    for q, u in zip(result.profile, action_values(game.to_arrays(), result.profile), strict=True):
        level = brentq(lambda t, u=u: np.maximum(15 * u - t, 0).sum() - 1, -1, 16, xtol=1e-14)
        assert q == pytest.approx(np.maximum(15 * u - level, 0), abs=1e-10)
    assert (result.profile.flat == 0).any()
    assert pdgame.solve(modelled(game, tsallis=2)).max_regret < 1e-8


@pytest.mark.parametrize("seed", [3, 8, 9])
def test_sharp_corners_are_turned(seed):
    payoffs = np.random.default_rng(seed).random((2, 4, 4))
    result = pdgame.solve(modelled(payoffs, tsallis=4), 3)
    for q, u in zip(result.profile, action_values(payoffs, result.profile), strict=True):
        slopes = u - 4 / 3 * q**3 / 3  # Of the objective: level where played, lower elsewhere.
        assert slopes[q > 0] == pytest.approx(slopes.max(), abs=1e-9)


def test_a_bound_holds_at_beta_zero_and_is_refused_when_out_of_reach():
    second = np.array([0.0, 2, 4])
    q = pdgame.solve(modelled([[3, 2, 0]], [second], at_least=((1, 3.0),)), 0).profile[0]
    bound = {"type": "eq", "fun": lambda z: softmax(z) @ second - 3}
    direct = minimize(lambda z: -entropy(softmax(z)), np.zeros(3), constraints=bound, tol=1e-14)
    assert q == pytest.approx(softmax(direct.x), abs=1e-6)
    with pytest.raises(pdgame.ConvergenceError, match="out of reach"):
        pdgame.solve(modelled([[3, 2, 0]], [second], at_least=((1, 4.5),)), 1)


def test_a_player_with_a_cost_sets_its_own_beta_beside_a_plain_one():
    game = modelled(PENNIES, only=0, cost=("per_nat", 0.5))
    plain = pdgame.Game.from_arrays(*PENNIES)
    for result in [*pdgame.sweep(game, [0, 7]), pdgame.solve(game, {"2": 1})]:
        same = pdgame.solve(plain, {"1": 2, "2": result.betas[1]})
        assert result.profile.flat == pytest.approx(same.profile.flat, abs=1e-10)
    assert result.beta == pytest.approx({"1": 2, "2": 1})
    with pytest.raises(pdgame.InputError, match="sets its β"):
        pdgame.solve(game, {"1": 5, "2": 1})


@pytest.mark.parametrize(
    "game",
    [
        pdgame.example("volunteers").at(n=3),
        pdgame.Game.network([[0, 1], [1, 2]], {"buy": 0.6, "borrow": "buy > 0"}),
    ],
)
def test_structured_games_with_a_model_equal_their_expansions(game):
    result = pdgame.solve(modelled(game, risk=("exponential", 2)), 15)
    expanded = pdgame.solve(modelled(game.expand(), risk=("exponential", 2)), 15)
    flat = np.tile(result.profile.flat, game.payoffs.copies)
    assert (flat, result.stable) == (pytest.approx(expanded.profile.flat), expanded.stable)


@pytest.mark.parametrize(
    "call",
    [
        pdgame.branches,
        lambda game: pdgame.solve(game, 1, update="serial"),
        lambda game: pdgame.solve(game, 1, start=[[1, 0], [1, 0]]),
        lambda game: pdgame.rationality(game, [[1, 0], [1, 0]]),
    ],
)
def test_nothing_ignores_a_model(call):
    with pytest.raises(pdgame.InputError, match="plain logit players"):
        call(modelled(PENNIES, tsallis=2))
