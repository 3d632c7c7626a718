import csv
import json
import math
import sys

import pytest

import pdgame
from pdgame.cli.overview import COMMANDS


def test_rationality_is_the_log_odds_over_the_payoff_gap(run, folder):
    counts = "player,action,count\nRow,cooperate,10\nRow,defect,90\nColumn,defect,5\n"
    (folder / "play.csv").write_text(counts)
    line = "rationality dilemma.yaml play.csv"
    row, column = json.loads(run(f"{line} --format json").stdout)["players"]
    assert row["rationality"] == pytest.approx(math.log(9) / 2)
    assert column["rationality"] == "inf"
    table = csv.DictReader(run(f"{line} --format csv").stdout.splitlines())
    assert [float(row["regret"]) for row in table] == pytest.approx([0.2, 0])
    assert "1.099" in run(line).stdout


def test_a_saved_equilibrium_has_its_beta_as_rationality(run):
    run("solve dilemma.yaml --beta 0.7 -o saved.json")
    players = json.loads(run("rationality dilemma.yaml saved.json --format json").stdout)["players"]
    assert [player["rationality"] for player in players] == pytest.approx([0.7, 0.7])


def test_an_example_can_be_piped_into_solve(run):
    assert "prisoners" in run("example").stdout
    assert "prisoners" in [item["name"] for item in json.loads(run("example --format json").stdout)]
    assert "Prisoner's dilemma" in run("solve - --beta 1", run("example prisoners").stdout).stdout
    assert "prisoners" in run("example prisoner", status=2).stderr


def test_compare_lists_what_each_solver_found(run):
    result = json.loads(run("compare pennies.yaml --solvers enumpure,lcp --format json").stdout)
    (only,) = result["equilibria"]
    assert (only["selected"], only["found_by"]) == (True, ["pdgame", "lcp"])
    assert only["players"][1]["probabilities"] == pytest.approx([0.1, 0.9])
    assert [solver["status"] for solver in result["solvers"]] == ["solved", "none_found", "solved"]


def test_without_pygambit_only_compare_is_refused(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygambit", None)
    assert 'pip install "pygambit>=17.0.0b2"' in run("compare dilemma.yaml", status=2).stderr
    run("solve dilemma.yaml")


@pytest.mark.parametrize("command", COMMANDS)
def test_help_gives_an_example_even_in_ascii(run, command):
    assert command in run("--help").stdout
    assert f"  pdgame {command}" in run(f"{command} -h", charset="ascii").stdout


def test_version(run):
    assert run("--version").stdout == f"pdgame {pdgame.__version__}\n"
