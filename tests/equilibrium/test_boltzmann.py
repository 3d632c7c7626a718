"""The forms of the Boltzmann response, against SciPy."""

import numpy as np
import pytest
from scipy import special

from pdgame.equilibrium.boltzmann import boltzmann, log_normalised, log_sum, softmax, softmax_each


@pytest.mark.parametrize("shift", [0.0, 1e4, -1e4])
def test_every_form_gives_the_same_response(shift):
    scores, out = np.array([1.0, -np.inf, 3.0, -900.0]) + shift, np.empty(4)
    q, total = special.softmax(scores), special.logsumexp(scores)
    assert [boltzmann(scores / 2, 2.0, out), log_sum(scores)] == pytest.approx([total] * 2, 1e-14)
    first, both = np.array([0, 4, 8]), np.append(scores, scores + 7)
    for found in (out, softmax(scores), *np.split(softmax_each(first, both), 2)):
        assert found == pytest.approx(q, abs=1e-15)
    assert log_normalised(first, both)[4:] == pytest.approx(special.log_softmax(scores))


def test_an_imaginary_step_carries_the_derivative():
    scores = np.log([3, 1]) + np.array([1e-100j, 0])
    assert log_sum(scores).imag * 1e100 == pytest.approx(0.75)
    for q in (softmax(scores), softmax_each(np.array([0, 2]), scores)):
        assert q.imag * 1e100 == pytest.approx([3 / 16, -3 / 16])
