"""The CSV of an experiment's choices."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import listed, located, quoted, suggestion
from pdgame.estimation.choices import Choices, Treatment
from pdgame.formats.data.columns import (
    Membership,
    counts_header,
    hidden_counts,
    is_even,
    is_kind,
    is_like_counts,
)
from pdgame.formats.data.play import MAX_WEIGHT, Labels
from pdgame.formats.games.files import load
from pdgame.formats.text.cells import parse_numbers
from pdgame.formats.text.files import FilePath, read_text, source_name
from pdgame.formats.text.labels import fold, unguarded
from pdgame.formats.text.table import Row, Table, check_no_totals, find_table, parse_table
from pdgame.game.game import Game
from pdgame.game.symmetry import symmetry_of

ROLES = ("action", "count", "player", "game", "group", "session", "subject")
MAX_TREATMENTS = 20_000
MAX_NUMBERS = 50_000_000  # The payoffs of all treatments, and a count for each group and action.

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
    """The choices in a file. `game` serves the rows that name no game file.

    It may also map names or paths to games, each of which the column `game` must then name.
    `columns` gives the header that plays each role, or "" to ignore the one of that name.
    `parameters` override those of each game that has them.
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
    """The choices for each value in the column `by`, in order of first appearance."""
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
        folder = os.path.dirname(os.fspath(source))
        return _Reader(table, columns, folder, game, named, parameters or {}).samples(by)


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
    counts, first = np.array([float(word) for word in text.split(",")]), game.payoffs.first
    if len(counts) == first[1] and symmetry_of(game):
        return Choices.of(game, [counts])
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
                owner = "the game" if game.payoffs.is_pooled else quoted(game.players[player])
                advice = suggestion(label, game.actions[player])
                raise InputError(f"{owner} has no action {quoted(label)}. {advice}")
            self._places[name, label] = int(game.payoffs.first[player]) + action
        return self._places[name, label]

    def _player(self, name: str) -> int:
        players = self.game.players
        if self.game.payoffs.is_pooled or (len(players) == 1 and not name):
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
        named: Mapping[str, Game],
        overrides: Mapping[str, ArrayLike],
    ) -> None:
        if not table.rows:
            raise InputError("there are no choices under the header.")
        self._table, self._columns, self._headers = table, columns, Labels(table.header.cells)
        self._stated = columns
        self._paths: list[str] = []
        self._files = self._texts("game")
        self._games: dict[str, Game] = {}
        matches = _matches(list(dict.fromkeys(self._files)), named)
        for row, name in zip(table.rows, self._files, strict=True):
            if name not in self._games:
                with located(f"line {row.line}"):
                    found = matches.get(name) or (
                        self._load(os.path.join(folder, name)) if name else _given(game)
                    )
                own = {key: value for key, value in overrides.items() if key in found.parameters}
                self._games[name] = found.at(**own)
        known = list(dict.fromkeys(key for own in self._games.values() for key in own.parameters))
        _check_names("--set", overrides, known)
        _check_names("--column", columns, [*ROLES, *known])
        self._values = self._parameter_columns([key for key in known if key not in ROLES])
        self._adopt_usual_headers()
        self._check_parameters(known)
        if clash := [key for key in overrides if key in self._values]:
            raise InputError(
                f"{quoted(clash[0])} is given by a column and by --set. Leave out --set, or "
                f"ignore the column with --column {clash[0]}=."
            )
        players = zip(self._files, self._texts("player"), strict=True)
        self._with_roles = {file for file, player in players if player}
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
        players, actions, counts = self._texts("player"), self._texts("action"), self._counts()
        groups, said = self._groups(keys, counts)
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
                    self._hold(setting.game.payoffs.size)
                    own[groups[k]] = np.zeros(setting.game.payoffs.size)
                own[groups[k]][place] += counts[k]
        if not tallies:
            raise InputError("every count is 0, so there is nothing to fit.")
        self._check_uncounted(by)
        notes = []
        if ignored := [name for name in self._ignored() if fold(name) != fold(by or "")]:
            notes.append(
                f"Not used from the data: {listed(ignored)}. --column gives a column a role, as in "
                "group=session, or makes it a parameter's."
            )
        return {key: self._choices(tally, [*said[key], *notes]) for key, tally in tallies.items()}

    def _adopt_usual_headers(self) -> None:
        """Give the roles that no column has by name to columns with a usual header for them."""
        found: dict[str, str | None] = {"count": counts_header(self._ignored())}
        if self._columns.get("group") != "":
            spare = self._spare()
            filled = sorted((n for n in spare if any(spare[n])), key=lambda n: not all(spare[n]))
            for role in ("session", "group", "subject"):
                found[role] = next((name for name in filled if is_kind(name, role)), None)
            players = set(self._texts("player"))
            crowds = [own.payoffs.is_pooled for own in self._games.values()]
            if all(crowds) and len(players) > max(crowds) and "" not in players:
                found["subject"] = found["subject"] or self._columns.get("player", "player")
        for role, header in found.items():
            if header and role not in self._columns and self._position(role) is None:
                self._columns = {**self._columns, role: header}

    def _groups(
        self, keys: list[str], counts: list[float]
    ) -> tuple[list[str], dict[str, list[str]]]:
        """Each row's independent group, or "", and for each sample how those were found."""
        groups, said = [""] * len(keys), {key: list[str]() for key in keys}
        if self._columns.get("group") == "":
            return groups, said
        session, group, subject = (
            self._labels(role, "a bootstrap") if self._is_given(role) else []
            for role in ("session", "group", "subject")
        )
        if self._position("group") in (self._position("session"), self._position("subject")):
            subject = [] if group else subject  # The user has chosen the unit.
        elif is_kind(self._stated.get("group", ""), "subject"):
            subject = []
        period = next((own for name, own in self._spare().items() if is_kind(name, "period")), [])
        samples: dict[str, list[int]] = {}
        for k, key in enumerate(keys):
            if counts[k]:
                samples.setdefault(key, []).append(k)
        for key, rows in samples.items():
            own = ([c[k] for k in rows] if c else [] for c in (session, group, subject, period))
            units, sentence = Membership(*own).units([counts[k] for k in rows])
            said[key] = [sentence] if sentence else []
            for k, unit in zip(rows, units, strict=False):
                groups[k] = unit
        return groups, said

    def _is_given(self, role: str) -> bool:
        """An empty column of sessions or subjects is as good as none."""
        is_needed = role == "group" or role in self._stated
        return self._position(role) is not None and (is_needed or any(self._texts(role)))

    def _choices(self, tally: dict[_Setting, dict[str, Floats]], said: list[str]) -> Choices:
        treatments = tuple(
            Treatment(
                own.name,
                own.game,
                np.array([*rows.values()]),
                tuple(filter(None, rows)),
                own.values,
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
                "the data, or those of --game. To ignore it, use --game GAME --column game=."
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
                "Fill it in, as a spreadsheet saves merged cells as empty, or remove a row that is "
                "no choice, such as one of totals."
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
            if file not in self._with_roles and (symmetry := symmetry_of(treated)):
                treated = symmetry.game
            if self._settings:  # The first may be as large as any game.
                self._hold(treated.payoffs.numbers.size * (1 if treated.payoffs.is_tabular else 2))
            words = [f"{name} = {value:.10g}" for name, value in values.items()]
            name = ", ".join([file, *words] if file else words) or game.title or "the game"
            self._settings[key] = _Setting(name, treated, values)
        return self._settings[key]

    def _check_uncounted(self, by: str | None) -> None:
        """Refuse a table of totals whose column of counts has another name."""
        if "count" in self._columns or self._position("count") is not None:
            return
        actions, spare = self._texts("action"), self._spare()
        spare = {name: cells for name, cells in spare.items() if fold(name) != fold(by or "")}
        roles = {name: self._texts(name) for name in ("player", "game", *self._values)}
        if by is not None:
            roles[f"by {by}"] = self._texts(by)
        for role in ("session", "group", "subject"):
            if self._position(role) is not None:
                spare[role] = self._texts(role)
        likely = hidden_counts(actions, [*roles.values()], spare)
        for name in filter(is_like_counts, self._values):  # A count may be splitting treatments.
            rest = [cells for other, cells in roles.items() if other != name]
            is_split = len(set(zip(*roles.values(), strict=True))) == len(actions)
            if is_split or (is_even(actions, rest) and not is_even(actions, [*roles.values()])):
                likely = likely or name
        if likely is not None:
            raise InputError(
                f"there is no column 'count', but {quoted(likely)} looks like one. Use it with "
                f"--column count={likely}, or count each row once with --column count=."
            )

    def _spare(self) -> dict[str, list[str]]:
        """The columns that play no role."""
        used = {self._position(role) for role in (*ROLES, *self._values)}
        waived = {fold(role) for role, header in self._columns.items() if not header}
        return {
            name: [row.cells[k] for row in self._table.rows]
            for k, name in enumerate(self._table.header.cells)
            if k not in used and fold(name) not in waived
        }

    def _ignored(self) -> list[str]:
        return [name for name in self._spare() if name]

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


def _matches(names: list[str], games: Mapping[str, Game]) -> dict[str, Game]:
    """The given game that each name means: by its path, else its file's name, stem or title."""
    aliases = {}
    for path, game in games.items():
        file = os.path.basename(path)
        aliases[path] = set(map(fold, (file, os.path.splitext(file)[0], game.title)))
    paths = {}
    for name in filter(None, names):
        found = [name] if name in games else [p for p in games if fold(name) in aliases[p]]
        found = found or [p for p in games if f"/{p}".endswith(f"/{name}")]
        if len(found) > 1:
            raise InputError(f"the game {quoted(name)} could be {listed(found)}. Rename one.")
        if found:
            paths[name] = found[0]
    if "" in names and len(games) > 1:
        raise InputError(
            f"there are {len(games)} games, so each row must name its own. Add a column 'game' "
            "with the names of their files, or give one --game."
        )
    if "" not in names and (unused := [path for path in games if path not in paths.values()]):
        raise InputError(
            f"no row is for {quoted(unused[0], 200)}: the column 'game' names {listed(names)}. "
            "Leave out that --game, or ignore the column with --column game=."
        )
    return {name: games[path] for name, path in paths.items()}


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
