"""What an agent chooses: a number, in a range or not, or one value of a list."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.core.seeds import checked_whole

MAX_POINTS = 100_000  # Along one variable.
MAX_SIZE = 1e100  # Of a coordinate or a payoff, so that its square is finite.


@dataclass(frozen=True, slots=True, eq=False)
class Variable:
    """With `labels` it is a list. One whose labels are not numbers is held as a position."""

    name: str
    low: float = -math.inf
    high: float = math.inf
    points: int | None = None
    bounded: bool = False  # The range is part of the problem, and does not stand for the line.
    labels: tuple[str, ...] = ()
    numbers: Floats | None = None

    def __post_init__(self) -> None:
        name = quoted(self.name)
        if self.points is not None:
            checked_whole(f"the points of {name}", self.points, 2, MAX_POINTS)
        is_line = (self.low, self.high) == (-math.inf, math.inf)
        if not is_line and not -MAX_SIZE <= self.low < self.high <= MAX_SIZE:
            raise InputError(
                f"the range of {name} must be finite and run upwards. "
                f"Found [{self.low:g}, {self.high:g}]."
            )
        if is_line and (self.points or self.bounded):
            raise InputError(f"the variable {name} needs a range, as in range: [-5, 5].")
        if len(self.labels) > MAX_POINTS or len(set(self.labels)) < len(self.labels):
            raise InputError(f"the values of {name} must differ, and be at most {MAX_POINTS:,}.")
        if self.numbers is not None and not (np.abs(self.numbers) <= MAX_SIZE).all():
            raise InputError(f"the values of {name} must be finite, and at most {MAX_SIZE:g}.")

    @property
    def has_range(self) -> bool:
        return self.low > -math.inf

    @property
    def is_numeric(self) -> bool:
        return not self.labels or self.numbers is not None

    def nodes(self, default: int) -> Floats:
        """Its places on a grid."""
        if not self.labels:
            return np.linspace(self.low, self.high, self.points or default)
        return np.arange(float(len(self.labels))) if self.numbers is None else self.numbers

    def widths(self, count: int) -> Floats:
        """How much of a range each of its nodes stands for, by the trapezoid rule. 1 in a list."""
        if not self.has_range:
            return np.ones(count)
        widths = np.full(count, (self.high - self.low) / (count - 1))
        widths[[0, -1]] /= 2
        return widths


def variable_of(name: str, given: Any) -> Variable:
    """A variable as Python states it, which is as a file does.

    >>> variable_of("x", {"range": (0, 1), "points": 3}).nodes(801)
    array([0. , 0.5, 1. ])
    """
    if isinstance(given, Variable):
        return given
    try:
        if isinstance(given, Mapping) and given.keys() <= {"range", "points", "bounded"}:
            low, high = map(float, given.get("range", (-math.inf, math.inf)))
            return Variable(name, low, high, given.get("points"), bool(given.get("bounded")))
        if isinstance(given, list | range | np.ndarray) and len(given):
            has_text = any(isinstance(value, str) for value in given)
            numbers = None if has_text else np.array([float(value) for value in given])
            return Variable(name, labels=tuple(map(str, given)), numbers=numbers)
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(
        f'the variable {quoted(name)} must be {{"range": (low, high), "points": n}}, a list of '
        f"values, or {{}} for the whole line. Found {quoted(repr(given))}."
    )
