import csv
import json
import math

import numpy as np
import pytest

from pdgame.formats.games.examples import example_text
from pdgame.formats.populations.steering import load_steering
from pdgame.steering.models.polarised import Polarised
from pdgame.steering.models.recommender import Recommender

TOLL = example_text("toll")
GAME = "game: dilemma.yaml\nbeta: 1\n"


def test_the_toll_example(run):
    found = json.loads(run("steer - --format json --seed 5", TOLL).stdout)
    assert found["decision"] == pytest.approx([0.5 + math.log(2) / 4], abs=1e-6)
    assert (found["objective"], found["seed"]) == (pytest.approx(-5 / 6), 5)
    idle = run("steer - --format json --method vanilla", TOLL, status=3)
    assert json.loads(idle.stdout)["decision"] == [0]
    assert "has not reached a stationary point" in idle.stderr
    sharper = json.loads(run("steer - --format json --beta 5", TOLL).stdout)
    assert sharper["decision"] == pytest.approx([0.5 + math.log(2) / 5], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "published"), [("polarised", Polarised), ("recommender", Recommender)]
)
def test_examples_have_the_published_settings(folder, name, published):
    (folder / "model.yaml").write_text(example_text(name))
    model, expected = load_steering("model.yaml"), published()
    assert model.options == expected.options.but(method="all")
    state, decision = expected.first_state(), np.linspace(0, 1, len(model.names))
    assert (model.advance(state, decision) == expected.advance(state, decision)).all()


def test_all_methods_are_listed_and_drawn_and_a_seed_repeats_them(run, folder):
    line = "steer - --set items=4 --rounds 30 --seed 1"
    table = run(f"{line} --plot steer.svg", example_text("recommender"), status=3).stdout
    assert table == run(line, example_text("recommender"), status=3).stdout
    for label in ("composite", "vanilla", "derivative-free", "offline optimum"):
        assert f"\n{label}  " in table
        assert label in (folder / "steer.svg").read_text()


def test_a_run_that_is_cut_short_is_written_and_exits_3(run, folder):
    done = run("steer - --rounds 3 -o out.json", TOLL, status=3)
    assert "not a stationary point" in done.stderr
    assert json.loads((folder / "out.json").read_text())["status"] == "not-stationary"


def test_a_noisy_run_is_finished_at_the_optimum(run):
    found = json.loads(run("steer - --batch 20 --rounds 50 --seed 1 --format json", TOLL).stdout)
    assert (found["status"], found["runs"][0]["status"]) == ("stationary", "not-stationary")
    assert found["decision"] == pytest.approx([0.5 + math.log(2) / 4], abs=1e-6)


def test_a_plot_does_not_change_the_result(run):
    line = "steer - --format json --seed 1"
    assert run(line, TOLL).stdout == run(f"{line} --plot steer.svg", TOLL).stdout


def test_flags_on_a_game_agree_with_a_model_file_and_with_solve(run, folder):
    (folder / "model.yaml").write_text(f"{GAME}controls: {{temptation: 0..10}}\nobjective: revenue")
    flags = "dilemma.yaml --beta 1 --control temptation=0..10 --objective revenue"
    found, same = (
        json.loads(run(f"steer {s} --format json").stdout) for s in (flags, "model.yaml")
    )
    assert 0 < found["decision"][0] < 10
    assert found["decision"] == pytest.approx(same["decision"], abs=1e-8)
    solved = run(
        f"solve dilemma.yaml --beta 1 --set temptation={found['decision'][0]} --format json"
    )
    for steered, player in zip(found["players"], json.loads(solved.stdout)["players"], strict=True):
        assert steered["probabilities"] == pytest.approx(player["probabilities"], abs=1e-10)
    assert "take temptation at 10 to be no transfer" in run("steer model.yaml").stdout


def test_targeted_subsidies_beat_a_uniform_one_within_the_budget(run, folder):
    table = run("steer - --set side=5 -o out.json", example_text("subsidy"))
    found = json.loads((folder / "out.json").read_text())
    assert found["uniform"]["decision"] == pytest.approx([0.1] * 25)
    assert found["objective"] > found["uniform"]["objective"] + 1
    assert sum(found["decision"]) <= 2.5 + 1e-12
    assert min(found["decision"]) == 0
    assert table.stdout == ""


def test_csv_has_a_row_for_each_entry(run):
    line = "steer dilemma.yaml --beta 1 --control-each temptation=0..10 --total 12 --start 6"
    rows = list(csv.DictReader(run(f"{line} --format csv").stdout.splitlines()))
    assert [row["name"] for row in rows] == ["temptation:Row", "temptation:Column"]
    assert sum(float(row["decision"]) for row in rows) == pytest.approx(12)


def test_the_time_limit(run):
    line = "steer - --rounds 1000000 --batch 10 --time-limit 0.05"
    assert "time ran out in " in run(line, TOLL, status=3).stderr


@pytest.mark.parametrize(
    ("line", "text", "message"),
    [
        ("toll.yaml", "", "pdgame example toll > toll.yaml"),
        ("dilemma.yaml", "", "as in --beta 2"),
        ("dilemma.yaml --beta 1", "", "--control temptation=0..2"),
        ("dilemma.yaml --beta 1 --control temptation=3", "", "NAME=LOW..HIGH"),
        ("- --start x", TOLL, "--start: expected numbers"),
        ("- --set bta=1", TOLL, "Did you mean 'beta'"),
        ("- --budget 1 --total 1", TOLL, "Keep one"),
        ("- --beta 1", "model: polarised", "no parameter 'beta'"),
        ("- --objective x", "model: recommender", "objective of its own"),
        ("-", "model: tolls", "line 1: 'model' must be toll or"),
        ("-", "model: toll\nrounds: 2.5", "line 2: 'rounds': the number of rounds must be"),
        ("-", "model: toll\nrange: 2..0", "line 2: 'range' must rise"),
        ("-", "model: toll\nsteps: 1", "Did you mean 'step'"),
        ("-", "model: polarised\nopinions: [[1, 0], [1]]", "rows of one length"),
        ("-", "game: none.yaml", "line 1: game: none.yaml: cannot read"),
        ("-", f"{GAME}controls: {{temptation: 1}}", "line 3: the control 'temptation' must be"),
        ("- -o dilemma.yaml", f"{GAME}controls: {{temptation: 1..2}}", "would overwrite"),
    ],
)
def test_bad_input_is_named(run, line, text, message):
    assert message in run(f"steer {line}", text, status=2).stderr.replace("./", "")
