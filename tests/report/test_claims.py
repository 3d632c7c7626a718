"""A result says no more than is known."""

import csv
import io
import json
import math
from dataclasses import replace

import pytest

import pdgame
from pdgame.batch.jobs import Job, Outcome
from pdgame.equilibrium.result import Event
from pdgame.formats.data.play import read_play
from pdgame.report.layout.view import write
from pdgame.report.views.solution import SolutionView, remarks
from pdgame.report.views.sweep import SweepView


def written(view, form):
    write(view, form, stream := io.StringIO())
    return stream.getvalue()


@pytest.mark.parametrize("long", [False, True])
def test_a_row_says_that_it_left_the_branch_and_still_reads_as_play(tmp_path, long):
    game = pdgame.example("prisoners")
    events = (Event("fold", 0.2), Event("fold", 0.1), Event("jump", 0.5))
    result = replace(pdgame.solve(game, 1), branch="annealed", events=events)
    outcomes = [Outcome(Job("g", {}, [1.0]), game, [result])]
    text, table = (
        written(SweepView(iter(outcomes), long, None, None), f) for f in ("csv", "table")
    )
    row = next(csv.DictReader(text.splitlines()))
    assert (row["status"], row["branch"], row["events"]) == ("converged", "annealed", "fold jump")
    assert "annealed" in table
    released = "".join(line.rsplit(",", 2)[0] + "\n" for line in text.splitlines())
    for saved in (text, released):
        (tmp_path / "play.csv").write_text(saved)
        assert read_play(tmp_path / "play.csv", game).flat.tolist() == result.profile.flat.tolist()


@pytest.mark.parametrize("name", ["prisoners", "cautious_hunters"])
def test_the_beta_at_which_annealing_stopped_is_nobodys_rationality(name):
    view = SolutionView("g", pdgame.solve(pdgame.example(name)))
    assert {own["rationality"] for own in json.loads(written(view, "json"))["players"]} == {"inf"}
    assert written(view, "table").split("Rationality")[1].splitlines()[2].split()[1] == "inf"


@pytest.mark.parametrize("name", ["prisoners", "local_public_good"])
def test_every_view_takes_a_limit_whose_beta_is_infinite(name, tmp_path):
    found = pdgame.solve(pdgame.example(name))
    limit = replace(found, beta=math.inf)
    limit.report, limit.stable = found.report, None
    view = SolutionView("g", limit, long=True)
    assert "stopped" not in written(view, "table")
    assert json.loads(written(view, "json"))["beta"] == "inf"
    assert written(view, "csv").splitlines()[1].startswith("inf,")
    for drawn in (limit, [limit, found]):
        assert all(math.isfinite(axes.get_xlim()[1]) for axes in pdgame.plot(drawn).axes)


@pytest.mark.parametrize(
    ("stable", "words"), [(True, "settled"), (False, "unstable"), (None, "not known")]
)
def test_play_is_called_settled_only_where_it_is_stable(stable, words):
    result = replace(pdgame.solve(pdgame.example("prisoners"), 1), branch="annealed")
    result.stable = stable
    said = " ".join(remarks(result))
    assert words in said
    assert ("settled" in said) == bool(stable)
