"""Mistakes in a call from Python are named, whichever solver is called."""

from pathlib import Path

import pytest

import pdgame
from pdgame import Game, InputError

GAME = Game.from_arrays([[7, 0], [10, 2]], [[7, 10], [0, 2]])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("solve", []),
        ("anneal", []),
        ("sweep", [[1]]),
        ("branches", []),
        ("rationality", [[[1, 1]]]),
        ("learn", []),
        ("simulate", [1]),
        ("Incentives", [1, {"tax": (0, 1)}]),
    ],
)
def test_a_path_in_place_of_a_game_says_how_to_get_one(name, arguments):
    with pytest.raises(InputError, match=r"pdgame\.load\(path\), pdgame\.from_gambit\(game\)"):
        getattr(pdgame, name)(Path("game.yaml"), *arguments)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: pdgame.sweep_many(object()), "from_gambit"),
        (lambda: pdgame.sweep(GAME, "12"), "list of βs"),
        (lambda: pdgame.sweep_many([GAME], 2.0), "list of βs"),
        (lambda: pdgame.solve(GAME, time_limit="1"), "time limit"),
        (lambda: pdgame.branches(GAME, seed=-1), "seed"),
        (lambda: pdgame.rationality(GAME, 3), "play must be"),
        (lambda: GAME.scaled([1, float("nan")]), "finite factor"),
        (lambda: pdgame.simulate(GAME, 1, choices=2.5), "whole number"),
        (lambda: pdgame.fit([[1, 2], [3, 4]], GAME, time_limit=0), "time limit"),
        (lambda: pdgame.fit([[1, 2], [3, 4]], GAME, jobs=10**6), "jobs"),
        (lambda: pdgame.learn(GAME, pdgame.RegretMatching), "brackets"),
        (lambda: pdgame.learn(GAME, feedback=1), "no feedback '1'"),
        (lambda: pdgame.SmoothFictitiousPlay(step=1e-320), "step"),
        (lambda: pdgame.optimize(sum, bounds=[(0, 1)] * 1001), "limit is 1,000"),
        (lambda: pdgame.optimize(sum, values=[range(10**12)]), "limit is 1,000,000"),
        (lambda: pdgame.ContinuousOptions(components=10**9), "components"),
        (lambda: pdgame.sample(sum, over="problem.yaml"), "load_problem"),
        (lambda: pdgame.meanfield_problem({"x": [0, 1]}, features=["x"]), "mapping"),
        (lambda: pdgame.steer(pdgame.Toll(), feasible=(0, 1)), "a Box"),
        (lambda: pdgame.Recommender([1e308, 1e308]), "in size"),
    ],
)
def test_a_mistake_is_an_input_error(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_the_time_limit_of_a_simulation_covers_all_its_treatments():
    with pytest.raises(pdgame.ConvergenceError, match="time ran out"):
        pdgame.simulate(
            pdgame.example("volunteers"), 0, grid={"cost": [0.2] * 10**5}, time_limit=0.05
        )
