"""The players and actions that the labels in a file mean."""

import re
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from pdgame.core.errors import InputError
from pdgame.core.messages import quoted, suggestion
from pdgame.formats.text.labels import fold
from pdgame.formats.text.numbers import parse_number
from pdgame.game.game import Game


class Labels:
    """Finds a label as it may come back from a spreadsheet, unless two would then be the same."""

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._exact = {label: k for k, label in enumerate(labels)}

    def find(self, text: str) -> int | None:
        if text not in self._exact and re.match(r"'[-=+@]", text):
            text = text[1:]  # The apostrophe stops a spreadsheet from running it as a formula.
        if text in self._exact:
            return self._exact[text]
        for key, positions in self._loose:
            if (position := positions.get(key(text))) is not None:
                return position
        return None

    @cached_property
    def _loose(self) -> list[tuple[Callable[[str], Hashable], dict[Hashable, int | None]]]:
        keys: list[Callable[[str], Hashable]] = [str.strip, fold, as_number]
        indexes = []
        for key in keys:
            positions: dict[Hashable, int | None] = {None: None}
            for k, name in enumerate(map(key, self._labels)):
                positions[name] = None if name in positions else k
            indexes.append((key, positions))
        return indexes


def as_number(text: str) -> float | None:
    """With a decimal point or comma. None if the comma might mark thousands."""
    ambiguous = re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text)
    return None if ambiguous else parse_number(text.replace(",", "."))


class GameLabels:
    """Finds a game's players and actions."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._players = Labels(game.players)
        self._labels_by_id: dict[int, tuple[Sequence[str], Labels]] = {}

    def player(self, name: str) -> int:
        player = 0 if self.game.payoffs.is_pooled else self._players.find(name)
        if player is None:
            advice = suggestion(name, self.game.players)
            raise InputError(f"the game has no player {quoted(name)}. {advice}")
        return player

    def action(self, player: int, label: str) -> int | None:
        labels = self.game.actions[player]
        if id(labels) not in self._labels_by_id:  # Players mostly share one object.
            self._labels_by_id[id(labels)] = labels, Labels(labels)
        return self._labels_by_id[id(labels)][1].find(label)

    def place(self, player: int, label: str, owner: str = "") -> int:
        """The action's position among those of all players. An error blames the `owner`."""
        if (action := self.action(player, label)) is None:
            advice = suggestion(label, self.game.actions[player])
            owner = owner or quoted(self.game.players[player])
            raise InputError(f"{owner} has no action {quoted(label)}. {advice}")
        return int(self.game.payoffs.first[player]) + action
