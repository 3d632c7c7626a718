import csv
import io
import json

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.special import expit

from pdgame.cli import main
from pdgame.formats.games.examples import example_text


def output(command, *words):
    result = CliRunner().invoke(main, [command, "-", *words], input=example_text("coordination"))
    assert result.exit_code == 0, result.output
    return result.stdout


def test_the_equilibria_at_one_beta_are_marked_stable_or_not():
    records = json.loads(output("branches", "--beta", "3", "--format", "json"))
    assert [record["stable"] for record in records] == [False, True, True]
    assert "Stable: #2 #3. Unstable: #1." in output("branches", "--beta", "3")


def test_the_diagram_lists_branches_and_their_ends():
    record = json.loads(output("branches", "--format", "json"))
    ends = [sorted(end["probabilities"][0][0] for end in b["ends"]) for b in record["branches"]]
    assert ends == [pytest.approx([0.5]), pytest.approx([0, 1], abs=1e-7)]
    assert "bifurcation" in output("branches")


def test_every_row_of_the_diagram_solves_the_closed_form():
    rows = list(csv.DictReader(io.StringIO(output("branches", "--format", "csv"))))
    beta, p = np.array([[row["beta"], row["Row:left"]] for row in rows], float).T
    assert p == pytest.approx(expit(beta * (2 * p - 1)), abs=1e-9)
    assert {row["branch"] for row in rows} == {"1", "2"}


def test_a_start_picks_a_side():
    words = "--beta", "3", "--start", "Row=right;Column=1,1", "--format", "json"
    p = json.loads(output("solve", *words))["players"][0]["probabilities"][0]
    assert (p < 0.1, p) == (True, pytest.approx(expit(3 * (2 * p - 1))))
