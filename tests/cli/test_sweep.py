import csv
import json
import math

import pytest
from click.testing import CliRunner

import pdgame
from pdgame.cli import main
from pdgame.core.messages import flags


def rows(result):
    return list(csv.DictReader(result.stdout.splitlines()))


@pytest.mark.parametrize(
    ("flags", "stdin", "betas"),
    [
        ("--beta 2,0,0.5,2", None, [2, 0, 0.5, 2]),
        ("--beta 0..1", None, [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]),
        ("--beta 4..0 --points 3", None, [4, 2, 0]),
        ("--beta 0.01..10 --points 4 --log", None, [0.01, 0.1, 1, 10]),
        ("--beta '0..1 step 0.3'", None, [0, 0.3, 0.6, 0.9]),
        ("--beta -", "1\r\n\n0 0.5, 2  # done\n", [1, 0, 0.5, 2]),
    ],
)
def test_rows_follow_the_betas_as_given(run, cooperation, flags, stdin, betas):
    found = rows(run(f"sweep dilemma.yaml {flags}", stdin))
    assert [float(row["beta"]) for row in found] == betas
    assert [float(row["Row:cooperate"]) for row in found] == list(map(cooperation, betas))


def test_the_header_starts_as_gambits_rows_do_and_can_be_dropped(run):
    line = "sweep dilemma.yaml --beta 1 --set punishment=1"
    header, row = run(line).stdout.splitlines()
    assert header == (
        "beta,Row:cooperate,Row:defect,Column:cooperate,Column:defect,"
        "max_regret,residual,status,file,punishment,branch,events"
    )
    assert run(f"{line} --no-header").stdout == f"{row}\n"


def test_several_parameters_make_a_grid(run, cooperation):
    line = "sweep - --beta 1 --set temptation=8,9 --set punishment=1..3 --points 3 --format json"
    with open("dilemma.yaml") as game:
        results = json.loads(run(line, game.read()).stdout)
    grid = [{"temptation": t, "punishment": p} for t in (8, 9) for p in (1, 2, 3)]
    assert [result["parameters"] for result in results] == grid
    found = [result["players"][0]["probabilities"][0] for result in results]
    assert found == [cooperation(1, **setting) for setting in grid]


def test_one_players_beta_can_be_swept(run):
    found = rows(run("sweep dilemma.yaml --beta Row=0,1,Column=0"))
    assert [(row["beta:Row"], row["beta:Column"]) for row in found] == [
        ("0.0", "0.0"),
        ("1.0", "0.0"),
    ]
    assert float(found[1]["Row:cooperate"]) == pytest.approx(1 / (1 + math.exp(2.5)))


def test_without_beta_each_row_is_a_nash_limit(run):
    (row,) = rows(run("sweep pennies.yaml"))
    assert float(row["Column:heads"]) == pytest.approx(0.1, abs=1e-6)


def test_a_batch_goes_on_past_a_broken_file(run, folder, cooperation):
    (folder / "broken.yaml").write_text("players: [")
    line = "sweep broken.yaml dilemma.yaml --beta 0,1 --set punishment=1,2"
    result = run(line, status=2)
    found = rows(result)
    assert [row["status"] for row in found] == ["error"] * 4 + ["converged"] * 4
    assert (found[0]["file"], found[0]["Row:cooperate"]) == ("broken.yaml", "")
    assert float(found[-1]["Row:cooperate"]) == cooperation(1)
    assert result.stderr.count("Error: broken.yaml") == 1
    assert "broken.yaml" in json.loads(run(f"{line} --format json", status=2).stdout)[0]["error"]
    assert "Not solved: broken.yaml" in run(f"{line} --format table", status=2).stdout


def test_a_beta_without_an_answer_is_marked_and_the_others_kept(run):
    line = "sweep pennies.yaml --beta 50,0 --update parallel --damping 1 --max-sweeps 20"
    found = rows(run(line, status=3))
    assert [(row["status"], row["Row:heads"]) for row in found] == [
        ("not_converged", ""),
        ("converged", "0.5"),
    ]
    assert "not converged" in run(f"{line} --format table", status=3).stdout


