import csv
import io
import json
import math
from types import SimpleNamespace

import numpy as np
import pytest

from pdgame.report.layout.view import write


def written(form, content):
    stream = io.StringIO()
    write(SimpleNamespace(**{form: lambda: content}), form, stream)
    return stream.getvalue()


def test_json_is_strict_and_at_full_precision():
    record = {"values": np.array([0.1 + 0.2, math.inf, -math.inf, math.nan]), "one": np.float64(1)}
    expected = {"values": [0.1 + 0.2, "inf", "-inf", None], "one": 1}
    assert json.loads(written("json", record)) == expected


@pytest.mark.parametrize("count", [0, 1, 3])
def test_streamed_records_are_one_array(count):
    records = [{"n": n} for n in range(count)]
    assert json.loads(written("json", iter(records))) == records


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("=1+1", "'=1+1"),
        ("+cmd", "'+cmd"),
        ("-1+2", "'-1+2"),
        (" @SUM(A1)", "' @SUM(A1)"),
        ("\t=1", "\\t=1"),
        ("\x1b[2J", "\\x1b[2J"),
        ("-1", "-1"),
        ("+2.5e-3", "+2.5e-3"),
        ('say "a,b"', 'say "a,b"'),
        (np.float64(-0.1) - 0.2, "-0.30000000000000004"),
        (-math.inf, "-inf"),
        (math.nan, ""),
    ],
)
def test_csv_keeps_labels_as_text_and_numbers_exact(cell, text):
    assert list(csv.reader(io.StringIO(written("csv", [[cell, None]])))) == [[text, ""]]
