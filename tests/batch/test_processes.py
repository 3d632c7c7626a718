import csv
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"


def workers_of(child, until):
    parent = psutil.Process(child.pid)
    return until(lambda: len(found := parent.children()) == 2 and found)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_rows_are_the_same_for_any_number_of_jobs_even_if_one_is_killed(files, start, until):
    sweep = ["pdgame", "sweep", *files, "--beta", "0.5,3"]
    alone, shared = start(*sweep), start(*sweep, "--jobs", "2")
    header = shared.stdout.readline()
    workers_of(shared, until)[0].kill()
    text, errors = header + shared.stdout.read(), shared.stderr.read()
    assert (text, errors) == alone.communicate()
    assert shared.wait() == alone.returncode == 2
    rows = list(csv.DictReader(text.splitlines()))
    assert [row["file"] for row in rows[::2]] == files
    assert [row["file"] for row in rows if row["status"] != "converged"] == [files[7]] * 2
    assert errors.startswith(f"Error: {files[7]}")


@pytest.mark.parametrize(
    ("sign", "older", "kept"),
    [(signal.SIGINT, None, "all.json"), (signal.SIGTERM, "old", "all.json.partial")],
)
def test_an_interrupted_batch_keeps_its_rows(files, start, until, sign, older, kept):
    if older:
        Path("all.json").write_text(older)
    child = start("pdgame", "sweep", *files * 100, "--beta", "1", "-j", "2", "-o", "all.json")
    assert files[7] in child.stderr.readline()
    workers = workers_of(child, until)
    child.send_signal(sign)
    assert kept in child.stderr.read()
    assert child.wait() == 128 + sign
    assert all(map(is_gone, workers))
    done = [record["file"] for record in json.loads(Path(kept).read_text())]
    assert 8 <= len(done) < 6000
    assert done == (files * 100)[: len(done)]
    assert set(os.listdir()) == {*files, "all.json", kept}
    assert not older or Path("all.json").read_text() == older


def test_workers_do_not_outlive_a_client_that_is_killed(files, start, until):
    child = start("pdgame", "sweep", *files * 100, "--jobs", "2")
    workers = workers_of(child, until)
    child.kill()
    until(lambda: all(map(is_gone, workers)))


def test_the_example_script_runs(tmp_path):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "PDGAME_COMPILE": "never"}
    subprocess.run([SCRIPTS / "sweep_local.sh", "out"], cwd=tmp_path, env=env, check=True)
    assert len((tmp_path / "out" / "volunteers.csv").read_text().splitlines()) == 1 + 4 * 3 * 11
