"""Files as editors and spreadsheets save them, and as people paste them from papers."""

import numpy as np
import pytest

import pdgame
from pdgame import InputError
from pdgame.formats.graphs.edge_list import read_edge_list

PAYOFFS = [[[1, -2.5]], [[3, 4]]]
PLAYERS = "players: {A: [é], B: [x, y]}\n"
GAMES = {
    "g.yaml": PLAYERS + "payoffs:\n  - [[1, 3], [-2.5, 4]]\n",
    "g.nfg": 'NFG 1 R "é" { "A" "B" }\n{ 1 2 }\n1 3 -2.5 4\n',
    "g.gam": "2\n1 2\n1 -2.5\n3 4\n",
    "g.csv": "A,B,payoff A,payoff B\né,x,1,3\né,y,-2.5,4\n",
}


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


@pytest.mark.parametrize("name", GAMES)
def test_encodings_line_ends_and_pasted_signs_change_nothing(saved, name):
    text = GAMES[name]
    for path in (
        saved(name.upper(), text.replace("\n", "\r\n"), "utf-16"),
        saved(f"mac_{name}", text.replace("\n", "\r"), "cp1252"),
        saved(name, text.replace("-2", "\u22122").replace(" ", "\xa0"), "utf-8-sig"),
        saved(f"dash_{name}", text.replace("-2", "\u20132")),
    ):
        assert pdgame.load(path).to_arrays().tolist() == PAYOFFS


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.yaml", "Players: {A: [“é”], B: [x, y]}\nPAYOFFS : {a: [[1, -2.5]], ' B': [[3, 4]]}"),
        ("g.yaml", PLAYERS + "payoffs: {A: 1 \u2013 7÷2·(B == “y”), B: [[3,4]]}"),
        ("g", "nfg 1 r “t” { “A” “B” } { { “é” } { “x” “y” } } 1 3 -2.5 4"),
        ("g.csv", "Title;;\n\nA;B;Payoff a;PAYOFF B;\né;x;1;3;\n;;\n E\u0301 ;y;-2,5;4;\n"),
    ],
)
def test_keys_and_labels_match_as_people_type_them(saved, name, text):
    game = pdgame.load(saved(name, text))
    assert (list(game.actions[0]), game.to_arrays().tolist()) == (["é"], PAYOFFS)


def test_labels_that_differ_in_case_stay_apart_in_a_complete_table(saved):
    game = pdgame.load(saved("g.csv", "A,payoff A\nx,1\nX,2\n"))
    assert game.actions == (("x", "X"),)


def test_every_kind_of_yaml_takes_keys_in_any_case(saved):
    toll = pdgame.load_steering(saved("s.yaml", "Title: T\rModel: Toll\rRounds: 7\r"))
    field = pdgame.load_meanfield(saved("m.yaml", "Beta: 2\nVariables: {x: {Range: [0, 1]}}"))
    problem = pdgame.load_problem(saved("p.txt", "Variables: {x: \u22121..1}\nMinimize: 3 * x"))
    game = pdgame.load(saved("g.yaml", GAMES["g.yaml"] + "Entropy: {Tsallis: 2, For: A}"))
    assert (toll.title, toll.options.rounds, field.beta) == ("T", 7, 2)
    assert problem.cost(np.array([[0]])).tolist() == [-3]
    assert [own.tsallis for own in game.models.behaviours] == [2, None]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.xlsx", "PK\x03\x04", "Save the sheet as CSV"),
        ("g.csv", "PK\x03\x04\0\0\0\0\0", "Save a spreadsheet as CSV"),
        ("g.yaml", "```yaml\n" + GAMES["g.yaml"] + "```", "code fence"),
        ("g.yaml", GAMES["g.yaml"] + "Payoffs: 0", "line 4: the key 'payoffs' is repeated"),
        ("g.yaml", "players: {A: [1,5, 2]}\npayoffs: {A: A}", "'1,5' could be one number or two"),
        ("g.yaml", GAMES["g.yaml"] + "parameters: {c: 0,5}", "line 4: '0,5' could be one"),
        ("g.yaml", "players: {A: [“a, b”, c]}\npayoffs: {A: 0}", "curly quote"),
        ("g.gam", "1 2 0,5 1", "decimal point"),
        ("g.csv", "A,payoff A\nx,1\ny,2\nTotal,3\n", "line 4: .*totals"),
        ("g.csv", ",a,b,Total\na,1,2,3\nb,3,4,7\nTotal,4,6,10\n", "line 4: .*totals"),
        ("g.csv", ",a,a\na,1,2\n", "same label"),
        ("g.csv", 'A,payoff A,note\nx,1,"5 inch\ny,2,\n', "line 2: .*unclosed quote"),
    ],
)
def test_what_would_be_misread_is_refused_with_its_cause(saved, name, text, cause):
    with pytest.raises(InputError, match=cause):
        pdgame.load(saved(name, text))


def test_totals_are_not_counted_as_data(saved):
    choices = saved("c.csv", "day,action,count\n1,abstain,3\n2,abstain,4\nTotal,abstain,7\n")
    with pytest.raises(InputError, match=r"line 4: .*totals"):
        pdgame.read_choices(choices, pdgame.example("volunteers"))
    saved("d.csv", "x,y\n1,5\n2,3\n3,9\n4,1\n10,18\n")
    with pytest.raises(InputError, match=r"line 6: .*totals"):
        pdgame.load_meanfield(saved("m.yaml", "network: {data: d.csv, target: y}"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("source,target,weight\na,b,2\nb,c,\n", "line 3: this edge has no weight"),
        ("1 2 0.5\n2 3", "line 2: this edge has no weight"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "declares 2 entries"),
        ("%%MatrixMarket matrix coordinate pattern general\n3 9 1\n1 2\n", "square"),
        ("%%MatrixMarket matrix coordinate real skew-symmetric\n3 3 1\n2 1 4\n", "or symmetric"),
    ],
)
def test_an_edge_list_with_a_gap_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_edge_list(text)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("from,to\nAnn,Bo\nann,Cy\n", "'Ann' and 'ann' are two players"),
        ("1,2.0\n2,3.0\n", "'2.0' and '2' are two players"),
        ("from,to\nAnn,Bo\n#Di,Cy\n", "'#Di,Cy', count as comments"),
    ],
)
def test_a_doubtful_name_in_an_edge_list_is_noted(text, note):
    assert note in read_edge_list(text).notes[0]


def test_a_clause_that_may_be_cut_short_is_noted(saved):
    problem = pdgame.load_problem(saved("a.CNF", "P CNF 2 1\r1 \u22122"))
    assert problem.cost(np.array([[0, 0], [0, 1]])).tolist() == [0, 1]
    assert "no closing 0" in problem.notes[0]


def test_keys_that_a_program_may_have_sorted_are_noted(saved):
    text = '{"payoffs": [[[1, 2]]], "players": {"Column": ["x"], "Row": ["y"]}}'
    assert "'Column', 'Row'" in pdgame.load(saved("g.json", text)).notes[0]
    assert not pdgame.load(saved("g.yaml", GAMES["g.yaml"])).notes
