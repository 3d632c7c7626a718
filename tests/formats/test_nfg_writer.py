import io

import numpy as np
import pygambit
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pdgame.formats.games.gambit.nfg_reader import read_nfg
from pdgame.formats.games.gambit.nfg_writer import write_nfg
from pdgame.game.game import Game

TEXT = st.text('ab_2 "\\{},\né中', max_size=4)


def written(game):
    stream = io.StringIO()
    write_nfg(game, stream)
    return stream.getvalue()


@st.composite
def games(draw):
    players = draw(st.lists(TEXT, min_size=1, max_size=3, unique=True))
    actions = [draw(st.lists(TEXT, min_size=1, max_size=3, unique=True)) for _ in players]
    shape = (len(players), *map(len, actions))
    tables = draw(arrays(float, shape, elements=st.floats(-1e150, 1e150)))
    return Game.from_arrays(*tables, players=players, actions=actions, title=draw(TEXT))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(games())
def test_a_game_reads_back_the_same_here_and_in_gambit(game):
    text = written(game)
    ours, theirs = read_nfg(text), pygambit.read_nfg(io.StringIO(text))
    assert "+" not in text
    assert ours.to_arrays().tobytes() == game.to_arrays().tobytes()
    assert np.array_equal(np.array(theirs.to_arrays(), dtype=float), game.to_arrays())
    assert ours.title == theirs.title == game.title.replace("\\", "/")
    assert ours.players == tuple(theirs.players)
    assert ours.actions == tuple(tuple(theirs.get_strategies(name)) for name in theirs.players)


def test_only_unsafe_labels_change():
    game = Game.from_arrays(np.zeros(5), actions=[["é", "e", 'say "hi"', " a\\", ""]])
    assert read_nfg(written(game)).actions == (("e_2", "e", 'say "hi"', "a/", "_"),)
