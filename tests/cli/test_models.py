"""Other models of a player, through the commands."""

import csv
import json
import math

import pytest

import pdgame
from pdgame.report.layout.page import Page
from pdgame.report.views.solution import SolutionView

MODELS = {
    "cost": ("choice", "parameters: {c: 0.5}\ncost: {per_nat: c}"),
    "budget": ("choice", "cost: {budget: 5}"),
    "sparse": ("choice", "entropy: {tsallis: 2}"),
    "led": ("dilemma", "leader: Row"),
}


@pytest.fixture(autouse=True)
def games(folder):
    for name, (base, keys) in MODELS.items():
        (folder / f"{name}.yaml").write_text((folder / f"{base}.yaml").read_text() + keys)


def words(text):
    return " ".join(text.split())


def test_a_cost_gives_each_player_a_beta_and_an_effort(run):
    table = run("solve cost.yaml").stdout
    assert "Model of Solo: a cost for each nat" in table
    assert "0.6576" in table
    assert max(map(len, table.splitlines())) <= 80
    own = json.loads(run("solve cost.yaml --format json").stdout)["models"]["Solo"]
    assert (own["beta"], own["effort"]) == pytest.approx((2, 0.657555), abs=2e-6)
    assert "best response" in words(run("solve budget.yaml").stdout)


def test_a_cost_is_swept_without_beta(run, folder):
    rows = csv.DictReader(run("sweep cost.yaml --set c=0.5,4 --plot c.svg").stdout.splitlines())
    assert [float(row["beta:Solo"]) for row in rows] == pytest.approx([2, 0.25])
    assert (folder / "c.svg").stat().st_size
    assert "Nash" not in run("sweep cost.yaml --set c=0.5,4 --format table").stdout


def test_regret_is_said_to_be_in_plain_payoffs(run):
    table = words(run("solve sparse.yaml --beta 1").stdout)
    assert "Tsallis entropy (α = 2)" in table
    assert "plain payoffs" in table


def test_moves_are_shown_as_outcomes(run):
    # The follower gains 3 by defecting on a cooperator, and 2 on a defector.
    after = [1 / (1 + math.exp(gain)) for gain in (3, 2)]
    leads = 1 / (1 + math.exp(2 + 8 * after[1] - 7 * after[0]))
    outcomes = json.loads(run("solve led.yaml --beta 1 --format json").stdout)["outcomes"]
    assert outcomes["probabilities"][0][0] == pytest.approx(leads * after[0])
    (row,) = csv.DictReader(run("sweep led.yaml --beta 1").stdout.splitlines())
    assert float(row["outcome:defect:cooperate"]) == pytest.approx((1 - leads) * after[1])


def test_the_page_has_a_slider_only_if_there_is_a_beta(run):
    assert 'type="range"' in run("report sparse.yaml -o -").stdout
    page = run("report cost.yaml -o -").stdout
    assert 'type="range"' not in page
    assert "0.6576" in page


def test_compare_refuses_a_model_by_name(run):
    assert "entropy" in run("compare sparse.yaml", status=2).stderr


def test_compare_says_that_gambit_got_the_rewritten_game(run):
    pytest.importorskip("pygambit")
    assert "rewritten game, with leader" in words(run("compare led.yaml --beta 1").stdout)


@pytest.mark.parametrize(("cap", "warned"), [(3, True), (60, False)])
def test_a_cap_that_shapes_play_gets_a_warning(run, cap, warned):
    game = f"players: [A]\ncounts: {{n: {{max: {cap}, potential: -0.5}}}}\npayoffs: 0"
    result = run("solve - --beta 1 --format csv", stdin=game)
    (row,) = csv.DictReader(result.stdout.splitlines())
    weights = [math.exp(-n / 2) for n in range(cap + 1)]
    mean = sum(n * weight for n, weight in enumerate(weights)) / sum(weights)
    assert float(row["count:A:n"]) == pytest.approx(mean)
    assert ("The cap on n" in result.stderr) == warned


def test_a_player_who_is_only_stationary_is_named(folder):
    result = pdgame.solve(pdgame.load(folder / "sparse.yaml"), 1.0)
    result.modelled = result.modelled._replace(stationary=(0,))
    view = SolutionView("sparse.yaml", result)
    assert "Solo is only stationary" in " ".join(view.table(Page()))
    assert view.json()["stationary"] == ["Solo"]
