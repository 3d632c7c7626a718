"""The one way to write a result: as a table, as strict JSON, or as CSV."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol, TextIO, TypeAlias

import numpy as np

from pdgame.report.page import Page
from pdgame.report.text import printable

FORMATS = ("table", "json", "csv")

Record: TypeAlias = dict[str, object]
Cell: TypeAlias = str | float | None
Row: TypeAlias = Sequence[Cell]

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


class View(Protocol):
    """A result in its three forms. Only the one asked for is computed."""

    def table(self, page: Page) -> Iterable[str]:
        """Lines for a person, laid out by the page. They may summarise."""

    def json(self) -> Record | Iterator[Record]:
        """One object, or the objects of an array as they become ready."""

    def csv(self) -> Iterable[Row]:
        """The header, then the rows."""


def write(view: View, form: str, stream: TextIO, *, header: bool = True) -> None:
    """Write a result, flushing each line so that a pipe sees it as soon as it is known."""
    if form == "json":
        pieces = _json_pieces(view.json())
    elif form == "csv":
        pieces = _csv_lines(itertools.islice(view.csv(), 0 if header else 1, None))
    else:
        pieces = (f"{line}\n" for line in view.table(Page.of(stream)))
    for piece in pieces:
        stream.write(piece)
        stream.flush()


def _json_pieces(content: Record | Iterator[Record]) -> Iterator[str]:
    import json

    if isinstance(content, dict):
        yield json.dumps(_strict(content)) + "\n"
        return
    yield "["
    for index, record in enumerate(content):
        yield ("," if index else "") + json.dumps(_strict(record)) + "\n"
    yield "]\n"


def _strict(value: object) -> object:
    """Plain Python values, without the infinities and NaN that JSON has no way to write."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if np.isfinite(value).all() else _strict(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, Mapping):
        return {key: _strict(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_strict(item) for item in value]
    return value


def _csv_lines(rows: Iterable[Row]) -> Iterator[str]:
    import csv

    writer = csv.writer(_Echo(), lineterminator="\n")
    return (writer.writerow(map(_csv_cell, row)) for row in rows)


class _Echo:
    """Makes `writerow` return its line."""

    def write(self, line: str) -> str:
        return line


def _csv_cell(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "" if cell is None or math.isnan(cell) else str(cell)
    text = printable(cell)
    formula = text != "-" and text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if formula and not _PLAIN_NUMBER.fullmatch(text) else text
