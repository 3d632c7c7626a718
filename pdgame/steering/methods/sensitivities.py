"""Two ways to carry the sensitivity from round to round, in place of an adjoint solve."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.steering.models.model import EVERYONE, Population, Who, check_numbers, pulled_back

_REMEDY = "Use the adjoint sensitivity."


class RecursiveSensitivity:
    """H ← AH + B, which settles along with the state."""

    def __init__(self, model: Population) -> None:
        state, size = model.first_state(), len(model.names)
        check_numbers(state.size * (state.shape[1] + size), "the recursion", _REMEDY)
        self._model, self._h = model, np.zeros((*state.shape, size))

    def record(self, before: Floats, decision: Floats, after: Floats) -> None:
        a, b = self._model.jacobians(before, decision, EVERYONE)
        self._h = a @ self._h + b

    def gradient(self, state: Floats, decision: Floats, who: Who) -> Floats:
        check_numbers(len(state) * self._h[0].size, "the batch", "Use a smaller one.")
        in_state, direct = self._model.slopes(state, decision)
        return np.asarray(direct + np.einsum("ipu,ip->u", self._h[who], in_state) / len(state))


class FittedSensitivity:
    """Fits each individual's A and B to its recent responses, and never sees the dynamics.

    The fit is least squares of the next state on the state and the decision. It forgets, since
    the dynamics are only locally linear.
    """

    def __init__(self, model: Population) -> None:
        people, self._width = model.first_state().shape
        self._inputs = self._width + len(model.names)
        size = self._inputs + self._width
        check_numbers(people * size**2, "the estimate of the sensitivity", _REMEDY)
        self._model, self._seen = model, 0
        self._means, self._moments = np.zeros((people, size)), np.zeros((people, size, size))

    def record(self, before: Floats, decision: Floats, after: Floats) -> None:
        self._seen += 1
        weight = 1 / min(self._seen, 4 * self._inputs)
        gaps = np.hstack([before, np.tile(decision, (len(before), 1)), after]) - self._means
        self._means += weight * gaps
        self._moments += weight * gaps[:, :, None] * gaps[:, None]
        self._moments *= 1 - weight

    def gradient(self, state: Floats, decision: Floats, who: Who) -> Floats:
        if self._seen < 3 * self._inputs:  # Too few responses to fit, so only probe.
            return np.zeros(len(decision))
        check_numbers(len(state) * self._moments[0].size, "the batch", "Use a smaller one.")
        moments, inputs = self._moments[who], self._inputs
        spreads = np.sqrt(np.einsum("ikk->ik", moments)[:, :inputs, None]) + 1e-150
        # The ridge decides directions that never vary, such as the sum of a distribution.
        system = moments[:, :inputs, :inputs] / spreads / spreads.transpose(0, 2, 1)
        right = moments[:, :inputs, inputs:] / spreads
        fitted = np.linalg.solve(system + 1e-6 * np.eye(inputs), right) / spreads
        a, b = np.split(fitted.transpose(0, 2, 1), [self._width], axis=2)
        in_state, direct = self._model.slopes(state, decision)
        return direct + pulled_back(a, b, in_state)
