"""Expected values come from closed forms, or from enumeration by other code."""

import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from pdgame import ConvergenceError, InputError, sample
from pdgame.core.deadline import NO_DEADLINE
from pdgame.problems.problem import Constraint, ContinuousProblem, DiscreteProblem
from pdgame.problems.tables import Factors, TableSum
from pdgame.sampling.exact.elimination import eliminate
from pdgame.sampling.monte_carlo import sweeps
from pdgame.sampling.monte_carlo.importance import importance
from pdgame.sampling.products import distributions as products
from pdgame.sampling.products.distributions import ProductMixture
from pdgame.sampling.products.mean_field import exact_mode, find_modes, mixture_of
from pdgame.sampling.target import Target


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    monkeypatch.setenv("PDGAME_COMPILE", "never")


@pytest.fixture
def unchecked(monkeypatch):
    """Leave each method the errors that its own draws give."""
    monkeypatch.setattr("pdgame.sampling.sample.checked_against", lambda found, _: found)


def model(values, edges, bond, fields):
    count = len(fields)
    factors = [
        Factors(np.array(edges), np.tile(bond, (len(edges), 1, 1))),
        Factors(np.arange(count)[:, None], np.array(fields, dtype=float)),
    ]
    cost = TableSum(np.full(count, len(values)), factors)
    return DiscreteProblem(names=list(map(str, range(count))), values=[values] * count, cost=cost)


def spins(count, edges, field=0.0):
    return model([-1, 1], edges, np.array([[-1.0, 1], [1, -1]]), [[field, -field]] * count)


def ring(count):
    return [(i, (i + 1) % count) for i in range(count)]


PAIR = spins(2, [(0, 1)])
ISING = spins(9, [(i, i + 1) for i in range(9) if i % 3 < 2] + [(i, i + 3) for i in range(6)], 0.1)
POTTS = model([0, 1, 2], ring(6), -np.eye(3), [[-0.5, 0, 0]] + [[0, 0, 0]] * 5)
# Each model, its β, and three places in the flat marginals.
CASES = {
    "warm": (ISING, 0.2, [1, 3, 9]),
    "cold": (ISING, 0.6, [1, 3, 9]),
    "potts": (POTTS, 1.0, [0, 3, 9]),
}
# ln Z, the mean energy and those marginals.
EXACT = {
    "warm": (6.486294, -2.536436, 0.516362, 0.518808, 0.521722),
    "cold": (8.762316, -8.975819, 0.656077, 0.672250, 0.685771),
    "potts": (9.509087, -3.710659, 0.451863, 0.377329, 0.345005),
}


def near(expected):
    return pytest.approx(expected, abs=1e-6)


def judge(problem, beta, proposal):
    """KL(p‖h), the limit of ESS/N and the acceptance rate, from every state."""
    points = np.array(list(itertools.product(*map(range, problem.sizes))))
    p, h = np.exp(-beta * problem.cost(points)), np.exp(proposal.log_chances(points))
    p /= p.sum()
    flow = np.outer(p, h)
    return p @ np.log(p / h), 1 / (p @ (p / h)), np.minimum(flow, flow.T).sum()


def alone(target, q):
    return ProductMixture(target.first, q[None], np.ones(1))


@pytest.mark.parametrize("case", CASES)
def test_enumeration(case):
    problem, beta, places = CASES[case]
    found = sample(problem, beta)
    assert found.method == "exact"
    assert [found.log_z, found.mean_energy, *found.flat_marginals[places]] == near(EXACT[case])


def test_two_spins():
    for beta in (0.0, 0.5, 2.0):
        assert sample(PAIR, beta).log_z == near(math.log(4 * math.cosh(beta)))
    warm, cold = (sample(PAIR, beta, method="mean-field", seed=0) for beta in (0.5, 2.0))
    assert [warm.log_z, *warm.flat_marginals] == near([math.log(4), 0.5, 0.5, 0.5, 0.5])
    proposal = alone(Target(PAIR, 0.5, NO_DEADLINE), warm.flat_marginals)
    assert judge(PAIR, 0.5, proposal)[1] == near(0.824027)
    # Uniform play is a saddle here, and must not count as a third solution.
    assert [cold.marginals[0].max(), *cold.mode_bounds] == near([0.978752, 2.039342, 2.039342])
    assert "other modes are missing" in cold.warnings[1]


