"""The functions of a problem, with their derivatives: exact for a formula, else by differences.

Points are columns: `x[i]` holds variable i of every point.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, Protocol, TypeAlias

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import located, quoted
from pdgame.formula.evaluation import Choice, Formula, Variables
from pdgame.mean_field.variables import MAX_SIZE, Variable

Points: TypeAlias = Floats | list[Floats]  # The arrays of a list broadcast against each other.
Stated: TypeAlias = (
    str | float | Callable[..., Any] | tuple[Callable[..., Any], Callable[..., Any]] | Formula
)

_DIFFERENCE = 6e-6  # The cube root of the rounding error, which is best for central differences.


class Function(Protocol):
    @property
    def what(self) -> str:
        """What an error calls it."""

    def value(self, x: Points) -> Floats:
        """One number for each point. It may not be finite."""

    def slopes(self, x: Points, count: int) -> tuple[Floats, Floats]:
        """The value, and its derivatives in the first `count` variables."""


@dataclass(frozen=True, eq=False)
class FormulaFunction:
    what: str
    formula: Formula
    variables: Sequence[Variable]
    parameters: Mapping[str, float]

    def value(self, x: Points) -> Floats:
        return self.slopes(x, 0)[0]

    def slopes(self, x: Points, count: int) -> tuple[Floats, Floats]:
        used = self.formula.names
        rows = {v.name: i for i, v in enumerate(self.variables[:count]) if v.name in used}
        with located(self.what):
            value, slopes = self.formula.differentiate(self._named(x), rows)
        shape = _shape(x)
        gradient = np.zeros((count, *shape))
        for name, row in rows.items():
            gradient[row] = slopes[name]
        return value if value.shape == shape else np.broadcast_to(value, shape), gradient

    def _named(self, x: Points) -> Variables:
        named: dict[str, float | Floats | Choice] = dict(self.parameters)
        for v, row in zip(self.variables, x, strict=True):
            named[v.name] = row if v.is_numeric else Choice(v.name, v.labels, row.astype(np.int64))
        return named


@dataclass(frozen=True, eq=False)
class PythonFunction:
    """`function` and `gradient` take an array with a row for each variable."""

    what: str
    function: Callable[[Floats], Any]
    gradient: Callable[[Floats], Any] | None

    def value(self, x: Points) -> Floats:
        flat = _flat(x)
        return self._call(self.function, flat, flat.shape[1:]).reshape(_shape(x))

    def slopes(self, x: Points, count: int) -> tuple[Floats, Floats]:
        flat = _flat(x)
        if self.gradient is None:
            gradient = self._differences(flat, count)
        else:
            gradient = self._call(self.gradient, flat, (count, flat.shape[1]))
        return self.value(x), np.array(gradient).reshape(count, *_shape(x))

    def check_gradient(self, x: Floats, count: int) -> None:
        """Refuse a supplied gradient that disagrees with the function. A few kinks are allowed."""
        if self.gradient is None:
            return
        given, found = self.slopes(x, count)[1], self._differences(x, count)
        sizes = np.abs(np.nan_to_num(found)).mean(axis=1, keepdims=True)
        noise = 1e-8 * np.abs(self.value(x))
        wrong = np.isfinite(found) & ~(np.abs(given - found) <= 1e-4 * sizes + noise)
        if wrong.any(axis=0).mean() > 0.05:
            row, point = np.argwhere(wrong)[0]
            raise InputError(
                f"the gradient of {self.what} is wrong: its row {row} is {given[row, point]:.6g} "
                f"where finite differences give {found[row, point]:.6g}. Correct it, or leave "
                "it out."
            )

    def _differences(self, x: Floats, count: int) -> Floats:
        gradient, moved = np.empty((count, x.shape[1])), x.copy()
        for i, spread in enumerate(x[:count].std(axis=1)):
            width = _DIFFERENCE * np.maximum(np.abs(x[i]), spread if 1e-9 < spread < 1 else 1)
            moved[i] = x[i] + width
            gradient[i] = self.value(moved)
            moved[i] = x[i] - width
            gradient[i] = (gradient[i] - self.value(moved)) / (2 * width)
            moved[i] = x[i]
        return gradient

    def _call(self, function: Callable[[Floats], Any], x: Floats, shape: tuple[int, ...]) -> Floats:
        answer = function(x.copy())  # It may change its argument in place.
        try:
            array = np.asarray(np.nan if answer is None else answer, dtype=np.float64)
            return np.broadcast_to(array[0] if array.shape == (1, *shape) else array, shape)
        except (TypeError, ValueError):
            found = getattr(answer, "shape", type(answer).__name__)
            raise InputError(
                f"{self.what} must return numbers of the shape {shape}, got {found}. "
                "In its argument, x[i] holds variable i of every point."
            ) from None


def function_of(
    what: str,
    stated: Stated,
    variables: Sequence[Variable],
    parameters: Mapping[str, float],
    adapt: Callable[[Callable[..., Any]], Callable[[Floats], Any]] = lambda function: function,
) -> Function:
    """A function as the user stated it. `adapt` makes a Python one take a single array."""
    if isinstance(stated, str | Real | Formula):
        with located(what):
            formula = stated if isinstance(stated, Formula) else Formula(str(stated))
        function = FormulaFunction(what, formula, variables, parameters)
        function.value(np.zeros((len(variables), 1)))  # So that a wrong name fails here.
        return function
    if callable(stated):
        return PythonFunction(what, adapt(stated), None)
    if isinstance(stated, tuple) and len(stated) == 2 and all(map(callable, stated)):
        return PythonFunction(what, adapt(stated[0]), adapt(stated[1]))
    raise InputError(
        f"{what} must be a formula, a function, or a pair of a function and its gradient. "
        f"Found {quoted(repr(stated))}."
    )


def check_finite(what: str, values: Floats, x: Points, names: Sequence[str]) -> Floats:
    """The values, or an error that names a point where there is none."""
    fine = np.abs(values) <= MAX_SIZE
    if not fine.all():
        k = np.unravel_index(fine.argmin(), fine.shape)
        rows = zip(names[:6], x, strict=False)
        place = ", ".join(f"{n} = {np.broadcast_to(row, fine.shape)[k]:.6g}" for n, row in rows)
        raise InputError(
            f"{what} is {values[k]:g} at {place}. It must be finite, and at most {MAX_SIZE:g}: "
            "change it, or narrow the ranges."
        )
    return values


def _shape(x: Points) -> tuple[int, ...]:
    return np.broadcast_shapes(*{row.shape for row in x}) if isinstance(x, list) else x.shape[1:]


def _flat(x: Points) -> Floats:
    return np.reshape(np.broadcast_arrays(*x) if isinstance(x, list) else x, (len(x), -1))
