import csv
import io
import math
import signal
import subprocess
import sys
from contextlib import closing
from fractions import Fraction

import numpy as np
import pytest

from pdgame import Game, InputError, compare
from pdgame.gambit import process
from pdgame.gambit.answers import check, distinct
from pdgame.gambit.convert import gambit_table
from pdgame.gambit.process import GambitProcess
from pdgame.report.layout.view import write
from pdgame.report.views.comparison import ComparisonView

STAG = np.array([[4, 0], [3, 2]])
STAG_HUNT = Game.from_arrays(STAG, STAG.T)
# A prisoner's dilemma with a forbidden third action, against which every other regret looks small.
FORBIDDEN = Game.from_arrays([[7, 0], [10, 2], [-1e9, -1e9]], [[7, 10], [0, 2], [0, 0]])


def written(comparison, form):
    stream = io.StringIO()
    write(ComparisonView("game.yaml", comparison), form, stream)
    return stream.getvalue()


@pytest.fixture
def children(monkeypatch):
    """Every process that is started."""
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def test_the_stag_hunt_has_three_equilibria_and_annealing_selects_hare(children):
    comparison = compare(STAG_HUNT)
    stag = {round(f.answer.profile[0][0], 6): f for f in comparison.equilibria}
    assert sorted(stag) == [0, 0.666667, 1]
    assert [chance for chance, finding in stag.items() if finding.selected] == [0]
    assert {"enumpure", "logit"} <= set(stag[0].found_by)
    assert "enummixed" in stag[0.666667].found_by
    assert "enumpure" not in stag[0.666667].found_by
    assert [run.solver for run in comparison.runs if run.seconds is None] == ["lp"]
    assert [child.poll() is not None for child in children] == [True]
    assert "3 Nash equilibria found. Annealing selects #1." in written(comparison, "table")
    rows = csv.DictReader(written(comparison, "csv").splitlines())
    assert sum(row["solver"] == "enummixed" for row in rows) == 3


def test_a_time_out_and_a_false_answer_are_shown_as_such(children):
    comparison = compare(FORBIDDEN, solvers=["ipa", "liap", "enumpure"], time_limit=0.5)
    statuses = [run.status for run in comparison.runs[1:]]
    assert statuses == ["timed_out", "false_answer", "solved"]
    assert ["liap" in finding.found_by for finding in comparison.equilibria] == [False]
    assert [child.poll() is not None for child in children] == [True, True]
    table = written(comparison, "table")
    assert "timed out" in table
    assert "liap gave an answer that is no equilibrium" in table


def test_a_crash_costs_one_solver(children):
    with closing(GambitProcess(STAG_HUNT.to_arrays(), math.inf)) as gambit:
        assert gambit.run("lp").ending == "failed"
        children[0].kill()
        assert gambit.run("lcp").ending == "crashed"
        assert len(gambit.run("enumpure").profiles) == 2


def test_ctrl_c_leaves_no_child(children, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(process.Child, "receive", interrupt)
    with pytest.raises(KeyboardInterrupt):
        compare(STAG_HUNT)
    assert [child.poll() for child in children] == [-signal.SIGKILL]


@pytest.mark.parametrize("beta", [0.0, {"3": 0.0, "1": 2.0, "2": 0.5}])
def test_gambit_agrees_on_the_logit_equilibrium(beta):
    game = Game.from_arrays(*np.random.default_rng(0).random((3, 2, 3, 4)))
    comparison = compare(game, beta)
    assert comparison.difference < 1e-7
    assert [finding.found_by for finding in comparison.equilibria] == [("pdgame", "logit")]
    assert "They agree" in written(comparison, "table")


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import pdgame\n"
        "game = pdgame.example('matching_pennies')\n"
        "print(pdgame.compare(game, solvers=['lp']).runs[1].status)\n"
    )
    output = subprocess.check_output([sys.executable, script], text=True)
    assert output == "solved\n"


@pytest.mark.parametrize(
    "options", [{"solvers": ["lpc"]}, {"solvers": ["lcp"], "beta": 1.0}, {"time_limit": 0}]
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        compare(STAG_HUNT, **options)


@pytest.mark.parametrize(
    ("game", "flat"),
    [
        (FORBIDDEN, [0.5, 0.5, 0, 0.5, 0.5]),
        (Game.from_arrays(STAG * 1e9, STAG.T * 1e-9), [0, 1, 0.5, 0.5]),
        (STAG_HUNT, [0, 2, 0, 1]),
        (STAG_HUNT, [math.nan, 1, 0, 1]),
    ],
)
def test_no_choice_of_units_hides_a_false_answer(game, flat):
    assert not check(game, game.to_arrays(), np.array(flat, dtype=float), None).valid


def test_exact_equilibria_stay_distinct_however_close():
    game = Game.from_arrays(np.diag([1, 9999]), np.diag([1, 9999]))
    points = [[1, 0] * 2, [0.9999, 0.0001] * 2, [1 - 1e-9, 1e-9] * 2]
    answers = [check(game, game.to_arrays(), np.array(q, dtype=float), None) for q in points]
    assert distinct(answers) == [[answers[0], answers[2]], [answers[1]]]


def test_thirds_reach_gambit_exactly():
    payoffs = np.array([[[1 / 3, 0, 1e-20]], [[2 / 3, 1, 0.1]]])
    row, column = gambit_table(payoffs).to_arrays()
    assert row.tolist() == [[Fraction(1, 3), 0, Fraction(1, 10**20)]]
    assert column.tolist() == [[Fraction(2, 3), 1, Fraction(1, 10)]]
