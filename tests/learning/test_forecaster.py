"""The forecaster and its two solvers, against the definitions written out in NumPy."""

import itertools
from collections import defaultdict

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pdgame import Forecaster, Game, InputError
from pdgame.learning.forecasts import tables as tables_module
from pdgame.learning.forecasts.polylines import shorten
from pdgame.learning.forecasts.state import calibration, forecast, learn_outcome, new_forecasts
from pdgame.learning.forecasts.tables import block_sums, locate, new_tables
from pdgame.learning.rules.blocks import arrange, forecasts_for


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    """These runs are too short to repay compiling."""
    monkeypatch.setenv("PDGAME_COMPILE", "never")


def weights(p, resolution):
    """The vertices around p, and their weights."""
    z = np.atleast_1d(p) * resolution
    vertex = np.minimum(np.floor(z), resolution - 1).astype(int)
    order = np.argsort(vertex - z)
    cuts = [1, *(z - vertex)[order], 0]
    for k in range(len(z) + 1):
        yield tuple(vertex.tolist()), cuts[k] - cuts[k + 1]
        vertex[order[k % len(z)]] += 1


def one_table(dimension, resolution):
    whole = [range(dimension)]
    tables = new_tables(whole, whole, resolution, memory=False)
    return new_forecasts(tables, [0, 1], np.full(dimension, -1))


