import itertools

import pytest

import pdgame
from pdgame import InputError
from pdgame.formats.data.play import read_play

DILEMMA = pdgame.example("prisoners")
TALLY = [
    (session, player, action, count + session)
    for session in (1, 2)
    for player in ("Row", "Column")
    for action, count in (("cooperate", 9), ("defect", 88))
]


@pytest.fixture
def write(tmp_path):
    def save(header, rows):
        path = tmp_path / "data.csv"
        path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return path

    return save


@pytest.mark.parametrize("name", ["frequency", "Counts", "n_obs"])
def test_counts_under_a_plain_name_are_read(write, name):
    path = write(f"session,player,action,{name}", TALLY)
    assert pdgame.read_choices(path, DILEMMA).counts.tolist() == [21, 179] * 2
    assert read_play(path, DILEMMA).flat.tolist() == [21, 179] * 2


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("session,player,action,Anzahl", TALLY),
        ("Sitzung,player,action,Anzahl", TALLY),
        ("Sitzung,player,action,Anzahl", TALLY[1:]),
        ("player,action,Anzahl", [row[1:] for row in TALLY]),
        ("round,player,action,Anzahl,pct", [(*row, f"{row[3]}%") for row in TALLY[1:]]),
    ],
)
def test_counts_under_any_other_name_are_refused(write, header, rows):
    for read in (pdgame.read_choices, read_play):
        with pytest.raises(InputError, match="'Anzahl'"):
            read(write(header, rows), DILEMMA)


def test_a_column_of_earnings_is_no_count(write):
    rows = [
        (s, t, "cooperate" if s * t % 5 == 1 else "defect", s + t)
        for s in range(6)
        for t in range(9)
    ]
    path = write("subject,period,action,profit", rows)
    choices = pdgame.read_choices(path, DILEMMA)
    assert (choices.counts.sum(), len(choices.groups)) == (54, 6)
    assert read_play(path, DILEMMA)[1].tolist() == choices.counts.tolist()


@pytest.mark.parametrize(
    ("header", "labels", "groups"),
    [
        ("Session,Group,Subject", lambda s, k, t: (s, k // 2, k), 9),
        ("session.code,group.id_in_subsession,x", lambda s, k, t: (f"x{s}", k // 2, "a"), 9),
        ("Session,Group,Subject", lambda s, k, t: (s, k // 2, k % 2), 9),
        ("Session,Group,Subject", lambda s, k, t: (s, (k + t) % 6 // 2, k), 3),  # Strangers.
        ("Session,x,Subject", lambda s, k, t: (s, "a", k), 3),
        ("x,y,participant.code", lambda s, k, t: ("a", "b", f"p{s}{k}"), 18),
    ],
)
def test_the_independent_groups_are_found(write, header, labels, groups):
    cases = itertools.product(range(3), range(6), range(4))
    path = write(f"{header},Period,action", [(*labels(*c), c[2], "defect") for c in cases])
    assert len(pdgame.read_choices(path, DILEMMA).groups) == groups
    assert not pdgame.read_choices(path, DILEMMA, columns={"group": ""}).groups


def test_several_games_are_matched_by_name(write):
    games = {"a/pd.yaml": DILEMMA, "b/stag.yaml": pdgame.example("stag_hunt")}
    rows = [("PD", "Row", "defect"), ("stag.yaml", "Row", "stag")]
    choices = pdgame.read_choices(write("game,player,action", rows), games)
    assert [own.game for own in choices.treatments] == [*games.values()]
    with pytest.raises(InputError, match=r"no row is for 'b/stag\.yaml'"):
        pdgame.read_choices(write("game,player,action", rows[:1]), games)
    with pytest.raises(InputError, match="each row must name its own"):
        pdgame.read_choices(write("player,action", [("Row", "defect")]), games)


def test_play_in_several_treatments_is_not_pooled(write):
    path = write("n,action,count", [(2, "volunteer", 3), (6, "abstain", 7)])
    with pytest.raises(InputError, match="several values of 'n'"):
        read_play(path, pdgame.example("volunteers"))
