"""Edge lists, as spreadsheets, networkx and the public collections of graphs write them."""

import csv
import io
import re
import unicodedata
from array import array
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats
from pdgame.errors import InputError
from pdgame.formats.table import (
    MAX_TITLE_ROWS,
    SEP_LINE,
    Cell,
    Row,
    is_number,
    parse_numbers,
    read_rows,
)
from pdgame.game.graphs import Graph, check_graph_size, names_of
from pdgame.messages import counted, listed, quoted

_SAMPLE = 100_000  # Characters that decide the separator and the header.
_COMMENT = re.compile(r'^[ \t]*+"?[#%].*|[ \t]#(?:[ \t][^"\n]*+)?$', re.MULTILINE)
_ATTRIBUTES = re.compile(r"\{(?:'.*)?\}$", re.MULTILINE)  # As networkx writes them.
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]+)")
_NODE = "(?:node|vertex|player|user|person|agent|id|name)"
_SOURCE = re.compile(rf"(?:source|src|from|sender|origin|ego){_NODE}*|(?:{_NODE}+|v)[1a]")
_TARGET = re.compile(
    rf"(?:target|dst|dest|destination|to|receiver|alter){_NODE}*|(?:{_NODE}+|v)[2b]"
)
_WEIGHT = re.compile(r"(?:edge)?weights?|w|strength|value")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class _Layout(NamedTuple):
    header: Row | None
    first: int = 0
    second: int = 1
    weight: int | None = 2


def read_edge_list(text: str, *, header: bool | None = None, weighted: bool = True) -> Graph:
    """The edges as listed, with players in order of first appearance.

    >>> read_edge_list("from;to;weight\\nAnn;Bo;0,5\\nBo;Cy;2\\n").weights
    array([0.5, 2. ])
    """
    declared = SEP_LINE.match(text)
    text = _bare(text[declared.end() - 1 :] if declared else text)
    sample = text if len(text) <= _SAMPLE else text[:_SAMPLE].rpartition("\n")[0]
    delimiter = declared[1] if declared else _delimiter(sample)
    if delimiter == " ":
        text, sample = (part.replace("\t", " ").replace("\xa0", " ") for part in (text, sample))
    rows = list(islice(read_rows(sample, delimiter, strict=False), 2 * MAX_TITLE_ROWS))
    if not rows:
        raise InputError("there are no edges. Write two names on each line.")
    layout = _Layout(None) if header is False else _layout(rows, certain=header is True)
    graph = _read_body(text, delimiter, layout if weighted else layout._replace(weight=None))
    if layout.header is None:
        if header is None:
            _check_first_row(rows[0], graph)
        return graph
    unused = [name for k, name in enumerate(layout.header.cells) if name and k not in layout[1:]]
    if unused and weighted and layout.weight is None:
        note = f"The edges have no weights. To use {listed(unused)} as such, rename it 'weight'."
        return graph._replace(notes=(note,))
    return graph


def _bare(text: str) -> str:
    """The text without comments, and with attributes cut down to the weight. Lines stay put."""
    text = unicodedata.normalize("NFC", text)  # Else a name with an accent could be two players.
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    has_size_line = text.startswith("%%MatrixMarket")
    if (last := max(text.rfind("#"), text.rfind("%"))) >= 0:
        end = text.find("\n", last) % (len(text) + 1)
        text = _COMMENT.sub("", text[:end]) + text[end:]
    if has_size_line:
        text = re.sub(r"\S.*", "", text, count=1)
    return _ATTRIBUTES.sub(_weight_attribute, text) if "{" in text else text


def _weight_attribute(attributes: re.Match[str]) -> str:
    found = _WEIGHT_ATTRIBUTE.search(attributes[0])
    return found[1] if found else "1"


def _delimiter(sample: str) -> str:
    """The first separator that parts most rows, or else a space, for any white space."""
    for delimiter in "\t;,|":
        rows = list(islice(read_rows(sample, delimiter, strict=False), 4 * MAX_TITLE_ROWS))
        parted = [row.cells for row in rows if len(row.cells) > 1]
        if not parted or 2 * len(parted) < len(rows) or re.match(r"\d+\s+\d+\b", parted[-1][0]):
            continue
        mixed = delimiter == "\t" and len(rows[-1].cells) == 1
        return " " if mixed else delimiter
    return " "


