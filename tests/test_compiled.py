import json
import os
import subprocess
import sys

import numpy as np
import pytest

from pdgame.compiled import Entry, repeatable
from pdgame.linear import add_scaled, dot, lu_factor, lu_solve

SOLVE = """
import json, sys, numpy as np, pdgame
game = pdgame.Game.from_arrays(*np.random.default_rng(0).integers(0, 5, (3, 3, 2, 3)))
play = [pdgame.solve(game, beta).profile.flat.tolist() for beta in (2, None)]
print(json.dumps([play, "numba" in sys.modules, "scipy" in sys.modules]))
"""
VALUES = (
    "import pdgame; print(pdgame.rationality(pdgame.Game.from_arrays([1, 0]), [[3, 1]]).payoff)"
)


def start(code, **variables):
    return subprocess.Popen(
        [sys.executable, "-c", code], env=os.environ | variables, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.PIPE,
    )  # fmt: skip


def test_a_small_job_imports_no_compiler_and_agrees_with_compiled_code():
    small, *heavy = json.loads(start(SOLVE, PDGAME_COMPILE="").communicate()[0])
    compiled, numba, _ = json.loads(start(SOLVE, PDGAME_COMPILE="always").communicate()[0])
    assert (heavy, numba) == ([False, False], True)
    assert np.array(small) == pytest.approx(np.array(compiled), abs=1e-7)


def test_processes_that_start_together_share_a_cache_and_say_so_once(tmp_path):
    variables = {"PDGAME_COMPILE": "always", "PDGAME_CACHE": str(tmp_path)}
    first = [process.communicate() for process in [start(VALUES, **variables) for _ in range(2)]]
    assert [out for out, _ in first] == ["[0.75]\n"] * 2
    assert max(err.count("compiling") for _, err in first) == 1
    assert start(VALUES, **variables).communicate() == ("[0.75]\n", "")


def test_compiled_code_runs_with_nowhere_to_keep_it(tmp_path):
    (tmp_path / "file").touch()
    process = start(VALUES, PDGAME_COMPILE="always", PDGAME_CACHE=str(tmp_path / "file"))
    out, err = process.communicate()
    assert (out, "PDGAME_CACHE" in err) == ("[0.75]\n", True)


@pytest.mark.parametrize("size", [1, 2, 4, 5, 11, 40])
def test_lu_agrees_with_lapack(size):
    rng = np.random.default_rng(size)
    matrix, right = rng.normal(size=(size, size + 2)), rng.normal(size=size)
    factors, pivots, x = matrix.flatten(), np.empty(size, np.int64), right.copy()
    assert lu_factor(factors, size, size + 2, pivots) == np.sign(np.linalg.det(matrix[:, :size]))
    lu_solve(factors, size, size + 2, pivots, x)
    assert x == pytest.approx(np.linalg.solve(matrix[:, :size], right))


def test_vector_formulas_compile_to_what_numpy_gives_at_every_length():
    @Entry
    def run(x, y):
        add_scaled(x[:-1], 2, y)
        return dot(x[:-1], y)

    for length in range(1, 20):
        x, y = np.random.default_rng(length).normal(size=(2, length + 1))
        expected = np.append(x[:-1] + 2 * y[:-1], x[-1])
        with repeatable(1, "always"):
            assert run.sized(0)(x, y) == pytest.approx(expected[:-1] @ y[:-1])
        assert x == pytest.approx(expected)