@pytest.mark.parametrize(
    ("case", "q", "of_mean_field", "of_marginals"),
    [  # The bound, KL(p‖q), ESS/N and the acceptance rate.
        ("warm", (0.519386, 0.523489, 0.528759), (6.242333, 0.253750, 0.581010, 0.623931),
         (6.242181, 0.253402, 0.583017, 0.624727)),
        ("cold", (0.912552, 0.963584, 0.989752), (8.199997, 6.104715, 7.03e-11, 0.512880),
         (6.730409, 2.350326, 0.003249, 0.155886)),
        ("potts", (0.504607, 0.403859, 0.354459), (8.799648, 0.762263, 0.191633, 0.391054),
         (8.795802, 0.752792, 0.207174, 0.394759)),
    ],
)  # fmt: skip
def test_both_fits(case, q, of_mean_field, of_marginals):
    problem, beta, places = CASES[case]
    target, fit = (
        Target(problem, beta, NO_DEADLINE),
        sample(problem, beta, method="mean-field", seed=0),
    )
    assert fit.flat_marginals[places] == near(q)
    assert [fit.log_z, *judge(problem, beta, alone(target, fit.flat_marginals))] == near(
        of_mean_field
    )
    marginals = sample(problem, beta).flat_marginals
    bound = exact_mode(target, marginals).bound
    assert [bound, *judge(problem, beta, alone(target, marginals))] == near(of_marginals)


def test_the_mixture_covers_the_mode_that_one_solution_misses(monkeypatch):
    monkeypatch.setattr("pdgame.sampling.products.mean_field._PROPOSAL_TOLERANCE", 1e-12)
    target, rng = Target(ISING, 0.6, NO_DEADLINE), np.random.default_rng(0)
    best, second = find_modes(target, 0, rng)
    assert [second.bound, *second.q[[1, 3, 9]]] == near([7.262221, 0.116509, 0.052935, 0.015190])
    assert judge(ISING, 0.6, mixture_of(target, [best, second]))[1:] == near((0.399198, 0.711214))
    assert importance(target, alone(target, best.q), 2000, rng).flat_marginals[9] > 0.9


@pytest.mark.parametrize(
    ("case", "method", "largest_error"),
    [
        ("warm", "marginals", 0.1), ("potts", "marginals", 0.1), ("cold", "importance", 0.12),
        ("potts", "importance", 0.1), ("cold", "metropolis", 0.2), ("potts", "adaptive", 0.1),
        ("cold", "annealing", 0.1), ("potts", "annealing", 0.05),
        ("warm", "intelligent", 0.15), ("cold", "intelligent", 0.4),
    ],
)  # fmt: skip
@pytest.mark.usefixtures("unchecked")
def test_estimates_are_within_four_of_their_errors(case, method, largest_error):
    problem, beta, places = CASES[case]
    found = sample(problem, beta, method=method, draws=6400, seed=1, keep_draws=True)
    log_z, energy, *marginals = EXACT[case]
    assert abs(found.mean_energy - energy) < 4 * found.mean_energy_std_error < 4 * largest_error
    assert (abs(found.flat_marginals[places] - marginals) < 4 * found.flat_std_errors[places]).all()
    if method in ("marginals", "importance", "annealing"):
        assert abs(found.log_z - log_z) < 4 * found.log_z_std_error < 0.15
    assert len(found.mode_bounds) == 1 + (case == "cold")
    assert found.kept.weights @ problem.cost(found.kept.points) == near(found.mean_energy)


def many_chains(problem, beta, r, block, chains=10_000, length=50):
    """Where many short chains end, and how often they last moved."""
    target, rng = Target(problem, beta, NO_DEADLINE), np.random.default_rng(2)
    states = products.draw(target.first, products.uniform(target.first), chains, rng)
    energies = target.energies(states)
    for _ in range(length):
        sweep = sweeps.block_sweep(target, r, block, states, energies, rng, length)
    return states, sweep.acceptance


@pytest.mark.parametrize("block", [1, 2])
def test_a_chain_without_the_proposal_ratio_would_fail(block, monkeypatch):
    def law():
        states, acceptance = many_chains(PAIR, 0.5, np.array([0.2, 0.8, 0.2, 0.8]), block)
        return np.bincount(states @ [2, 1]) / len(states), acceptance

    error = 4 * 0.5 / math.sqrt(10_000)
    shares, acceptance = law()
    assert shares == pytest.approx([0.365529, 0.134471, 0.134471, 0.365529], abs=error)
    assert block == 1 or acceptance == pytest.approx(0.619318, abs=error)
    monkeypatch.setattr(sweeps, "proposal_ratios", lambda _f, _r, x, _y: np.zeros(x.shape))
    assert law()[0] == pytest.approx([0.050143, 0.073786, 0.073786, 0.802285], abs=error)


