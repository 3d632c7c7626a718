"""Edge lists, as spreadsheets, networkx and the public collections of graphs write them."""

import re
import unicodedata
from array import array
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from pdgame.errors import InputError
from pdgame.formats.cells import is_number, parse_numbers
from pdgame.formats.table import MAX_TITLE_ROWS, SEP_LINE, Row, read_records, top_rows
from pdgame.formats.text import CONTROL
from pdgame.game.graphs import Graph, names_of
from pdgame.messages import counted, listed, quoted

MAX_LINES = 6_000_000
MAX_NAMES = 3_000_000
MAX_SEPARATORS = 60_000_000

_COMMENT = re.compile(r'^[ \t]*+"?[#%].*|[ \t]#(?:$|[ \t][^"\n]*+(?P<quote>")?)', re.MULTILINE)
_ATTRIBUTES = re.compile(r"\{(?:'.*|\} *+$)", re.MULTILINE)  # As networkx writes them.
_WEIGHT_ATTRIBUTE = re.compile(r"'weight': (?:np\.\w+\()?([^,)}]+)")
_NODE = "(?:node|vertex|player|user|person|agent|id|name)"
_SOURCE = re.compile(rf"(?:source|src|from|sender|origin|ego){_NODE}*|(?:{_NODE}+|v)[1a]")
_TARGET = re.compile(
    rf"(?:target|dst|dest|destination|to|receiver|alter){_NODE}*|(?:{_NODE}+|v)[2b]"
)
_WEIGHT = re.compile(r"(?:edge)?weights?|w|strength|value")


class UncertainHeaderError(InputError):
    """The first row could be a header or an edge. The caller knows how a user can say which."""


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
    if text.count("\n") > MAX_LINES or sum(map(text.count, ",;\t| ")) > MAX_SEPARATORS:
        raise InputError(
            f"an edge list is limited to {MAX_LINES:,} lines and {MAX_SEPARATORS:,} separators. "
            "For a larger game, use an .npz file."
        )
    declared = SEP_LINE.match(text)
    written, text = text, _bare(text[declared.end() - 1 :] if declared else text)
    entries = None
    if written[:20].lower().startswith("%%matrixmarket"):
        text, entries = _without_size_line(text, written[:200].partition("\n")[0])
    delimiter = declared[1] if declared else _delimiter(text)
    if delimiter == " ":
        text = text.replace("\t", " ").replace("\xa0", " ")
    rows = top_rows(text, delimiter, 2 * MAX_TITLE_ROWS)
    if not rows:
        next(read_records(text, delimiter), None)  # A first row that cannot be read is reported.
        raise InputError("there are no edges. Write two names on each line.")
    layout = _Layout(None) if header is False else _layout(rows, certain=header is True)
    graph = _read_body(text, delimiter, layout if weighted else layout._replace(weight=None))
    if entries not in (None, len(graph.edges)):
        raise InputError(
            f"the size line declares {entries:,} entries, and the file has {len(graph.edges):,}. "
            "Check that the file is complete, or correct that line."
        )
    notes = graph.notes + _comment_notes(written, delimiter, rows[0].line)
    if layout.header is None:
        if header is None:
            _check_first_row(rows[0], graph)
    elif weighted and layout.weight is None:
        cells = enumerate(layout.header.cells)
        if unused := [name for k, name in cells if name and k not in layout[1:]]:
            notes += (
                f"The edges have no weights. To use {listed(unused)} as such, rename it 'weight'.",
            )
    return graph._replace(notes=notes)


def _bare(text: str) -> str:
    """The text without comments, and with attributes cut down to the weight. Lines stay put."""
    text = unicodedata.normalize("NFC", text)  # Else a name with an accent could be two players.
    if (last := max(text.rfind("#"), text.rfind("%"))) >= 0:
        end = text.find("\n", last) % (len(text) + 1)
        text = _COMMENT.sub(lambda m: m[0] if m["quote"] else "", text[:end]) + text[end:]
    return _ATTRIBUTES.sub(_weight_attribute, text) if "{" in text else text


def _without_size_line(text: str, banner: str) -> tuple[str, int]:
    """A Matrix Market file's entries, and how many it declares."""
    size = re.match(r"(\s*+)(\d{1,18})[ \t]+(\d{1,18})[ \t]+(\d{1,18})[ \t]*+$", text, re.M)
    if not size or size[2] != size[3] or re.search("array|complex|skew", banner.lower()):
        raise InputError(
            "a Matrix Market graph is a square, real 'coordinate' matrix, general or symmetric, "
            "that starts with its size as 'NODES NODES ENTRIES'."
        )
    return size[1] + text[size.end() :], int(size[4])


