"""Games from CSV: one row for each profile, or a matrix."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from pdgame.core.errors import InputError
from pdgame.core.messages import listed, quoted
from pdgame.formats.games.arrays.matrix_reader import read_matrix
from pdgame.formats.text.cells import parse_numbers
from pdgame.formats.text.labels import fold, unguarded
from pdgame.formats.text.table import Row, Table, check_no_totals, find_table, fit
from pdgame.game.game import Game
from pdgame.game.limits import MAX_TABLE_PLAYERS, check_table_size

_PAYOFF = re.compile(r"payoff[\s_]+(.+)", re.IGNORECASE | re.DOTALL)


def read_csv(text: str) -> Game:
    """The game in a payoff table of either form.

    >>> read_csv("A,payoff A\\nup,1\\ndown,2\\n").actions
    (('up', 'down'),)
    """
    if table := find_table(text, _names_payoffs):
        return _read_profiles(table)
    return read_matrix(text)


def _names_payoffs(header: Row, _below: Row | None) -> bool:
    names = {fold(unguarded(cell)) for cell in header.cells}
    return any((m := _PAYOFF.fullmatch(cell)) and fold(m[1]) in names for cell in header.cells)


def _read_profiles(table: Table) -> Game:
    header, rows = table.header, [fit(row, table.header) for row in table.rows]
    if not rows:
        raise header.error("there are no rows under the header. Add one for each profile.")
    columns, paid = zip(*_player_columns(header), strict=True)
    players = [unguarded(header.cells[k]) for k in columns]
    for row in rows:
        for player, k in zip(players, columns, strict=True):
            if not row.cells[k]:
                raise row.error(
                    f"{quoted(player)} has no action here. Fill it in, or remove a row that is no "
                    "profile, such as one of totals."
                )
    # Labels that differ only in case are different actions, unless profiles are then missing.
    spellings = [dict.fromkeys(row.cells[k] for row in rows) for k in columns]
    key = fold if math.prod(map(len, spellings)) > len(rows) else str
    actions, places = zip(*(_actions(list(own), key) for own in spellings), strict=True)
    lines: dict[tuple[int, ...], int] = {}
    for row in rows:
        labels = [row.cells[k] for k in columns]
        profile = tuple(own[label] for own, label in zip(places, labels, strict=True))
        if lines.setdefault(profile, row.line) != row.line:
            raise row.error(
                f"the profile {listed(labels)} is repeated from line {lines[profile]}. Keep one, "
                "or if a player is missing, add its column 'payoff NAME'."
            )
    shape = [len(labels) for labels in actions]
    if len(rows) < math.prod(shape):
        missing = next(p for p in product(*map(range, shape)) if p not in lines)
        labels = [own[a] for own, a in zip(actions, missing, strict=True)]
        raise InputError(
            f"no row has the profile {listed(labels)}. Check the actions' spelling, and "
            "that the file is complete."
        )
    check_table_size(shape)
    payoffs = parse_numbers(
        [row.cells[k] for k in paid for row in rows],
        lambda k: (rows[k % len(rows)].line, header.cells[paid[k // len(rows)]]),
        prefers_point=table.delimiter == ",",
    ).reshape(len(players), -1)
    check_no_totals(rows, payoffs)
    tables = np.empty((len(players), *shape))
    tables[:, *np.array(list(lines)).T] = payoffs
    game = Game.from_arrays(*tables, players=players, actions=actions)
    unused = [name for k, name in enumerate(header.cells) if name and k not in columns + paid]
    note = f"Left out the columns {listed(unused)}, as no column 'payoff NAME' names them."
    return replace(game, notes=(note,)) if unused else game


def _actions(spellings: list[str], key: Callable[[str], str]) -> tuple[list[str], dict[str, int]]:
    """Each action as it is first spelled, and the action that each spelling means."""
    firsts: dict[str, tuple[int, str]] = {}
    places = {
        text: firsts.setdefault(key(label := unguarded(text)), (len(firsts), label))[0]
        for text in spellings
    }
    return [label for _, label in firsts.values()], places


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
            if len(paid) > MAX_TABLE_PLAYERS:
                raise header.error(f"a table is limited to {MAX_TABLE_PLAYERS} players.")
    return sorted(paid.items())
