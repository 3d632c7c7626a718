from dataclasses import replace

import numpy as np
import pytest
from rich.cells import cell_len

from pdgame import Event, Game, anneal, rationality, solve, sweep
from pdgame.batch.jobs import Job, Outcome
from pdgame.report.layout.page import Page
from pdgame.report.views.rationality import RationalityView
from pdgame.report.views.solution import SolutionView
from pdgame.report.views.sweep import SweepView

DILEMMA = np.array([[7.0, 0], [10, 2]])


def annealed(game, columns=80):
    *ladder, limit = anneal(game)
    return list(SolutionView("game.yaml", limit, ladder).table(Page(columns)))


def prose(lines):
    return " ".join(" ".join(lines).split())


def labelled(label):
    names = [f"{label}1", f"{label}2"]
    return Game.from_arrays(DILEMMA, DILEMMA.T, players=names, actions=[names] * 2, title=label * 3)


@pytest.mark.parametrize("columns", [80, 50])
@pytest.mark.parametrize(
    "game",
    [
        labelled("a very long label " * 5),
        labelled("囚人のジレンマ" * 8),
        labelled("\x1b]0;title\x07\r\n\x9b\u202e"),
        Game.from_arrays(DILEMMA * 1e-9, DILEMMA.T * 1e-9),
        Game.from_arrays(DILEMMA * 1e9, DILEMMA.T * 1e9),
        Game.from_arrays(DILEMMA * 1e100, DILEMMA.T * 1e100),
        Game.from_arrays([5]),
    ],
    ids=["long", "wide", "control", "tiny", "large", "huge", "trivial"],
)
def test_tables_fit_the_page_and_hold_only_text(game, columns):
    page = Page(columns)
    outcome = Outcome(Job("game.yaml", {}, [0.0]), game, sweep(game, [0.0]))
    lines = [
        *annealed(game, columns),
        *RationalityView("game.yaml", outcome.answers[0].report).table(page),
        *SweepView(iter([outcome]), False, print, print).table(page),
    ]
    assert max(map(cell_len, lines)) <= columns
    assert all(line.isprintable() for line in lines)


def test_shortened_labels_stay_distinct_and_aligned():
    lines = annealed(labelled("囚人のジレンマ" * 8))
    rule = next(index for index, line in enumerate(lines) if line.startswith("--"))
    table = lines[rule - 1 : rule + 5]
    assert len(set(map(cell_len, table))) == 1
    assert table[2].split()[1] != table[3].split()[0]


@pytest.mark.parametrize(
    ("scale", "shift", "payoff"),
    [(1, 0, "2.000"), (1e-9, 0, "2e-9"), (1e9, 0, "2,000,000,000"), (1, 1e9, "1,000,000,002.000")],
)
def test_the_nash_payoff_is_legible_in_any_units(scale, shift, payoff):
    table = DILEMMA * scale + shift
    assert annealed(Game.from_arrays(table, table.T))[-1].split()[-2:] == [payoff, "0"]


def test_many_actions_are_summed_and_averaged():
    amounts = np.arange(200)
    game = Game.from_arrays(amounts, actions=[list(map(str, amounts))])
    lines = list(RationalityView("game.yaml", rationality(game, [2.0**amounts])).table(Page()))
    assert len(lines) < 25
    # Each action is half as likely as the next, so all but the top eight have 2⁻⁸.
    assert "199 0.5000 199.00 (192 others) 0.0039 (mean action) 198.0" in prose(lines)


def test_twelve_players_all_appear():
    game = Game.from_arrays(*np.indices([2] * 12), players=[f"P{i}" for i in range(12)])
    lines = list(RationalityView("-", rationality(game, [[1, 3]] * 12)).table(Page()))
    assert f"P11 {np.log(3):.3f}" in prose(lines)
    assert max(map(len, lines)) <= 80


def test_a_bifurcation_and_instability_are_put_in_words():
    text = prose(annealed(Game.from_arrays(np.eye(2), np.eye(2))))
    assert "a bifurcation near β = 2," in text
    assert "unstable" in text
    assert "path" not in prose(annealed(Game.from_arrays(DILEMMA, DILEMMA.T)))


@pytest.mark.parametrize(
    ("count", "words"), [(2, "folds near β = 1 and 2."), (30, "30 folds between β = 1 and 30.")]
)
def test_many_folds_are_summarised(count, words):
    events = tuple(Event("fold", beta + 1.0) for beta in range(count))
    result = replace(solve(Game.from_arrays([0, 1]), 1.0), events=events)
    assert words in prose(SolutionView("game.yaml", result).table(Page()))
