"""`--plot` and `report`."""

import math
import re
import subprocess
import sys

import pytest


def shown(page):
    """The words of a page as it opens."""
    body = page.partition("<main>")[2].partition("</main>")[0]
    return " ".join(re.sub(r"<[^>]*>", " ", body).split())


@pytest.mark.parametrize(
    ("line", "name", "start"),
    [
        ("solve choice.yaml --beta 1", "play.PNG", b"\x89PNG"),
        ("sweep dilemma.yaml --beta 0..2 --set temptation=8,9", "play.pdf", b"%PDF"),
        ("sweep choice.yaml pennies.yaml --long", "play.svg", b"<?xml"),
        ("branches choice.yaml", "play.svg", b"<?xml"),
    ],
)
def test_a_plot_comes_beside_the_usual_result(run, folder, line, name, start):
    assert run(f"{line} --plot {name}").stdout == run(line).stdout
    assert (folder / name).read_bytes().startswith(start)


def test_a_sweep_draws_the_games_that_it_solved(run, folder):
    (folder / "copy.yaml").write_text((folder / "pennies.yaml").read_text())
    run("sweep pennies.yaml missing.yaml copy.yaml --beta 0,1 --plot play.svg", status=2)
    assert re.findall(r">(\w+)\.yaml<", (folder / "play.svg").read_text()) == ["pennies", "copy"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("solve missing.yaml --plot play.jpg", ".png, .svg or .pdf"),
        ("solve choice.yaml --plot nowhere/play.png", "cannot write"),
        ("solve choice.yaml --plot play.svg -o play.svg", "both name"),
        ("solve choice.yaml --plot link.svg", "overwrite an input"),
        ("sweep pennies.yaml choice.yaml --beta 1 --plot link.svg", "overwrite an input"),
        ("report choice.yaml -o choice.yaml", "overwrite an input"),
    ],
)
def test_a_bad_file_is_refused_before_any_work(run, folder, line, words):
    before = (folder / "choice.yaml").read_text()
    (folder / "link.svg").symlink_to("choice.yaml")
    result = run(line, status=2)
    assert words in result.stderr
    assert (result.stdout, (folder / "choice.yaml").read_text()) == ("", before)


def test_nothing_is_imported_for_drawing_unless_asked():
    line = [sys.executable, "-X", "importtime", "-m", "pdgame", "solve", "choice.yaml"]
    imports = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    assert not re.search("matplotlib|jinja2|report.plots", imports)


def test_a_report_with_data_opens_at_the_fitted_beta(run, folder):
    (folder / "solo.yaml").write_text("players: {Solo: [a, b]}\npayoffs: {Solo: [1, 0]}\n")
    (folder / "data.csv").write_text("player,action,count\nSolo,a,90\nSolo,b,10\n")
    run("report solo.yaml --data data.csv -o page.html")
    words = shown((folder / "page.html").read_text())
    assert words.startswith("solo Fit to the data")
    assert f"Equilibrium: β = {math.log(9):.3f}" in words
    assert "Solo a 0.9000" in words
    assert "from 100 choices" in words


def test_a_report_lists_a_symmetric_games_payoffs(run):
    game = run("example volunteers").stdout
    words = shown(run("report - --set n=3 -o -", stdin=game).stdout)
    assert "0 2 0.8 0.2 1 1 0.8 1 2 0 0.8 1" in words
    assert "volunteer 0.5000" in words  # 1 − 0.25^(1/2)


def test_a_report_sums_up_a_network(run):
    game = run("example technology_adoption").stdout
    words = shown(run("report - --set side=5 --beta 0 -o -", stdin=game).stdout)
    assert "25 players on a network" in words
    assert "adopt 4 0 wait 3 2" in words
    assert "adopt 0.5000" in words
