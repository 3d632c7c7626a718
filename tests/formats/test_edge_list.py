import networkx as nx
import pytest

from pdgame import InputError
from pdgame.formats.graphs.edge_list import read_edge_list


def triples(text, **options):
    players, edges, weights, *_ = read_edge_list(text, **options)
    return [(players[i], players[j], w) for (i, j), w in zip(edges, weights, strict=True)]


@pytest.mark.parametrize(
    "text",
    [
        "7,3,0.5\n3,08,1\n",
        "# Nodes: 3\n# FromNodeId\tToNodeId\n7\t3\t0.5\n3\t08\t1\n",
        "% sym\n 7   3\t.5 # close\r\n\r\n3 08 1\r\n",
        "7 3 0,5\n3 08 1\n",
        "sep=;\nFriends;;\nFrom;To;Weight\n7;3;0,5\n;;\n3;08;1\n",
        "Target,Type,Source,Weight\n3,Undirected,7,50%\n08,Undirected,3,1\n",
        ",u,v,weight\n0,7,3,0.5\n1,3,08,1\n",
        "node1,node2,w\n7,3,0.5\nnode1,node2,w\n3,08,1\n",
        "%%MatrixMarket matrix coordinate real general\n8 8 2\n7 3 0.5\n3 08 1\n",
    ],
)
def test_spellings_of_one_graph(text):
    assert triples(text) == [("7", "3", 0.5), ("3", "08", 1)]


@pytest.mark.parametrize("delimiter", [" ", ",", "\t"])
@pytest.mark.parametrize("data", [True, ["weight"]])
def test_what_networkx_writes(tmp_path, delimiter, data):
    graph = nx.les_miserables_graph()
    nx.set_edge_attributes(graph, "red, or blue", "colour")
    nx.write_edgelist(graph, tmp_path / "e", delimiter=delimiter, data=data)
    assert triples((tmp_path / "e").read_text()) == list(graph.edges(data="weight"))


def test_names_may_hold_spaces_and_separators():
    assert triples('New York,"Paris, TX"\nLyon,New York\n')[0] == ("New York", "Paris, TX", 1)


def test_an_accent_is_the_same_in_either_encoding():
    assert len(read_edge_list("Zo\xe9,Bo\nZoe\u0301,Cy\n").players) == 3


def test_a_first_row_is_an_edge_if_its_names_come_again():
    assert len(triples("v1,v2\nv2,v3\n")) == len(triples("from,to\nto,fro\n")) == 2


def test_a_first_row_that_could_be_either_must_be_declared():
    text = "boss,worker\nAnn,Bo\n"
    with pytest.raises(InputError, match=r"line 1: .*a header or an edge"):
        read_edge_list(text)
    assert (len(triples(text, header=True)), len(triples(text, header=False))) == (1, 2)


def test_a_column_under_another_name_is_no_weight():
    graph = read_edge_list("source,target,year\na,b,1999\n")
    assert (graph.weights.tolist(), "'year'" in graph.notes[0]) == ([1], True)
    assert triples("1 2 1999 x\n", weighted=False) == [("1", "2", 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# nothing\n", "no edges"),
        ("source,target\n", "no edges"),
        ("# c\n1,2\n2,3\n4\n", "line 4: .*1 cell"),
        ("1 2 1 1999\n", "line 1: .*4 cells"),
        ("1,2,1\n2,3,nan\n", "line 2: .*finite"),
        ("a,b,strong\nb,c,1\n", "line 1: .*finite"),
        ("1;2;1,234\n", "could mean"),
        ('a,b\nb,"c\nc,d\n', "unclosed quote"),
    ],
)
def test_a_fault_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_edge_list(text)
