"""Contracts, leaders and other semi-coordinates. Reference values are to six decimals."""

import pickle

import numpy as np
import pytest

from pdgame import Game, InputError, example, represent, solve, with_models
from pdgame.formats.games.yaml.reader import read_yaml

PLAYERS = "players: {L: [a, b], F: [a, b]}\n"
LED = PLAYERS + "payoffs: {L: [[2, 4], [1, 3]], F: [[1, 0], [0, 1]]}\n"
TEAM = PLAYERS + "payoffs: {L: [[2, 0], [0, 1]], F: [[2, 0], [0, 1]]}\n"
EX_ANTE = "leader: {player: L, form: ex-ante}\n"
PLANS = "coordinates:\n  moves: {L: {owner: L}, x: {owner: F}, y: {owner: F}}\n  outcome: "
BOLTZMANN = np.exp([[2, 0], [0, 1]]) / np.exp([[2, 0], [0, 1]]).sum()


def close(expected):
    return pytest.approx(expected, abs=2e-6)


def outcomes(game, beta):
    return game.outcomes.distribution(solve(game, beta).profile)


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum(axis=-1, keepdims=True)


def test_only_the_representation_reaches_the_boltzmann_distribution():
    def divergence(joint):
        return (joint * np.log(joint / BOLTZMANN)).sum()

    assert BOLTZMANN.ravel() == close([0.610296, 0.082595, 0.082595, 0.224515])
    assert divergence(np.outer(*solve(read_yaml(TEAM), 1).profile)) == close(0.172950)
    assert divergence(outcomes(read_yaml(TEAM + EX_ANTE), 1)) == close(0.036040)
    product = represent(BOLTZMANN)
    assert [q[0] for q in product.profile] == close([0.692890, 0.880797, 0.268941])
    assert divergence(read_yaml(TEAM + EX_ANTE).outcomes.distribution(product.profile)) == close(0)


def test_a_contract_rescues_the_dilemma():
    game = pickle.loads(pickle.dumps(example("prisoners_contract")))
    row, (q, _) = game.to_arrays()[0], solve(game, 1).profile
    assert row.tolist() == [[7, 0, 0], [10, 2, 2], [10, 2, 7]]
    assert q == close([0.000940, 0.006954, 0.992106])
    assert (outcomes(game, 1)[0, 0], q @ row @ q) == close((0.984275, 6.927011))
    plain = solve(example("prisoners"), 1).profile[0]
    assert (plain[0], plain @ row[:2, :2] @ plain) == close((0.108293, 2.638033))


def test_a_contract_binds_only_its_parties():
    game = Game.from_arrays(*np.random.default_rng(0).random((3, 2, 2, 2)))
    terms = {"parties": [3, 1], "outcome": [1, 2], "fallback": {1: 1, 3: 2}}
    signed, table = with_models(game, contract=terms).to_arrays(), game.to_arrays()
    assert (signed[:, 2, :, 2] == table[:, 1, :, 0]).all()
    assert (signed[:, 1, :, 2] == table[:, 1, :, 1]).all()


@pytest.mark.parametrize(
    ("key", "first"), [("", 0.880797), ("leader: L", 0.259921), (EX_ANTE, 0.538341)]
)
def test_the_leaders_first_action(key, first):
    assert solve(read_yaml(LED + key), 2).profile[0][0] == close(first)


@pytest.mark.parametrize(("beta", "payoff"), [(2, 2.625606), (20, 3)])
def test_the_leaders_payoff(beta, payoff):
    assert (outcomes(read_yaml(LED + "leader: L"), beta) * [[2, 4], [1, 3]]).sum() == close(payoff)


def test_an_ex_ante_follower_is_careless_after_a_rare_action():
    assert solve(read_yaml(LED + EX_ANTE), 20).profile[1][0] == close(0.597589)


@pytest.mark.parametrize(
    "outcome",
    [
        '\n    F: x if L == "a" else y',
        """\n    F: '"b" if (x if L == "a" else y) == "b" else "a"'""",
        "{F: [[[a, a], [b, b]], [[a, b], [a, b]]]}",
        "[[[[a, a], [a, a]], [[a, b], [a, b]]], [[[b, a], [b, b]], [[b, a], [b, b]]]]",
    ],
)
def test_coordinates_spell_out_the_ex_ante_leader(outcome):
    game = read_yaml(LED + PLANS + outcome)
    assert game.owners == ("L", "F", "F")
    assert outcomes(game, 2) == close(outcomes(read_yaml(LED + EX_ANTE), 2))


def test_duplicate_moves_attract_probability():
    text = "players: {P: 0..1}\npayoffs: {P: 0}\ncoordinates:\n"
    text += "  moves: {x: {owner: P, actions: 0..2}}\n  outcome: {P: 'min(x, 1)'}"
    assert outcomes(read_yaml(text), 1) == close([1 / 3, 2 / 3])


def test_a_second_player_leads_with_risk_and_each_has_its_own_beta():
    follower, leader = np.random.default_rng(1).normal(size=(2, 2, 3))
    game = with_models(Game.from_arrays(follower, leader), leader=2, risk={"weight": 0.4})
    replies = softmax(2 * follower.T)
    mean = (replies * leader.T).sum(axis=1)
    lead = softmax(3 * (mean - 0.4 * ((replies * leader.T**2).sum(axis=1) - mean**2)))
    assert outcomes(game, {"1": 2, "2": 3}) == close(replies.T * lead)


def test_followers_play_each_other_after_each_action():
    tables = np.random.default_rng(2).random((3, 2, 2, 2))
    joint = outcomes(with_models(Game.from_arrays(*tables), leader=2), 1)
    for a in range(2):
        after = solve(Game.from_arrays(*tables[::2, :, a]), 1).profile
        assert joint[:, a] / joint[:, a].sum() == close(np.outer(*after))


def test_the_examples_do_what_they_say():
    duopoly = outcomes(example("stackelberg"), 2)
    assert np.unravel_index(duopoly.argmax(), duopoly.shape) == (6, 3)
    venues = outcomes(example("delegation"), 2)
    independent = venues[1].sum() * venues[:, 1].sum()
    assert np.round([venues.trace(), venues[1, 1], independent], 2).tolist() == [0.89, 0.05, 0.01]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LED + "leader: X", "there is no player 'X'"),
        (LED + "leader: L\ncontract: {}", "leader and contract do not go together"),
        (LED + EX_ANTE + "risk: {weight: 1}", "ex-ante leader and risk do not go together"),
        (LED + "contract: {outcome: a}", "'fallback' is missing"),
        (LED + "contract: {outcome: c, fallback: a}", "'L' has no action 'c'"),
        (LED + PLANS + "{}", "'F' is missing"),
        (LED + PLANS + "{F: 3}", "can be '3', which is none"),
        (LED + PLANS + """{F: '"c"'}""", "there is no action 'c'"),
        ("symmetric: {players: 3, payoffs: {a: 1, b: 0}}\nleader: each", "do not go together"),
        ("players: {L: 1..999, F: 1..999}\npayoffs: {L: 0, F: 0}\nleader: L", "the limit"),
    ],
)
def test_errors_name_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=rf"line \d: .*{message}"):
        read_yaml(text)
