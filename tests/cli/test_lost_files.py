import csv
import json
import resource
import subprocess
import sys

import pytest

from pdgame.formats.games.examples import example_text

INPUTS = {
    "a.yaml": example_text("prisoners"),
    "a.nfg": 'NFG 1 R "" { "1" "2" } { 1 1 }\n\n1 1\n',
    "a.json": '{"players": {"A": ["x", "y"]}, "payoffs": {"A": [0, 1]}}',
    "a.csv": "Row,Column,payoff Row,payoff Column\na,a,1,1\n",
    "beta.csv": "beta,alpha,payoff beta,payoff alpha\na,a,1,1\n",
    "matrix.txt": "0 1 -1\n-1 0 1\n1 -1 0\n",
    "edge.csv": "0,1\n",
    "names.txt": "ann bob\nbob cy\n",
    "choices.csv": "player,action,count\nRow,cooperate,8\nRow,defect,92\nColumn,defect,70\n",
    "lab.csv": "game,player,action,count\na.yaml,Row,defect,9\na.yaml,Column,defect,9\n",
    "play.csv": "player,action,probability\nRow,defect,1\nColumn,defect,1\n",
    "p.cnf": "p cnf 2 1\n1 2 0\n",
    "model.json": '{"model": "toll", "maximize": "revenue"}',
    "steer.json": '{"game": "a.yaml", "parameters": {"c": 1}, "controls": {"c": "0..1"}}',
    "a.npz": "PK\x03\x04\x00",
}


@pytest.mark.parametrize("name", INPUTS)
@pytest.mark.parametrize(
    "line",
    [
        "sweep dilemma.yaml --beta 1 --long -o",
        "solve dilemma.yaml --beta 1 --format csv --no-header -o",
        "simulate dilemma.yaml --beta 1 -o",
        "sample choice.yaml --save-draws",
    ],
)
def test_no_result_replaces_an_input_of_another_call(run, folder, line, name):
    (folder / name).write_text(INPUTS[name])
    before = set(folder.iterdir())
    assert "overwrite" in run(f"{line} {name}", status=2).stderr
    assert ((folder / name).read_text(), set(folder.iterdir())) == (INPUTS[name], before)


def test_no_plot_replaces_a_game(run, folder):
    (folder / "link.svg").symlink_to("pennies.yaml")
    assert "overwrite" in run("solve dilemma.yaml --plot link.svg", status=2).stderr


@pytest.mark.parametrize("form", ["table", "json", "csv", "csv --no-header"])
@pytest.mark.parametrize(
    "line",
    [
        "solve dilemma.yaml",
        "sweep missing.yaml dilemma.yaml --beta 1,2 --long",
        "branches choice.yaml",
        "branches choice.yaml --beta 1",
        "rationality choice.yaml 1,2,3",
        "simulate dilemma.yaml --beta 1 --groups 2",
        "fit data.csv --game choice.yaml",
        "learn dilemma.yaml --rule fictitious-play --rounds 5",
        "optimize knapsack.yaml --budget 50",
        "sample choice.yaml --save-draws draws.csv",
        "meanfield gaussian.yaml --save-distribution m.csv",
        "steer toll.yaml",
        "example",
        "example prisoners",
    ],
)
def test_a_result_replaces_an_earlier_one(run, folder, line, form):
    (folder / "data.csv").write_text("action,count\na,10\nb,30\nc,90\n")
    for name in ("knapsack", "gaussian", "toll"):
        (folder / f"{name}.yaml").write_text(example_text(name))
    files = []
    for _ in range(2):
        run(f"{line} --format {form} -o out", status=2 * ("missing" in line))
        files.append((folder / "out").stat().st_ino)
    assert files[0] != files[1]


@pytest.mark.parametrize("flag", ["solve --plot a.png", "solve --plot a.svg", "report -o a.html"])
def test_a_picture_replaces_an_earlier_one(run, flag):
    for _ in range(2):
        assert "overwrite" not in run(f"{flag} choice.yaml").stderr


@pytest.mark.parametrize("form", ["csv", "json", "table"])
@pytest.mark.parametrize(
    ("failing", "status"),
    [("gone.yaml lost.yaml", 2), ("pennies.yaml --update serial --max-sweeps 1", 3)],
)
def test_a_sweep_that_solves_nothing_leaves_good_results(run, folder, form, failing, status):
    run(f"sweep dilemma.yaml --beta 1 --format {form} -o out")
    good, before = (folder / "out").read_text(), set(folder.iterdir())
    said = run(f"sweep {failing} --beta 50 --format {form} -o out", status=status).stderr
    assert "out is as it was" in said
    assert ((folder / "out").read_text(), set(folder.iterdir())) == (good, before)


def test_the_edge_list_of_a_broken_game_is_kept(run, folder):
    (folder / "e.csv").write_text("0,1\n1,2\n")
    (folder / "net.yaml").write_text("network: {edges: e.csv, payoffs: {buy: oops, borrow: 0}}")
    run("sweep net.yaml dilemma.yaml --beta 1 -o e.csv", status=2)
    assert (folder / "e.csv").read_text() == "0,1\n1,2\n"


@pytest.mark.parametrize("flags", ["--format csv", "--long", "--format json"])
def test_a_full_disk_keeps_the_whole_rows(run, folder, flags):
    line = f"sweep dilemma.yaml --beta 0..1 --points 50 {flags}"
    whole = run(line).stdout
    # The second limit leaves no room to close JSON after the last row that fits.
    for limit, kept in ((3000, "out"), (whole.index("\n", 3000) + 2, "out.partial")):
        done = subprocess.run(
            [sys.executable, "-m", "pdgame", *line.split(), "-o", "out"],
            preexec_fn=lambda n=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (n, n)),
            capture_output=True, text=True,
        )  # fmt: skip
        assert (done.returncode, f"rows are in {kept}" in done.stderr) == (2, True)
        text = (folder / kept).read_text()
        if "json" in flags:
            assert 0 < len(json.loads(text)) < 50
        else:
            rows = list(csv.DictReader(text.splitlines()))
            assert text.endswith("\n")
            assert whole.startswith(text)
            assert len(rows) > 8
            assert "long" not in flags or len(rows) % 4 == 0
