"""What the DIMACS formats share: comment lines, a `p` line, and whole numbers."""

import math
from collections.abc import Iterator
from decimal import Decimal

from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.formats.text.files import split_lines
from pdgame.formats.text.numbers import PLAIN_DIGITS, parse_number

EXACT_WHOLES = 2**53  # Up to here, a float holds every whole number.
MAX_LINES = 6_000_000
MAX_RECORDS = 2_000_000  # Clauses or edges.
MAX_VARIABLES = 5_000_000
MAX_CELLS = 50_000_000  # Of all tables together: 400 MB.


def records(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that is no comment, up to SATLIB's closing `%`."""
    if text.count("\n") > MAX_LINES:
        raise InputError(f"a file of clauses or edges is limited to {MAX_LINES:,} lines.")
    for line, content in enumerate(split_lines(text), 1):
        words = content.lower().replace("\u2212", "-").split()
        if words == ["%"]:
            return
        if words and words[0][0] not in "c#%\x1a":
            yield line, words


def whole(word: str, line: int, what: str) -> int:
    try:
        return int(word)
    except ValueError:
        raise InputError(
            f"line {line}: {what} must be a whole number. Found {quoted(word)}."
        ) from None


def weight(word: str, line: int) -> float:
    number = parse_number(word)
    if number is None or not math.isfinite(number):
        raise InputError(
            f"line {line}: a weight must be a finite number, such as 2 or 0.5. "
            f"Found {quoted(word)}."
        )
    return number


def exact_weight(word: str, line: int) -> float:
    """As `weight`, but one that is too large for a float to hold exactly is an int."""
    number = weight(word, line)
    if abs(number) < EXACT_WHOLES or "/" in word:
        return number
    return int(Decimal(word.translate(PLAIN_DIGITS)))


def variable_count(word: str, line: int, noun: str) -> int:
    """A size from a header, checked before anything of that size is made."""
    count = whole(word, line, f"the number of {noun}")
    if not 1 <= count <= MAX_VARIABLES:
        raise InputError(
            f"line {line}: the number of {noun} must be from 1 to {MAX_VARIABLES:,}. "
            f"Found {quoted(word)}."
        )
    return count


def record_count(word: str, line: int, noun: str) -> int:
    """How many clauses or edges a header declares."""
    count = whole(word, line, f"the number of {noun}")
    if count > MAX_RECORDS:
        raise InputError(f"line {line}: the limit is {MAX_RECORDS:,} {noun}. Found {quoted(word)}.")
    return count


def miscount(line: int, declared: int, found: int, noun: str) -> InputError:
    return InputError(
        f"line {line}: the header declares {declared:,} {noun}, and the file has {found:,}. "
        "Check that the file is complete, or correct the header."
    )
