import csv
import json
import math
import re

import pytest

from pdgame.formats.games.examples import example_text


@pytest.fixture(autouse=True)
def ising(folder, monkeypatch):
    monkeypatch.setenv("PDGAME_COMPILE", "never")
    (folder / "ising.yaml").write_text(example_text("ising"))


def test_the_example_has_its_known_values(run):
    found = json.loads(run("sample ising.yaml --beta 0.6 --format json").stdout)
    numbers = [found["log_z"], found["mean_energy"], found["marginals"]["e"]["1"]]
    assert numbers == pytest.approx([8.762316, -8.975819, 0.685771], abs=1e-6)


def test_the_reported_seed_repeats_a_run(run):
    line = "sample ising.yaml --set coupling=0 --method importance --draws 200"
    table = run(line).stdout
    assert run(f"{line} --seed {re.search(r'seed ([0-9]+)', table)[1]}").stdout == table


def test_saved_draws_give_the_estimates(run, folder):
    done = run(
        "sample ising.yaml --beta 0.6 --method metropolis --draws 320 --seed 1 --format csv "
        "--save-draws draws.csv --plot run.svg"
    )
    estimates = {tuple(row[:3]): row[3] for row in csv.reader(done.stdout.splitlines())}
    draws = list(csv.DictReader((folder / "draws.csv").read_text().splitlines()))
    share = sum(row["e"] == "1" for row in draws) / 320
    assert float(estimates["marginal", "e", "1"]) == pytest.approx(share)
    assert "chains disagree" in done.stderr
    assert "each of 16 chains" in (folder / "run.svg").read_text()


def test_a_program_gives_the_energy(run, folder):
    (folder / "box.yaml").write_text("variables: {x: [0, 1]}")
    done = run("sample box.yaml --command 'echo {x}' --jobs 2 --format json")
    assert json.loads(done.stdout)["log_z"] == pytest.approx(math.log(1 + 1 / math.e))


def test_many_variables_are_summarised(run, folder):
    (folder / "free.cnf").write_text("p cnf 40 1\n1 2 0\n")
    lines = run("sample free.cnf --method importance --draws 200 --seed 1").stdout.splitlines()
    assert (len(lines) < 40, max(map(len, lines)) <= 80) == (True, True)
    assert "first 10 of 40 variables" in " ".join(lines)


@pytest.mark.parametrize(
    ("flags", "message"), [("--save-draws ising.yaml", "overwrite"), ("--beta a=1", "one β")]
)
def test_bad_options(run, flags, message):
    assert message in run(f"sample ising.yaml {flags}", status=2).stderr
