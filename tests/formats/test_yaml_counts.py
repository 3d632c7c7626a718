"""Players who choose head counts. Reference values are to six decimals."""

import pickle

import numpy as np
import pytest

from pdgame import InputError, example, solve, with_models
from pdgame.formats.games.examples import example_text
from pdgame.formats.games.yaml.reader import read_yaml


def close(expected):
    return pytest.approx(expected, abs=2e-6)


@pytest.mark.parametrize(
    ("counting", "potential", "mean"), [("plain", -0.5, 1.541494), ("poisson", 0.5, 1.648721)]
)
def test_free_counts_are_geometric_or_poisson(counting, potential, mean):
    text = f"counts: {{P: {{n: {{max: 60, potential: {potential}}}}}}}\n"
    game = read_yaml(f"{text}counting: {counting}\npayoffs: 0")
    profile = solve(game, 1).profile
    assert game.head_counts.means(profile) == {"P": {"n": close(mean)}}
    assert game.head_counts.at_cap(profile) == {"P": {"n": close(0)}}


def test_a_diverging_sum_piles_up_at_the_cap():
    game = read_yaml("counts: {P: {n: {max: 60, potential: 0.5}}}\npayoffs: 0")
    assert game.head_counts.at_cap(solve(game, 1).profile)["P"]["n"] == close(1 - np.exp(-0.5))


@pytest.mark.parametrize(
    ("counting", "mean", "potential"),
    [("plain", 2.009387, -5.347322), ("poisson", 1.569280, -4.488983)],
)
def test_two_firms(counting, mean, potential):
    text = example_text("staffing").replace("counting: plain", f"counting: {counting}")
    game = read_yaml(text)
    assert game.head_counts.means(solve(game, 0.5).profile)["B"]["staff"] == close(mean)
    result = solve(read_yaml(text.replace("potential: -wage", "mean: 1")), 0.5)
    assert np.concatenate(result.modelled.multipliers) == close([potential] * 2)


def test_the_equilibrium_is_near_the_ensemble_of_the_potential():
    a, b = example("staffing").to_arrays()
    weights = np.exp(0.5 * (a + b[0]))  # A's payoff, and B's when A has nobody.
    assert np.arange(11) @ weights.sum(axis=1) / weights.sum() == close(2.020029)


def test_several_types_beside_an_ordinary_player():
    text = """
    parameters: {cap: 1}
    players: {Tax: 0..1}
    counts: {Firm: {cooks: cap, waiters: {max: 2, potential: -1}}}
    payoffs: {Firm: 10 * cooks - Tax, Tax: Tax * Firm_waiters}
    """
    game = pickle.loads(pickle.dumps(read_yaml(text)))
    assert game.actions[1] == ("0+0", "0+1", "0+2", "1+0", "1+1", "1+2")
    assert game.to_arrays()[:, 1].tolist() == [[0, 1, 2, 0, 1, 2], [-1, -2, -3, 9, 8, 7]]
    assert game.at(cap=3).sizes.tolist() == [2, 12]


def test_counts_carry_over_to_a_leaders_coordinates():
    game = with_models(example("staffing"), leader="A")
    means = game.head_counts.means(solve(game, 0.02).profile)
    staff = np.arange(11)
    weights = np.exp(0.02 * staff * (4 - staff))
    assert means["B after 2"]["staff"] == close(staff @ weights / weights.sum())


@pytest.mark.parametrize(
    ("counts", "message"),
    [
        ("{n: 3}", "whose types these are"),
        ("{}", "whose types these are"),
        ("{P: {n: 0.5}}", "whole number from 1"),
        ("{P: {n: {max: 3, mean: 3}}}", "strictly between 0 and 3"),
        ("{P: {n: {max: 3, mean: 1, potential: 1}}}", "Keep one"),
        ("{P: {a: 999, b: 999}}", "Lower a 'max'"),
        ("{P: {P: 3}}", "has the name of a player"),
        ("{P: {n: 3}}\ncontract: {}", "contract and counts do not go together"),
    ],
)
def test_errors_name_the_line_and_the_cause(counts, message):
    with pytest.raises(InputError, match=rf"line \d: .*{message}"):
        read_yaml(f"payoffs: 0\ncounts: {counts}")
