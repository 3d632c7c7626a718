"""The text of `--beta` and `--set`, as numbers."""

import itertools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypeVar

from pdgame.core.errors import InputError
from pdgame.equilibrium.betas import Beta
from pdgame.formats.text.files import read_text

if TYPE_CHECKING:
    from fractions import Fraction

    from pdgame.batch.jobs import Setting

DEFAULT_POINTS = 11
MOST_WHOLE_STEPS = 200  # A longer range of whole numbers is not filled unasked.
MAX_VALUES = 1_000_000

T = TypeVar("T")

_ITEM = re.compile(r"(?:^|,)((?:\[[^][=]*\]|[^,])*)")  # A comma in brackets does not end one.


@dataclass(frozen=True, slots=True)
class Spacing:
    """How to fill a range that has no step of its own."""

    points: int | None = None
    log: bool = False
    whole: bool = False


def one_beta(text: str | None) -> Beta | None:
    """A single β, or a single one for each player.

    >>> one_beta("Row=2,Column=1/2")
    {'Row': 2.0, 'Column': 0.5}
    """
    if text is None:
        return None
    first, *others = _betas(text, Spacing(), "--beta")
    if others:
        raise InputError(
            f"--beta: {text!r} is several values, and this command takes one. Use pdgame sweep, "
            "or name the players to give each its own β, as in Row=2,Column=0.5."
        )
    return first


def shared_beta(text: str | None) -> float | None:
    """A single β, where there are no players to name."""
    if isinstance(beta := one_beta(text), Mapping):
        raise InputError(f"--beta: here all share one β, got {text!r}. Give one number.")
    return beta


def many_betas(text: str, spacing: Spacing) -> list[Beta]:
    """A list or range of β, or with `-` those on standard input.

    >>> many_betas("5,0..1", Spacing(points=3))
    [5.0, 0.0, 0.5, 1.0]
    """
    if text != "-":
        return _betas(text, spacing, "--beta")
    betas = [
        beta
        for number, line in enumerate(read_text("-").splitlines(), start=1)
        for word in _words(line.partition("#")[0])
        for beta in _betas(word, spacing, f"--beta: standard input, line {number}")
    ]
    if not betas:
        raise InputError("--beta: standard input is empty. Pipe in numbers, as from seq 0 0.5 5.")
    return betas


def one_setting(texts: Sequence[str]) -> "dict[str, Setting]":
    """A single value for each parameter named."""
    grid = parameter_grid(texts, Spacing())
    for name, values in grid.items():
        if len(values) > 1:
            raise InputError(
                f"--set: {name} has several values, and this command takes one. For a game, use "
                f"pdgame sweep, or give each player its own, as in {name}=[1,2]."
            )
    return {name: values[0] for name, values in grid.items()}


def parameter_grid(texts: Sequence[str], spacing: Spacing) -> "dict[str, list[Setting]]":
    """The values of each parameter named.

    >>> parameter_grid(["cost=0..0.3 step 0.1", "n=2,3"], Spacing())
    {'cost': [0.0, 0.1, 0.2, 0.3], 'n': [2.0, 3.0]}
    >>> parameter_grid(["cost=1,[1,2]"], Spacing())
    {'cost': [1.0, (1.0, 2.0)]}
    """
    for text in texts:
        if "=" not in text:
            raise InputError(f"--set: expected NAME=VALUE, as in cost=0.3, got {text!r}.")
    if not texts:
        return {}
    from pdgame.batch.grid import Spaced

    text, by_whole = ",".join(texts), replace(spacing, whole=True)
    grid = _named(text, lambda item: _settings(item, spacing), "--set")
    whole = _named(text, lambda item: _settings(item, by_whole), "--set") if ".." in text else grid
    return {name: Spaced(values, whole[name]) for name, values in grid.items()}


def _settings(text: str, spacing: Spacing) -> "list[Setting]":
    if text.startswith("[") and text.endswith("]"):
        return [tuple(_values(text[1:-1], replace(spacing, whole=False), "--set"))]
    return [*_values(text, spacing, "--set")]


def _words(line: str) -> list[str]:
    """A name or a step may hold spaces, which otherwise separate values."""
    return [line] if "=" in line or "step" in line else line.replace(",", " ").split()


