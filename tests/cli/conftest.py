import shlex

import pytest
from click.testing import CliRunner

from pdgame.cli import main

DILEMMA = """\
title: Prisoner's dilemma
parameters: {temptation: 10, punishment: 2}
players:
  Row: [cooperate, defect]
  Column: [cooperate, defect]
payoffs:
  - [[7, 7], [0, temptation]]
  - [[temptation, 0], [punishment, punishment]]
"""
PENNIES = """\
players: {Row: [heads, tails], Column: [heads, tails]}
payoffs: [[[9, 0], [0, 1]], [[0, 1], [1, 0]]]
"""
CHOICE = """\
players: {Solo: [a, b, c]}
payoffs: {Solo: [0, 1, 2]}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working directory, with three games in it."""
    for name, text in {"dilemma": DILEMMA, "pennies": PENNIES, "choice": CHOICE}.items():
        (tmp_path / f"{name}.yaml").write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def run():
    """Run a command line in this process, and require an exit status."""

    def invoke(line, stdin=None, status=0, charset="utf-8"):
        runner = CliRunner(charset=charset)
        result = runner.invoke(main, shlex.split(line), input=stdin, catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return invoke


@pytest.fixture
def cooperation():
    """The dilemma's equilibrium solves p = 1 / (1 + exp(β × the gain from defecting))."""
    from scipy.optimize import brentq
    from scipy.special import expit

    def chance(beta, temptation=10, punishment=2):
        def gap(p):
            return p - expit(-beta * ((temptation - 7) * p + punishment * (1 - p)))

        return pytest.approx(brentq(gap, 0, 1, xtol=1e-14), abs=1e-9)

    return chance
