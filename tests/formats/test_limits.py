"""Input past a limit is refused. Where reaching a limit takes seconds, the test lowers it."""

import os

import numpy as np
import pytest

import pdgame
from pdgame import InputError

NETWORK = "network: {edges: %s, payoffs: {a: 0, b: 1}}"
TERM = "parameters: {c: 1}\nplayers: {A: [x, y]}\nterms:\n- &t {player: A, table: c + c}\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges").write_text("1 2\n2 3\n3 4\n")
    return tmp_path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.gam", "1 30000000 1"),
        ("g.gam", "2 100000 100000 1"),
        ("g.nfg", 'NFG 1 R "" { "A" "B" } { 100000 100000 } 1'),
        ("g.nfg", 'NFG 1 R "" { ' + '"" ' * 61),
        ("g.yaml", NETWORK % "{torus: [1e9, 1e9]}"),
        ("g.yaml", "a: &a " + "x" * 100_000 + "\nb: [" + "*a, " * 600 + "]"),
        ("g.csv", ",".join(f"p{i},payoff p{i}" for i in range(61)) + "\nx"),
        ("g.csv", "x," * 200_001),
        ("g.cnf", "p cnf 3 2000001\n1 0"),
        ("g.col", "p edge 5000001 1\ne 1 2"),
        ("g.wcnf", "1 " * 10_002),
    ],
    ids=lambda value: value[:12],
)
def test_a_size_past_its_limit_is_refused(folder, name, text):
    (folder / name).write_text(text)
    load = pdgame.load_problem if name.endswith(("cnf", "col")) else pdgame.load
    with pytest.raises(InputError, match=r"limit|more than|from 1 to"):
        load(name, **({"colors": 2} if name == "g.col" else {}))


@pytest.mark.parametrize(
    ("limit", "value", "name", "text"),
    [
        ("formats.text.files.MAX_TEXT_BYTES", 5, "g.gam", "1 2 3 4"),
        ("formats.text.files.MAX_LINE", 12, "g.csv", "A,payoff A\nlong action,1"),
        ("formats.text.table.MAX_CELLS", 11, "g.csv", "A,payoff A,b,c\nx,1\ny,2\nz,3"),
        ("formats.graphs.edge_list.MAX_LINES", 2, "g.yaml", NETWORK % "edges"),
        ("formats.graphs.edge_list.MAX_NAMES", 3, "g.yaml", NETWORK % "edges"),
        (
            "formats.games.gambit.nfg_reader.MAX_LABELS",
            1,
            "g.nfg",
            'NFG 1 R "" {"A" "B"} {{"x"} {"y"}} 1 2',
        ),
        ("formula.limits.MAX_WORK", 100_000, "g.yaml", TERM + "- *t\n" * 20),
    ],
)
def test_a_file_is_read_only_within_a_limit(folder, monkeypatch, limit, value, name, text):
    (folder / name).write_text(text)
    pdgame.load(name)
    monkeypatch.setattr(f"pdgame.{limit}", value)
    with pytest.raises(InputError, match=f"limit.* {value:,}"):
        pdgame.load(name)


def test_each_member_of_a_family_has_the_whole_limit_on_work(folder, monkeypatch):
    monkeypatch.setattr("pdgame.formula.limits.MAX_WORK", 100_000)
    (folder / "g.yaml").write_text(TERM)
    game = pdgame.load("g.yaml")
    assert [game.at(c=c).to_arrays()[0, 0] for c in range(50)] == list(range(0, 100, 2))


class Trap:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize("name", ["g.npz", "g.npy"])
def test_nothing_is_unpickled(folder, name):
    np.savez("g.npz", payoffs=np.array([Trap()]))
    np.save("g.npy", np.array([Trap()]))
    with pytest.raises(InputError, match="holds object"):
        pdgame.load(name)
    assert not (folder / "unpickled").exists()
    np.load("g.npy", allow_pickle=True)
    assert (folder / "unpickled").exists()