def _betas(text: str, spacing: Spacing, place: str) -> list[Beta]:
    if "=" not in text:
        return [*_at_least_zero(_values(text, spacing, place), place)]
    grid = _named(text, lambda item: _values(item, spacing, place), place)
    axes = [_at_least_zero(values, place) for values in grid.values()]
    _check_count(math.prod(map(len, axes)), text, place)
    return [dict(zip(grid, point, strict=True)) for point in itertools.product(*axes)]


def _at_least_zero(betas: list[float], place: str) -> list[float]:
    if min(betas) < 0:
        raise InputError(f"{place}: β must be at least 0, got {min(betas):g}. 0 is uniform play.")
    return betas


def _named(text: str, read: Callable[[str], list[T]], place: str) -> dict[str, list[T]]:
    """Read `a=1,2,b=3`, in which an item with a name starts a new list."""
    lists: dict[str, list[T]] = {}
    values = None
    for item in _ITEM.findall(text):
        name, equals, value = (part.strip() for part in item.rpartition("="))
        if name in lists:
            raise InputError(f"{place}: {name!r} is given twice. Give it once.")
        if name:
            values = lists[name] = []
        elif equals or values is None:
            raise InputError(f"{place}: expected NAME=VALUE, got {item!r}.")
        values.extend(read(value))
    return lists


def _values(text: str, spacing: Spacing, place: str) -> list[float]:
    return [
        value
        for item in text.split(",")
        for value in (_range(item, spacing, place) if ".." in item else [_number(item, place)])
    ]


def _range(text: str, spacing: Spacing, place: str) -> list[float]:
    from fractions import Fraction  # Exact steps, so that a row says 0.3 where 0.3 is meant.

    ends, stepped, step_text = text.partition("step")
    start, _, stop = ends.partition("..")
    if stop.startswith("."):
        raise InputError(f"{place}: {text!r} has three dots. Write a range as 0..10 or 0..0.5.")
    low, high = _number(start, place), _number(stop, place)
    origin = Fraction(repr(low))
    span = Fraction(repr(high)) - origin
    if stepped:
        step = Fraction(repr(_number(step_text, place)))
        if step <= 0:
            raise InputError(f"{place}: the step of {text!r} must be above 0.")
        count = abs(span) // step + 1
        _check_count(count, text, place)
        return _steps(origin, step if span > 0 else -step, count)
    points = spacing.points or DEFAULT_POINTS
    _check_count(points, text, place)
    gaps = points - 1
    if not spacing.log:
        values = _steps(origin, span / gaps, points)
    elif min(low, high) <= 0:
        raise InputError(f"{place}: --log needs both ends above 0, as in 0.01..10, got {text!r}.")
    else:
        inner = (low ** (1 - i / gaps) * high ** (i / gaps) for i in range(1, gaps))
        values = [low, *(float(f"{value:.14g}") for value in inner), high]
    return _whole(values, spacing) if spacing.whole else values


def _steps(origin: "Fraction", step: "Fraction", count: int) -> list[float]:
    """Whole numbers divide as exactly as fractions do, and far faster."""
    unit = origin.denominator * step.denominator
    start, stride = int(origin * unit), int(step * unit)
    return [(start + i * stride) / unit for i in range(count)]


def _whole(values: list[float], spacing: Spacing) -> list[float]:
    """The whole numbers that stand in for the values of a range."""
    least, most = math.ceil(min(values)), math.floor(max(values))
    if least > most or all(value.is_integer() for value in values):
        return values
    if spacing.points or spacing.log or most - least > MOST_WHOLE_STEPS:
        nearest = (min(max(math.floor(value + 0.5), least), most) for value in values)
        return list(map(float, dict.fromkeys(nearest)))
    return sorted(map(float, range(least, most + 1)), reverse=values[0] > values[-1])


def _number(text: str, place: str) -> float:
    top, slash, bottom = text.partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(text)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not math.isfinite(value):
        limit = value == math.inf and place.startswith("--beta")
        remedy = "Leave out --beta for the Nash limit" if limit else "Write it as 2, 0.5 or 1/3"
        raise InputError(f"{place}: expected a finite number, got {text.strip()!r}. {remedy}.")
    return value + 0.0  # Without the sign of -0.


def _check_count(count: int, text: str, place: str) -> None:
    if count > MAX_VALUES:
        raise InputError(f"{place}: {text!r} makes more than {MAX_VALUES:,} values. Use fewer.")
