import numpy as np
import pytest

from pdgame.core.errors import InputError
from pdgame.formats.games.gambit.nfg_reader import read_nfg

HEADER = 'NFG 1 R "t" { "A" "B" } { 2 1 }\n'


def test_the_first_players_strategy_varies_fastest():
    game = read_nfg('NFG 1 D "t"{"A""B"}{3 2}\r\n1 10 2 20 3 30 4 40 5 50 6 60')
    assert game.to_arrays().tolist() == [[[1, 4], [2, 5], [3, 6]], [[10, 40], [20, 50], [30, 60]]]
    assert game.actions == (("1", "2", "3"), ("1", "2"))


def test_outcomes_are_looked_up_and_zero_pays_nothing():
    game = read_nfg(
        'NFG 1 R "a \\"b\\" \\c" { "A" "B" } { { " U " "D" } { "L" "R" } } "a\ncomment"\n'
        '{ { "w } 9, \\"" 3, 1/2, }{""-1 0.25} }\n1 0 2 1'
    )
    assert game.to_arrays().tolist() == [[[3, -1], [0, 3]], [[0.5, 0.25], [0, 0.5]]]
    assert (game.title, game.actions[0]) == ('a "b" \\c', ("U", "D"))
    assert not read_nfg(HEADER + "{ } 0 0").to_arrays().any()


@pytest.mark.parametrize("last", ["1", "1/1"])
def test_every_spelling_of_a_number(last):
    game = read_nfg(f'NFG 1 R "" {{"A"}} {{9}} -4 007 -.5 5. 1.5E3 1e+3 +4 1{"0" * 30} {last}')
    assert game.to_arrays()[0].tolist() == [-4, 7, -0.5, 5, 1500, 1000, 4, 1e30, 1]


def test_empty_and_repeated_labels_are_numbered():
    game = read_nfg('NFG 1 R "" {""} {{"" "x" "x" "x_1"}} 0 0 0 0')
    assert (game.players, game.actions) == (("_1",), (("_1", "x_2", "x_3", "x_1"),))


def test_bodies_of_many_blocks():
    tables = np.random.default_rng(0).normal(size=(2, 150, 100))
    rows = [f"{a!r} {b!r}" for a, b in tables.T.reshape(-1, 2).tolist()]
    header = 'NFG 1 R "" {"A" "B"} {150 100}\n'
    outcomes = "".join(f'{{"" {row}}}\n' for row in rows)
    numbers = " ".join(str(k + 1) for k in range(len(rows)))
    for body in ("\n".join(rows), f"{{{outcomes}}} {numbers}"):
        assert np.array_equal(read_nfg(header + body).to_arrays(), tables)
        with pytest.raises(InputError, match="line 15001: 'x'"):
            read_nfg(header + body.replace(rows[-1], "0 x"))


@pytest.mark.parametrize("word", ["1/0", "1/-3", "1.5/2", "1_0", "nan", "inf", "-", ".", "#", ","])
def test_what_is_no_number_is_refused(word):
    with pytest.raises(InputError, match=r"line 3: .* is not a payoff"):
        read_nfg(f"{HEADER}1 2\n{word} 4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NFG 2 R", "line 1: expected the header"),
        ('NFG 1 R "t', "never closes"),
        ('NFG 1 R "" { } { }', "player name"),
        ('NFG 1 R "" { "\x1b" }', "control character"),
        ('NFG 1 R "" { "A" } { 0 }', "at least 1"),
        ('NFG 1 R "" { "A" } { { } }', "strategy name"),
        ('NFG 1 R "" { "A" } { 1 1 } 0', "strategies of 1 player"),
        ('NFG 1 R "" { "A" "B" } { 999999999 999999999 }', "line 1: .*limit"),
        (HEADER + "1 2\n3\n\n", "line 3: .*4 payoffs.*ends after 3"),
        (HEADER + "1 2 3 4\n5", "line 3: .*'5' follows"),
        (HEADER + "1 2 3 1e400", "too large"),
        (HEADER + '{ { "" 1 2 }\n{ "" 1 } } 1 1', "line 3: expected 2 payoffs"),
        (HEADER + '{ { "" 1 2 3 } } 1 1', "found '3'"),
        (HEADER + "{ { 1 2 } } 1 1", "label"),
        (HEADER + '{ { "" 1 2 } }\n1 2', "line 3: '2' is not an outcome number"),
        (HEADER + '{ { "" 1 2 } } 1 0.5', "'0.5' is not an outcome number"),
        (HEADER + '{ { "" 1 2 } } 1 -1', "'-1' is not an outcome number"),
    ],
)
def test_a_fault_is_placed_and_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_nfg(text)
