"""The parts of a discrete search, against enumeration and values worked out separately."""

import itertools

import numpy as np
import pytest
from discrete_problems import linear_sum, problem_of

from pdgame.core.errors import InputError
from pdgame.optimization.discrete import multipliers
from pdgame.optimization.discrete.estimates import Ageing, Reuse
from pdgame.optimization.discrete.options import DiscreteOptions
from pdgame.optimization.discrete.product_distribution import ProductDistribution
from pdgame.optimization.discrete.updates import STEPS, normalised, updated, valid_values
from pdgame.optimization.discrete.utilities import baseline_weights, private_costs
from pdgame.problems.problem import Constraint
from pdgame.problems.tables import Factors, TableSum

POINTS = np.array(list(itertools.product(range(3), repeat=3)))
Q = np.array([[0.6, 0.3, 0.1], [1 / 3] * 3, [1 / 3] * 3])
VALID = np.ones((3, 3), bool)
FIRST_COSTS = np.array([13, 16, 25]) / 3
AFTER_ONE_STEP = {
    "brouwer": [0.592229, 0.314462, 0.093309],
    "gradient": [0.600050, 0.301982, 0.097968],
    "newton": [0.597773, 0.304681, 0.097546],
}


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("PDGAME_COMPILE", "never")


def cost(x):
    return (x.sum(axis=1) - 2.0) ** 2 + 3 * x[:, 1] * x[:, 2]


@pytest.mark.parametrize("rule", AFTER_ONE_STEP)
def test_one_step_of_each_rule(rule):
    q = updated(rule, Q, np.tile(FIRST_COSTS, (3, 1)), VALID, 0.5, STEPS[rule])
    assert q[0] == pytest.approx(AFTER_ONE_STEP[rule], abs=1e-6)


@pytest.mark.parametrize("rule", AFTER_ONE_STEP)
def test_each_rule_settles_on_the_boltzmann_distribution_and_ignores_padding(rule):
    valid, costs = valid_values(np.array([2, 3])), np.array([[1.0, 0, -50], [0, 1, 0.5]])
    q = normalised(1.0 * valid)
    for _ in range(300):
        q = updated(rule, q, costs, valid, 1.0, 0.1)
    assert q == pytest.approx(normalised(np.exp(-costs) * valid), abs=1e-6)


@pytest.mark.parametrize("rule", ["gradient", "newton"])
def test_tables_give_the_exact_conditional_costs(rule):
    tables = TableSum(np.full(3, 3), [Factors(POINTS[5:6], cost(POINTS).reshape(1, 3, 3, 3))])
    field = ProductDistribution(problem_of([3] * 3, tables), np.random.default_rng(0), 1)
    field.q = Q.flatten()
    field.sweep(rule, 0.5, STEPS[rule], heat=0.0)
    assert field.q[:3] == pytest.approx(AFTER_ONE_STEP[rule], abs=1e-6)


@pytest.mark.parametrize(
    ("weights", "variance"),
    [
        (baseline_weights("team", Q, VALID), 63.851852),
        (np.eye(3)[[0, 0, 0]], 15.407407),
        (np.eye(3)[[1, 1, 1]], 4.148148),
        (baseline_weights("wonderful-life", Q, VALID), 3.555556),
        (Q, 8.444444),
        (baseline_weights("aristocrat", Q, VALID), 2.502058),
    ],
)
def test_variance_of_the_gradient_under_each_utility(weights, variance):
    credits = private_costs(POINTS, weights, cost)[:, 0] if weights.any() else cost(POINTS)
    by_value = credits.reshape(3, 9)
    assert 2 / 3 * (by_value.var(axis=1) / [6, 3, 1]).sum() == pytest.approx(variance, abs=1e-6)
    assert np.diff(by_value.mean(axis=1)) == pytest.approx(np.diff(FIRST_COSTS))


def test_a_multiplier_enforces_its_constraint_on_average(monkeypatch):
    # With μ near 0 and a fixed step, the augmented Lagrangian is the plain one.
    for name, value in (("_SOFTEST", 1e-8), ("_STIFFEST", 1e-8), ("_RATE", 5e7)):
        monkeypatch.setattr(multipliers, name, value)
    one = Constraint(linear_sum(np.ones(3), -1), is_equality=True)
    problem = problem_of([2] * 3, linear_sum([-3, -2, -1]), constraints=[one])
    field = ProductDistribution(problem, np.random.default_rng(0), 1)
    for _ in range(100):
        field.sweep("brouwer", 1.0, 1.0, heat=0.0)
    chances = field.q[1::2]
    assert field.prices == pytest.approx([2.802934], abs=1e-6)
    assert chances == pytest.approx([0.549108, 0.309398, 0.141494], abs=1e-6)
    feasible = np.where(np.eye(3), chances, 1 - chances).prod(axis=1).sum()
    assert feasible == pytest.approx(0.489384, abs=1e-6)


def test_ageing_discounts_old_batches():
    estimator, h, points = Ageing((1, 3), 0.5), Q[:1], np.array([[0], [1]])
    estimator.estimate(h, points, np.array([[0.0], [6.0]]))
    costs = estimator.estimate(h, points, np.array([[10.0], [10.0]]))
    assert costs[0] == pytest.approx([-1.5 / 1.5, 1.5 / 1.5, 0])


def test_reused_samples_estimate_costs_under_the_latest_distribution():
    # Each batch holds every point in exact proportion to its density, so the estimate is exact.
    estimator = Reuse()
    for counts in ([[1, 1, 1], [1, 1, 4], [1, 2, 3]], [[6, 3, 1], [1, 1, 1], [1, 1, 1]]):
        counts = np.array(counts)
        points = POINTS.repeat(counts[np.arange(3), POINTS].prod(axis=1), axis=0)
        costs = estimator.estimate(normalised(1.0 * counts), points, cost(points)[:, None])
    assert np.diff(costs[0]) == pytest.approx(np.diff(FIRST_COSTS))


@pytest.mark.parametrize(
    "options",
    [
        {"estimator": "guess"},
        {"update": "adam"},
        {"utility": "selfish"},
        {"step": 0},
        {"step": np.nan},
        {"ageing": 1.5},
        {"batch": 1},
        {"batch": 2.5},
        {"beta_end": np.inf},
        {"beta_start": 2, "beta_end": 1},
        {"utility": "aristocrat", "estimator": "exact"},
        {"ageing": 0.5, "estimator": "reuse"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        DiscreteOptions(**options)
