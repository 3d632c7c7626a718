"""The derivative of each operation of a formula. At a kink it is that of one side, or between."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from pdgame.core.arrays import Floats

Slopes: TypeAlias = dict[str, Floats]  # By the name of a variable. One that is absent has 0.

# From the result and the operands, the derivative in each operand.
_RULES: dict[str, tuple[Callable[..., Any], ...]] = {
    "+": (lambda r, x, y: 1.0, lambda r, x, y: 1.0),
    "-": (lambda r, x, y: 1.0, lambda r, x, y: -1.0),
    "*": (lambda r, x, y: y, lambda r, x, y: x),
    "/": (lambda r, x, y: 1 / y, lambda r, x, y: -r / y),
    "%": (lambda r, x, y: 1.0, lambda r, x, y: -np.floor(x / y)),
    "**": (
        lambda r, x, y: np.where(y == 0, 0.0, y * x ** (y - 1)),
        lambda r, x, y: np.where(r == 0, 0.0, r * np.log(x)),
    ),
    "negate": (lambda r, x: -1.0,),
    "abs": (lambda r, x: np.sign(x),),
    "sqrt": (lambda r, x: 0.5 / r,),
    "exp": (lambda r, x: r,),
    "log": (lambda r, x: 1 / x,),
    "sin": (lambda r, x: np.cos(x),),
    "cos": (lambda r, x: -np.sin(x),),
    "tanh": (lambda r, x: 1 - r * r,),
}
# Where the first operand is passed on, and not the last.
_CHOICES: dict[str, Callable[..., Any]] = {
    "min": lambda x, y: x <= y,
    "max": lambda x, y: x >= y,
    "if": lambda x, condition, y: condition != 0,
    "and": lambda x, y: x == 0,
    "or": lambda x, y: x != 0,
}


def chained(
    operation: str, result: Floats, operands: Sequence[Floats], inner: Sequence[Slopes]
) -> Slopes:
    """The slopes of an operation's result, from those of its operands."""
    if operation in _CHOICES:
        is_first, first, last = _CHOICES[operation](*operands), inner[0], inner[-1]
        return {n: np.where(is_first, first.get(n, 0.0), last.get(n, 0.0)) for n in first | last}
    slopes: Slopes = {}
    for rule, own in zip(_RULES.get(operation, ()), inner, strict=False):
        factor = rule(result, *operands) if own else 0.0
        for name, slope in own.items():
            slopes[name] = slopes[name] + factor * slope if name in slopes else factor * slope
    return slopes
