import io
import pickle
import subprocess
import sys

import pytest

from pdgame import InputError, load, save

YAML = "parameters: {c: 2}\nplayers: {A: [x, y]}\npayoffs: {A: [1, 6/c]}\n"
NFG = 'NFG 1 R "" { "A" } { 2 } 1 3'


@pytest.mark.parametrize(
    ("name", "text"), [("g.YML", YAML), ("g.Nfg", NFG), ("g.txt", NFG), ("g", YAML)]
)
def test_the_format_comes_from_the_extension_or_the_content(tmp_path, name, text):
    (tmp_path / name).write_text(text, encoding="utf-8-sig")
    game = load(tmp_path / name)
    assert (game.title, game.to_arrays().tolist()) == ("g", [[1, 3]])


@pytest.mark.parametrize("text", [YAML, NFG])
def test_a_dash_is_standard_input(monkeypatch, text):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert load("-").to_arrays().tolist() == [[1, 3]]


def test_a_family_outlives_its_file_and_still_names_it(tmp_path):
    (tmp_path / "g.yaml").write_text(YAML)
    game = pickle.loads(pickle.dumps(load(tmp_path / "g.yaml", c=3)))
    (tmp_path / "g.yaml").unlink()
    assert game.to_arrays().tolist() == [[1, 2]]
    assert (game.at(c=1).title, game.at(c=1).to_arrays().tolist()) == ("g", [[1, 6]])
    with pytest.raises(InputError, match=r"g\.yaml: line 3: .* is inf with c=0"):
        game.at(c=0)


def test_a_missing_file_points_to_the_example_of_its_name(tmp_path):
    with pytest.raises(InputError, match=r"pdgame example prisoners > prisoners\.yaml"):
        load(tmp_path / "prisoners.yaml")


def test_save_goes_by_the_extension(tmp_path):
    (tmp_path / "g.yaml").write_text(YAML)
    game = load(tmp_path / "g.yaml")
    save(game, tmp_path / "g.NFG")
    assert load(tmp_path / "g.NFG").to_arrays().tolist() == [[1, 3]]
    with pytest.raises(InputError, match=r"End the name with .*'\.nfg'"):
        save(game, tmp_path / "g.xlsx")


def test_an_nfg_file_does_not_import_yaml(tmp_path):
    (tmp_path / "g.nfg").write_text(NFG)
    code = "import sys, pdgame; pdgame.load(sys.argv[1]); assert 'yaml' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "g.nfg"], check=True)


def test_pairs_of_payoffs_in_a_square_table_are_not_read_as_decimals(tmp_path):
    (tmp_path / "g.csv").write_text(',C,D\nC,"3,3","0,5"\nD,"5,0","1,1"\n')
    with pytest.raises(InputError, match="two players' payoffs"):
        load(tmp_path / "g.csv")
