"""Labels from someone else's file stay text in a terminal, a spreadsheet, a page and a plot."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import pdgame
from pdgame.cli import main
from pdgame.formats.games.files import WRITABLE, write_game

ROW, COLUMN, UP, DOWN, TAX = (f"{sign}<x>$\\q{k}$\u202e" for k, sign in enumerate("+-=@="))
TITLE = "=<x>$\\q$\x1b[2J\x9b\u202e"
FILES = {
    "game": {
        "parameters": {TAX: 1},
        "players": {ROW: [UP, DOWN], COLUMN: [UP, DOWN]},
        "payoffs": [[[f"`{TAX}`", 3], [0, 0]], [[0, 0], [1, 2]]],
    },
    "problem": {"variables": {ROW: [UP, DOWN]}, "minimize": f'`{ROW}` == "{UP}"'},
    "field": {"beta": 1, "variables": {ROW: [UP, DOWN]}, "payoff": f'`{ROW}` == "{UP}"'},
    "model": {"game": "game.json", "beta": 1, "controls": {TAX: "0..2"}, "rounds": 2},
}
STEERS = re.compile("[\x1b\x9b\u202e]")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name, content in FILES.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"title": TITLE, **content}))
    rows = [f"{player},{action},3\n" for player in (ROW, COLUMN) for action in (UP, DOWN)]
    (tmp_path / "play.csv").write_text("player,action,count\n" + "".join(rows), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), color=True, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    assert not STEERS.search(result.stdout + result.stderr)
    return result


@pytest.mark.parametrize(
    "line",
    [
        "solve game.json --beta 1",
        "sweep game.json --beta 0,1",
        "rationality game.json play.csv",
        "simulate game.json --beta 1 --choices 5",
        "learn game.json --rounds 3",
        "optimize problem.json --budget 10",
        "sample problem.json --beta 1",
        "meanfield field.json",
        "steer model.json",
    ],
)
def test_a_result_neither_steers_a_terminal_nor_runs_in_a_spreadsheet(line):
    assert "<x>" in run(f"{line} --format table").stdout
    for row in csv.reader(io.StringIO(run(f"{line} --format csv").stdout)):
        assert not any(cell[0] in "=+-@" for cell in row if "<x>" in cell)


def test_an_error_spells_out_what_would_steer_a_terminal():
    assert "\\u202e" in run("steer game.json --beta 1", status=2).stderr


def test_a_plot_takes_no_dollar_sign_for_mathematics(folder):
    run("learn game.json --rounds 3 --plot plot.svg")  # As mathematics, \q would be an error.
    assert ElementTree.parse(folder / "plot.svg").getroot().tag.endswith("svg")


@pytest.mark.parametrize("form", ["csv", "nfg", "yaml"])
def test_a_game_written_to_a_terminal_does_not_steer_it(form):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    write_game(pdgame.load("game.json"), WRITABLE[form], terminal := Terminal(), expand=False)
    assert "u202e" in terminal.getvalue()
    assert not STEERS.search(terminal.getvalue())
