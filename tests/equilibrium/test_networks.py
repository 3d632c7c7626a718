"""Graphical and symmetric games, against their expansions and closed forms."""

import networkx
import numpy as np
import pytest
from bench_networks import arrays, numpy_sweep, numpy_values, ring, torus
from hypothesis import given
from hypothesis import strategies as st
from reference import regrets, residual, symmetric
from scipy.stats import binom

import pdgame
from pdgame.equilibrium.continuation.drivers import MOST_DENSE_ACTIONS
from pdgame.equilibrium.dispatch import MOST_TRACED_ACTIONS
from pdgame.game.counting.packing import pack_counting, pack_symmetric
from pdgame.game.payoffs import Term
from pdgame.game.tables.packing import pack_terms


def as_game(terms):
    names = [str(i) for i in range(len(terms.first) - 1)]
    return pdgame.Game(names, ["abcd"[:size] for size in np.diff(terms.first)], terms)


@st.composite
def structured_games(draw, kinds=("terms", "counting", "symmetric")):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    kind, actions = draw(st.sampled_from(kinds)), draw(st.integers(1, 3))
    players = draw(st.integers(1, 10 if actions < 3 else 6))

    def payoffs(counts, _):
        return rng.random((actions, len(counts)))

    if kind == "symmetric":
        return as_game(pack_symmetric(players, actions, payoffs))
    if kind == "counting":
        links = np.argwhere((rng.random((players, players)) < 0.4) & ~np.eye(players, dtype=bool))
        return as_game(pack_counting(players, actions, links, payoffs, alike=draw(st.booleans())))
    sizes = rng.integers(max(actions - 1, 1), actions + 1, players)
    scopes = [rng.permutation(players)[: rng.integers(1, 4)] for _ in range(2 * players)]
    terms = [Term(rng.choice(s), tuple(s), rng.random(sizes[s])) for s in scopes]
    return as_game(pack_terms(sizes, terms))


@given(structured_games(), st.floats(0, 30))
def test_a_structured_game_equals_its_expansion(game, beta):
    result, expanded = pdgame.solve(game, beta), pdgame.solve(game.expand(), beta)
    copies = game.payoffs.copies
    assert np.tile(result.profile.flat, copies) == pytest.approx(expanded.profile.flat, abs=1e-9)
    assert np.tile(result.report.payoff, copies) == pytest.approx(expanded.report.payoff, abs=1e-8)
    assert (result.stable, result.branch) == (expanded.stable, "principal")


@given(structured_games())
def test_its_limit_is_a_nash_equilibrium_of_the_expansion(game):
    profile = list(pdgame.solve(game).profile) * (game.payoffs.copies)
    assert regrets(game.to_arrays(), profile).max() <= 1e-8


@given(structured_games(("terms", "counting")), st.integers(0, 1000))
def test_a_subgame_keeps_its_members_gains(game, seed):
    rng = np.random.default_rng(seed)
    play = [rng.dirichlet(np.ones(size)) for size in game.sizes]
    members = np.unique(rng.integers(len(play), size=3))
    part = game.payoffs.restricted(members, np.concatenate(play))
    whole = np.split(game.payoffs.gains(np.concatenate(play))[1], game.payoffs.first[1:])
    gains = part.gains(np.concatenate([play[i] for i in members]))[1]
    assert gains == pytest.approx(np.concatenate([whole[i] for i in members]), abs=1e-12)


@pytest.mark.parametrize("table", [[[4, 0], [3, 2]], [[0, 3], [1, 2.5]], [[1, 0], [0, 1]]])
@pytest.mark.parametrize(("edges", "degree"), [(ring(12), 2), (torus(4), 4)])
def test_a_regular_graph_plays_the_two_player_game_at_degree_times_beta(table, edges, degree):
    result = pdgame.solve(pdgame.Game.network(edges, table), 1.7)
    pair = pdgame.solve(symmetric(table), degree * 1.7).profile[0]
    assert np.array(result.profile) == pytest.approx(np.tile(pair, (edges.max() + 1, 1)), abs=1e-9)


@pytest.mark.parametrize("n", [2, 3, 12, 1000])
def test_volunteers_reach_their_closed_form(n):
    volunteer = pdgame.solve(pdgame.example("volunteers").at(n=n)).profile[0][0]
    assert volunteer == pytest.approx(1 - 0.25 ** (1 / (n - 1)), rel=1e-6)


def test_two_volunteers_are_unstable_where_six_are_not():
    game = pdgame.example("volunteers")
    assert [pdgame.solve(game.at(n=n), 11).stable for n in (2, 6)] == [False, True]


def test_a_narrow_window_of_payoffs_in_a_crowd_is_not_stepped_over():
    # Going pays, except when about 60% of the others go. Play stops short of that window.
    game = pdgame.Game.symmetric(
        2001, {"go": lambda others: 1 - 50.0 * (abs(others["go"] - 1200) < 5), "stay": 0}
    )
    go = pdgame.solve(game, 3).profile[0][0]
    gain = 1 - 50 * binom.pmf(np.arange(1196, 1205), 2000, go).sum()
    assert (go < 0.6, np.log(go / (1 - go))) == (True, pytest.approx(3 * gain))