def _comment_notes(text: str, delimiter: str, top: int) -> tuple[str, ...]:
    """Tell of a comment among the edges that may be one, with a name such as #tag or #N/A."""
    if delimiter == " " or not ("#" in text or "%" in text):
        return ()
    body = re.compile(rf"(?:.*+\n){{0,{top}}}+").match(text)
    assert body is not None
    row = re.compile(rf'^"?[#%][^\s#%].*{re.escape(delimiter)}.*', re.MULTILINE)
    if found := row.search(text, body.end()):
        return (f"Rows that start with # or %, such as {quoted(found[0])}, count as comments.",)
    return ()


def _weight_attribute(attributes: re.Match[str]) -> str:
    if not attributes[0].rstrip().endswith("}"):
        return attributes[0]
    found = _WEIGHT_ATTRIBUTE.search(attributes[0])
    return found[1] if found else "1"


def _delimiter(text: str) -> str:
    """The first separator that parts most rows, or else a space, for any white space."""
    for delimiter in "\t;,|":
        rows = top_rows(text, delimiter, 4 * MAX_TITLE_ROWS)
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
        raise UncertainHeaderError(
            f"line {row.line}: {listed(row.cells)} may be a header or an edge, as no other row "
            "has these names."
        )


def _read_body(text: str, delimiter: str, layout: _Layout) -> Graph:
    """One pass, with little work for each of millions of rows."""
    header, first, second, weight = layout
    width = len(header.cells) if header else 3 if weight else len(text)
    places: dict[str, int] = {}
    ends, lines, texts = array("q"), array("q"), []
    top = header.line if header else 0
    titles = [header.cells[first], header.cells[second]] if header and width > second else [0, 0]
    for line, cells in read_records(text, delimiter):
        if line <= top:
            continue
        try:
            i, j = cells[first].strip(), cells[second].strip()
        except IndexError:
            i = j = ""
        if not (i and j) or (len(cells) > width and "".join(cells[width:]).strip()):
            raise _bad_row(line, cells, width)
        if i == titles[0] and j == titles[1]:
            continue  # The header again, where files were joined.
        if weight is not None:
            lines.append(line)
            texts.append(cells[weight].strip() if len(cells) > weight else "")
        ends.append(places.setdefault(i, len(places)))
        ends.append(places.setdefault(j, len(places)))
        if len(places) > MAX_NAMES:
            raise InputError(
                f"an edge list is limited to {MAX_NAMES:,} names. For more, use an .npz file."
            )
    if not ends:
        raise InputError("there are no edges under the header. Write two names on each line.")
    if CONTROL.search("".join(places)):
        name = next(filter(CONTROL.search, places))
        raise InputError(
            f"the name {quoted(name)} is not text on one line. Look for an unclosed quote, "
            "or for rows with different separators."
        )
    weights = np.ones(len(ends) // 2)
    if any(texts):
        if not all(texts):
            raise InputError(
                f"line {lines[texts.index('')]}: this edge has no weight, and others have one. "
                "Fill it in, with 1 for a plain edge, or remove a row that is no edge."
            )
        # Beside semicolons, the point of 1.234 may group thousands.
        weights = parse_numbers(
            texts, lambda k: (lines[k], "weight"), prefers_point=delimiter != ";"
        )
    del texts
    return Graph(names_of(places), np.array(ends).reshape(-1, 2), weights, _twin_notes(places))


def _twin_notes(names: Collection[str]) -> tuple[str, ...]:
    """Tell of names that may be one player's, such as Ann and ann, or 7 and 7.0."""
    joined = "\n".join(names)
    folded = re.sub(r"\.0++$|^0+(?=\d)", "", joined.casefold(), flags=re.MULTILINE)
    folded = re.sub(r"[^\S\n]+", " ", folded)
    if folded != joined:
        firsts: dict[str, str] = {}
        for name, key in zip(names, folded.split("\n"), strict=True):
            if (first := firsts.setdefault(key, name)) != name:
                return (
                    f"Names stay as typed: {quoted(first)} and {quoted(name)} are two players.",
                )
    return ()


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
