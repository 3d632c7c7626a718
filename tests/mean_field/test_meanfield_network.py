"""The one-layer network, against the optimum of its convex dual."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from pdgame.core.errors import InputError
from pdgame.mean_field.network import network_problem
from pdgame.mean_field.solve import meanfield

Z = (np.arange(32) + 0.5) / 32
Y = np.cos(2 * np.pi * Z)
COSINE = network_problem(Z, Y, beta=20, prior_sd=5, standardise=False)
PLAIN = {"step": 0.005, "langevin_step": 0.05, "inner_steps": 5}


def rms(errors):
    return np.sqrt(np.mean(errors**2))


@pytest.fixture(scope="module")
def dual():
    """The optimal value and outputs. The integral over c is exact, and (w, b) is on a grid."""
    w, b = np.reshape(np.meshgrid(*[np.linspace(-30, 30, 81)] * 2), (2, -1))
    prior = -(w**2 + b**2) / 50
    prior -= logsumexp(prior)
    units = 5 * 20 / 32 * np.tanh(np.outer(Z, w) + b)

    def objective(r):
        tilt = r @ units
        logs = prior + tilt**2 / 2
        value = (r @ r / 2 - r @ Y) / 32 + logsumexp(logs) / 20
        return value, (r - Y) / 32 + units @ (softmax(logs) * tilt) / 20

    found = minimize(objective, np.zeros(32), jac=True, method="BFGS", options={"gtol": 1e-9})
    return found.fun, Y - found.x


def test_the_dual_has_its_known_optimum(dual):
    value, s = dual
    assert (value, rms(s - Y)) == pytest.approx((-0.02641098, 0.0602745), abs=1e-6)
    assert (s[0], s[15]) == pytest.approx((0.921693, -0.900169), abs=1e-5)


@pytest.mark.parametrize(
    "how",
    [
        {},
        PLAIN | {"particles": 10_000, "steps": 600},
        PLAIN | {"method": "no-pool", "chains": 100, "steps": 300},
        {"method": "langevin", "particles": 150, "langevin_step": 0.005, "steps": 1500},
    ],
)
def test_training_reaches_the_dual(dual, how):
    result = meanfield(COSINE, seed=1, **how)
    assert result.rmse == pytest.approx(rms(result.predictions - Y))
    assert result.rmse < 0.10
    assert rms(result.predictions - dual[1]) < 0.06


def test_units_do_not_matter_and_new_inputs_are_predicted():
    z = np.random.default_rng(0).normal(size=(140, 2))
    y = z[:, 0] - z[:, 1]
    columns = {"area": 500 + 100 * z[:, 0], "rate": 1e-4 * z[:, 1]}
    known = {name: column[:120] for name, column in columns.items()}
    result = meanfield(network_problem(known, 3e5 + 5e4 * y[:120]), 3, seed=1)
    assert result.predict(known) == pytest.approx(result.predictions, rel=1e-5)
    predicted = result.predict({name: columns[name][120:] for name in ("rate", "area")})
    assert rms((predicted - 3e5) / 5e4 - y[120:]) < 0.25 * y.std()
    assert result.predict([columns["area"][120], columns["rate"][120]]) == pytest.approx(
        predicted[:1]
    )
    with pytest.raises(InputError, match="no column 'rate'"):
        result.predict({"area": [1]})
    with pytest.raises(InputError, match="must hold 'area', 'rate'"):
        result.predict([[1, 2, 3]])


@pytest.mark.parametrize(
    ("inputs", "targets", "message"),
    [
        ([1, 2, 3], [1, 2], "3 rows of inputs and 2 targets"),
        ([1, np.nan], [1, 2], "finite"),
        (["a", "b"], [1, 2], "must be numbers"),
        (np.zeros(10_001), np.zeros(10_001), "10,000 rows"),
        (np.zeros((2, 101)), [1, 2], "100 inputs"),
    ],
)
def test_errors(inputs, targets, message):
    with pytest.raises(InputError, match=message):
        network_problem(inputs, targets)
