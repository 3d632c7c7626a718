import csv

import pytest

from pdgame.formats.games.examples import example_text

RING = "parameters: {n: 4}\nnetwork: {edges: {ring: n}, payoffs: {a: a, b: 1}}"
SPARE = """\
title: About c  # c
parameters: {c: 1, late: 0}
players: {A: [c, d]}
payoffs: {A: '(A == "c") + (late > 100)'}
"""


@pytest.fixture(autouse=True)
def games(folder):
    texts = {"v": example_text("volunteers"), "ring": RING, "spare": SPARE}
    for name, text in texts.items():
        (folder / f"{name}.yaml").write_text(text)


def taken(result, name="n"):
    return [float(row[name]) for row in csv.DictReader(result.stdout.splitlines())]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("2..10", range(2, 11)),
        ("5..2", [5, 4, 3, 2]),
        ("2..30", range(2, 31)),
        ("10..110", range(10, 111, 10)),
        ("2..4,9", [2, 3, 4, 9]),
        ("2..10 --points 4", [2, 5, 7, 10]),
        ("2..4 --points 9", [2, 3, 4]),
        ("2..20 --log --points 4", [2, 4, 9, 20]),
        ("2..1000", [2, 102, 202, 301, 401, 501, 601, 701, 800, 900, 1000]),
    ],
)
def test_a_number_of_players_steps_by_whole_numbers(run, values, expected):
    assert taken(run(f"sweep v.yaml --beta 0 --set n={values}")) == list(expected)


def test_other_counts_do_too_and_other_parameters_do_not(run):
    assert set(taken(run("sweep ring.yaml --beta 1 --long --set n=3..6"))) == {3, 4, 5, 6}
    assert set(taken(run("simulate v.yaml --beta 1 --set n=2..5"))) == {2, 3, 4, 5}
    both = run("sweep v.yaml --beta 0 --set n=2..3 --set cost=0..1")
    assert taken(both, "cost") == [k / 10 for k in range(11)] * 2


def test_one_player_is_one_error_and_the_rest_are_solved(run):
    result = run("sweep v.yaml --beta 0 --set n=1..20", status=2)
    assert taken(result) == list(range(1, 21))
    assert result.stdout.count("converged") == 19


@pytest.mark.parametrize(
    "command", ["solve", "sweep", "simulate --beta 1", "branches", "sample", "convert"]
)
def test_a_parameter_that_nothing_uses_is_named(run, command):
    line = f"{command} spare.yaml {'-' * (command == 'convert')}"
    assert "no formula uses the parameter 'c'" in run(f"{line} --set c=2").stderr
    assert "no formula" not in run(f"{line} --set late=2").stderr


def test_each_file_is_checked_for_it_once(run):
    said = run("sweep - spare.yaml --beta 1 --set c=1,2", SPARE.replace("+ (", "+ c * (")).stderr
    assert (said.count("no formula"), "Warning: spare.yaml" in said) == (1, True)


@pytest.mark.parametrize(
    "line",
    [
        "fit data.csv --method mle --method empirical",
        "solve dilemma.yaml -oa.csv --output=b.csv",
        "solve dilemma.yaml --long --wide",
        "convert dilemma.yaml - --to nfg --format csv",
        "generate random --seed 1 --seed 2",
    ],
)
def test_an_option_with_two_values_is_refused(run, line):
    assert "Keep one" in run(line, status=2).stderr


def test_an_option_may_be_repeated_with_one_value(run):
    line = "sweep dilemma.yaml --beta 1 --beta 2 --long --long --time-limit 9 --time-limit 9.0"
    assert set(taken(run(line), "beta")) == {1, 2}


def test_simulate_drops_no_value(run):
    assert "one number" in run("simulate v.yaml --beta 1 --set cost=0,[0,1]", status=2).stderr
