"""Particles, against closed forms and quadrature."""

import numpy as np
import pytest
from reference import GAUSSIAN

from pdgame.core.errors import ConvergenceError, InputError
from pdgame.mean_field.network import network_problem
from pdgame.mean_field.particles.response import Response
from pdgame.mean_field.problem import meanfield_problem
from pdgame.mean_field.solve import meanfield

# The same with its gradients supplied, which is quicker for many short steps.
SUPPLIED = {
    "prior_potential": (lambda x: x[0] ** 2 / 2, lambda x: x),
    "payoff": (lambda x: 2 * x[0] - x[0] ** 2 / 2, lambda x: 2 - x),
    "features": {"s": (lambda x: x[0], lambda x: 1)},
}
NO_FEATURES = {"features": None, "interaction": None}
POOL = {"particles": 2000, "step": 0.1, "steps": 60}


def gaussian(x=None, **changes):
    return meanfield_problem({"x": x or {}}, **GAUSSIAN | changes)


@pytest.mark.parametrize(
    ("changes", "how", "variance"),
    [
        (SUPPLIED, POOL | {"langevin_step": 0.01, "inner_steps": 100}, 0.338),
        (SUPPLIED, POOL | {"langevin_step": 0.1, "inner_steps": 20}, 0.392),
        ({}, {"method": "langevin", "particles": 2000, "langevin_step": 0.01, "steps": 250}, 0.338),
        ({}, {"particles": 2000}, 1 / 3),
        ({}, {"method": "no-pool", "chains": 200, "steps": 80}, 1 / 3),
        ({}, {"method": "langevin", "particles": 2000}, 0.338),
        ({**NO_FEATURES, "kernel": "-3*x*other_x"}, {"steps": 60}, 1 / 3),
    ],
)
def test_the_gaussian_optimum(changes, how, variance):
    result = meanfield(gaussian(**changes), seed=1, **how)
    assert result.mean["x"] == pytest.approx(4 / 9, abs=0.04)
    assert result.variance["x"] == pytest.approx(variance, abs=0.05)
    assert result.payoff == pytest.approx(8 / 9 - 2 * (4 / 9) ** 2 - variance / 2, abs=0.03)
    assert (result.value, result.status) == (None, "converged")
    assert any("inflates" in warning for warning in result.warnings) == (variance > 0.35)


def test_variables_of_unlike_scales_need_no_tuning():
    scales = np.array([1e3, 1, 1e-3, 1])[:, None]
    problem = meanfield_problem(
        {name: {} for name in "abcd"}, payoff="a / 1000",
        prior_potential=lambda x: ((x / scales - 5) ** 2).sum(axis=0) / 2,
    )  # fmt: skip
    result = meanfield(problem, 2, particles=2000, steps=80, seed=1)
    assert result.history[-1].mean / scales.T[0] == pytest.approx([7, 5, 5, 5], abs=0.15)
    assert result.history[-1].variance / scales.T[0] ** 2 == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("payoff", "exact"),
    [("-2*(x^2 - 4)^2 + x/8", lambda x: -2 * (x**2 - 4) ** 2 + x / 8), ("x > 0", lambda x: x > 0)],
)
def test_chains_weigh_separate_modes_jumps_and_walls(payoff, exact):
    x = np.linspace(-3, 2.1, 50_001)
    mean = np.average(x, weights=np.exp(2 * exact(x) - x**2 / 2))
    problem = gaussian({"range": (-3, 2.1)}, payoff=payoff, **NO_FEATURES)
    result = meanfield(problem, method="particles", steps=100, seed=1)
    assert result.mean["x"] == pytest.approx(mean, abs=0.06 * result.variance["x"] ** 0.5)
    assert "edge" in result.warnings[0]


def test_without_concavity_the_start_decides():
    problem = gaussian(payoff=None, features={"s": "tanh(x)"}, interaction="2 * s^2")
    result = meanfield(problem, start="x < 0", seed=1, **POOL)
    assert result.mean["x"] < -1
    assert "not concave" in result.warnings[-1]


@pytest.mark.parametrize(
    "problem",
    [
        meanfield_problem(
            {"x": {}, "y": {}},
            prior_potential="x^4 + y^2",
            payoff=lambda x: np.sin(x[0] * x[1]),
            features={"s": "x * tanh(y)", "t": "cos(x)"},
            interaction="s * exp(t)",
            kernel="exp(-(x - other_x)^2) * y * other_y",
        ),
        network_problem(np.arange(10).reshape(5, 2) ** 2, [1, 0, 3, 1, 2]),
    ],
)
def test_gradients_agree_with_finite_differences(problem):
    rng, count = np.random.default_rng(0), len(problem.names)
    x, s = rng.normal(size=(count, 6)), rng.normal(size=len(problem.features.names))
    prices = problem.shared(s)[1]
    changes = [problem.shared(s + h)[0] - problem.shared(s - h)[0] for h in 1e-6 * np.eye(len(s))]
    assert prices == pytest.approx(np.divide(changes, 2e-6), abs=1e-7)
    response = Response(problem, 1.5, prices, rng.normal(size=(count, 4)))
    changes = [response(x + h)[0] - response(x - h)[0] for h in 1e-6 * np.eye(count)[:, :, None]]
    assert response(x)[1] == pytest.approx(np.divide(changes, 2e-6), abs=1e-6)


@pytest.mark.parametrize(
    ("changes", "how", "message"),
    [
        ({}, POOL | {"step": 1, "particles": 500, "steps": 30}, "Reduce step from 1"),
        ({}, {"langevin_step": 1}, "Reduce langevin_step from 1"),
        ({}, {"method": "langevin", "langevin_step": 0.3, "steps": 50}, "Reduce langevin_step"),
        ({"payoff": "x^2"}, {}, "outgrows"),
        ({"interaction": "5*s^2"}, {"method": "langevin", "particles": 200}, "outgrows"),
        (
            {"interaction": "-9*abs(s - 0.5)", "payoff": "x"},
            {"particles": 2000, "steps": 60},
            "kink",
        ),
        ({}, {"time_limit": 1e-9}, "time ran out"),
    ],
)
def test_failure_says_what_to_change(changes, how, message):
    with pytest.raises(ConvergenceError, match=message):
        meanfield(gaussian(**changes), seed=1, **how)


@pytest.mark.parametrize(
    ("changes", "how", "message"),
    [
        ({"prior_potential": "x"}, {}, "do not settle"),
        ({"prior_potential": None}, {}, "needs a prior_potential"),
        ({"payoff": "x > 0"}, {"method": "langevin", "steps": 20}, "cannot see a jump"),
        ({"payoff": "sqrt(x)"}, {}, "payoff is nan at x = -"),
        ({"payoff": (lambda x: x[0], lambda x: 2)}, {}, "gradient of the payoff is wrong"),
        ({"kernel": "1"}, {"method": "no-pool"}, "needs the pool"),
        ({"kernel": "1"}, {"particles": 20_000}, "limited to 10,000"),
        ({}, {"step": 1e-9}, "needs about"),
        ({}, POOL | {"chains": 10}, "needs as many chains"),
    ],
)
def test_errors(changes, how, message):
    with pytest.raises(InputError, match=message):
        meanfield(gaussian(**changes), seed=1, **how)
