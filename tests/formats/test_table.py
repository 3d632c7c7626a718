import pytest

from pdgame.core.errors import InputError
from pdgame.formats.text.table import parse_table


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("name,x\na,1.5\nb,2", [2, 3]),
        ("Name ; X ;;\r\na;1,5;;\r\n;;;\r\nb;2;;\r\n", [2, 4]),
        ("name\tx\na\t1.5\nb\t2", [2, 3]),
        ("sep=:\nname:x\na:1.5\nb:2", [3, 4]),
        ('Results, day 1\n\n,x,name,note\n0, "1,5",a,"two\nlines"\n1,2,b', [4, 6]),
        ("name,x\na,150%\nname,x\nb,2", [2, 4]),
    ],
)
def test_spreadsheet_habits_give_the_same_table(text, lines):
    table = parse_table(text, ["name"])
    assert (table.texts("name"), table.numbers("x")) == (["a", "b"], [1.5, 2])
    assert [row.line for row in table.rows] == lines


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1 234,5", "1'234", "0,125", "−1e3", "1/4"], [1234.5, 1234, 0.125, -1000, 0.25]),
    ],
)
def test_a_column_shows_its_decimal_mark(cells, numbers):
    assert parse_table("\n".join(["x;y", *cells]), ["x", "y"]).numbers("x") == numbers


def test_a_point_is_decimal_between_commas():
    assert parse_table("x,y\n1.234,0", ["x", "y"]).numbers("x") == [1.234]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('y,x\n0,"1,234"', "line 2: '1,234' .* could mean 1.234 or 1234"),
        ("y;x\n0;7\n0;1.234", "line 3: '1.234' .* could mean"),
        ("y,x\n0,1,234", "line 2: this row has 3 cells"),
        ("y,x\n0,nan", "line 2: .*finite number"),
        ("y,x\n0", "line 2: .*empty cell"),
        ("y,x,X\n0,1,2", "line 1: .*exactly one column 'x'"),
        ("a,b\n1,2", "no row names the columns 'x', 'y'"),
        ("", "empty"),
        pytest.param('y,x\n0,"' + "1,1\n" * 50_000, "line 2: .*unclosed quote", id="quote"),
    ],
)
def test_a_fault_is_placed_and_explained(text, message):
    with pytest.raises(InputError, match=message):
        parse_table(text, ["x", "y"]).numbers("x")
