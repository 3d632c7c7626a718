"""Whole searches, against enumeration, dynamic programming and planted answers."""

import itertools
from dataclasses import replace

import discrete_problems as problems
import numpy as np
import pytest
from discrete_problems import linear_sum, problem_of

from pdgame.core.deadline import Deadline
from pdgame.core.errors import InputError
from pdgame.optimization.discrete.options import DiscreteOptions
from pdgame.optimization.discrete.search import default_budget, search
from pdgame.optimization.incumbent import Incumbent
from pdgame.problems.problem import Constraint
from pdgame.problems.tables import Factors, TableSum

SAMPLED = [
    {"estimator": "ageing"},
    {"estimator": "reuse"},
    {"estimator": "ageing", "update": "gradient"},
    {"estimator": "ageing", "update": "newton"},
    {"utility": "wonderful-life"},
    {"utility": "aristocrat"},
    {"utility": "aristocrat", "estimator": "reuse"},
]
EXACT = [{}, {"update": "gradient"}, {"update": "newton"}]


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("PDGAME_COMPILE", "never")


def run(problem, budget, **options):
    incumbent = Incumbent(problem, budget)
    search(incumbent, np.random.default_rng(0), DiscreteOptions(**options))
    return incumbent


def random_tables(sizes, scopes, scale=1.0):
    rng, sizes = np.random.default_rng(1), np.array(sizes)
    factors = [Factors(np.array([s]), scale * rng.normal(size=(1, *sizes[s]))) for s in scopes]
    return problem_of(sizes, TableSum(sizes, factors, 7.0 * scale))


def uneven(scale=1.0):
    return random_tables([2, 3, 4, 1, 3, 2], [[0], [2, 1], [4, 0, 2], [3, 4], [1, 4]], scale)


def spins():
    return random_tables(
        [2] * 9, [[0], [3], [1, 0], *map(list, itertools.combinations(range(8), 2))]
    )


def every_point(problem):
    return np.array(list(itertools.product(*problem.values)))


def least_cost(problem):
    return np.nanmin(problem.cost(every_point(problem)))


@pytest.mark.parametrize("options", SAMPLED + EXACT, ids=str)
def test_the_distribution_settles_on_the_optimum_of_a_separable_cost(options):
    problem = random_tables([2, 3, 4, 1, 3, 2], [[i] for i in range(6)])
    incumbent = run(problem, 100 if options in EXACT else 1000, **options)
    assert problem.cost(incumbent.centre[None]) == pytest.approx(least_cost(problem))
    assert incumbent.beta > 0


@pytest.mark.parametrize("problem", [spins(), uneven(), uneven(1e-150), uneven(1e150)])
def test_sweeps_find_the_optimum_at_any_scale(problem):
    assert run(problem, 100).best_cost == least_cost(problem)


def test_spins_with_tiny_tables_settle_too():
    slopes = np.array([1e3, -1e3, 0.1, -0.1, 0.2, -0.2])
    assert run(problem_of([2] * 6, linear_sum(slopes)), 100).centre.tolist() == [0, 1] * 3


@pytest.mark.parametrize("budget", [1, 2, 7, 61])
@pytest.mark.parametrize("options", SAMPLED + EXACT, ids=str)
def test_the_budget_is_spent_exactly(options, budget):
    incumbent = run(spins(), budget, **options)
    assert incumbent.evaluations == budget
    assert incumbent.best_cost == incumbent.problem.cost(incumbent.best[None])
    assert incumbent.centre.shape == (9,)


@pytest.mark.parametrize("problem", [spins(), uneven(), problem_of([2], lambda x: 1.0 * x[:, 0])])
def test_a_search_stops_when_time_is_up(problem):
    incumbent = Incumbent(problem, 100, Deadline(1e-12))
    search(incumbent, np.random.default_rng(0), DiscreteOptions())
    assert incumbent.evaluations == 0


