import csv
import io
import json

import pytest


def test_json_has_the_diagnostics_and_each_run(run, cooperation):
    line = "learn dilemma.yaml --rule smooth-fictitious-play --beta 1 --rounds 600 --runs 2"
    result = json.loads(run(f"{line} --seed 4 --format json").stdout)
    assert result["players"][0]["probabilities"][0] == pytest.approx(
        cooperation(1).expected, abs=1e-5
    )
    assert result["nash_gap"] == pytest.approx(0.228, abs=0.02)
    assert {"external_regret", "internal_regret", "ce_gap", "share_near_nash"} <= set(result)
    assert [(own["seed"], own["verdict"]) for own in result["runs"]] == [(4, "logit"), (5, "logit")]


def test_csv_has_a_row_for_each_round(run):
    line = "learn dilemma.yaml --rule regret-matching,Row=fictitious-play --rounds 25 --format csv"
    done = run(line)
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["round"] for row in rows] == [str(t) for t in range(1, 26)]
    assert {row["Row played"] for row in rows} == {"defect"}
    assert "Verdict: near a Nash equilibrium" in done.stderr
    spaced = run(f"{line} --every 10 --no-header").stdout.splitlines()
    assert [row.split(",")[0] for row in spaced] == ["10", "20", "25"]


def test_the_table_gives_a_verdict_and_a_picture(run, folder):
    text = run("learn pennies.yaml --rounds 60 --feedback expected --beta 1 --plot play.svg").stdout
    assert "Verdict: near a logit equilibrium" in text
    assert "Calibration error" in text
    assert "mean so far" in (folder / "play.svg").read_text()


def test_an_unused_beta_is_reported(run):
    assert (
        "β was not used"
        in run("learn pennies.yaml --rule regret-matching --rounds 9 --beta 1").stdout
    )


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--rule calibration,regret-matching", "two rules"),
        ("--every 2", "--format csv"),
        ("--rule smooth-fictitious-play --step fast", "1/t"),
    ],
)
def test_bad_options(run, options, cause):
    assert cause in run(f"learn pennies.yaml {options}", status=2).stderr
