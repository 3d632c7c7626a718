"""Watch the Jacobian's softest modes, by inverse iteration.

A *neutral* mode is an eigenvalue of the Jacobian that stays near 0 along a stretch of the path, as
where a bump of play could slide along a row of actions at almost no cost. Rounding would push the
path along it, so a push that rounding explains is left out.
"""

import math
from typing import Any

import numpy as np

from pdgame.compiled import forward_indexing, kernel
from pdgame.compiled.linear import add_scaled, set_scaled, weighted_dot
from pdgame.core.arrays import Floats
from pdgame.equilibrium.continuation.state import Path
from pdgame.equilibrium.continuation.system import System

forward_indexing(__name__)

_SOFT = 30.0  # The softness from which the least eigenvalue is measured,
_NEUTRAL_TAU = 12.0  # short of the tail, where the modes of any degenerate game soften.
ISOLATED = 1e-4  # An eigenvalue so small that two inverse iterations give its mode.
NEUTRAL = 1e-7  # One whose sign cannot be told.


@kernel
def probe_growth(system: System, path: Path) -> float:
    """By what factor the response to the probe has grown over the step; negative if it flipped.

    Two eigenvalues that cross zero in one step leave the determinant's sign alone, as in a nearly
    symmetric game with three actions. Either of them flips this response.
    """
    system.solve(path.probe, path.trial_image)
    _remove_tangent(path.trial_image, path.trial_tangent, path.weights)
    old = weighted_dot(path.image, path.image, path.weights)
    new = weighted_dot(path.trial_image, path.trial_image, path.weights)
    if old == 0:
        return 1.0
    growth = float(np.sqrt(new / old))
    return -growth if weighted_dot(path.image, path.trial_image, path.weights) < 0 else growth


@kernel
def renew_probe(system: System, path: Path, tangent: Floats, probe: Floats, image: Floats) -> None:
    """One round of inverse iteration from `image`, with some of every other mode mixed in."""
    scale = 1 / np.sqrt(weighted_dot(image, image, path.weights) + 1e-300)
    set_scaled(probe, scale, image)
    add_scaled(probe, 1.0, path.scramble)
    set_scaled(probe, probe, path.weights)
    probe[-1] = 0.0
    system.solve(probe, image)
    _remove_tangent(image, tangent, path.weights)


@kernel
def find_least_mode(system: System, state: Any, path: Path, x: Floats) -> None:
    """Where the last matrix factored may be nearly singular, measure its least eigenvalue."""
    state["trial_eigenvalue"] = 1.0
    if (state["softness"] > _SOFT or state["eigenvalue"] < ISOLATED) and x[-1] < _NEUTRAL_TAU:
        system.weigh(x, path.weights)
        set_scaled(path.mode, 1.0, path.scramble)
        for _ in range(2):
            set_scaled(path.right, 1.0, path.mode)
            path.right[-1] = 0.0
            system.solve(path.right, path.mode)
            shrinkage = 1 / np.sqrt(weighted_dot(path.mode, path.mode, path.weights))
            set_scaled(path.mode, shrinkage, path.mode)
            state["trial_eigenvalue"] = shrinkage if shrinkage < 1 else 1.0


@kernel
def hold_neutral(state: Any, path: Path, noise: float, solution: Floats) -> None:
    """Take from a solution its part along the least mode, if noise could cause that.

    `noise` is that in the equations, for each unit of 1 + β.
    """
    if state["trial_eigenvalue"] < ISOLATED:
        along = weighted_dot(solution, path.mode, path.weights)
        if abs(along) * state["trial_eigenvalue"] < noise * math.exp(path.point[-1]):
            add_scaled(solution, -along, path.mode)


@kernel
def _remove_tangent(x: Floats, tangent: Floats, weights: Floats) -> None:
    add_scaled(x, -weighted_dot(x, tangent, weights), tangent)
