import math
import sys

import numpy as np
import pytest

import pdgame
from pdgame import Game, InputError, compiled, sweep_many
from pdgame.batch import run

CHOICE = "parameters: {a: 0, b: 0}\nplayers: {Solo: [x, y]}\npayoffs: {Solo: [a, b]}"


def odds(outcome):
    return [result.profile[0][1] / result.profile[0][0] for result in outcome.equilibria()]


@pytest.mark.parametrize("jobs", [1, 2])
def test_outcomes_come_by_game_then_by_setting(tmp_path, jobs):
    path = tmp_path / "choice.yaml"
    path.write_text(CHOICE)
    grid = {"a": [0, 1], "b": np.array([2, 4])}
    outcomes = list(sweep_many([tmp_path / "none.yaml", path], [1, 2], grid=grid, jobs=jobs))
    expected = [[math.exp(beta * (b - a)) for beta in (1, 2)] for a in (0, 1) for b in (2, 4)]
    assert np.array(list(map(odds, outcomes[4:]))) == pytest.approx(np.array(expected))
    with pytest.raises(InputError, match=r"none\.yaml"):
        outcomes[0].equilibria()


def test_games_are_read_only_a_little_ahead_of_the_rows(files, monkeypatch):
    read = []
    monkeypatch.setattr(run, "JOBS_AHEAD", 2)
    monkeypatch.setattr(run, "load", lambda name: read.append(name) or Game.from_arrays([0, 1]))
    for done, _ in enumerate(sweep_many(files, [1], jobs=2)):
        assert len(read) <= done + 4


class Fatal(str):
    """A title that ends the process that unpickles it."""

    def __reduce__(self):
        return sys.exit, ()


def test_a_game_that_kills_its_workers_is_marked_and_the_rest_solved():
    good, bad = Game.from_arrays([0, 1]), Game.from_arrays([0, 1], title=Fatal("fatal"))
    first, second, third = sweep_many([good, bad, good], [1], jobs=2)
    assert "fatal: each worker that tried it died" in str(second.error)
    assert odds(first) == odds(third) == [pytest.approx(math.e)]


def test_whether_a_job_is_compiled_depends_on_nothing_that_ran_before(monkeypatch):
    monkeypatch.setattr(compiled.Entry, "_load", lambda *_: lambda: "compiled")
    entry = compiled.Entry(lambda: "interpreted")

    def forms(jobs, mode, *estimates):
        with compiled.repeatable(jobs, mode):
            return [entry.sized(seconds)() for seconds in estimates]

    assert forms(1000, None, 0.1) == forms(1, "always", 0) == ["compiled"]
    assert forms(2, None, 0.1) == forms(1000, "never", 9) == ["interpreted"]
    assert forms(1, None, 2, 2) == ["interpreted", "compiled"]


@pytest.mark.parametrize("options", [{"jobs": 0}, {"grid": {"a": 1}}, {"grid": {"a": ["x"]}}])
def test_bad_options_are_refused_before_any_work(options):
    with pytest.raises(InputError):
        sweep_many([], **options)


@pytest.mark.parametrize("name", ["prisoners", "volunteers", "travellers"])
def test_regrets_found_at_once_are_those_of_the_reports(name):
    (outcome,) = pdgame.sweep_many([pdgame.example(name)], [0, 0.01, 0.02], reports=False)
    assert outcome.max_regrets.tolist() == [answer.max_regret for answer in outcome.answers]
