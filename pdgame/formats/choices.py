"""The CSV of an experiment's choices."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from pdgame.arrays import Floats
from pdgame.errors import InputError
from pdgame.estimation.choices import Choices, Treatment
from pdgame.formats.cells import parse_numbers
from pdgame.formats.files import load
from pdgame.formats.play import MAX_WEIGHT, Labels
from pdgame.formats.table import (
    Row,
    Table,
    check_no_totals,
    find_table,
    fold,
    parse_table,
    unguarded,
)
from pdgame.formats.text import FilePath, read_text, source_name
from pdgame.game.game import Game
from pdgame.messages import listed, located, quoted, suggestion

ROLES = ("action", "count", "player", "game", "group")
MAX_TREATMENTS = 20_000
MAX_NUMBERS = 50_000_000  # The payoffs of all treatments, and a count for each group and action.

_LIKE_ACTION = {"choice", "decision", "strategy"}
_BARE_COUNTS = re.compile(r"\s*+(?:[0-9]++(?:\.[0-9]*+)?+ *+, *+)++[0-9]++(?:\.[0-9]*+)?+\s*+")
_LIKE_COUNTS = re.compile(r"n|(counts|freq\w*|weights?|shares?|prob\w*|total|number)\b.*")


def read_choices(
    source: FilePath,
    game: Game | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    parameters: Mapping[str, ArrayLike] | None = None,
) -> Choices:
    """The choices in a file. `game` serves the rows that name no game file.

    `columns` gives the header that plays each role, or "" to ignore the one of that name.
    `parameters` override those of each game that has them.
    """
    return read_samples(source, game, by=None, columns=columns, parameters=parameters)[""]


def read_samples(
    source: FilePath,
    game: Game | None = None,
    *,
    by: str | None,
    columns: Mapping[str, str] | None = None,
    parameters: Mapping[str, ArrayLike] | None = None,
) -> dict[str, Choices]:
    """The choices for each value in the column `by`, in order of first appearance."""
    text, columns = read_text(source), columns or {}
    with located(source_name(source)):
        if game and by is None and not columns and _BARE_COUNTS.fullmatch(text):
            return {"": _bare_counts(text, game.at(**parameters or {}))}
        table, action = _table_of_choices(text, columns.get("action"))
        columns = {"action": action, **columns}
        is_free = "role" not in map(fold, columns.values()) and not (game and game.terms.crowd)
        if "role" in table and "player" not in table and is_free:
            columns = {"player": "role", **columns}
        folder = os.path.dirname(os.fspath(source))
        return _Reader(table, columns, folder, game, parameters or {}).samples(by)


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
            raise InputError(f"{error} Or name your own with --column action=HEADER.") from None
    return parse_table(text, usual), usual[0]


def _names(row: Row, headers: set[str]) -> bool:
    return not headers.isdisjoint(map(fold, row.cells))


def _bare_counts(text: str, game: Game) -> Choices:
    """One line with a count for each action of each player in turn, as Gambit takes them."""
    counts, first = np.array([float(word) for word in text.split(",")]), game.terms.first
    if len(counts) != first[-1]:
        raise InputError(
            f"a line of counts needs one for each of the game's {first[-1]:,} actions, and this "
            f"has {len(counts):,}. Or use the columns player, action and count."
        )
    return Choices.of(game, np.split(counts, first[1:-1]))


@dataclass(eq=False)
class _Setting:
    """A game at one setting of its parameters, which finds the place of a choice."""

    name: str
    game: Game
    values: dict[str, float]
    _places: dict[tuple[str, str], int] = field(default_factory=dict)
    _labels: dict[int, Labels] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._players = Labels(self.game.players)

    def place(self, name: str, label: str) -> int:
        if (name, label) not in self._places:
            player, game = self._player(name), self.game
            if player not in self._labels:
                self._labels[player] = Labels(game.actions[player])
            if (action := self._labels[player].find(label)) is None:
                owner = "the game" if game.terms.crowd else quoted(game.players[player])
                advice = suggestion(label, game.actions[player])
                raise InputError(f"{owner} has no action {quoted(label)}. {advice}")
            self._places[name, label] = int(game.terms.first[player]) + action
        return self._places[name, label]

    def _player(self, name: str) -> int:
        players = self.game.players
        if self.game.terms.crowd or (len(players) == 1 and not name):
            return 0
        if not name:
            raise InputError(
                f"no player is named. Give one of {listed(players)} in a column 'player', or "
                "name that column with --column player=HEADER."
            )
        if (player := self._players.find(name)) is None:
            raise InputError(f"the game has no player {quoted(name)}. {suggestion(name, players)}")
        return player


class _Reader:
    def __init__(
        self,
        table: Table,
        columns: Mapping[str, str],
        folder: str,
        game: Game | None,
        overrides: Mapping[str, ArrayLike],
    ) -> None:
        if not table.rows:
            raise InputError("there are no choices under the header.")
        self._table, self._columns, self._headers = table, columns, Labels(table.header.cells)
        self._paths: list[str] = []
        self._files = self._texts("game")
        self._games: dict[str, Game] = {}
        for row, name in zip(table.rows, self._files, strict=True):
            if name not in self._games:
                with located(f"line {row.line}"):
                    found = self._load(os.path.join(folder, name)) if name else _given(game)
                own = {key: value for key, value in overrides.items() if key in found.parameters}
                self._games[name] = found.at(**own)
        known = list(dict.fromkeys(key for own in self._games.values() for key in own.parameters))
        _check_names("--set", overrides, known)
        _check_names("--column", columns, [*ROLES, *known])
        self._values = self._parameter_columns([key for key in known if key not in ROLES])
        self._check_parameters(known)
        if clash := [key for key in overrides if key in self._values]:
            raise InputError(
                f"{quoted(clash[0])} is given by a column and by --set. Leave out --set, or "
                f"ignore the column with --column {clash[0]}=."
            )
        self._settings: dict[tuple[object, ...], _Setting] = {}
        self._held = 0
        columns_by_row = (map(own.get, range(len(table.rows))) for own in self._values.values())
        if len(set(zip(self._files, *columns_by_row, strict=True))) > MAX_TREATMENTS:
            raise InputError(
                f"the rows have more than {MAX_TREATMENTS:,} settings of the parameters. "
                "Round them to fewer values."
            )

    def samples(self, by: str | None) -> dict[str, Choices]:
        keys = [""] * len(self._files) if by is None else self._labels(by, "--by")
        has_groups = self._position("group") is not None
        groups = self._labels("group", "a bootstrap") if has_groups else self._texts("group")
        players, actions, counts = self._texts("player"), self._texts("action"), self._counts()
        tallies: dict[str, dict[_Setting, dict[str, Floats]]] = {}
        for k, row in enumerate(self._table.rows):
            try:
                setting = self._setting(k)
                place = setting.place(players[k], actions[k])
            except InputError as error:
                raise row.error(str(error)) from None
            if not 0 <= counts[k] <= MAX_WEIGHT:
                raise row.error(f"a count must be from 0 to {MAX_WEIGHT:g}. Found {counts[k]:g}.")
            if counts[k]:
                own = tallies.setdefault(keys[k], {}).setdefault(setting, {})
                if groups[k] not in own:
                    self._hold(int(setting.game.terms.first[-1]))
                    own[groups[k]] = np.zeros(setting.game.terms.first[-1])
                own[groups[k]][place] += counts[k]
        if not tallies:
            raise InputError("every count is 0, so there is nothing to fit.")
        self._check_uncounted(tallies)
        notes = []
        if ignored := [name for name in self._ignored() if fold(name) != fold(by or "")]:
            notes.append(
                f"Not used from the data: {listed(ignored)}. --column gives a column a role, as in "
                "group=session, or makes it a parameter's."
            )
        return {key: self._choices(tally, has_groups, notes) for key, tally in tallies.items()}

    def _choices(
        self, tally: dict[_Setting, dict[str, Floats]], has_groups: bool, said: list[str]
    ) -> Choices:
        treatments = tuple(
            Treatment(
                own.name, own.game, np.array([*rows.values()]), tuple(rows) * has_groups, own.values
            )
            for own, rows in tally.items()
        )
        notes = dict.fromkeys(note for own in tally for note in own.game.notes)
        return Choices(treatments, (*notes, *said), tuple(self._paths))

    def _hold(self, numbers: int) -> None:
        self._held += numbers
        if self._held > MAX_NUMBERS:
            raise InputError(
                f"the treatments and groups take more than {MAX_NUMBERS:,} payoffs and counts. "
                "Use fewer of them, or a smaller game."
            )

    def _load(self, path: str) -> Game:
        if not os.path.isfile(path):
            raise InputError(
                f"there is no game file {quoted(path, 200)}. The column 'game' names files beside "
                "the data. To ignore it, use --game GAME --column game=."
            )
        game = load(os.path.join(".", path) if path == "-" else path)
        self._paths += [path, *game.sources]
        return game

    def _position(self, role: str) -> int | None:
        header, cells = self._columns.get(role, role), self._table.header.cells
        position = self._headers.find(header) if header else None
        if header and (cells.count(header) > 1 or (position is None and header in self._table)):
            raise self._table.header.error(f"two columns are named {quoted(header)}. Keep one.")
        if position is None and self._columns.get(role):
            raise InputError(f"there is no column {quoted(header)}. {suggestion(header, cells)}")
        return position

    def _texts(self, role: str) -> list[str]:
        position = self._position(role)
        return ["" if position is None else row.cells[position] for row in self._table.rows]

    def _labels(self, role: str, purpose: str) -> list[str]:
        """A column that sorts the rows, with each label as it is first spelled."""
        if self._position(role) is None:
            advice = suggestion(role, self._table.header.cells)
            raise InputError(f"there is no column {quoted(role)} for {purpose}. {advice}")
        spellings: dict[str, str] = {}
        texts = self._texts(role)
        if "" in texts:
            raise self._table.rows[texts.index("")].error(
                f"the column {quoted(role)} is empty, and {purpose} needs it in every row. "
                "Fill it in, or remove a row that is no choice, such as one of totals."
            )
        return [spellings.setdefault(fold(text), unguarded(text)) for text in texts]

    def _numbers(self, role: str, *, blanks: bool) -> dict[int, float]:
        """By the number of the row."""
        header = self._columns.get(role, role)
        rows, texts = self._table.rows, self._texts(role)
        kept = [k for k, text in enumerate(texts) if text or not blanks]
        numbers = parse_numbers(
            [texts[k] for k in kept],
            lambda k: (rows[kept[k]].line, header),
            prefers_point=self._table.delimiter == ",",
        )
        return dict(zip(kept, numbers.tolist(), strict=True))

    def _counts(self) -> list[float]:
        if self._position("count") is None:
            return [1.0] * len(self._files)
        for row, text in zip(self._table.rows, self._texts("count"), strict=True):
            if text.endswith("%"):
                raise row.error(
                    f"{quoted(text)} is a share, and an interval needs numbers of choices. "
                    "Multiply it by their total."
                )
        counts = [*self._numbers("count", blanks=False).values()]
        check_no_totals(self._table.rows, counts)
        return counts

    def _parameter_columns(self, names: list[str]) -> dict[str, dict[int, float]]:
        """Parameters such as `n` and `N` are told apart by case, if a game has both."""
        cells, finder = self._table.header.cells, Labels(names)
        return {
            name: self._numbers(name, blanks=True)
            for k, name in enumerate(names)
            if (position := self._position(name)) is not None
            and (name in self._columns or finder.find(cells[position]) == k)
        }

    def _setting(self, row: int) -> _Setting:
        file = self._files[row]
        game = self._games[file]
        values = {
            name: column[row]
            for name, column in self._values.items()
            if row in column and name in game.parameters
        }
        key = (file, *values.items())
        if key not in self._settings:
            treated = game.at(**values)
            if self._settings:  # The first may be as large as any game.
                self._hold(treated.terms.cells.size + treated.terms.successors.size)
            words = [f"{name} = {value:.10g}" for name, value in values.items()]
            name = ", ".join([file, *words] if file else words) or game.title or "the game"
            self._settings[key] = _Setting(name, treated, values)
        return self._settings[key]

    def _check_uncounted(self, tallies: dict[str, dict[_Setting, dict[str, Floats]]]) -> None:
        """Refuse a table of totals whose column of counts has another name."""
        if "count" in self._columns or self._position("count") is not None:
            return
        rows = [row for tally in tallies.values() for own in tally.values() for row in own.values()]
        if any(row.max() > 1 for row in rows):
            return
        likely = [name for name in self._ignored() if _LIKE_COUNTS.fullmatch(fold(name))]
        if all(row.sum() == 1 for row in rows):  # Perhaps a count is splitting the treatments.
            likely += [name for name in self._values if _LIKE_COUNTS.fullmatch(fold(name))]
        if all(row.all() for row in rows):  # Every action comes once, as in a table of totals.
            likely += self._ignored()
        if likely:
            raise InputError(
                f"there is no column 'count', but {quoted(likely[0])} looks like one. Use it with "
                f"--column count={likely[0]}, or count each row once with --column count=."
            )

    def _ignored(self) -> list[str]:
        """The headers of the columns that play no role."""
        used = {self._position(role) for role in (*ROLES, *self._values)}
        waived = {fold(role) for role, header in self._columns.items() if not header}
        cells = (cell for k, cell in enumerate(self._table.header.cells) if k not in used)
        return [cell for cell in cells if cell and fold(cell) not in waived]

    def _check_parameters(self, known: list[str]) -> None:
        """Refuse a column that could set a parameter, but might not be read as the user means."""
        for name in known:
            if name in ROLES and name not in self._columns and self._position(name) is not None:
                raise InputError(
                    f"the column {quoted(name)} has a role of its own, and the game has a "
                    "parameter of that name. Rename the parameter, or if the column does not set "
                    f"it, say so with --column {name}={name}."
                )
        for name, column in self._values.items():
            files = {self._files[k] for k in column}
            for k, file in enumerate(self._files):
                if k not in column and file in files and name in self._games[file].parameters:
                    raise self._table.rows[k].error(
                        f"{quoted(name)} is empty here, but given in other rows of this game. "
                        "Fill it in: a spreadsheet saves merged cells as empty."
                    )


def _given(game: Game | None) -> Game:
    if game is None:
        raise InputError(
            "no game is named for this row. Give one with --game, or a file in a column 'game'."
        )
    return game


def _check_names(option: str, names: Mapping[str, object], known: list[str]) -> None:
    for name in names:
        if name not in known:
            advice = suggestion(name, known) if known else "No game has parameters."
            raise InputError(f"{option}: {quoted(name)} means nothing here. {advice}")
