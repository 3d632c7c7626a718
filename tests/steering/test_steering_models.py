"""The built-in models and any dynamics, against closed forms and independent searches."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

from pdgame.core.errors import ConvergenceError, InputError
from pdgame.steering.feasible import Ball, Box, Budget
from pdgame.steering.models.dynamics import Dynamics
from pdgame.steering.models.model import Population
from pdgame.steering.models.polarised import Polarised
from pdgame.steering.models.recommender import Recommender
from pdgame.steering.models.toll import Toll
from pdgame.steering.steer import steer

BEST_TOLL = 0.5 + math.log(2) / 4
ANGLES = np.radians([0, 60, 150])
THREE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def objective(model, decision):
    decision = np.array(decision, float)
    return model.value(model.settle(decision), decision)


def gradient(model, decision):
    decision = np.array(decision, float)
    return model.gradient(model.settle(decision), decision)


def leaky(states, decision, traits):
    """Settles at traits + 2·(u1, u1 + u2)."""
    return 0.5 * states + 0.5 * traits + [decision[0], decision.sum()]


def tracking(**given):
    """The mean trait is (1, 2), so the best decision is (1, −1/2)."""

    def near(states, decision):
        return -((states - 3) ** 2).sum(axis=1)

    return Dynamics(leaky, near, [[0, 1], [2, 3]], [0, 0], Box(-2, 2), **given)


@pytest.mark.parametrize(
    ("model", "decision"),
    [
        (Toll(), [0.3]),
        (Toll("revenue - share^2 * toll + welfare / 2", beta=7, detour=0.8), [0.4]),
        (Polarised(people=5, dimensions=3), [0.5, -0.6, 0.3]),
        (Recommender(items=4, concentration=-0.3), [1, 2, 4, 3]),
        (tracking(), [0.2, 0.7]),
    ],
)
def test_gradients_match_finite_differences(model, decision):
    steps = 1e-5 * np.eye(len(decision))
    found = [
        (objective(model, decision + h) - objective(model, decision - h)) / 2e-5 for h in steps
    ]
    assert gradient(model, decision) == pytest.approx(found, abs=1e-7)
    decision = np.array(decision, float)
    by_jacobians = Population.gradient(model, model.settle(decision), decision)
    assert by_jacobians == pytest.approx(found, abs=1e-7)


def test_values_on_two_routes():
    assert Toll().settle(np.zeros(1)).item() == pytest.approx(0.5994624, abs=1e-7)
    assert objective(Toll(), [0]) == pytest.approx(-0.9395704, abs=1e-7)
    assert objective(Toll(), [0.5]) == pytest.approx(-0.8401080, abs=1e-7)
    assert gradient(Toll(), [0]) == pytest.approx([0.3141771], abs=1e-7)
    assert gradient(Toll("share"), [0]) == pytest.approx([-0.3935147], abs=1e-7)
    assert gradient(Toll("share"), [BEST_TOLL]) == pytest.approx([-8 / 21], abs=1e-12)


@pytest.mark.parametrize(("sensitivity", "rounds"), [("adjoint", 46), ("recursion", 47)])
def test_composite_finds_the_best_toll(sensitivity, rounds):
    result = steer(Toll(), sensitivity=sensitivity, rounds=rounds)
    assert result.decision == pytest.approx([BEST_TOLL], abs=1e-6)
    assert result.objective == pytest.approx(-5 / 6, abs=1e-12)
    assert (result.runs[0].status, result.warnings) == ("stationary", ())


@pytest.mark.parametrize(
    "settings",
    [
        {"step": 0.05, "batch": 100},
        {"method": "derivative-free"},
        {"step": 0.05, "sensitivity": "estimated", "rounds": 600},
    ],
)
def test_noisy_methods_hover_near_the_best_toll(settings):
    (run,) = steer(Toll(), seed=1, **settings).runs
    assert run.mean_decision == pytest.approx([BEST_TOLL], abs=0.03)


def test_vanilla_ignores_welfare_and_overtaxes_for_revenue():
    idle = steer(Toll(), method="vanilla")
    assert (idle.decision.tolist(), idle.runs[0].status) == ([0.0], "not-stationary")
    assert "has not reached a stationary point" in idle.warnings[0]
    composite, vanilla, _ = steer(Toll("revenue"), method="all", rounds=500, seed=0).runs
    assert [*composite.decision, composite.objective] == pytest.approx(
        [0.787847, 0.2287657], abs=1e-6
    )
    assert [*vanilla.decision, vanilla.objective] == pytest.approx([2, 0.0326690], abs=1e-6)


def test_a_steady_state_that_repels_is_reported():
    # At the best toll it attracts only below a damping of 6/7.
    result = steer(Toll(damping=0.95), start=BEST_TOLL, step=1e-9, rounds=20)
    assert result.runs[0].stability.radius == pytest.approx(0.95 * 7 / 3 - 1)
    assert any("is unstable" in warning for warning in result.warnings)


def test_three_polarised_people():
    model, start = Polarised(THREE), np.array([0.6, 0.8])
    state = model.settle(start)
    assert state[0] == pytest.approx([0.9288377, 0.3704868], abs=1e-6)
    assert model.value(state, start) == pytest.approx(0.4706277, abs=1e-6)
    assert model.gradient(state, start) == pytest.approx([-0.3641267, 0.4170924], abs=1e-6)
    assert model.direct_gradient(state, start) == pytest.approx([0.1642945, 0.4650637], abs=1e-6)
    assert model.stability(state, start) == pytest.approx(Population.stability(model, state, start))
    for method, angle, value in (
        ("composite", 74.38337, 0.7501709),
        ("vanilla", 71.10852, 0.7460063),
    ):
        result = steer(model, method=method, start=start, step=0.05, batch=0, rounds=2000)
        assert math.degrees(math.atan2(*result.decision[::-1])) == pytest.approx(angle, abs=1e-3)
        assert result.objective == pytest.approx(value, abs=1e-6)
        assert result.optimum.objective == pytest.approx(0.7501709, abs=1e-6)


def test_the_published_polarised_population():
    results = [steer(Polarised(), method=method, seed=0) for method in ("composite", "vanilla")]
    composite, vanilla = (result.shortfall(result.runs[0]) for result in results)
    assert 0.47 < results[0].optimum.objective < 0.484
    assert composite < min(0.0015, vanilla / 3)


def test_a_recommender_of_four_items():
    model = Recommender(items=4)
    assert objective(model, [2.5] * 4) == pytest.approx(2.3627878, abs=1e-6)
    slopes = [0.1956289, 0.2317466, 0.2680725, 0.3045520]
    assert gradient(model, [2.5] * 4) == pytest.approx(slopes, abs=1e-6)
    result = steer(model)
    assert result.objective == pytest.approx(2.3844688, abs=1e-6)
    assert result.decision == pytest.approx([2.15957, 2.35926, 2.59555, 2.88562], abs=1e-4)
    assert steer(model, method="vanilla").objective == pytest.approx(2.3613706, abs=1e-6)
    free = steer(model, method="derivative-free", step=0.02, probe=0.5, seed=0)
    assert free.objective == pytest.approx(2.3844688, abs=1e-3)
    assert free.decision.sum() == pytest.approx(10)


def test_the_published_recommender():
    result = steer(Recommender(), method="all", seed=0)
    composite, vanilla, free = result.runs
    assert result.start.objective == pytest.approx(2.0418133, abs=1e-6)
    assert gradient(result.model, result.start.decision)[0] == pytest.approx(0.00646, abs=1e-6)
    assert composite.objective == pytest.approx(2.0775640, abs=1e-6)
    assert composite.decision[[0, -1]] == pytest.approx([1.97613, 3.22126], abs=1e-4)
    assert vanilla.objective == pytest.approx(2.0397357, abs=1e-6)
    assert free.objective == pytest.approx(2.0775640, abs=1e-3)


@pytest.mark.parametrize(
    ("given", "settings"),
    [
        ({}, {}),
        ({"jacobians": lambda *_: (np.eye(2) / 2, [[1, 0], [1, 1]])}, {"step": 0.02}),
        ({"sensitivity": lambda *_: [[2, 0], [2, 2]]}, {"step": 0.02}),
        ({"slopes": lambda p, u: (6 - 2 * p, 0)}, {"step": 0.02, "sensitivity": "recursion"}),
        ({}, {"step": 0.01, "sensitivity": "estimated", "probe": 0.001}),
    ],
)
def test_any_dynamics_are_steered(given, settings):
    result = steer(tracking(**given), seed=0, rounds=400, **settings)
    assert result.decision == pytest.approx([1, -0.5], abs=settings.get("probe", 1e-6))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"jacobians": lambda *_: (np.eye(2) / 2, [[1, 1], [0, 1]])}, "B from jacobians is"),
        ({"sensitivity": lambda *_: [[1, 0], [1, 1]]}, "finite differences give 2"),
        ({"sensitivity": lambda *_: [1, 2, 3]}, r"shape \(2, 2, 2\)"),
        ({"slopes": lambda p, u: (2 * p - 6, 0)}, "finite differences"),
    ],
)
def test_a_wrong_derivative_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        tracking(**given)


def test_dynamics_that_explode_raise():
    with pytest.raises(ConvergenceError, match="does not settle"):
        steer(Dynamics(lambda p, u, _: 3 * p + u, lambda p, u: p, [[1.0]], [0]))


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("level", [-1, 2])
def test_the_budget_projection_is_the_nearest_point(exact, level):
    point, metric = level + np.array([0.3, -1, 0.9, 1.2]), np.array([1, 2, 0.5, 3])
    slack = {"type": "eq" if exact else "ineq", "fun": lambda u: 2.5 - u.sum()}
    nearest = minimize(
        lambda u: ((u - point) ** 2 / metric).sum(), np.zeros(4), bounds=[(0, 1.5)] * 4,
        constraints=slack, tol=1e-14,
    )  # fmt: skip
    projected = Budget(2.5, 0, 1.5, exact=exact).sized(4).project(point, metric)
    assert projected == pytest.approx(nearest.x, abs=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: steer(Toll(), rounds=10**7), "from 1 to 1,000,000"),
        (lambda: steer(Toll(), step=-1), "above 0"),
        (lambda: steer(Toll(), method="best"), "no method 'best'"),
        (lambda: steer(Toll(), start=3), "outside"),
        (lambda: steer(Toll(), start=[0, 1]), "2 entries"),
        (lambda: steer(Toll(), feasible=Ball(0)), "radius"),
        (lambda: steer(Toll(), feasible=Budget(3, 0, 2, exact=True)), "no decision meets"),
        (lambda: steer(Toll("log(toll)")), "not finite at share"),
        (lambda: steer(tracking(), batch=5), "online run"),
        (lambda: steer(Recommender(items=5000), sensitivity="recursion"), "the limit is"),
        (lambda: Polarised(people=10**9), "the limit is"),
        (lambda: Recommender(habit=0.6), r"habit \+ response"),
    ],
)
def test_bad_settings_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_progress_rises_through_all_the_methods():
    shares = []
    steer(Toll(), method="all", rounds=20, seed=1, progress=lambda share, _: shares.append(share))
    assert shares == sorted(shares)
    assert 0 < shares[0] < 0.25
    assert 0.75 <= shares[-1] <= 1
