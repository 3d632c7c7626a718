"""The examples in the manual run, and print what it says."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def shell(script, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=folder, env=os.environ | {"PATH": path},
        capture_output=True, text=True,
    )  # fmt: skip
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "page",
    [
        "calibration.md",
        "learning.md",
        "meanfield.md",
        "steering.md",
        "python.md",
        "optimize.md",
        "optimize-continuous.md",
        "optimize-discrete.md",
    ],
)
def test_python_examples(page):
    results = doctest.testfile(str(ROOT / "docs" / page), module_relative=False)
    assert (results.failed, results.attempted > 0) == (0, True)


def test_the_readme_shows_real_output(tmp_path):
    shutil.copytree(ROOT / "games", tmp_path / "games")
    for block in blocks("README.md", "console"):
        command, _, output = block.removeprefix("$ ").partition("\n")
        assert shell(command, tmp_path) == output


def test_the_tutorial_runs(tmp_path):
    (tmp_path / "pennies.yaml").write_text(blocks("docs/tutorial.md", "yaml")[0])
    output = shell("".join(blocks("docs/tutorial.md", "sh")), tmp_path)
    assert re.search(r"Row +0\.867\d.*\nColumn +1\.21", output)
    assert len((tmp_path / "pennies.csv").read_text().splitlines()) == 1 + 51 * 3