def test_how_fast_a_chain_mixes_and_where_one_without_the_ratio_ends():
    h = alone(Target(PAIR, 0.5, NO_DEADLINE), np.array([0.2, 0.8, 0.2, 0.8]))
    corner = np.zeros((1, 2), int)  # Where p / h is largest, which sets the second eigenvalue.
    assert 1 - np.exp(h.log_chances(corner) - 0.5 + sample(PAIR, 0.5).log_z) == near([0.890570])
    points, q = np.array(list(np.ndindex(*[2] * 9))), sample(ISING, 0.2).flat_marginals
    energies = ISING.cost(points)
    law = np.exp(alone(Target(ISING, 0.2, NO_DEADLINE), q).log_chances(points) - 0.2 * energies)
    assert np.average(energies, weights=law) == near(-2.668208)


@pytest.mark.usefixtures("unchecked")
def test_intelligent_coordinates_without_the_ratio_would_fail(monkeypatch):
    monkeypatch.setattr(sweeps, "proposal_ratios", lambda _f, _r, x, _y: np.zeros(x.shape))
    tilted = spins(2, [(0, 1)], field=1.0)
    found = sample(tilted, 0.5, method="intelligent", draws=3200, seed=1)
    assert sample(tilted, 0.5).mean_energy - found.mean_energy > 8 * found.mean_energy_std_error


@pytest.mark.parametrize(("block", "expected"), [(1, 0.869364), (3, 0.728231)])
def test_acceptance_of_blocks(block, expected):
    _, acceptance = many_chains(ISING, 0.2, sample(ISING, 0.2).flat_marginals, block, 3000, 8)
    assert acceptance == pytest.approx(expected, abs=0.02)


def test_local_changes_make_the_same_moves_as_whole_energies():
    rng, sizes = np.random.default_rng(3), np.array([2, 3, 4, 1, 3])
    scopes = [(2, 0, 1), (4, 1), (3, 2), (0,)]
    factors = [Factors(np.array([s]), rng.normal(size=(1, *sizes[list(s)]))) for s in scopes]
    cost = TableSum(sizes, factors)
    problem = DiscreteProblem(names="abcde", values=list(map(range, sizes)), cost=cost)
    states, proposed = rng.integers(sizes, size=(2, 50, 5))
    moves = proposed, rng.permutation(5), 2, rng.normal(size=(50, 3))
    twin, energies = states.copy(), cost(states)
    whole = sweeps.by_whole_energies(Target(problem, 0.7, NO_DEADLINE), twin, cost(twin), *moves)
    local = sweeps.by_local_changes.sized(0)(cost.payoffs.packed, 0.7, states, energies, *moves)
    assert (states == twin).all()
    assert (local[0], local[1], energies) == (near(whole[0]), whole[1], near(cost(states)))


def test_a_long_ring_is_summed_exactly():
    found = sample(spins(400, ring(400)), 0.45)
    assert (found.method, found.log_z) == ("exact", near(400 * math.log(2 * math.cosh(0.45))))
    assert found.mean_energy == near(-400 * math.tanh(0.45))


@pytest.mark.parametrize("seed", range(10))
def test_elimination_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 4, 8)
    scopes = [rng.choice(8, k, replace=False) for k in rng.integers(1, 4, 9)]
    factors = [Factors(s[None], rng.normal(size=(1, *sizes[s]))) for s in scopes]
    bars = [Factors(s, 1.0 * (t > 1) * (t > t.min())) for s, t in factors[:2]]
    problem = DiscreteProblem(
        names="abcdefgh", values=list(map(range, sizes)), cost=TableSum(sizes, factors, 2.0),
        constraints=[Constraint(TableSum(sizes, bars))],
    )  # fmt: skip
    found, listed = eliminate(Target(problem, 1.3, NO_DEADLINE), 4000, rng), sample(problem, 1.3)
    assert (found.log_z, found.mean_energy) == near((listed.log_z, listed.mean_energy))
    assert found.flat_marginals == near(listed.flat_marginals)
    energies = found.kept.energies
    assert abs(energies.mean() - listed.mean_energy) < 4 * energies.std() / math.sqrt(4000)


def everyone(count, field):
    return spins(count, list(itertools.combinations(range(count), 2)), field)