def _layout(rows: list[Row], *, certain: bool) -> _Layout:
    """Find the header by the names of its columns, or by text that stands above numbers."""
    for k, row in enumerate(rows[: MAX_TITLE_ROWS + 1]):
        first, second = _column(row, _SOURCE), _column(row, _TARGET)
        if first is None or second is None:
            continue
        if (certain and k == 0) or _is_header(row, first, second, rows[:k], rows[k + 1 :]):
            return _Layout(row, first, second, _column(row, _WEIGHT))
    top, body = rows[0], [row.cells for row in rows[1:]]
    above_numbers = [
        not is_number(name) and all(len(cells) > k and is_number(cells[k]) for cells in body)
        for k, name in enumerate(top.cells)
    ]
    apart = {cell for cells in body for cell in cells}.isdisjoint(top.cells)
    titled = len(top.cells) > 1 and (all(above_numbers[:2]) or any(above_numbers[2:]))
    if certain or (body and apart and titled):
        start = 0 if top.cells[0] else 1  # pandas and R put row numbers under an empty name.
        return _Layout(top, start, start + 1, _column(top, _WEIGHT))
    return _Layout(None)


def _is_header(row: Row, first: int, second: int, above: list[Row], below: list[Row]) -> bool:
    """Whether a row with a header's words is one, with nothing but titles above it."""
    names = {cell for other in below if other.cells != row.cells for cell in other.cells}
    source, target = row.cells[first], row.cells[second]
    if source in names or target in names or any(map(is_number, row.cells)):
        return False
    if source[-1] in "1aA" and any(name[:-1] == source[:-1] for name in names):
        return False  # Beside 'node3', 'node1' may be a player.
    pairs = [other.cells[:2] for other in above if len(other.cells) > 1]
    return not any(names.intersection(pair) or all(map(is_number, pair)) for pair in pairs)


def _column(row: Row, pattern: re.Pattern[str]) -> int | None:
    words = (re.sub(r"[\W_]", "", cell.casefold()) for cell in row.cells)
    return next((k for k, word in enumerate(words) if pattern.fullmatch(word)), None)


def _check_first_row(row: Row, graph: Graph) -> None:
    """Refuse a first row that could as well be a header that `_layout` does not know."""
    apart = len(graph.edges) > 1 and graph.edges[1:].min() > graph.edges[0].max()
    if apart and not any(map(is_number, row.cells)):
        raise row.error(
            f"{listed(row.cells)} may be a header or an edge, as no other row has these names. "
            "Say which under 'network', with 'header: true' or 'header: false'."
        )


def _read_body(text: str, delimiter: str, layout: _Layout) -> Graph:
    """One pass, with little work for each of millions of rows."""
    header, first, second, weight = layout
    width = len(header.cells) if header else 3 if weight else len(text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    places: dict[str, int] = {}
    ends, lines, weighted, texts = array("q"), array("q"), array("q"), []
    top = header.line if header else 0
    titles = [header.cells[first], header.cells[second]] if header and width > second else [0, 0]
    try:
        for cells in reader:
            if reader.line_num <= top:
                continue
            try:
                i, j = cells[first].strip(), cells[second].strip()
            except IndexError:
                i = j = ""
            if not (i and j) or (len(cells) > width and "".join(cells[width:]).strip()):
                if "".join(cells).strip():
                    raise _bad_row(reader.line_num, cells, width)
                continue
            if i == titles[0] and j == titles[1]:
                continue  # The header again, where files were joined.
            if weight is not None and len(cells) > weight and (cell := cells[weight].strip()):
                weighted.append(len(ends) // 2)
                lines.append(reader.line_num)
                texts.append(cell)
            ends.append(places.setdefault(i, len(places)))
            ends.append(places.setdefault(j, len(places)))
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}. Look for an unclosed quote.") from None
    if not ends:
        raise InputError("there are no edges under the header. Write two names on each line.")
    check_graph_size(len(places), len(ends) // 2)
    if _CONTROL.search("".join(places)):
        name = next(filter(_CONTROL.search, places))
        raise InputError(
            f"the name {quoted(name)} is not text on one line. Look for an unclosed quote, "
            "or for rows with different separators."
        )
    weights = np.ones(len(ends) // 2)
    weights[np.array(weighted)] = _weights(texts, lines, delimiter)
    return Graph(names_of(places), np.array(ends).reshape(-1, 2), weights)


def _bad_row(line: int, cells: list[str], width: int) -> InputError:
    filled = [cell for cell in map(str.strip, cells) if cell]
    remedy = "Write two names on each line, with one separator throughout, and a comment after #."
    if len(filled) > width:
        remedy = (
            "Put quotes around a cell that holds the separator. To pick among several columns, "
            "add a header that names source, target and weight."
        )
    return InputError(
        f"line {line}: an edge is two names and perhaps a weight. "
        f"Found {counted(len(filled), 'cell')}: {listed(filled)}. {remedy}"
    )


def _weights(texts: list[str], lines: "array[int]", delimiter: str) -> Floats:
    if delimiter != ";":  # Beside semicolons, the point of 1.234 may group thousands.
        with suppress(ValueError):
            if np.isfinite(plain := np.array(texts, dtype=np.float64)).all():
                return plain
    cells = [Cell(line, "weight", text) for line, text in zip(lines, texts, strict=True)]
    return np.array(parse_numbers(cells, delimiter))
