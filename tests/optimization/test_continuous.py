"""Searches in a box: on a budget, by ask and tell, and in SciPy's shape."""

import doctest
from pathlib import Path

import numpy as np
import pytest
import scipy.optimize
from scipy.optimize import Bounds, rosen

import pdgame
from pdgame import ContinuousOptions, InputError, Optimizer, minimize
from pdgame.optimization.continuous.search import search
from pdgame.optimization.incumbent import Incumbent
from pdgame.problems.problem import ContinuousProblem

SQUARE = [(-5, 5)] * 2
VARIANTS = [
    {},
    {"schedule": "cross-validated"},
    *({"model": model} for model in ("product", "mixture", "bagging", "stacking", "boosting")),
]


def sphere(x):
    return ((x - 1) ** 2).sum(axis=-1)


def ellipsoid(x):
    return (x - 1 - 2 * (x - 1).mean(axis=1, keepdims=True)) ** 2 @ np.logspace(0, 4, 5)


def searched(cost, dimension, budget, *, is_noisy=False, **options):
    problem = ContinuousProblem(
        names=[f"x{k}" for k in range(dimension)],
        cost=cost,
        is_noisy=is_noisy,
        low=np.full(dimension, -5.0),
        high=np.full(dimension, 5.0),
    )
    incumbent = Incumbent(problem, budget)
    search(incumbent, np.random.default_rng(0), ContinuousOptions(**options))
    assert incumbent.evaluations == budget
    assert np.abs(incumbent.centre).max() <= 5
    assert 0 <= incumbent.beta < np.inf
    return incumbent


@pytest.mark.parametrize(("cost", "budget"), [(ellipsoid, 1500), (lambda x: rosen(x.T), 3000)])
def test_the_default_solves_ill_conditioned_problems(cost, budget):
    assert searched(cost, 5, budget).best_cost < 1e-8


def test_a_narrow_funnel_in_a_rippled_plateau_is_followed():
    def ackley(x):
        bowl = 20 * np.exp(-1.2 * np.sqrt(sphere(x) / 6))
        return 20 + np.e - bowl - np.exp(np.cos(12 * np.pi * x).mean(axis=1))

    assert searched(ackley, 6, 2000).best_cost < 0.01


def test_the_centre_is_far_more_accurate_than_the_noise():
    rng = np.random.default_rng(1)
    incumbent = searched(lambda x: sphere(x) + rng.standard_normal(len(x)), 5, 2000, is_noisy=True)
    assert sphere(incumbent.centre) < 0.2


@pytest.mark.parametrize("options", VARIANTS, ids=str)
def test_every_variant_finds_the_bottom_of_a_bowl(options):
    assert searched(sphere, 2, 250, **{"surrogate": False} | options).best_cost < 1e-4


@pytest.mark.parametrize("options", VARIANTS, ids=str)
@pytest.mark.parametrize(
    "cost",
    [
        lambda x: np.zeros(len(x)),
        lambda x: np.full(len(x), np.nan),
        lambda x: np.sign(x[:, 0]) * 1.7e308,
        lambda x: sphere(x) * 1e-320,
    ],
    ids=["flat", "failing", "huge", "tiny"],
)
def test_degenerate_costs_are_survived(cost, options):
    searched(cost, 2, 57, **options)


@pytest.mark.parametrize("budget", [1, 2, 29])
def test_any_budget_is_met_exactly(budget):
    searched(sphere, 2, budget)


def test_a_minimum_beside_failures_is_found():
    incumbent = searched(lambda x: np.where(x[:, 0] < 1, np.nan, sphere(x)), 2, 500)
    assert incumbent.failures > 0
    assert incumbent.best == pytest.approx([1, 1], abs=1e-3)


def test_a_restart_leaves_the_starting_well_for_a_deeper_one():
    def cost(x):
        return np.minimum(1 + (x[:, 0] - 3) ** 2, 4 * (x[:, 0] + 3) ** 2)

    optimizer = Optimizer([(-5, 5)], x0=[3], seed=0)
    while optimizer.evaluations < 1000:
        optimizer.tell(cost(optimizer.ask()))
    assert optimizer.restarts > 0
    assert optimizer.centre == pytest.approx([-3], abs=1e-4)