def test_games_of_different_shapes_need_the_long_layout(run):
    line = "sweep dilemma.yaml choice.yaml --beta 1"
    wide = run(line, status=2)
    assert [row["status"] for row in rows(wide)] == ["converged", "error"]
    assert "--long" in wide.stderr
    last = rows(run(f"{line} --long"))[-1]
    assert (last["player"], last["action"], last["action_value"]) == ("Solo", "c", "2.0")
    assert float(last["probability"]) == pytest.approx(math.e**2 / (1 + math.e + math.e**2))


def test_columns_are_matched_by_label_where_labels_match(run, folder):
    (folder / "turned.yaml").write_text("players: {Solo: [c, a, b]}\npayoffs: {Solo: [2, 0, 1]}")
    first, second = rows(run("sweep choice.yaml turned.yaml --beta 1"))
    assert float(first["Solo:c"]) == pytest.approx(float(second["Solo:c"]))
    assert "other labels" in run("sweep dilemma.yaml pennies.yaml --beta 1").stderr


def test_no_probability_stands_under_the_label_of_another(run, folder):
    (folder / "other.yaml").write_text("players: {Me: [c, a, b]}\npayoffs: {Me: [2, 0, 1]}")
    found = rows(run("sweep choice.yaml other.yaml --beta 1", status=2))
    assert [row["status"] for row in found] == ["converged", "error"]


def test_a_parameter_named_beta_gets_its_own_column(run, folder):
    text = "parameters: {beta: 1}\nplayers: {Solo: [a, b]}\npayoffs: {Solo: [0, beta]}"
    (row,) = rows(run("sweep - --beta 0 --set beta=3", text))
    assert (row["beta"], row["parameter:beta"]) == ("0.0", "3.0")


@pytest.mark.parametrize(
    ("arguments", "stdin", "cause"),
    [
        ("missing.yaml --beta 1", None, "missing.yaml"),
        ("dilemma.yaml --beta 1 --set greed=1,2", None, "greed"),
        ("dilemma.yaml --beta 0..10 --log", None, "above 0"),
        ("dilemma.yaml --beta 0...10", None, "three dots"),
        ("dilemma.yaml --beta 1 --points 5", None, "range"),
        ("dilemma.yaml --beta '0..1 step 0'", None, "step"),
        ("dilemma.yaml --beta '0..1 step 1e-30'", None, "fewer"),
        ("dilemma.yaml --beta -", "", "empty"),
        ("dilemma.yaml --beta -", "1\nten\n", "line 2"),
        ("dilemma.yaml --jobs 2 --scheduler 127.0.0.1:1", None, "Give one"),
        ("- --beta -", "1", "twice"),
    ],
)
def test_bad_input_gives_one_message_and_no_rows(run, arguments, stdin, cause):
    result = run(f"sweep {arguments}", stdin, status=2)
    assert result.stdout == ""
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_a_parameter_may_have_a_value_for_each_player(run):
    game = "parameters: {c: 0}\nplayers: {A: 0..1, B: 0..1}\npayoffs: {A: c * A, B: c * B}"
    first, second = rows(run("sweep - --beta 1 --set c=[1,2],3", game))
    assert (first["c"], second["c"]) == ("[1,2]", "3.0")
    odds = [float(first[f"{name}:1"]) / float(first[f"{name}:0"]) for name in "AB"]
    assert odds == pytest.approx([math.e, math.e**2])
    assert "3 values for 2 players" in run("solve - --set c=[1,2,3]", game, status=2).stderr


def test_a_worker_names_flags_only_while_a_command_runs(tmp_path):
    path = str(tmp_path / "travellers.yaml")
    pdgame.save(pdgame.example("travellers"), path)
    result = CliRunner().invoke(main, ["sweep", path, path, "-j", "2", "--time-limit", "1e-9"])
    assert "--time-limit" in result.stderr
    assert not flags
