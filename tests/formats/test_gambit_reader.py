import pytest

from pdgame import InputError
from pdgame.formats.games.files import parse_game
from pdgame.gambit import process

ENTRY = b"""EFG 2 R "Entry" { "Entrant" "Firm" } ""
p "" 1 1 "" { "out" "in" } 0
t "" 1 "" { 0, 2 }
p "" 2 1 "" { "fight" "share" } 0
t "" 2 "" { -1, -1 }
t "" 3 "" { 1, 1/2 }
"""
# Two players, two action nodes. Each node pays by the number of players on it: 5 or 1, 3 or 2.
AGG = b"#AGG\n2\n2\n0\n2 2\n0 1\n0 1\n1 0\n1 1\n0\n5 1\n0\n3 2\n"
# The same, with one type for each player.
BAGG = b"#BAGG\n2\n2\n0\n1 1\n1\n1\n2\n2\n0 1\n0 1\n1 0\n1 1\n0\n5 1\n0\n3 2\n"


def test_a_tree_is_read_as_its_strategic_form():
    game = parse_game(ENTRY, "-")
    assert game.to_arrays().tolist() == [[[0, 0], [-1, 1]], [[2, 2], [-1, 0.5]]]
    assert (game.players, "strategic form" in game.notes[0]) == (("Entrant", "Firm"), True)


@pytest.mark.parametrize("text", [AGG, BAGG], ids=["agg", "bagg"])
def test_an_action_graph_is_read_as_its_strategic_form(text):
    assert parse_game(text, "-").to_arrays()[0].tolist() == [[1, 5], [3, 2]]


def test_gambits_complaint_is_passed_on():
    with pytest.raises(InputError, match=r"g\.efg: Gambit cannot read"):
        parse_game(ENTRY[:-20], "g.efg")


def test_without_pygambit_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(process, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="pip install"):
        parse_game(ENTRY, "g.efg")
