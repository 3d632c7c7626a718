import json

import numpy as np
import pytest

from pdgame import Game, InputError
from pdgame.formats.data.play import read_play

GAME = Game.from_arrays(
    *np.zeros((2, 2, 3)), players=["Row", "Column"], actions=[["up", "-1.50"], ["x", "X", "2"]]
)
RESULT = {
    "players": [
        {"name": "Column", "actions": ["2", "x", "X"], "probabilities": [1, 0, 0]},
        {"name": "Row", "actions": ["up", "-1.50"], "probabilities": [2.0, 1.0]},
    ]
}


def from_file(tmp_path, text):
    (tmp_path / "beta=1").write_text(text)
    return [weights.tolist() for weights in read_play(str(tmp_path / "beta=1"), GAME)]


@pytest.mark.parametrize(
    "text",
    [
        "player,action,count\nRow,up,2\nRow,-1.50,1\nColumn,2,1",
        "Action;Player;Probability\n UP ;row;1,5\nup;Row;0,5\n-1,5;Row;1\n2.0;Column;1",
        "round,player,action\n1,Row,up\n2,Row,up\n3,Row,'-1.50\n1,Column,2",
        json.dumps(RESULT),
        json.dumps([RESULT], indent=2),
    ],
)
def test_every_kind_of_file_gives_the_same_counts(tmp_path, text):
    assert from_file(tmp_path, text) == [[2, 1], [0, 0, 1]]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Row=0.9,0.1;Column=1/2, 1/2, 0", [[0.9, 0.1], [0.5, 0.5, 0]]),
        ("column = X; Row = UP;", [[1, 0], [0, 1, 0]]),
        ("Row=-1.5;Column=2", [[0, 1], [0, 0, 1]]),
    ],
)
def test_stated_play(text, expected):
    assert [weights.tolist() for weights in read_play(text, GAME)] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("player,action\nRow,up\nColum,x", "line 3: .*Did you mean 'Column'"),
        ("player,action\nRow,down", "line 2: 'Row' has no action 'down'"),
        ("player,action\nRow,up", "no play for 'Column'"),
        ("player,action,count\nRow,up,0\nColumn,x,1", "no play for 'Row'"),
        ("player,action,count\nRow,up,-1", "line 2: .*Found -1"),
        ("player,action,total\nRow,up,5\nColumn,x,1", "there is 'total'"),
        ("player,action,Anzahl\nRow,up,5\nColumn,x,1\nColumn,X,9", "there is 'Anzahl'"),
        ("beta,player,action,probability\n1,Row,up,1\n2,Row,up,1", "several values of beta"),
        (json.dumps([RESULT] * 2), "2 results"),
        ('{"players": [{"name": "Row"}]}', r"players\[0\]: expected"),
        ('{"players":\n[', "line 2: .*not valid JSON"),
        ("{}", "no list 'players'"),
    ],
)
def test_a_fault_in_a_file_is_placed_and_explained(tmp_path, text, message):
    with pytest.raises(InputError, match=f"beta=1: .*{message}"):
        from_file(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Row=0.5;Column=x", "or 2 numbers"),
        ("Row=1,0,Column=x", "semicolons between players"),
        ("Row=up;Row=up", "twice"),
        ("Row=up;x", "no '='"),
        ("beta=2.csv", "no such file"),
    ],
)
def test_a_fault_in_stated_play_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_play(text, GAME)
