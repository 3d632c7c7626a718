"""CSV, as people type it and spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from pdgame.errors import InputError
from pdgame.formats.numbers import parse_number
from pdgame.messages import listed, quoted

MAX_TITLE_ROWS = 50

DELIMITERS = ",;\t|"
# The minus sign, and the full-width forms of East Asian keyboards.
_PLAIN_DIGITS = {ord("−"): "-", **{code + 0xFEE0: chr(code) for code in b"0123456789.,+-"}}
SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]', re.IGNORECASE)
_ACTIVE = re.compile(r"[-=+@\s]|[\d.][\d.,/:%eE+-]*\Z")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,9})(?:\.[0-9]{0,3}[1-9])?")
# For each decimal mark, a number whose thousands are grouped by something else.
_GROUPED = {
    mark: re.compile(
        rf"[-+]?[1-9]\d{{0,2}}([{other}\s'\u2019])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}


class Row(NamedTuple):
    line: int
    cells: list[str]  # Trimmed, and one for each column.

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.line}: {message}")


class Cell(NamedTuple):
    line: int
    column: str
    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """The rows under a header. Columns are looked up regardless of case and padding."""

    header: Row
    rows: list[Row]
    delimiter: str

    def __contains__(self, column: str) -> bool:
        return fold(column) in map(fold, self.header.cells)

    def texts(self, column: str) -> list[str]:
        """What each row has in a column."""
        names = [fold(name) for name in self.header.cells]
        if names.count(fold(column)) != 1:
            raise self.header.error(f"the header must name exactly one column {quoted(column)}.")
        position = names.index(fold(column))
        return [row.cells[position] for row in self.rows]

    def numbers(self, column: str) -> list[float]:
        """The finite number that each row has in a column."""
        pairs = zip(self.rows, self.texts(column), strict=True)
        return parse_numbers([Cell(row.line, column, text) for row, text in pairs], self.delimiter)


def parse_numbers(cells: Sequence[Cell], delimiter: str) -> list[float]:
    """The finite number in each cell.

    A cell such as 1,234 has two readings. It is refused unless the other cells show which mark is
    the decimal one.
    """
    readings = {text: _readings(text) for text in {cell.text for cell in cells}}
    marks = {mark for found in readings.values() if len(found) == 1 for mark in found}
    numbers = []
    for line, column, text in cells:
        found = readings[text]
        values = set(found.values())
        if len(values) > 1 and len(marks) == 1:
            values = {found[mark] for mark in marks}
        elif len(values) > 1 and not marks and delimiter == "," and "." in text:
            values = {found["."]}
        if len(values) != 1:
            raise InputError(f"line {line}: {_number_fault(column, text, values)}")
        numbers.append(values.pop())
    return numbers


def is_number(text: str) -> bool:
    """Whether a cell has any reading as a finite number."""
    return bool(_readings(text))


def guarded(label: str) -> str:
    """A label that a spreadsheet will neither run as a formula nor respell as a number or date.

    >>> [guarded(label) for label in ("=A1", "1/2", "08", "-1.5", "up")]
    ["'=A1", "'1/2", "'08", '-1.5', 'up']
    """
    return "'" + label if _needs_guard(label) else label


def unguarded(text: str) -> str:
    """The label that `guarded` was given."""
    return text[1:] if text.startswith("'") and _needs_guard(text) else text


def _needs_guard(label: str) -> bool:
    bare = label.lstrip("'")
    return bool(_ACTIVE.match(bare)) and not _PLAIN_NUMBER.fullmatch(bare)


def fold(name: str) -> str:
    """A name without regard to case or spacing."""
    return " ".join(name.split()).casefold()


def parse_table(text: str, required: Collection[str]) -> Table:
    """The table whose header is the first row to name all the `required` columns.

    >>> parse_table("Wins\\n\\n Team ;Share\\nred;0,25\\n", ["team"]).numbers("share")
    [0.25]
    """
    declared = SEP_LINE.match(text)
    wanted = {fold(name) for name in required}
    for delimiter in declared[1] if declared else DELIMITERS:
        rows = read_rows(text, delimiter, strict=False)
        for skipped, header in enumerate(islice(rows, MAX_TITLE_ROWS + 1), start=1):
            if wanted <= set(map(fold, header.cells)):
                body = islice(read_rows(text, delimiter, strict=True), skipped, None)
                fitted = [fit(row, header) for row in body if row.cells != header.cells]
                return Table(header, fitted, delimiter)
    first = text.strip().partition("\n")[0].strip()
    raise InputError(
        f"no row names the columns {listed(required)}. Add such a header. "
        + (f"The file starts with {quoted(first)}." if first else "The file is empty.")
    )


def read_rows(text: str, delimiter: str, *, strict: bool) -> Iterator[Row]:
    """The rows that are not empty, without the empty cells at their ends.

    Unless `strict`, a row that cannot be read ends them: the delimiter may be the wrong one.
    """
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(f"line {line}: {error}. Look for an unclosed quote.") from None


def fit(row: Row, header: Row) -> Row:
    """The row with as many cells as the header."""
    missing = len(header.cells) - len(row.cells)
    if missing < 0:
        raise row.error(
            f"this row has {len(row.cells)} cells, and the header {len(header.cells)}. "
            "Put quotes around a cell that holds the separator, and write 1234 for 1,234."
        )
    return Row(row.line, row.cells + [""] * missing)


def _readings(text: str) -> dict[str, float]:
    """The value of a cell under each decimal mark that makes it a number."""
    digits = text.removesuffix("%").rstrip().translate(_PLAIN_DIGITS)
    readings = {}
    for mark, other in (".,", ",."):
        grouped = _GROUPED[mark].fullmatch(digits)
        plain = digits.replace(grouped[1], "") if grouped else digits
        number = None if other in plain else parse_number(plain.replace(",", "."))
        if number is not None and math.isfinite(number):
            readings[mark] = number / 100 if text.endswith("%") else number
    return readings


def _number_fault(column: str, text: str, values: set[float]) -> str:
    if not values:
        found = quoted(text) if text else "an empty cell"
        return f"the column {quoted(column)} must hold a finite number. Found {found}."
    return (
        f"{quoted(text)} in the column {quoted(column)} could mean {min(values):g} or "
        f"{max(values):g}. Write it without a thousands separator, or with a fourth decimal."
    )