def test_the_default_weighs_two_modes_that_no_chain_crosses():
    sums = np.arange(-28, 29, 2)
    energies = (28 - sums**2) / 2 - 0.1 * sums
    weights = np.array([math.comb(28, k) for k in range(29)]) * np.exp(-0.15 * energies)
    found = sample(everyone(28, 0.1), 0.15, draws=960, seed=0)
    assert found.method == "annealing"
    assert abs(found.log_z - math.log(weights.sum())) < 3 * found.log_z_std_error < 0.4
    miss = found.mean_energy - np.average(energies, weights=weights)
    assert abs(miss) < 3 * found.mean_energy_std_error < 1.5
    miss = found.marginals[0][1] - np.average(sums + 28, weights=weights) / 56
    assert abs(miss) < 3 * found.marginal_std_errors[0][1] < 0.2


@pytest.mark.parametrize("method", ["importance", "marginals", "metropolis", "adaptive"])
def test_errors_cover_modes_that_a_method_misses(method):
    problem = everyone(10, 0.3)
    exact = sample(problem, 1.0)
    for seed in range(3):
        found = sample(problem, 1.0, method=method, draws=160, seed=seed)
        assert abs(found.mean_energy - exact.mean_energy) <= 3 * found.mean_energy_std_error
        assert (abs(found.flat_marginals - exact.flat_marginals) <= 3 * found.flat_std_errors).all()


def test_chains_that_disagree_and_cannot_be_checked_fail(monkeypatch):
    monkeypatch.setattr("pdgame.sampling.sample._ANNEALED_WIDTH", 0)
    with pytest.raises(ConvergenceError, match="chains disagree"):
        sample(everyone(28, 0.0), 1.0, method="adaptive", draws=160, seed=0)


def test_chains_that_are_stuck_in_different_modes_say_so():
    found = sample(ISING, 3.0, method="adaptive", block=1, draws=320, seed=0)
    assert "chains disagree" in found.warnings[0]


def test_uneven_weights_are_reported():
    found = sample(ISING, 0.6, method="marginals", draws=4000, seed=0)
    assert "worth only" in found.warnings[0]


def test_a_black_box_that_fails_is_sampled_where_it_works():
    def cost(points):
        return np.where(points.sum(axis=1) == 0, np.nan, PAIR.cost(points))

    for method in ("exact", "importance", "adaptive"):
        found = sample(replace(PAIR, cost=cost), 1.0, method=method, draws=3200, seed=0)
        expected = (2 / math.e - math.e) / (2 / math.e + math.e)
        assert abs(found.mean_energy - expected) < 4 * found.mean_energy_std_error + 1e-12
        assert "failed or were not finite" in found.warnings[-1]


def test_a_function_that_always_fails_is_quoted():
    with pytest.raises(InputError, match="ZeroDivisionError"):
        sample(lambda _: 1 / 0, values=[range(10)] * 3)


def test_mean_field_of_a_black_box():
    found = sample(replace(ISING, cost=ISING.cost.__call__), 0.6, method="mean-field", seed=0)
    assert found.log_z == pytest.approx(8.199997, abs=4 * found.log_z_std_error)
    assert found.marginals[4][1] > 0.95


def test_constraints_bar_points_or_are_refused():
    problem = replace(PAIR, constraints=[Constraint(lambda x: x.sum(axis=1) - 1.0, True)])
    for method in ("exact", "importance", "marginals"):
        found = sample(problem, 0.5, method=method, draws=1000, seed=0)
        assert abs(found.log_z - (math.log(2) - 0.5)) < 4 * found.log_z_std_error + 1e-12
    with pytest.raises(InputError, match="metropolis cannot keep to constraints"):
        sample(problem, method="metropolis")


@pytest.mark.parametrize(
    ("problem", "settings", "message"),
    [
        (ContinuousProblem(names="x", cost=sum, low=np.zeros(1), high=np.ones(1)), {}, "discrete"),
        (replace(PAIR, is_noisy=True), {}, "noisy"),
        (PAIR, {"beta": math.nan}, "finite"),
        (PAIR, {"draws": 5}, "from 100"),
        (PAIR, {"method": "gibbs"}, "no method"),
        (PAIR, {"block": 2}, "a block is for"),
        (
            spins(100, list(itertools.combinations(range(100), 2))),
            {"method": "exact"},
            r"10\^30 states",
        ),
        (spins(100, ring(100)), {"method": "importance", "draws": 10**7}, "too many to hold"),
    ],
)
def test_refusals(problem, settings, message):
    with pytest.raises(InputError, match=message):
        sample(problem, **settings)


def test_running_out_of_time_raises():
    with pytest.raises(ConvergenceError, match="time ran out"):
        sample(ISING, method="metropolis", time_limit=1e-9)
