"""Models of play that the package does not know are fitted and reported through `Predictor`."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import expit, log_softmax, xlogy

import pdgame
from pdgame import Game, InputError
from pdgame.cli.commands.fit import command
from pdgame.estimation.choices import Choices, Treatment
from pdgame.estimation.predictors.predictor import BETA, Parameter, Predictor
from pdgame.estimation.predictors.table import PREDICTORS

# Against uniform play, each player's first action earns 2 more. Equilibrium play differs.
GAME = Game.from_arrays([[5, 0], [0, 1]], [[5, 0], [0, 1]])
ERROR = Parameter("error", 0.3, low=0.0, high=1.0)


def values_against_uniform(game):
    values = game.payoffs.values(np.repeat(1 / game.sizes, game.sizes))
    return np.split(values, game.payoffs.first[1:-1])


class OneStep(Predictor):
    def log_play(self, at, near=None):
        pairs = zip(at.betas, values_against_uniform(at.game), strict=True)
        return np.concatenate([log_softmax(beta * own) for beta, own in pairs])


class Trembling(Predictor):
    parameters = (ERROR,)

    def log_play(self, at, near=None):
        error = at.values["error"]
        assert 0 <= error <= 1
        best = [own == own.max() for own in values_against_uniform(at.game)]
        with np.errstate(divide="ignore"):
            return np.log(np.concatenate([(1 - error) * own + error / len(own) for own in best]))


class TremblingStep(OneStep):
    parameters = (ERROR, BETA)

    def log_play(self, at, near=None):
        error = at.values["error"]
        with np.errstate(divide="ignore"):
            return np.log((1 - error) * np.exp(super().log_play(at)) + error / 2)


@pytest.fixture
def use(monkeypatch):
    return lambda predictor: monkeypatch.setitem(PREDICTORS, "qre", predictor)


def drop(hits, total, p):
    """How far the binomial log-likelihood at p is below its peak."""
    return xlogy(hits, hits / total / p) + xlogy(total - hits, (1 - hits / total) / (1 - p))


def test_a_response_to_uniform_play_has_the_estimate_of_a_log_odds(use):
    use(OneStep)
    counts = [[90, 10], [70, 30]]
    fit = pdgame.fit(counts, GAME)
    assert fit.beta == pytest.approx(math.log(4) / 2, rel=1e-6)
    assert fit.std_error == pytest.approx(math.sqrt(1 / 160 + 1 / 40) / 2, rel=1e-4)
    assert drop(160, 200, expit(2 * np.array(fit.interval))) == pytest.approx(1.9207, abs=1e-3)
    assert pdgame.log_likelihood(counts, GAME, beta=fit.beta) == pytest.approx(fit.log_likelihood)
    each = pdgame.fit(counts, GAME, per_player=True).beta
    assert list(each.values()) == pytest.approx(np.log([9, 7 / 3]) / 2, rel=1e-5)


def test_a_bounded_parameter_has_the_estimate_of_a_share(use):
    use(Trembling)
    counts = [[90, 10], [70, 30]]
    fit = pdgame.fit(counts, GAME)
    (error,) = fit.estimates.values()
    assert error.value == pytest.approx(0.4, rel=1e-6)
    assert error.std_error == pytest.approx(2 * math.sqrt(0.16 / 200), rel=1e-4)
    assert drop(40, 200, np.array(error.interval) / 2) == pytest.approx(1.9207, abs=1e-3)
    there = pdgame.log_likelihood(counts, GAME, parameters={"error": 0.4})
    assert there == pytest.approx(160 * math.log(0.8) + 40 * math.log(0.2))
    with pytest.raises(InputError, match="from 0 to 1"):
        pdgame.log_likelihood(counts, GAME, parameters={"error": 2})
    with pytest.raises(InputError, match="has no β"):
        pdgame.fit(counts, GAME, per_player=True)


@pytest.mark.parametrize(("counts", "bound"), [([45, 55], 1), ([100, 0], 0)])
def test_an_estimate_on_a_bound_has_a_one_sided_interval(use, counts, bound):
    use(Trembling)
    fit = pdgame.fit([counts, counts], GAME)
    error = fit.estimates["error"]
    assert (error.value, error.status, error.interval[bound]) == (bound, "at_bound", bound)
    assert 0 < error.interval[1 - bound] < 1
    assert math.isnan(error.std_error)
    assert "end of its range" in fit.remarks[0]


def test_beta_and_a_bounded_parameter_are_recovered_together(use):
    use(TremblingStep)
    treatments = []
    for gap in (0.5, 1, 4):
        p = 0.8 * expit(1.5 * gap) + 0.1
        counts = 1000 * np.array([[p, 1 - p]])
        treatments.append(Treatment(str(gap), Game.from_arrays([gap, 0]), counts))
    fit = pdgame.fit(Choices(tuple(treatments)))
    found = {name: own.value for name, own in fit.estimates.items()}
    assert found == pytest.approx({"beta": 1.5, "error": 0.2}, rel=1e-4)
    assert all(own.interval[0] < own.value < own.interval[1] for own in fit.estimates.values())


def test_the_command_reports_a_bootstrap_of_a_new_parameter(use, tmp_path):
    use(Trembling)
    (tmp_path / "g.yaml").write_text("players: {You: [a, b]}\npayoffs: {You: [1, 0]}\n")
    slips = [10, 15, 20, 25, 30]
    rows = [f"g.yaml,{k},a,{100 - n}\ng.yaml,{k},b,{n}\n" for k, n in enumerate(slips)]
    (tmp_path / "c.csv").write_text("game,group,action,count\n" + "".join(rows))

    def run(*more):
        words = [str(tmp_path / "c.csv"), "--seed", "1", "--draws", "200", *more]
        return CliRunner().invoke(command, words, catch_exceptions=False).stdout

    error = json.loads(run("--format", "json"))["estimates"]["error"]
    half = 2.776 * np.std(slips, ddof=1) / 50 / math.sqrt(5)  # Student's, on 4 degrees.
    assert error["interval"] == pytest.approx([0.4 - half, 0.4 + half], abs=0.03)
    assert any(line.split()[:2] == ["error", "0.4"] for line in run().splitlines())
