import json
import pickle

import numpy as np
import pytest
import yaml

from pdgame.core.errors import InputError
from pdgame.formats.games.yaml.reader import read_yaml
from pdgame.formats.text import yaml_nodes
from pdgame.formats.text import yaml_nodes as nodes

PLAYERS = "players: {A: [u, d], B: [l, r]}\n"


@pytest.fixture(autouse=True, params=["fastest", "pure Python"])
def _parser(request, monkeypatch):
    if request.param == "pure Python":
        monkeypatch.setattr(nodes, "_Parser", yaml.BaseLoader)


@pytest.mark.parametrize("shape", [(3,), (2, 3), (2, 1, 4), (2, 2, 2, 2)])
def test_both_layouts_give_the_array_that_was_written(shape):
    tables = np.random.default_rng(0).normal(size=(len(shape), *shape))
    players = {f"P{i} 🎲": list(range(size)) for i, size in enumerate(shape)}
    by_player = dict(reversed(list(zip(players, tables.tolist(), strict=True))))
    for payoffs in (np.moveaxis(tables, 0, -1).tolist(), by_player):
        game = read_yaml(json.dumps({"players": players, "payoffs": payoffs}))
        assert game.players == tuple(players)
        assert np.array_equal(game.to_arrays(), tables)


@pytest.mark.parametrize(
    ("actions", "labels"),
    [
        ("[yes, no, on, 1.10, 08, null, 1_0]", "yes no on 1.10 08 null 1_0"),
        ("-1..2", "-1 0 1 2"),
        ("0..0.35 step 0.05", "0 0.05 0.1 0.15 0.2 0.25 0.3 0.35"),
        ("0..1 step 1/3", "0 1/3 2/3 1"),
        ("0..1e2 step 40", "0 40 80"),
    ],
)
def test_labels_are_as_typed_or_clean(actions, labels):
    game = read_yaml(f"players:\n  no: {actions}\npayoffs: {{no: 0}}")
    assert (game.players, game.actions) == (("no",), (tuple(labels.split()),))


def test_a_name_in_a_formula_is_that_players_action():
    game = read_yaml(
        'players: {a: [1/2, 08], b: 1..3, c: [x]}\npayoffs:\n  a: a * b\n  b: b == "2"\n  c: 1e3'
    )
    assert game.to_arrays()[..., 0].tolist() == [
        [[0.5, 1, 1.5], [8, 16, 24]],
        [[0, 1, 0], [0, 1, 0]],
        [[1000] * 3] * 2,
    ]


