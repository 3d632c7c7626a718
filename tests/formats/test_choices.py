import pytest

import pdgame
from pdgame import InputError

VOLUNTEERS = pdgame.example("volunteers")


@pytest.fixture
def read(tmp_path):
    (tmp_path / "g.yaml").write_text(
        "players: {A: [u, d], B: [l, r]}\npayoffs: {A: 1, B: 2}\nparameters: {k: 1}"
    )

    def parse(text, game=VOLUNTEERS, **options):
        (tmp_path / "data.csv").write_bytes(text.encode("cp1252"))
        return pdgame.read_choices(tmp_path / "data.csv", game, **options)

    return parse


def test_a_spreadsheets_file_with_its_own_headers(read):
    text = (
        "Données\r\n\r\n N ;Choice;Count;note\r\n2; VOLUNTEER;1,5;é\r\n2,0;abstain;2\r\n6;abstain;4"
    )
    data = read(text, columns={"action": "choice"})
    assert [own.game.count for own in data.treatments] == [2, 6]
    assert data.counts.tolist() == [1.5, 2, 0, 4]


def test_rows_are_choices_in_games_beside_the_file(read):
    data = read("game,group,player,action\ng.yaml,x,a,d\ng.yaml,X,A,d\ng.yaml,y,B,l\n", None)
    (own,) = data.treatments
    assert (own.groups, own.counts.tolist()) == (("x", "y"), [[0, 2, 0, 0], [0, 0, 1, 0]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("action\nabstain\nvolunter\n", "data.csv: line 3: .*Did you mean 'volunteer'"),
        ("action,count\nabstain,-1\n", "line 2: a count must be"),
        ("action,count\nabstain,\n", "line 2: .*an empty cell"),
        ("action,count\nabstain,0\n", "every count is 0"),
        ("action,count,count\nabstain,1,2\n", "two columns"),
        ("action,many\nabstain,7\n", "columns={'count': 'many'}"),
        ("action,group\nabstain,1\nabstain,\n", "line 3: the column 'group' is empty"),
        ("action,n\nabstain,2.5\n", "line 2: "),
        ("action,game\nu,h.yaml\n", "line 2: there is no game file"),
        ("action,game\nu,g.yaml\n", "line 2: no player is named"),
        ("action,game,player\nu,g.yaml,C\n", "line 2: the game has no player 'C'"),
        ("action\n", "no choices"),
    ],
)
def test_a_fault_is_placed(read, text, words):
    with pytest.raises(InputError, match=words):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("action,subjects\nvolunteer,20\nabstain,80", "'subjects' looks like one"),
        ("action,n\nvolunteer,30\nabstain,70", "'n' looks like one"),
        ("action,count\nvolunteer,20%\nabstain,80%", "is a share"),
        ("n,action,count\n2,volunteer,3\n,abstain,7", "merged cells"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_column_that_is_not_used_is_named(read):
    assert "'size'" in read("size,action,count\n2,volunteer,3\n2,abstain,7").notes[0]


def test_a_parameter_is_not_taken_for_a_role(read, tmp_path):
    (tmp_path / "v.yaml").write_text(
        "parameters: {group: 2}\nsymmetric: {players: group, payoffs: {go: 1, stay: go}}"
    )
    with pytest.raises(InputError, match="role of its own"):
        read("group,action,count\n3,go,5", pdgame.load(tmp_path / "v.yaml"))


def test_usual_headers_serve_unless_two_could(tmp_path):
    path, game = tmp_path / "data.csv", pdgame.example("prisoners")
    path.write_text("Week 1\nSubject;Role;Choice\n7;Column;defect\n8;Row;cooperate\n")
    assert pdgame.read_choices(path, game).counts.ravel().tolist() == [1, 0, 0, 1]
    path.write_text("Role,Choice,Strategy\nRow,defect,cooperate\n")
    with pytest.raises(pdgame.InputError, match=r"columns=\{'action': 'HEADER'\}"):
        pdgame.read_choices(path, game)


def test_treatments_count_at_their_own_size(tmp_path, monkeypatch):
    monkeypatch.setattr("pdgame.formats.data.treatments.MAX_NUMBERS", 1000)
    (tmp_path / "data.csv").write_text("n,action\n2,abstain\n900,abstain\n")
    with pytest.raises(pdgame.InputError, match="more than 1,000 payoffs"):
        pdgame.read_choices(tmp_path / "data.csv", pdgame.example("volunteers"))
