"""Games from CSV: one row for each profile, or the square table of a symmetric game."""

import math
import re
from dataclasses import replace
from itertools import islice, product

import numpy as np

from pdgame.errors import InputError
from pdgame.formats.table import (
    DELIMITERS,
    MAX_TITLE_ROWS,
    SEP_LINE,
    Cell,
    Row,
    fit,
    fold,
    parse_numbers,
    read_rows,
    unguarded,
)
from pdgame.game.game import Game, check_table_size
from pdgame.messages import listed, quoted

MAX_CELLS = 5_000_000

_PAIR = re.compile(r"\(?[-+]?[\d.]+, *[-+]?[\d.]+\)?")
_PAYOFF = re.compile(r"payoff[\s_]+(.+)", re.IGNORECASE | re.DOTALL)
_SQUARE_NOTE = (
    "The square table is read as a symmetric two-player game, in which each cell pays the row."
)


def read_csv(text: str) -> Game:
    """The game in a payoff table of either form.

    >>> read_csv("A,payoff A\\nup,1\\ndown,2\\n").actions
    (('up', 'down'),)
    """
    if sum(map(text.count, f"{DELIMITERS}\n")) > 2 * MAX_CELLS:
        raise InputError(f"a CSV table is limited to {MAX_CELLS:,} cells. Use an .npz file.")
    declared = SEP_LINE.match(text)
    delimiters = declared[1] if declared else DELIMITERS
    for is_header, read in ((_names_payoffs, _read_profiles), (_heads_square, _read_square)):
        for delimiter in delimiters:
            top = list(islice(read_rows(text, delimiter, strict=False), MAX_TITLE_ROWS + 2))
            for k, header in enumerate(top[:-1]):
                if is_header(header, top[k + 1]):
                    body = islice(read_rows(text, delimiter, strict=True), k + 1, None)
                    return read(header, [r for r in body if r.cells != header.cells], delimiter)
    raise InputError(
        "this is not a table of payoffs. Give a header such as 'Row,Column,payoff Row,payoff "
        "Column' and a row for each profile, or a square table with the same labels along its top "
        "and its side. An edge list belongs in a YAML file, as network: {edges: FILE, ...}."
    )


def _names_payoffs(header: Row, _below: Row) -> bool:
    names = {fold(unguarded(cell)) for cell in header.cells}
    return any((m := _PAYOFF.fullmatch(cell)) and fold(m[1]) in names for cell in header.cells)


def _heads_square(header: Row, below: Row) -> bool:
    labels = header.cells[max(len(header.cells) - len(below.cells) + 1, 0) :]
    return fold(below.cells[0]) in map(fold, labels if len(labels) > 1 else header.cells[1:])


def _read_profiles(header: Row, body: list[Row], delimiter: str) -> Game:
    rows = [fit(row, header) for row in body]
    if not rows:
        raise header.error("there are no rows under the header. Add one for each profile.")
    columns, paid = zip(*_player_columns(header), strict=True)
    players = [unguarded(header.cells[k]) for k in columns]
    places: list[dict[str, int]] = [{} for _ in players]
    lines: dict[tuple[int, ...], int] = {}
    for row in rows:
        labels = [unguarded(row.cells[k]) for k in columns]
        if not all(labels):
            raise row.error(f"{quoted(players[labels.index('')])} has no action here. Fill it in.")
        profile = tuple(p.setdefault(a, len(p)) for p, a in zip(places, labels, strict=True))
        if lines.setdefault(profile, row.line) != row.line:
            raise row.error(
                f"the profile {listed(labels)} is repeated from line {lines[profile]}. Keep one, "
                "or if a player is missing, add its column 'payoff NAME'."
            )
    actions = [list(labels) for labels in places]
    shape = [len(labels) for labels in actions]
    if len(rows) < math.prod(shape):
        missing = next(p for p in product(*map(range, shape)) if p not in lines)
        labels = [own[a] for own, a in zip(actions, missing, strict=True)]
        raise InputError(
            f"no row has the profile {listed(labels)}. Add it, or check the actions' spelling."
        )
    check_table_size(shape)
    cells = [Cell(row.line, header.cells[k], row.cells[k]) for k in paid for row in rows]
    tables = np.empty((len(players), *shape))
    tables[:, *np.array(list(lines)).T] = np.reshape(
        parse_numbers(cells, delimiter), (len(players), -1)
    )
    game = Game.from_arrays(*tables, players=players, actions=actions)
    unused = [name for k, name in enumerate(header.cells) if name and k not in columns + paid]
    note = f"Left out the columns {listed(unused)}, as no column 'payoff NAME' names them."
    return replace(game, notes=(note,)) if unused else game


def _player_columns(header: Row) -> list[tuple[int, int]]:
    """For each player, the column of its actions and that of its payoffs."""
    names = [unguarded(cell) for cell in header.cells]
    paid: dict[int, int] = {}
    for k, cell in enumerate(header.cells):
        if match := _PAYOFF.fullmatch(cell):
            found = [j for j, name in enumerate(names) if name == match[1]]
            found = found or [j for j, name in enumerate(names) if fold(name) == fold(match[1])]
            if len(found) != 1 or found[0] in paid:
                raise header.error(
                    f"the header must have one column {quoted(match[1])}, for that player's "
                    f"actions, and one column {quoted(cell)}."
                )
            paid[found[0]] = k
    return sorted(paid.items())


def _read_square(header: Row, body: list[Row], delimiter: str) -> Game:
    if len(header.cells) == len(body) == len(body[0].cells) - 1:  # R leaves out the corner.
        header = Row(header.line, ["", *header.cells])
    labels = header.cells[1:]
    key = str if len(set(map(fold, labels))) < len(labels) else fold
    rows: dict[str, Row] = {}
    known = set(map(key, labels))
    for row in body:
        label = key(row.cells[0])
        if label not in known or label in rows:
            raise row.error(
                f"{quoted(row.cells[0])} must be along the top and along the side, once each. "
                "A square table has the same labels on both."
            )
        rows[label] = fit(row, header)
    for label in labels:
        if key(label) not in rows:
            raise header.error(
                f"the column {quoted(label)} has no row. Add it, or drop the column."
            )
    cells = [
        Cell(row.line, column, text)
        for row in (rows[key(label)] for label in labels)
        for column, text in zip(labels, row.cells[1:], strict=True)
    ]
    texts = [cell.text for cell in cells]
    if all(map(_PAIR.fullmatch, texts)) and not all(text.startswith("0,") for text in texts):
        raise body[0].error(
            f"{quoted(texts[0])} could be two players' payoffs, or one with a decimal comma. A "
            "square table holds the row's payoff alone: write that, with a decimal point. For both "
            "payoffs, give a row for each profile under 'Row,Column,payoff Row,payoff Column'."
        )
    table = np.reshape(parse_numbers(cells, delimiter), (len(labels), -1))
    actions = [unguarded(label) for label in labels]
    game = Game.from_arrays(table, table.T, players=("Row", "Column"), actions=(actions, actions))
    return replace(game, notes=(_SQUARE_NOTE,))