def test_components_are_solved_alone_and_share_one_limit():
    pennies = np.array([[[9.0, 0], [0, 1]], [[0, 1], [1, 0]]])
    dilemma = np.array([[[7.0, 0], [10, 2]], [[7, 10], [0, 2]]])
    game = pdgame.Game.polymatrix([[0, 2], [1, 4]], *np.stack([pennies, dilemma], axis=1))
    *rows, limit = pdgame.anneal(game)
    expected = [[0.5, 0.5], [0, 1], [0.1, 0.9], [0.5, 0.5], [0, 1]]
    assert np.array(limit.profile) == pytest.approx(np.array(expected), abs=1e-7)
    assert (limit.limit, limit.residual < 1e-6) == (True, True)
    assert max(residual(row) for row in rows if row.beta < 1e3) < 1e-10


def solved(kind, edges, beta, **options):
    """The result, and its residual or its regret by a plain NumPy sweep."""
    tables = arrays(kind, edges)
    result = pdgame.solve(pdgame.Game.polymatrix(*tables), beta, **options)
    q = result.profile.flat.reshape(-1, 3)
    if beta is None:
        return result, -(q * numpy_values(*tables, q)).sum(axis=1).min()
    return result, np.abs(numpy_sweep(*tables, q, beta) - q).max()


def test_the_sparse_tracer_agrees_with_the_dense(monkeypatch):
    edges = ring(MOST_DENSE_ACTIONS // 3 + 1)
    sparse, error = solved("general-sum", edges, 15)
    monkeypatch.setattr("pdgame.equilibrium.continuation.drivers.MOST_DENSE_ACTIONS", 10_000)
    dense, _ = solved("general-sum", edges, 15)
    assert (sparse.branch, error < 1e-10) == ("principal", True)
    assert sparse.profile.flat == pytest.approx(dense.profile.flat, abs=1e-9)


@pytest.mark.parametrize("beta", [8, 30, None])
@pytest.mark.parametrize("kind", ["potential", "zero-sum", "general-sum"])
def test_a_large_network_is_annealed_to_an_equilibrium(kind, beta):
    result, error = solved(kind, torus(26), beta)
    assert len(result.profile.flat) > MOST_TRACED_ACTIONS
    assert (result.branch, error < (2e-10 if beta else 1e-8)) == ("annealed", True)


@pytest.mark.parametrize(("actions", "offset"), [(2, 0), (3, 2**30), (5, 0)])
def test_a_shuffled_scale_free_network_settles_whatever_is_added_to_payoffs(actions, offset):
    rng = np.random.default_rng(actions)
    edges = rng.permutation(1100)[np.array(networkx.barabasi_albert_graph(1100, 2, seed=1).edges)]
    tables = rng.integers(0, 64, (len(edges), actions, actions)) / 64
    result = pdgame.solve(pdgame.Game.polymatrix(edges, tables + offset, tables + offset), 6)
    q = result.profile.flat.reshape(-1, actions)
    assert result.branch == "annealed"
    assert np.abs(numpy_sweep(edges, tables, tables, q, 6) - q).max() < 2e-10


def test_threads_and_other_questions_change_no_annealed_answer():
    alone, _ = solved("potential", torus(210), 4, threads=1)
    among = pdgame.sweep(alone.game, [1, 4], threads=3)[1]
    assert np.array_equal(alone.profile.flat, among.profile.flat)


def test_a_public_good_on_a_large_graph_is_bought_by_an_independent_set():
    graph = networkx.barabasi_albert_graph(1200, 2, seed=1)
    result = pdgame.solve(pdgame.Game.network(graph, {"buy": 0.6, "borrow": "buy > 0"}))
    buys = dict(zip(map(int, result.game.players), np.array(result.profile)[:, 0], strict=True))
    buyers = {node for node, chance in buys.items() if chance > 0.5}
    assert networkx.is_dominating_set(graph, buyers)
    assert not graph.subgraph(buyers).edges


def test_progress_is_reported_and_the_time_limit_holds():
    seen = []
    solved("potential", torus(26), 8, progress=lambda *state: seen.append(state))
    assert (seen[0][1], seen[-1][0]) == (26 * 26, 8)
    with pytest.raises(pdgame.ConvergenceError, match="time ran out"):
        solved("potential", torus(26), 8, time_limit=1e-6)


def test_a_crowd_can_all_play_the_last_of_three_actions():
    game = pdgame.Game.symmetric(4, {"a": 0, "b": "1 - c", "c": "1 + c / 10"})
    assert pdgame.rationality(game, [[0, 0, 1]]).action_values[0] == pytest.approx([0, -2, 1.3])
    assert pdgame.solve(game).profile[0] == pytest.approx([0, 0, 1], abs=1e-8)


@pytest.mark.parametrize(("beta", "stable"), [(0.9, True), (1.1, False)])
def test_a_large_network_knows_if_it_is_stable(beta, stable):
    # On an even ring of anti-coordination, the alternating mode of even play grows at the rate β.
    ring = [[k, (k + 1) % 3000] for k in range(3000)]
    result = pdgame.solve(pdgame.Game.network(ring, [[0, 1], [1, 0]]), beta)
    assert (result.profile.flat == pytest.approx(0.5), result.stable) == (True, stable)
