import networkx as nx
import numpy as np
import pytest

from pdgame import InputError, generate
from pdgame.game.tables.edges import edge_arrays

SIZES = [{"shape": (2, 3, 4)}, {"graph": "ring", "players": 4, "actions": 3}]


@pytest.mark.parametrize("size", SIZES)
def test_zero_sum_payoffs_add_to_nothing(size):
    tables = generate("zero-sum", **size, seed=0).to_arrays()
    assert (np.abs(tables.sum(axis=0)).max() < 1e-14, tables.std() > 0.1) == (True, True)


@pytest.mark.parametrize("size", SIZES)
def test_a_potential_game_gains_nothing_around_a_cycle(size):
    first, second, *_ = generate("potential", **size, seed=0).to_arrays()
    assert np.diff(np.diff(first - second, axis=0), axis=1) == pytest.approx(0, abs=1e-14)


def test_covariant_payoffs_have_the_correlation_asked():
    tables = generate("covariant", (40, 40, 40), correlation=-0.3, seed=0).to_arrays()
    assert np.cov(tables.reshape(3, -1)) == pytest.approx(1.3 * np.eye(3) - 0.3, abs=0.02)
    game = generate("covariant", graph="ring", players=20_000, correlation=0.6, seed=0)
    _, forward, backward = edge_arrays(game.payoffs)
    assert np.corrcoef(forward.ravel(), backward.ravel())[0, 1] == pytest.approx(0.6, abs=0.008)
    assert np.quantile(forward, [0, 0.25, 1]) == pytest.approx([0, 0.25, 1], abs=0.01)


def test_graphs_have_their_shapes():
    def graph(name, players, **more):
        game = generate("random", graph=name, players=players, seed=0, **more)
        return nx.Graph(edge_arrays(game.payoffs)[0].tolist())

    assert nx.is_tree(graph("tree", 500))
    assert nx.is_isomorphic(graph("torus", 12), nx.grid_2d_graph(3, 4, periodic=True))
    assert nx.is_isomorphic(graph("random", 7, degree=6), nx.complete_graph(7))
    assert graph("random", 500).number_of_edges() == 1000
    # With two links each, the share of players with degree k is 12 / (k (k + 1) (k + 2)).
    shares = np.array(nx.degree_histogram(graph("scale-free", 10_000))) / 10_000
    assert shares[2:5] == pytest.approx([0.5, 0.2, 0.1], abs=0.015)


def test_the_title_gives_the_seed_that_makes_the_game_again():
    game = generate("random")
    again = generate("random", seed=int(game.title.split()[-1]))
    assert np.array_equal(game.to_arrays(), again.to_arrays())


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"players": 40}, "limit"),
        ({"players": 10**9, "graph": "ring"}, "limit"),
        ({"actions": 10**6, "graph": "ring"}, "limit"),
        ({"players": 10**6, "graph": "random", "degree": 10**5}, "limit"),
        ({"players": 101, "graph": "torus"}, "Try 100"),
        ({"shape": (2, 2), "graph": "ring"}, "shape"),
        ({"players": 3, "correlation": -1}, "from -0.5"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_choice_is_explained(choices, message):
    with pytest.raises(InputError, match=message):
        generate("covariant", **choices)
