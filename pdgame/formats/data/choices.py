"""The CSV of an experiment's choices."""

import os
import re
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import argument, listed, located
from pdgame.estimation.choices import Choices, Treatment
from pdgame.estimation.options import column_argument
from pdgame.formats.data.play import MAX_WEIGHT
from pdgame.formats.data.roles import Roles
from pdgame.formats.data.treatments import RowGame, Treatments
from pdgame.formats.text.files import FilePath, read_text, source_name
from pdgame.formats.text.labels import fold
from pdgame.formats.text.table import Row, Table, find_table, parse_table
from pdgame.game.game import Game
from pdgame.game.symmetry import symmetry_of

_LIKE_ACTION = {"choice", "decision", "strategy"}
_BARE_COUNTS = re.compile(r"\s*+(?:[0-9]++(?:\.[0-9]*+)?+ *+, *+)++[0-9]++(?:\.[0-9]*+)?+\s*+")

Games: TypeAlias = Game | Mapping[str, Game] | None


def read_choices(
    source: FilePath,
    game: Games = None,
    *,
    columns: Mapping[str, str] | None = None,
    parameters: Mapping[str, ArrayLike] | None = None,
) -> Choices:
    """The choices in a CSV file, by treatment and group.

    Args:
        source: The path.
        game: That of the rows which name no game file. Or a mapping from names or paths to games,
            each of which the column `game` must name.
        columns: The header that plays each role, or "" to ignore the column of that name.
        parameters: They override those of each game that has them.

    Returns:
        The counts, as `fit` takes them.

    Raises:
        InputError: The file cannot be read, is ambiguous, or does not suit its games.
    """
    return read_samples(source, game, by=None, columns=columns, parameters=parameters)[""]


def read_samples(
    source: FilePath,
    game: Games = None,
    *,
    by: str | None,
    columns: Mapping[str, str] | None = None,
    parameters: Mapping[str, ArrayLike] | None = None,
) -> dict[str, Choices]:
    """The choices in a CSV file, apart for each value of a column.

    Args:
        source, game, columns, parameters: As in `read_choices`.
        by: The column's header.

    Returns:
        The `Choices` of each value, in order of first appearance, as `fit_each` takes them.

    Raises:
        InputError: As in `read_choices`.
    """
    text, columns = read_text(source), columns or {}
    named = dict(game) if isinstance(game, Mapping) else {}
    if isinstance(game, Mapping):
        game = next(iter(named.values())) if len(named) == 1 else None
    with located(source_name(source)):
        if game and by is None and not columns and _BARE_COUNTS.fullmatch(text):
            return {"": _bare_counts(text, game.at(**parameters or {}))}
        table, action = _table_of_choices(text, columns.get("action"))
        columns = {"action": action, **columns}
        is_free = "role" not in map(fold, columns.values()) and not (
            game and game.payoffs.is_pooled
        )
        if "role" in table and "player" not in table and is_free:
            columns = {"player": "role", **columns}
        if not table.rows:
            raise InputError("there are no choices under the header.")
        roles, folder = Roles(table, columns), os.path.dirname(os.fspath(source))
        return _samples(roles, Treatments(roles, folder, game, named, parameters or {}), by)


def _table_of_choices(text: str, action: str | None) -> tuple[Table, str]:
    """The table, and the header of its actions: the one given, or else a usual one."""
    try:
        return parse_table(text, [action or "action"]), action or "action"
    except InputError as error:
        if action or not text.strip() or find_table(text, lambda row, _: _names(row, {"action"})):
            raise
        table = find_table(text, lambda row, _: _names(row, _LIKE_ACTION))
        usual = [name for name in _LIKE_ACTION if table and name in table]
        if len(usual) != 1:
            raise InputError(
                f"{error} Or name your own with {column_argument('action', 'HEADER')}."
            ) from None
    return parse_table(text, usual), usual[0]


def _names(row: Row, headers: set[str]) -> bool:
    return not headers.isdisjoint(map(fold, row.cells))


def _bare_counts(text: str, game: Game) -> Choices:
    """One line with a count for each action of each player in turn, as Gambit takes them."""
    counts, first = np.array([float(word) for word in text.split(",")]), game.payoffs.first
    if len(counts) == first[1] and symmetry_of(game):
        return Choices.of(game, [counts])
    if len(counts) != first[-1]:
        raise InputError(
            f"a line of counts needs one for each of the game's {first[-1]:,} actions, and this "
            f"has {len(counts):,}. Or use the columns player, action and count."
        )
    return Choices.of(game, np.split(counts, first[1:-1]))


def _samples(roles: Roles, games: Treatments, by: str | None) -> dict[str, Choices]:
    keys = [""] * len(roles.table.rows) if by is None else roles.labels(by, argument("by"))
    players, actions, counts = roles.texts("player"), roles.texts("action"), roles.counts()
    groups, said = roles.groups(keys, counts)
    tallies: dict[str, dict[RowGame, dict[str, Floats]]] = {}
    for k, row in enumerate(roles.table.rows):
        try:
            setting = games.of_row(k)
            place = setting.find(players[k], actions[k])
        except InputError as error:
            raise row.error(str(error)) from None
        if not 0 <= counts[k] <= MAX_WEIGHT:
            raise row.error(f"a count must be from 0 to {MAX_WEIGHT:g}. Found {counts[k]:g}.")
        if counts[k]:
            own = tallies.setdefault(keys[k], {}).setdefault(setting, {})
            if groups[k] not in own:
                games.hold(setting.game.payoffs.size)
                own[groups[k]] = np.zeros(setting.game.payoffs.size)
            own[groups[k]][place] += counts[k]
    if not tallies:
        raise InputError("every count is 0, so there is nothing to fit.")
    roles.check_uncounted(by)
    notes = []
    if ignored := [name for name in roles.ignored() if fold(name) != fold(by or "")]:
        notes.append(
            f"Not used from the data: {listed(ignored)}. {argument('columns')} gives a column a "
            "role, as in group=session, or makes it a parameter's."
        )
    return {
        key: _choices(tally, [*said[key], *notes], games.paths) for key, tally in tallies.items()
    }


def _choices(tally: dict[RowGame, dict[str, Floats]], said: list[str], paths: list[str]) -> Choices:
    treatments = tuple(
        Treatment(
            own.name, own.game, np.array([*rows.values()]), tuple(filter(None, rows)), own.values
        )
        for own, rows in tally.items()
    )
    notes = dict.fromkeys(note for own in tally for note in own.game.notes)
    return Choices(treatments, (*notes, *said), tuple(paths))
