"""The bundled games load, and do what their comments say."""

from importlib.resources import files

import numpy as np
import pytest

from pdgame import InputError, example, load_problem, solve
from pdgame.formats.games.examples import example_text, examples


def mean_actions(game, beta):
    profile = solve(game, beta=beta).profile
    return [q @ np.array(labels, float) for q, labels in zip(profile, game.actions, strict=True)]


@pytest.mark.parametrize(("name", "description"), examples().items())
def test_each_example_loads_and_is_described(name, description, tmp_path):
    if (files("pdgame.games") / "populations" / f"{name}.yaml").is_file():
        assert "\ntitle: " in example_text(name)  # Their own commands' tests run them.
    elif "\nvariables:" in example_text(name):
        (tmp_path / "problem.yaml").write_text(example_text(name))
        assert load_problem(tmp_path / "problem.yaml").title != "problem"
    else:
        assert example(f"{name}.yaml").title
    assert example_text(name).startswith(f"# {description}\n")


def test_an_unknown_example_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 'prisoners'"):
        example("prisoner")


@pytest.mark.parametrize(
    ("name", "parameters", "column"),
    [
        ("prisoners", {}, [0, 1]),
        ("stag_hunt", {}, [0, 1]),
        ("stag_hunt", {"stag": 7}, [1, 0]),
        ("matching_pennies", {}, [0.5, 0.5]),
        ("asymmetric_pennies", {"prize": 3}, [0.25, 0.75]),
        ("rock_paper_scissors", {}, [0.25, 0.5, 0.25]),
    ],
)
def test_nash_limits(name, parameters, column):
    assert solve(example(name).at(**parameters)).profile[1] == pytest.approx(column, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("battle_of_the_sexes", "bifurcation"),
        ("chicken", "bifurcation"),
        ("coordination", "bifurcation"),
        ("minimum_effort", "fold"),
    ],
)
def test_paths_pass_the_event_that_they_show(name, kind):
    assert {event.kind for event in solve(example(name), beta=5).events} == {kind}


def test_a_higher_share_gives_more():
    a, b, c = mean_actions(example("public_goods"), beta=1)
    assert 0 < a < b < c


@pytest.mark.parametrize("n", [2, 6])
def test_volunteers_mix_as_the_formula_says(n):
    chance = solve(example("volunteers").at(n=n)).profile[0][0]
    assert chance == pytest.approx(1 - 0.25 ** (1 / (n - 1)), abs=1e-5)


def test_only_the_hubs_borrow():
    game = example("local_public_good")
    shares = zip(game.players, solve(game).profile, strict=True)
    assert [name for name, (buy, _) in shares if buy < 0.5] == ["Ann", "Eve"]


@pytest.mark.parametrize(("benefit", "share"), [(4, 0), (6, 1)])
def test_the_safer_technology_spreads(benefit, share):
    result = solve(example("technology_adoption").at(benefit=benefit, side=3), beta=5)
    assert result.profile.flat[::2] == pytest.approx(share, abs=1e-6)
