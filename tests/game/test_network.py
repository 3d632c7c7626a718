import networkx as nx
import numpy as np
import pytest

from pdgame import Game, InputError

STAG = np.array([[4, 0], [3, 2]])


def test_a_networkx_graph_keeps_its_nodes_and_weights():
    graph = nx.Graph([("b", "a", {"weight": 2})])
    graph.add_node("alone")
    game = Game.network(graph, STAG)
    assert list(game.players) == ["b", "a", "alone"]
    assert np.array_equal(game.to_arrays()[..., 0], [2 * STAG, 2 * STAG.T, 0 * STAG])
    for plain in (Game.network(graph, STAG, weights=False), Game.polymatrix(graph, STAG, STAG.T)):
        assert np.array_equal(2 * plain.to_arrays(), game.to_arrays())


def test_an_edge_in_both_directions_counts_once_unless_directed():
    edges = [(0, 1), (1, 0)]
    for graph in (edges, nx.MultiGraph(edges)):
        assert np.array_equal(Game.network(graph, STAG).to_arrays()[0], STAG)
    assert np.array_equal(Game.network(nx.DiGraph(edges), STAG).to_arrays()[0], 2 * STAG)


def test_counting_rules_may_be_functions():
    rules = {"go": lambda others: 1 - others["go"], "stay": "stay / 2"}
    expected = [[[-1, 0], [0, 1]], [[0, 0.5], [0.5, 1]]]
    assert Game.symmetric(3, rules).to_arrays()[0].tolist() == expected
    assert Game.network(nx.complete_graph(3), rules).to_arrays()[0].tolist() == expected


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Game.network([[0, 1]], np.dstack([STAG, STAG])), "not symmetric"),
        (lambda: Game.network([[0, 1]], [1, 2]), "shape"),
        (lambda: Game.network([[0, 1]], STAG, weights=[np.nan]), "finite"),
        (lambda: Game.network(nx.Graph([(1, "1")]), STAG), "own name"),
        (lambda: Game.symmetric(1, {"x": 0}), "at least 2"),
        (lambda: Game.from_terms({"A": "xy"}, [("A", "A", [1])]), r"terms\[0\]: .*shape"),
    ],
)
def test_a_fault_is_explained(build, message):
    with pytest.raises(InputError, match=message):
        build()
