import csv
import json

import pytest


@pytest.mark.parametrize("flag", ["--beta", "--lambda"])
def test_json_holds_the_equilibrium_and_its_report(run, cooperation, flag):
    result = json.loads(run(f"solve dilemma.yaml {flag} 1 --format json").stdout)
    row = result["players"][0]
    p = row["probabilities"][0]
    assert p == cooperation(1)
    assert row["action_values"] == pytest.approx([7 * p, 2 + 8 * p])
    assert row["regret"] == result["max_regret"] == pytest.approx(p * (2 + p))
    assert row["rationality"] == result["beta"] == 1
    assert (result["status"], result["branch"]) == ("converged", "principal")
    assert (result["stable"], result["limit"], result["events"]) == (True, False, [])


def test_without_beta_the_table_climbs_to_the_nash_limit(run):
    result = run("solve dilemma.yaml")
    first = next(line for line in result.stdout.splitlines() if line.startswith("Row"))
    chances = [float(word) for word in first.split()[2:]]
    assert chances == sorted(chances, reverse=True)
    assert (chances[0], chances[-1], len(chances)) == (0.5, 0, 7)
    assert "Nash limit" in result.stdout
    assert "Rationality" in result.stdout


def test_each_player_may_have_its_own_beta(run):
    result = json.loads(run("solve dilemma.yaml --beta Column=0,Row=2 --format json").stdout)
    assert result["beta"] == {"Row": 2, "Column": 0}
    # Against uniform play, defecting gains 2.5.
    assert result["players"][0]["probabilities"][0] == pytest.approx(0.00669285092428)


def test_a_piped_game_takes_parameters(run, folder, cooperation):
    text = (folder / "dilemma.yaml").read_text()
    output = run("solve - --beta 1 --set temptation=8 --format csv", stdin=text).stdout
    (row,) = csv.DictReader(output.splitlines())
    assert float(row["Row:cooperate"]) == cooperation(1, temptation=8)
    assert row["file"] == "-"


def test_a_plain_rule_reaches_the_same_equilibrium(run, cooperation):
    flags = "--update serial --schedule linear --stages 3 --damping 0.9 --max-sweeps 500"
    result = json.loads(run(f"solve dilemma.yaml --beta 1 {flags} --format json").stdout)
    assert result["players"][0]["probabilities"][0] == cooperation(1)
    assert result["branch"] == "annealed"


@pytest.mark.parametrize("flags", ["--max-sweeps 20", "--max-sweeps 1000000000 --time-limit 1e-9"])
def test_no_convergence_is_status_3_and_no_answer(run, flags):
    result = run(f"solve pennies.yaml --beta 50 --update parallel --damping 1 {flags}", status=3)
    assert result.stdout == ""
    assert result.stderr.startswith("Error: ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing.yaml", "missing.yaml"),
        ("dilemma.yaml --beta -1", "at least 0"),
        ("dilemma.yaml --beta inf", "Nash limit"),
        ("dilemma.yaml --beta nan", "finite"),
        ("dilemma.yaml --beta 1/0", "finite"),
        ("dilemma.yaml --beta ''", "number"),
        ("dilemma.yaml --beta 1,2", "sweep"),
        ("dilemma.yaml --beta Row=1", "Column"),
        ("dilemma.yaml --beta Row=1,Row=2", "twice"),
        ("dilemma.yaml --beta 1,Row=2", "NAME=VALUE"),
        ("dilemma.yaml --set greed=1", "temptation"),
        ("dilemma.yaml --set temptation", "NAME=VALUE"),
        ("dilemma.yaml --set temptation=8,9", "sweep"),
        ("dilemma.yaml --stages 5", "--update"),
        ("dilemma.yaml --update serial --damping 2", "damping"),
        ("dilemma.yaml --time-limit nan", "--time-limit"),
        ("dilemma.yaml -o nowhere/out.txt", "nowhere/out.txt"),
    ],
)
def test_bad_input_is_status_2_and_one_message(run, arguments, cause):
    result = run(f"solve {arguments}", status=2)
    assert result.stdout == ""
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_csv_has_the_parameters_that_were_set(run):
    line = "dilemma.yaml --beta 1 --set temptation=8 --format csv"
    assert run(f"solve {line}").stdout == run(f"sweep {line}").stdout
