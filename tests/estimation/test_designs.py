"""Designs and games as labs have them: uneven groups, unobserved roles, other branches."""

import math
from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import t

import pdgame
from pdgame import Game
from pdgame.estimation.choices import Choices, Treatment
from pdgame.estimation.inference.resample import Resampler
from pdgame.game.symmetry import symmetry_of

CHOICE = Game.from_arrays([1, 0])
STAG = Game.from_arrays([[4, 0], [3, 2]], [[4, 3], [0, 2]])
TABLE = np.array([[30.0, 50, 100], [40, 45, 10], [35, 60, 0]])  # Stahl and Wilson's fourth.


def one_group_each(firsts):
    counts = [np.array([[first, 100.0 - first]]) for first in firsts]
    return Choices(tuple(Treatment("", CHOICE, own, (str(k),)) for k, own in enumerate(counts)))


@pytest.mark.parametrize("method", ["mle", "least-squares"])
def test_groups_with_treatments_of_their_own_still_vary(method):
    firsts = [60, 75, 82, 68, 71, 64]
    fit = pdgame.fit(one_group_each(firsts), method=method, draws=3000, seed=0)
    expected = np.std(firsts, ddof=1) / 100 / math.sqrt(6)
    assert np.std(expit(fit.bootstrap.values)) == pytest.approx(expected, rel=0.05)


def test_two_groups_give_students_interval():
    fit = pdgame.fit(one_group_each([80, 81]), seed=0)
    half = t.ppf(0.975, 1) * (logit(0.81) - logit(0.8)) / 2
    assert fit.interval == pytest.approx((fit.beta - half, fit.beta + half), abs=0.01)


def test_groups_that_are_alike_give_no_certainty():
    fit = pdgame.fit(one_group_each([80, 80, 80]), seed=0)
    assert fit.std_error == pytest.approx(1 / math.sqrt(300 * 0.16), rel=0.02)


def test_one_large_group_leaves_few_degrees_of_freedom():
    counts = np.array([[7000.0, 3000], *[[7, 3]] * 9])
    resampler = Resampler(Choices((Treatment("", CHOICE, counts, tuple("abcdefghij")),)))
    assert resampler.degrees(np.ones(2)) == pytest.approx(math.sqrt(1 * 9))


def test_an_unobserved_role_of_a_symmetric_table_plays_alike():
    order = [2, 0, 1]
    mixed = Game.from_arrays(TABLE[:, order], TABLE.T[:, order], actions=["TMB", "BTM"])
    plain, counts = Game.from_arrays(TABLE, TABLE.T), [26, 15, 7]
    rules = {a: f"{x}*T + {y}*M + {z}*B" for a, (x, y, z) in zip("TMB", TABLE, strict=True)}
    expected = pdgame.fit([counts], Game.symmetric(2, rules))
    for data, game in [([counts], plain), ({"2": [7, 26, 15]}, mixed), ({"1": counts}, plain)]:
        fit = pdgame.fit(data, game)
        assert fit.beta == pytest.approx(expected.beta, rel=1e-6)
    row, column = fit.treatments[0].predicted
    assert row.tolist() == column.tolist()
    assert fit.interval[1] == math.inf
    assert math.isnan(fit.std_error)


def test_a_symmetric_table_of_three_keeps_its_payoffs():
    own = np.random.default_rng(0).normal(size=(3, 3, 3))
    own += own.swapaxes(1, 2)
    tables = np.array([own.swapaxes(0, i) for i in range(3)])
    assert symmetry_of(Game.from_arrays(*tables)).game.to_arrays() == pytest.approx(tables)
    for place in permutations(range(3)):
        changed = tables.copy()
        changed[(place[0], *place)] += 1e-6
        assert symmetry_of(Game.from_arrays(*changed)) is None


@pytest.mark.parametrize("options", [{}, {"per_player": True}, {"branch": "principal"}])
def test_the_likelihood_at_an_estimate_is_the_fits(options):
    counts = [[96, 4], [97, 3]]
    fit = pdgame.fit(counts, STAG, **options)
    found = pdgame.log_likelihood(
        counts, STAG, beta=fit.beta, branch=options.get("branch", "stable")
    )
    assert found == pytest.approx(fit.log_likelihood, abs=1e-6)


def test_the_likelihood_takes_fitted_parameters(tmp_path):
    path = tmp_path / "stag.yaml"
    path.write_text(
        "parameters: {v: 4}\nplayers: {A: [s, h], B: [s, h]}\n"
        "payoffs: {A: [[v, 0], [3, 2]], B: [[4, 3], [0, 2]]}"
    )
    game, counts = pdgame.load(path), [[96, 4], [92, 8]]
    fit = pdgame.fit(counts, game, estimate="v")
    values = {"v": fit.estimates["v"].value}
    found = pdgame.log_likelihood(counts, game, beta=fit.beta, parameters=values)
    assert found == pytest.approx(fit.saturated_log_likelihood, abs=1e-6)


@pytest.mark.parametrize("counts", [[[96, 4], [97, 3]], [[193, 7]]])
def test_the_page_shows_the_fitted_equilibrium(counts):
    page = pdgame.html_report(STAG, fit=pdgame.fit(counts, STAG))
    assert "0.965" in page.partition('id="equilibrium"')[2].partition("</table>")[0]
