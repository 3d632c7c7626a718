import csv
import json
import math
import re

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit

from pdgame.report.layout import columns

RING = """\
parameters: {n: 20}
network:
  edges: {ring: n}
  actions: [adopt, wait]
  payoffs: [[[4, 4], [0, 3]], [[3, 0], [2, 2]]]
"""
VOLUNTEERS = """\
parameters: {n: 3}
symmetric:
  players: n
  payoffs: {volunteer: 0.8, abstain: 1 if volunteer > 0 else 0.2}
"""
# At β = 0.3, against two neighbours who adopt with probability p, adopting gains 2 (3p − 2).
ADOPT = brentq(lambda p: p - expit(0.3 * 2 * (3 * p - 2)), 0, 1, xtol=1e-14)


@pytest.fixture(autouse=True)
def _games(folder, monkeypatch):
    (folder / "ring.yaml").write_text(RING)
    (folder / "volunteers.yaml").write_text(VOLUNTEERS)
    monkeypatch.setattr(columns, "BLOCK", 7)  # So that these games span several.


def test_tables_sum_up_a_large_game(run):
    text = run("solve ring.yaml --beta 0.3").stdout
    assert re.search(rf"\nadopt( +{ADOPT:.4f}){{6}}\n", text)
    assert "20 players" in text
    assert len(text.splitlines()) < 25
    assert re.search(r"\nwait +0\.500 .* 1\.000\n", run("solve ring.yaml").stdout)
    swept = run("sweep ring.yaml --beta 0.3 --set n=20,30 --format table").stdout
    assert re.findall(rf"\n(\d+) +0\.3 +{ADOPT:.4f}", swept) == ["20", "30"]


def test_files_list_every_player(run, folder):
    assert run("solve ring.yaml --beta 0.3 -o all.txt").stdout == ""
    rows = list(csv.DictReader((folder / "all.txt").read_text().splitlines()))
    names = [(str(i), action) for i in range(20) for action in ("adopt", "wait")]
    assert [(row["player"], row["action"]) for row in rows] == names
    assert [float(row["probability"]) for row in rows] == pytest.approx([ADOPT, 1 - ADOPT] * 20)
    (wide,) = csv.DictReader(run("sweep ring.yaml --beta 0.3").stdout.splitlines())
    assert [float(wide[f"{i}:adopt"]) for i in range(20)] == pytest.approx([ADOPT] * 20)
    players = json.loads(run("solve ring.yaml --beta 0.3 --format json").stdout)["players"]
    assert [player["name"] for player in players] == list(map(str, range(20)))
    assert players[-1]["action_values"] == pytest.approx([8 * ADOPT, 4 + 2 * ADOPT])


@pytest.mark.parametrize("game", ["ring.yaml", "volunteers.yaml --set n=4", "dilemma.yaml"])
@pytest.mark.parametrize("saved", ["play.json", "play.csv --long", "play.csv --wide"])
def test_a_saved_result_has_the_rationality_that_it_was_solved_at(run, game, saved):
    run(f"solve {game} --beta 0.3 -o {saved}")
    report = run(f"rationality {game} {saved.split()[0]} --format csv").stdout
    found = [float(row["rationality"]) for row in csv.DictReader(report.splitlines())]
    assert np.array(found) == pytest.approx(0.3, abs=1e-5)


def test_the_player_with_most_to_gain_is_singled_out(run):
    play = "".join(f"{i},{'wait' if i == 18 else 'adopt'},1\n" for i in range(20))
    text = run("rationality ring.yaml -", f"player,action,count\n{play}").stdout
    # Its neighbours get 4 from adopting and 5 from waiting; it gets 8 and 6.
    assert re.search(r"-\n18 +wait +1\.0000 +-inf +2\.000\n17 +adopt +1\.0000 +-inf +1\.000", text)
    assert re.search(r"\nadopt +0\.9500 +0\.0000 +1\.0000", text)


def test_a_symmetric_game_lists_one_player_with_a_count(run):
    (player,) = json.loads(run("solve volunteers.yaml --format json").stdout)["players"]
    assert (player["count"], player["probabilities"][0]) == (3, pytest.approx(0.5, abs=1e-5))
    assert "any one of 1,000" in run("solve volunteers.yaml --beta 0 --set n=1000").stdout


@pytest.mark.parametrize(
    ("play", "stdin"),
    [
        ("3,1", None),
        ("-", "action,count\nvolunteer,3\nabstain,1"),
        ("-", "player,action\nAnn,volunteer\nBo,volunteer\nCy,abstain\nAnn,volunteer"),
    ],
)
def test_play_in_a_symmetric_game_is_pooled(run, play, stdin):
    report = json.loads(run(f"rationality volunteers.yaml {play} --format json", stdin).stdout)
    gain = 0.8 - (1 - 0.8 / 16)
    assert report["players"][0]["rationality"] == pytest.approx(math.log(3) / gain)


def test_compare_expands_a_small_game_and_refuses_a_large_one(run):
    found = json.loads(run("compare volunteers.yaml --solvers enumpure --format json").stdout)
    chances = [[p["probabilities"][0] for p in each["players"]] for each in found["equilibria"]]
    assert chances[0] == pytest.approx([0.5] * 3, abs=1e-5)
    assert sorted(chances[1:]) == [[0, 0, 1], [0, 1, 0], [1, 0, 0]]
    assert "5,000,000 payoffs" in run("compare ring.yaml", status=2).stderr


@pytest.mark.parametrize("command", ["solve", "sweep"])
def test_notes_reach_the_reader_in_every_format(run, folder, command):
    (folder / "twice.yaml").write_text(RING.replace("{ring: n}", "[[a, b], [a, b]]"))
    line = f"{command} twice.yaml --beta 1 --format"
    assert re.search(r"\nNote: .*repeat", run(f"{line} table").stdout)
    assert re.search(r'"notes": \["[^]]*repeat', run(f"{line} json").stdout)
    assert re.match(r"Note: twice.yaml: .*repeat", run(f"{line} csv").stderr)
