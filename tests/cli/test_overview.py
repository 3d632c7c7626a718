"""What a newcomer meets first: the help, completion, and what the package ships."""

from pathlib import Path

import pytest
from click.shell_completion import ShellComplete

from pdgame import __version__
from pdgame.cli import main
from pdgame.cli.overview import COMMANDS

ROOT = Path(__file__).parents[2]


def test_the_help_leads_with_solve_and_has_an_example_of_each_command(run):
    text = run("--help").stdout.partition("Solve a game:\n")[2]
    assert text.split()[0] == "solve"
    assert all(f"pdgame {name} " in text for name in COMMANDS)
    assert max(map(len, text.splitlines())) <= 80
    assert run("--version").stdout == f"pdgame {__version__}\n"


@pytest.mark.parametrize(
    ("words", "start", "expected"),
    [
        ([], "s", ["solve", "sweep", "simulate", "steer", "sample"]),
        (["solve"], "--be", ["--beta"]),
        (["solve", "--format"], "j", ["json"]),
        (["example"], "stag", ["stag_hunt"]),
        (["learn", "--rule"], "regret", ["regret-matching", "regret-testing"]),
        (["solve"], "", ["a file"]),
        (["fit", "data.csv", "--game"], "", ["a file"]),
    ],
)
def test_completion(words, start, expected):
    items = ShellComplete(main, {}, "pdgame", "").get_completions(words, start)
    assert ["a file" if item.type == "file" else item.value for item in items] == expected


@pytest.mark.parametrize(
    ("word", "advice"), [("slove", "'solve'"), ("a.yaml", "pdgame solve FILE")]
)
def test_an_unknown_command_gets_advice(run, word, advice):
    assert advice in run(word, status=2).stderr


def test_a_repeated_beta_adds_to_the_list(run):
    rows = run("sweep dilemma.yaml --beta 1 --beta 2 --no-header").stdout.splitlines()
    assert [row.split(",")[0] for row in rows] == ["1.0", "2.0"]
    assert "several values" in run("solve dilemma.yaml --beta 1 --beta 2", status=2).stderr


def test_every_folder_is_a_package_that_says_its_job():
    for folder in {path.parent for path in ROOT.glob("pdgame/**/*.py")}:
        assert (folder / "__init__.py").read_text().startswith('"""')