def test_a_corner_of_many_dimensions_can_be_sampled():
    points = Optimizer([(0, 1)] * 40, x0=np.zeros(40), seed=0).ask()
    assert len(np.unique(points, axis=0)) == len(points)
    assert 0 <= points.min() <= points.max() <= 1


def test_tell_needs_one_cost_for_each_point_asked():
    optimizer = Optimizer(SQUARE)
    with pytest.raises(InputError, match="ask"):
        optimizer.tell([1.0])
    optimizer.ask(3)
    with pytest.raises(InputError, match="3 numbers"):
        optimizer.tell([1.0])


def test_scipy_can_call_it_as_a_method():
    seen = []
    found = scipy.optimize.minimize(
        lambda x, a: sphere(x - a),
        [0, 0],
        args=(2,),
        method=pdgame.minimize,
        bounds=Bounds(-5, 5),
        tol=1e-10,
        callback=seen.append,
        options={"seed": 0},
    )
    assert isinstance(found, scipy.optimize.OptimizeResult)
    assert (found.success, found.nit, found.nfev < 2000) == (True, len(seen), True)
    assert found.x == pytest.approx([3, 3], abs=1e-4)


def test_fixed_variables_stay_and_a_minimum_on_the_wall_is_reached():
    found = minimize(sphere, bounds=[(2, 5), (7, 7), (-1e6, 1e6)], maxfev=1000, seed=0)
    assert found.x == pytest.approx([2, 7, 1], abs=1e-3)


def test_the_answer_is_never_worse_than_the_start():
    assert minimize(rosen, [1, 1], bounds=SQUARE, maxfev=1).fun == 0


def test_a_vectorized_function_gives_the_same_search():
    one, many = (
        minimize(rosen, bounds=SQUARE, maxfev=99, seed=3, vectorized=v) for v in (False, True)
    )
    assert one.x == pytest.approx(many.x)


def test_a_noisy_answer_is_scored_afresh_within_the_budget():
    rng = np.random.default_rng(1)
    found = minimize(
        lambda x: sphere(x) + rng.normal(), bounds=SQUARE, noisy=True, maxfev=1000, seed=0
    )
    assert found.nfev == 1000
    assert found.fun == pytest.approx(sphere(found.x), abs=3 / 21**0.5)


def test_an_interrupt_keeps_the_best_of_an_unfinished_batch():
    costs = []

    def cost(x):
        if len(costs) == 5:
            raise KeyboardInterrupt
        costs.append(sphere(x))
        return costs[-1]

    found = minimize(cost, bounds=SQUARE, seed=0)
    assert (found.success, found.nfev, found.fun) == (False, 5, min(costs))


def test_a_callback_can_stop_the_search():
    def stop(intermediate_result):
        if intermediate_result.nit == 2:
            raise StopIteration

    found = minimize(sphere, bounds=SQUARE, callback=stop, seed=0)
    assert (found.success, found.nit) == (False, 2)


def test_nothing_finite_is_not_a_success():
    found = minimize(lambda x: np.inf, bounds=SQUARE, maxfev=50, seed=0)
    assert (found.success, found.failures) == (False, 50)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"bounds": None}, "bounds are needed"),
        ({"bounds": [0, 1]}, "pair"),
        ({"bounds": [(0, None)]}, "finite"),
        ({"bounds": [(1, 0)]}, "low at most high"),
        ({"bounds": [(1, 1)]}, "fix every variable"),
        ({"x0": [0]}, "2 numbers"),
        ({"x0": [0, 9]}, "within the bounds"),
        ({"maxfev": 0}, "maxfev"),
        ({"tol": -1}, "tol"),
        ({"seed": -1}, "seed"),
        ({"model": "cubic"}, "'gaussian', 'product'"),
        ({"batch": 1.5}, "batch"),
        ({"constraints": [{"type": "eq"}]}, "penalty"),
        ({"fun": lambda x: x}, "one real number"),
        ({"fun": lambda x: None}, "one real number"),
    ],
)
def test_bad_input_is_named(given, message):
    with pytest.raises(InputError, match=message):
        minimize(**{"fun": sphere, "bounds": SQUARE} | given)


def test_the_manual_shows_real_output():
    page = Path(__file__).parents[2] / "docs" / "optimize-continuous.md"
    results = doctest.testfile(str(page), module_relative=False)
    assert (results.failed, results.attempted > 0) == (0, True)
