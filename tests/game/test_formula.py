import math
import pickle

import numpy as np
import pytest

from pdgame.core.errors import InputError
from pdgame.formula.evaluation import Choice, Formula

ROW = Choice("Row", ("cooperate", "defect"), np.array([[0], [1]]))
COLUMN = Choice("Column", ("defect", "leave", "cooperate"), np.array([0, 1, 2]))


def value(text, **variables):
    return Formula(text).evaluate(variables).tolist()


@pytest.mark.parametrize(
    ("text", "python"),
    [
        ("a - b - 1 + a / b / 2", lambda a, b: a - b - 1 + a / b / 2),
        ("-a^2 * 3 + 2**-b", lambda a, b: -(a**2) * 3 + 2**-b),
        ("b^2^a", lambda a, b: b**2**a),
        ("-a % b * +2", lambda a, b: -a % b * 2),
        ("0 <= a < b != 2", lambda a, b: 0 <= a < b != 2),
        ("not a > 0 or b == 1 and a >= 2", lambda a, b: not a > 0 or (b == 1 and a >= 2)),
        ("(a or 7) + (a and b)", lambda a, b: (a or 7) + (a and b)),
        (
            "1 if a < 0 else 2 if a < b else 3 + b",
            lambda a, b: 1 if a < 0 else 2 if a < b else 3 + b,
        ),
        ("min(a, b, 1) - max(a, -b) * abs(a)", lambda a, b: min(a, b, 1) - max(a, -b) * abs(a)),
        ("floor(a / b) + 9 * ceil(a / b)", lambda a, b: a // b + 9 * math.ceil(a / b)),
        ("sign(a - b)", lambda a, b: (a > b) - (a < b)),
        ("sqrt(b) + exp(a) * log(b)", lambda a, b: b**0.5 + math.exp(a) * math.log(b)),
        ("sin(a) + cos(pi * b) * tanh(a)", lambda a, b: math.sin(a) + (-1) ** b * math.tanh(a)),
        ("log(a) if a > 0 else b", lambda a, b: math.log(a) if a > 0 else b),
        ("a > 0 and log(a) > 0.5", lambda a, b: a > 0 and math.log(a) > 0.5),
        ("(a > 0) + (b > 1) − 08 × .5e1", lambda a, b: (a > 0) + (b > 1) - 40),
    ],
)
def test_arrays_get_what_python_gives_cell_by_cell(text, python):
    rows, columns = range(-2, 4), range(1, 4)
    expected = np.array([[python(a, b) for b in columns] for a in rows], dtype=float)
    found = Formula(text).evaluate({"a": np.array(rows)[:, None], "b": np.array(columns)})
    assert np.broadcast_to(found, expected.shape) == pytest.approx(expected)


def test_actions_compare_by_label_not_by_position():
    assert value('Row == "defect"', Row=ROW) == [[0], [1]]
    assert value("'defect' != Row", Row=ROW) == [[1], [0]]
    assert value("Row == Column", Row=ROW, Column=COLUMN) == [[0, 0, 1], [1, 0, 0]]


def test_any_name_can_be_used():
    names = {"lambda": 1, "in": 2, "β": 3, "लागत": 4, "firm 1": 5, "if": 6, "pi": 7, "min": 8}
    assert value("lambda + in + β + लागत + `firm 1` + `if` + pi + min", **names) == 36


def test_rounding_does_not_break_a_tie():
    assert value("0.1 + 0.2 == 0.3 and 0.1 + 0.2 <= 0.3 and 1e12 + 1 > 1e12 < 1/0") == 1


@pytest.mark.parametrize("text", ["log(-1) > 0", "1 if 0/0 else 2", "not sqrt(-1)", "0/0 or 1"])
def test_a_condition_does_not_hide_an_undefined_value(text):
    assert math.isnan(value(text))


def test_a_long_sum_works_and_pickles():
    formula = pickle.loads(pickle.dumps(Formula("+".join(["x"] * 5000))))
    assert formula.evaluate({"x": 2}) == 10_000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cots + 1", "Did you mean 'cost'"),
        ("sqr(2)", "Did you mean 'sqrt'"),
        ('Row == "defekt"', "no action 'defekt'. Did you mean 'defect'"),
        ("Row == defect", "goes in quotes"),
        ("Row + 1", "not all numbers"),
        ('cost == "defect"', "is not a number"),
        ("cost = 1", "Compare with =="),
        ("2 cost", "character 3.*Multiply"),
        ("(1 + 2", "expected '\\)' at its end"),
        ("1 if cost", "expected 'else'"),
        ("min(1)", "two arguments"),
        ("log(1, 2)", "one argument"),
        ("__import__('os')", "no function"),
        ("cost.real", "expected an operator"),
        ("", "expected a number"),
        pytest.param("(" * 500 + "1" + ")" * 500, "nested", id="brackets"),
        pytest.param("-" * 5000 + "1", "nested", id="signs"),
        pytest.param("1+" * 20_000 + "1", "limit is 20,000", id="long"),
    ],
)
def test_a_fault_is_explained(text, message):
    with pytest.raises(InputError, match=message) as caught:
        value(text, cost=1, Row=ROW)
    assert len(str(caught.value)) < 250


def test_too_much_work_is_refused_before_it_starts():
    with pytest.raises(InputError, match="operations"):
        value("a + b", a=np.zeros((100_000, 1)), b=np.zeros(100_000))


@pytest.mark.parametrize(
    "text",
    [
        "x * y - x / y + (x % y) + x**y + 2**x - -y",
        "abs(x - y) + sqrt(x) * exp(-y) + log(x * y) + sin(x) * cos(y) + tanh(x * y)",
        "min(x, y, 1) * max(x, y**2) + sign(x - 1) * floor(3 * y) * x + (x > y) * y",
        "(sqrt(x - 1) if x > 1 else x * y) + ((x > 1) and y) + ((x > 1) * x or y)",
    ],
)
def test_derivatives_match_finite_differences(text):
    formula, (x, y) = Formula(text), np.random.default_rng(0).uniform(0.2, 2, (2, 50))
    at = {"x": x, "y": y}
    slopes = formula.differentiate(at, at)[1]
    for name, value in at.items():
        high, low = (formula.evaluate(at | {name: value + step}) for step in (1e-7, -1e-7))
        assert slopes[name] == pytest.approx((high - low) / 2e-7, abs=1e-5)
