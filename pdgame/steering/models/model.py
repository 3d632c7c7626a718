"""What can be steered.

Notation: a decision u moves a state p by p ← f(p, u), towards a steady state h(u). The principal
maximises J(u) = Φ(h(u), u). With A = ∂f/∂p and B = ∂f/∂u, the *sensitivity* ∂h/∂u is
H = (I − A)⁻¹B, and the *composite gradient* is ∇ᵤΦ + Hᵀ∇ₚΦ.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats, Ints, as_floats
from pdgame.core.deadline import NO_DEADLINE, Deadline
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.steering.feasible import LARGEST, Feasible
from pdgame.steering.options import SteeringOptions

Who: TypeAlias = Ints | slice
EVERYONE = slice(None)

MAX_NUMBERS = 10_000_000  # In the states of a population, or in its Jacobians: 80 MB.
MOST_SETTLING_STEPS = 50_000
SETTLED = 1e-13


class Stability(NamedTuple):
    """How a steady state answers a nudge. What is too costly to find is None."""

    radius: float | None  # The spectral radius of A. Below 1, the steps converge.
    stable: bool | None
    fold_distance: float | None  # From 1 to the nearest eigenvalue. H is infinite at 0.
    condition: float | None = None  # Of the linear system that gives H.


class Model(ABC):
    """A population, an objective, and the decisions that are open to the principal."""

    title: str
    aim: str  # The objective, in words or as a formula.
    names: Sequence[str]  # Of the entries of a decision.
    feasible: Feasible
    start: ArrayLike | None = None
    options = SteeringOptions()

    def first_decision(self, rng: np.random.Generator) -> Floats:
        """Where to begin, if no start is given."""
        return self.feasible.project(np.zeros(len(self.names)))

    @abstractmethod
    def first_state(self) -> Floats: ...

    @abstractmethod
    def advance(self, state: Floats, decision: Floats) -> Floats:
        """The state after one round."""

    @abstractmethod
    def settle(self, decision: Floats, deadline: Deadline = NO_DEADLINE) -> Floats:
        """The steady state."""

    @abstractmethod
    def sample(self, state: Floats, batch: int, rng: np.random.Generator) -> tuple[Floats, Who]:
        """The state as a batch shows it, and whose it is."""

    @abstractmethod
    def value(self, state: Floats, decision: Floats) -> float:
        """Φ."""

    @abstractmethod
    def direct_gradient(self, state: Floats, decision: Floats) -> Floats:
        """∇ᵤΦ, which takes the population to stay as it is."""

    @abstractmethod
    def gradient(self, state: Floats, decision: Floats, who: Who = EVERYONE) -> Floats:
        """The composite gradient. At the steady state it is that of J."""

    @abstractmethod
    def stability(self, state: Floats, decision: Floats) -> Stability: ...

    def figures(self, state: Floats, decision: Floats) -> dict[str, float]:
        """What else a reader wants to know of a steady state."""
        return {}


class Population(Model):
    """Individuals who do not interact. The state has a row for each, and Φ is a mean over them."""

    @abstractmethod
    def jacobians(self, state: Floats, decision: Floats, who: Who) -> tuple[Floats, Floats]:
        """A and B for each individual."""

    @abstractmethod
    def slopes(self, state: Floats, decision: Floats) -> tuple[Floats, Floats]:
        """∇ₚΦ for each individual, and the mean of ∇ᵤΦ."""

    def direct_gradient(self, state: Floats, decision: Floats) -> Floats:
        return self.slopes(state, decision)[1]

    def gradient(self, state: Floats, decision: Floats, who: Who = EVERYONE) -> Floats:
        in_state, direct = self.slopes(state, decision)
        return direct + pulled_back(*self.jacobians(state, decision, who), in_state)

    def sample(self, state: Floats, batch: int, rng: np.random.Generator) -> tuple[Floats, Who]:
        check_numbers(batch * state.shape[1], "the batch", "Use a smaller one.")
        who = rng.integers(len(state), size=batch)
        return state[who], who

    def settle(self, decision: Floats, deadline: Deadline = NO_DEADLINE) -> Floats:
        state, change = self.first_state(), math.inf
        for _ in range(MOST_SETTLING_STEPS):
            before, state = state, self.advance(state, decision)
            change = float(np.abs(state - before).max())
            if not math.isfinite(change):
                break
            if change <= SETTLED * max(np.abs(state).max(), np.abs(self.first_state()).max()):
                return state
            deadline.check("in a steady state")
        raise ConvergenceError(
            f"the population does not settle under a fixed decision: its last step was "
            f"{change:.2g}. The dynamics must contract, and hold no randomness. Damp them."
        )

    def stability(self, state: Floats, decision: Floats) -> Stability:
        rates = np.linalg.eigvals(self.jacobians(state, decision, EVERYONE)[0])
        radius = float(np.abs(rates).max())
        return Stability(radius, radius < 1, float(np.abs(1 - rates).min()))


def pulled_back(a: Floats, b: Floats, slopes: Floats) -> Floats:
    """The mean of Hᵀ∇ₚΦ, from one adjoint solve for each individual."""
    system = np.eye(a.shape[1]) - a.transpose(0, 2, 1)
    try:
        adjoint = np.linalg.solve(system, slopes[..., None])[..., 0]
    except np.linalg.LinAlgError:
        raise ConvergenceError(
            "the sensitivity is infinite, as some part of the state never forgets its past. "
            "The dynamics must contract."
        ) from None
    return np.asarray(np.einsum("ipu,ip->u", b, adjoint) / len(b))


def check_numbers(count: float, what: str, remedy: str) -> None:
    """Refuse arrays that are too large, before they are built."""
    if count > MAX_NUMBERS:
        raise InputError(
            f"{what} would take {count:,.0f} numbers, and the limit is {MAX_NUMBERS:,}. {remedy}"
        )


def check_between(name: str, value: float, low: float, high: float = 1e100) -> None:
    """Refuse a parameter outside a closed range."""
    if not isinstance(value, Real):
        raise InputError(f"{name} must be a number, got {value!r}.")
    if not low <= value <= high:
        span = f"from {low:g} to {high:g}" if high < 1e100 else f"finite and at least {low:g}"
        raise InputError(f"{name} must be {span if low > -1e100 else 'finite'}, got {value:g}.")


def checked_array(given: ArrayLike, what: str) -> Floats:
    """A caller's numbers, all finite."""
    array = as_floats(given)
    if not array.size or not (np.abs(array) <= LARGEST).all():
        raise InputError(
            f"{what} must be finite numbers, at most {LARGEST:g} in size, in rows of one length."
        )
    return array