@pytest.mark.parametrize("options", SAMPLED, ids=str)
def test_failed_evaluations_are_avoided(options):
    problem = problem_of([3] * 6, lambda x: np.where(x[:, 0] == 0, np.nan, x.sum(axis=1)))
    incumbent = run(problem, 1000, **options)
    assert incumbent.failures > 0
    assert incumbent.centre.tolist() == [1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("value", [np.nan, 3.0])
def test_a_cost_without_information_is_survived(value):
    incumbent = run(problem_of([2, 3], lambda x: np.full(len(x), value)), 100)
    assert (incumbent.evaluations, incumbent.best is None) == (100, np.isnan(value))


@pytest.mark.parametrize("size", [2, 3])
def test_a_sum_of_no_tables_is_its_constant(size):
    assert run(problem_of([size], TableSum(np.array([size]), [], 2.0)), 3).best_cost == 2


def test_infinite_cells_are_forbidden():
    # The largest independent set of a path of 9 nodes is every other node.
    edges = [[i, i + 1] for i in range(8)]
    apart = Factors(np.array(edges), np.tile([[0, 0], [0, np.inf]], (8, 1, 1)))
    cost = TableSum(np.full(9, 2), [apart, *linear_sum(-np.ones(9)).factors])
    assert run(problem_of([2] * 9, cost), 200).best.tolist() == [1, 0] * 4 + [1]


@pytest.mark.parametrize(("options", "budget"), [({}, 200), ({"estimator": "ageing"}, 3000)])
def test_a_knapsack_is_packed_within_two_percent(options, budget):
    problem, optimum = problems.knapsack(np.random.default_rng(0), 20)
    assert optimum <= run(problem, budget, **options).best_cost <= 0.98 * optimum


def test_under_noise_the_answer_meets_an_equality():
    rng, slopes = np.random.default_rng(0), np.arange(1.0, 9)
    three = Constraint(lambda x: x.sum(axis=1) - 3.0, is_equality=True)
    problem = problem_of(
        [2] * 8, lambda x: x @ slopes + rng.normal(size=len(x)), constraints=[three], is_noisy=True
    )
    assert run(problem, 3000).centre.tolist() == [1, 1, 1, 0, 0, 0, 0, 0]


def test_default_settings_satisfy_a_planted_formula_and_stop():
    problem = problems.planted_sat(np.random.default_rng(0), 50, 190)
    incumbent = run(problem, default_budget(problem))
    ((scopes, tables),) = problem.cost.factors
    assert not any(t[tuple(incumbent.best[s])] for s, t in zip(scopes, tables, strict=True))
    assert incumbent.evaluations == incumbent.history[-1][0]


def test_satisfaction_respects_a_constraint():
    first_is_last_row = Factors(np.array([[0]]), np.array([[1.0, 1, 1, 1, 0]]))
    pinned = Constraint(TableSum(np.full(5, 5), [first_is_last_row]))
    rows = run(replace(problems.queens(5), constraints=[pinned]), 200).best
    assert rows[0] == 4
    assert all(len(set(rows + slope * np.arange(5))) == 5 for slope in (-1, 0, 1))


def test_control_allows_for_slips():
    careful, naive = problems.expected_control_cost(np.array([[1] * 10, [4] * 10]))
    assert (careful, naive) == pytest.approx((14.926, 20.682), abs=1e-6)
    incumbent = run(problems.control(np.random.default_rng(1)), 20_000, noisy_actions=True)
    assert problems.expected_control_cost(incumbent.centre[None]) < 15.6


def test_the_benchmark_formula_starts_with_its_known_clause():
    ((scopes, tables),) = problems.sat().cost.factors
    assert (scopes[0].tolist(), np.argwhere(tables[0]).tolist()) == ([0, 8, 60], [[1, 1, 0]])


@pytest.mark.parametrize("options", [{}, {"estimator": "ageing"}])
def test_a_chosen_last_beta_is_not_passed(options):
    assert 0.009 < run(spins(), 200, beta_end=0.01, **options).beta <= 0.01


def test_a_black_box_has_no_exact_expectations():
    with pytest.raises(InputError, match="sums of tables"):
        run(problems.control(np.random.default_rng(0)), 10, estimator="exact")