def test_a_family_survives_pickling_and_gives_each_player_its_own_value():
    game = read_yaml(
        "parameters: {c: [1, 2], k: 1/4}\n"
        + PLAYERS
        + 'payoffs: [&row [[c, c], ["max(k, 0)", 2^3]], *row]'
    )
    family = pickle.loads(pickle.dumps(game))
    assert family.at(c=[5, 6]).at(k=3).to_arrays()[:, 1].tolist() == [[5, 3], [6, 8]]
    assert family.at(c=7).to_arrays()[:, 0, 0].tolist() == [7, 7]
    assert game.to_arrays()[:, 0].tolist() == [[1, 0.25], [2, 8]]
    with pytest.raises(InputError, match="3 values for 2 players"):
        game.at(c=[1, 2, 3])


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("", "line 1: the key 'payoffs' is missing"),
        ("payofs:\n  - 1", "line 2: unknown key 'payofs'.*Did you mean 'payoffs'"),
        ("payoffs: {A: 1, B: 1}\npayoffs: 1", "line 3: .*repeated from line 2"),
        ("payoffs: {A: 1}", "'B' is missing"),
        ("payoffs: {A: 1, B: 1, C: 1}", "unknown key 'C'"),
        ("payoffs:\n- [[1, 1], [1, 1]]\n- [[1, 1]]", r"line 4: .*\('d'\).*action of 'B'.*of 1"),
        ("payoffs:\n- [[1, 1], [1]]\n- [[1, 1], [1, 1]]", r"line 3: .*\('u', 'r'\).*2 payoffs"),
        ("payoffs: {A: 0, B: [[1, 2], [.inf, 4]]}", r"'B' at \('d', 'l'\) must be one finite"),
        ("payoffs: {A: 0, B: [[1, 2], [1e400, 4]]}", "finite"),
        ("payoffs: {A: 0, B: [[1, 2], [[3], 4]]}", "Found a list of 1"),
        ("payoffs: {A: 0, B: [[1, 1/0], [3, 4]]}", r"\('u', 'r'\): '1/0' is inf"),
        ("payoffs: {A: 0, B: [[1, x], [3, 4]]}", "'x' is unknown"),
        ("payoffs: {A: 0, B: [[min(1, 2)], [3, 4]]}", "line 2: .*comma needs quotes"),
        ("payoffs: {A: min(1, 2), B: 0}", "comma needs quotes"),
        ('payoffs:\n  A: 0\n  B: log(B == "l")', r"line 4: .*\('u', 'r'\).*is -inf"),
        ("payoffs:\n  A:\n  B: 0", "line 3: .*Found nothing"),
        ("payoffs:\n  A: `B` + 1", "line 3: .*not valid YAML.*quotes"),
        ("payoffs:\n\tA: 1", "line 3: .*not tabs"),
        ("payoffs: *table", "anchor 'table'"),
        ("payoffs: &loop [*loop]", "anchor 'loop'"),
        ("payoffs: !!python/name:len x", "tag"),
        ("title: é\x07", "line 2: .*character"),
        ("---\na: 1", "second document"),
        ("parameters: {A: 1}\npayoffs: 0", "name of a player"),
        ("parameters: {c: high}\npayoffs: 0", "'c' must be a finite number"),
        ("parameters: {c: [1]}\npayoffs: 0", "line 2: .*1 value for 2 players"),
        pytest.param("payoffs: " + "[" * 100_000, "nest(ed|ing)", id="deep"),
        pytest.param(
            "x0: &x0 [1, 1]\n"
            + "".join(f"x{k + 1}: &x{k + 1} [*x{k}, *x{k}]\n" for k in range(40)),
            "aliases",
            id="aliases",
        ),
    ],
)
def test_a_fault_is_placed_and_explained(rest, message):
    with pytest.raises(InputError, match=message):
        read_yaml(PLAYERS + rest)


@pytest.mark.parametrize(
    ("players", "message"),
    [
        ("{}", "no players"),
        ("[A, B]", "must be a mapping"),
        ("{A: []}", "must be a list"),
        ("{A: 3}", "range such as"),
        ("{A: 0..1 step 1/0}", "range such as"),
        ("{A: [x, x]}", "twice"),
        ("{A: ['']}", "visible text"),
        ("{A: [1..5]}", "without brackets"),
        ("{A: 5..1}", "upwards"),
        ("{A: 0..1 step 0}", "above 0"),
        ("{A: 0.1..0.9}", "need a step"),
        ("{A: 0..1e30}", "larger step"),
        ("{A: 1..999, B: 1..999, C: 1..999}", "limit is 100,000,000"),
    ],
)
def test_bad_players_are_refused(players, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read_yaml(f"players: {players}\npayoffs: 0")


def test_pairs_typed_as_in_a_paper_get_the_right_advice():
    with pytest.raises(InputError, match=r"Write it as \[7, 7\]"):
        read_yaml("players: {a: [x], b: [y]}\npayoffs: [[(90, 90)]]")


ROW = str([[k, -k / 4] for k in range(1000)])


@pytest.mark.parametrize(
    "text",
    [
        f"a:\n  - {ROW}\n\n  - &x\n    {ROW}\nb: *x\n",
        f"a: [{ROW},\n  {ROW}]",
        f'{{"a":{ROW},"b":[{ROW}, 08, []]}}',
        f"a: '{ROW}'\nb: {ROW}",
        f"a: x {ROW}  # {ROW}\nb: |\n  {ROW}",
        f"a: {ROW}\na: 2",
        f"a: {ROW}]",
        f"a: !t {ROW}",
        f"{ROW}: 1",
        f"a: {ROW.replace('-0.5', '0,5')}",
        *(f"a: {'[x, ' * depth}{ROW}{']' * depth}" for depth in (77, 78)),
    ],
    ids=lambda text: text[:12],
)
def test_long_lists_of_numbers_are_read_as_any_others(text, monkeypatch):
    def outcome():
        try:
            return yaml_nodes.parse_yaml(text)
        except InputError as error:
            return str(error)

    quick = outcome()
    monkeypatch.setattr(yaml_nodes, "_QUICK_FROM", len(text) + 1)
    assert quick == outcome()