def test_a_point_is_a_mixture_of_its_simplex():
    tables = one_table(2, 10).tables
    assert locate(tables, 0, np.array([2.3, 5.8]), tables.strides) == 3
    assert [(row % 11, row // 11) for row in tables.rows] == [(2, 5), (2, 6), (3, 6)]
    assert tables.weights == pytest.approx([0.2, 0.5, 0.3])


@pytest.mark.parametrize(("sums", "p"), [([1, 0.5, -1.5], 0.625), ([1, 0.5, 0.2], 1)])
def test_fixed_points_on_a_line(sums, p):
    state = one_table(1, 2)
    state.tables.sums[:] = sums
    forecast(state)
    assert state.z / 2 == pytest.approx([p], abs=1e-3)


def test_the_fixed_point_of_a_rotating_field():
    state = one_table(2, 2)
    for second, first in itertools.product(range(3), repeat=2):
        block_sums(state.tables, 0)[first + 3 * second] = second / 2 - 0.3, 0.6 - first / 2
    forecast(state)
    assert state.z / 2 == pytest.approx([0.6, 0.3], abs=1e-3)


def test_calibrated_against_one_who_sees_the_forecast():
    rounds, forecaster, misses = 10_000, Forecaster(seed=1), []
    rounded = np.zeros(11)
    for _ in range(rounds):
        (p,), (vertex,) = forecaster.forecast(), forecaster.rounded()
        outcome = float(p < 0.5)
        rounded[round(10 * vertex)] += outcome - vertex
        misses.append(abs(outcome - p))
        forecaster.update(outcome)
    assert np.mean(misses) == pytest.approx(0.5, abs=0.01)
    assert forecaster.calibration.error == pytest.approx(0.007, abs=0.003)
    assert np.abs(rounded).sum() / rounds < 0.03


ADVERSARIES = {
    "farthest": lambda p, field, rng: 1.0 * (p < 0.5),
    "with the field": lambda p, field, rng: 1.0 * (field > 0),
    "rotating": lambda p, field, rng: 1.0 * (np.roll(p, 1) > 0.5) if len(p) > 1 else 1 - p,
    "nearby": lambda p, field, rng: np.clip(p + 0.05 * np.sign(field + 1e-12), 0, 1),
    "random": lambda p, field, rng: rng.random(len(p)),
}


@settings(max_examples=30)
@given(
    st.integers(1, 3), st.integers(1, 12), st.booleans(), st.sampled_from(list(ADVERSARIES)),
    st.integers(0, 99),
)  # fmt: skip
def test_the_inequality_holds_for_any_outcomes(dimension, resolution, memory, adversary, seed):
    forecaster = Forecaster(dimension, resolution=resolution, memory=memory)
    rng, sums = np.random.default_rng(seed), defaultdict(lambda: np.zeros(dimension))
    last, bound = np.zeros(dimension), 0.0
    for _ in range(40):
        p = forecaster.forecast()
        past = list(weights(last, resolution)) if memory else [((), 1)]
        tests = [((v, u), w * x) for v, w in weights(p, resolution) for u, x in past]
        field = sum(weight * sums[key] for key, weight in tests)
        defect = np.maximum(field * (1 - p), -field * p).sum()
        last = ADVERSARIES[adversary](p, field, rng)
        forecaster.update(last)
        for key, weight in tests:
            sums[key] += weight * (last - p)
        bound += ((last - p) ** 2).sum() + 2 * defect
        assert defect <= 3e-4 * dimension
        assert sum(s @ s for s in sums.values()) <= bound + 1e-9
    error = sum(map(np.linalg.norm, sums.values())) / 40
    assert forecaster.calibration[:3] == pytest.approx(
        (error, sum(s @ s for s in sums.values()), bound)
    )


def test_the_inequality_survives_shared_rows(monkeypatch):
    monkeypatch.setattr(tables_module, "MOST_SUMS", 3_000)
    forecaster = Forecaster(3, resolution=50)
    for _ in range(100):
        forecaster.update(forecaster.forecast() < 0.4)
    assert forecaster.calibration.squares <= forecaster.calibration.bound < 100 * 3


def test_memory_sees_what_the_forecast_alone_misses():
    rng = np.random.default_rng(0)
    sticky = np.cumsum(rng.random(600) < 0.9) % 2  # It switches nine times in ten.
    plain, remembering = (Forecaster(memory=memory).run(sticky) for memory in (False, True))
    assert np.mean((plain - sticky)[300:] ** 2) > 0.2
    assert np.mean((remembering - sticky)[300:] ** 2) < 0.11


def test_rounding_is_unbiased_and_drawn_once():
    forecaster, gaps = Forecaster(2, seed=3), []
    for _ in range(400):
        assert forecaster.rounded().tolist() == forecaster.rounded().tolist()
        gaps.append(forecaster.rounded() - forecaster.forecast())
        forecaster.update([0.23, 0.58])
    assert np.abs(gaps).max() < 0.1
    assert np.mean(gaps, axis=0) == pytest.approx(0, abs=0.007)


@pytest.mark.parametrize(
    ("outcome", "cause"),
    [(2, "lie in"), (np.nan, "lie in"), ([0, 1], "1 number"), ("x", "numbers")],
)
def test_a_bad_outcome_is_refused(outcome, cause):
    with pytest.raises(InputError, match=cause):
        Forecaster().update(outcome)


@pytest.mark.parametrize(("scopes", "error"), [([[0], [1]], 0), ([[0, 1]], 0.5690356)])
def test_a_public_table_sees_errors_that_individual_ones_miss(scopes, error):
    blocks = [range(scope[0], scope[-1] + 1) for scope in scopes]
    tables = new_tables(blocks, scopes, 2, memory=False)
    state = new_forecasts(tables, range(len(scopes) + 1), np.full(2, -1))
    for p, outcome in ((0.5, 0.5), (1, 1)), ((0.5, 1), (0, 1)), ((1, 0.5), (1, 0)):
        state.z[:] = 2 * np.array(p)
        learn_outcome(state, np.array(outcome, float))
    assert calibration(state).error == pytest.approx(error, abs=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_messages_find_a_fixed_point_of_random_tables_on_a_tree(seed):
    rng, resolution = np.random.default_rng(seed), 2 + seed % 3
    graph = nx.random_labeled_tree(9, seed=seed)
    if seed % 3 == 0:  # One table over all of a player's neighbours.
        game = Game.network(graph, {"give": 1, "ride": "2 * (give > 0)"})
    else:
        game = Game.network(graph, np.ones((2, 2, 2)), directed=True)
    blocks = arrange(game.payoffs, dict.fromkeys(range(9), 1), "local", by_terms=True)
    state = forecasts_for(blocks, resolution, memory=False)
    tables = state.tables
    tables.sums[:] = rng.normal(size=len(tables.sums)).round(seed % 2 * 9)  # Half have ties.
    forecast(state)
    p, field = state.z / resolution, np.zeros(9)
    for t, own in enumerate(tables.block_start[:-1]):
        scope = tables.scopes[tables.scope_start[t] : tables.scope_start[t + 1]]
        table = block_sums(tables, t).reshape([resolution + 1] * len(scope), order="F")
        field[own] += sum(w * table[v] for v, w in weights(p[scope], resolution))
    assert state.is_tree.tolist() == [1]
    assert np.maximum(field * (1 - p), -field * p).max() <= 0.01


def test_shortening_cuts_a_loop_and_keeps_a_fold():
    loop = np.array([[0, 0], [1, 1], [2, 2], [1, 2], [2, 1], [0.5, 0.2], [3, 0]], float)
    out = np.empty_like(loop)
    assert out[: shorten(loop, 1e-3, out)] == pytest.approx(
        np.array([[0, 0], [1.5, 1.5], *loop[4:]])
    )
