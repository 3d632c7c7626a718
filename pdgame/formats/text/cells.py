"""Numbers in the cells of a table, as the spreadsheets of any country spell them."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.formats.text.numbers import PLAIN_DIGITS, parse_number

# For each decimal mark, a number whose thousands are grouped by something else.
_GROUPED = {
    mark: re.compile(
        rf"[-+]?[1-9]\d{{0,2}}([{other}\s'\u2019])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
# What may part two payoffs, from the mark that can be nothing else to those that numbers hold too.
_PARTINGS = tuple(map(re.compile, (r"[;|:\\]", r"\s,|,\s", r"\s/|/\s", r"\s+", ",", "/")))


def parse_numbers(
    texts: Sequence[str], place: Callable[[int], tuple[int, str]], *, prefers_point: bool
) -> Floats:
    """The finite number in each cell. `place` gives the line and column of one, for an error.

    A cell such as 1,234 has two readings. It is refused unless the other cells show which mark is
    the decimal one. If none does, `prefers_point` settles 1.234.
    """
    if (plain := _plain_numbers(texts, prefers_point)) is not None:
        return plain
    readings = np.fromiter(map(_readings, texts), np.dtype((np.float64, 2)), len(texts))
    point, comma = readings.T
    shows_point = (np.isnan(comma) & ~np.isnan(point)).any()
    shows_comma = (np.isnan(point) & ~np.isnan(comma)).any()
    numbers: Floats = np.where(np.isnan(point), comma, point)
    for k in map(int, np.flatnonzero((point != comma) & (np.isnan(point) == np.isnan(comma)))):
        if shows_point != shows_comma:
            numbers[k] = point[k] if shows_point else comma[k]
        elif shows_point or not (prefers_point and "." in texts[k]):
            numbers[k] = math.nan
        if math.isnan(numbers[k]):
            line, column = place(k)
            raise InputError(f"line {line}: {_fault(column, texts[k], readings[k])}")
    return numbers


def is_number(text: str) -> bool:
    """Whether a cell has any reading as a finite number."""
    return not all(map(math.isnan, _readings(text)))


def split_pair(text: str) -> tuple[str, str] | None:
    """The two numbers that a cell could hold.

    >>> [split_pair(text) for text in ("(3, -1)", "0,5|2", "3/4", "1 000", "7")]
    [('3', '-1'), ('0,5', '2'), ('3', '4'), None, None]
    """
    if text[:1] + text[-1:] in ("()", "[]", "{}"):
        text = text[1:-1].strip()
    for parting in _PARTINGS:
        if len(parts := parting.split(text, 2)) == 2:
            first, second = map(str.strip, parts)
            if is_number(first) and is_number(second) and not re.match(r"0\d", second):
                return first, second
    return None


def _plain_numbers(texts: Sequence[str], prefers_point: bool) -> Floats | None:
    """All the cells at once, if they have one decimal mark and nothing else to interpret."""
    marks = set("".join(texts).encode().translate(None, b"0123456789+-eE").decode())
    if not (marks <= {"."} or marks == {","}):
        return None
    if marks == {","} or (marks and not prefers_point):
        (mark,), grouped = marks, _GROUPED["." if "," in marks else ","]
        if all(grouped.fullmatch(text) for text in texts if mark in text):
            return None
    with suppress(ValueError):
        numbers = np.fromiter((float(text.replace(",", ".")) for text in texts), np.float64)
        if np.isfinite(numbers).all():
            return numbers
    return None


@lru_cache(maxsize=4096)
def _readings(text: str) -> tuple[float, ...]:
    """The value of a cell with a decimal point, and with a decimal comma. NaN stands for none."""
    digits = text.removesuffix("%").rstrip().translate(PLAIN_DIGITS)
    readings = []
    for mark, other in (".,", ",."):
        grouped = _GROUPED[mark].fullmatch(digits)
        plain = digits.replace(grouped[1], "") if grouped else digits
        number = None if other in plain else parse_number(plain.replace(",", "."))
        if number is None or not math.isfinite(number):
            number = math.nan
        readings.append(number / 100 if text.endswith("%") else number)
    return tuple(readings)


def _fault(column: str, text: str, readings: Floats) -> str:
    if np.isnan(readings).all():
        found = quoted(text) if text else "an empty cell"
        return f"the column {quoted(column)} must hold a finite number. Found {found}."
    return (
        f"{quoted(text)} in the column {quoted(column)} could mean {readings.min():g} or "
        f"{readings.max():g}. Write it without a thousands separator, or with a fourth decimal."
    )
