"""Simulated choices, in the form that `fit` reads."""

from collections.abc import Iterator
from dataclasses import dataclass

from pdgame.estimation.choices import Choices
from pdgame.game.profile import Profile
from pdgame.report.layout.page import Page
from pdgame.report.layout.view import Record


@dataclass(frozen=True, slots=True)
class ChoicesView:
    """The result of `simulate`."""

    choices: Choices
    seed: int

    def json(self) -> Record:
        header, *rows = self.csv()
        return {"seed": self.seed, "choices": [dict(zip(header, row, strict=True)) for row in rows]}

    def csv(self) -> Iterator[list[str | float]]:
        first = self.choices.treatments[0]
        groups, players = bool(first.groups), not first.game.payoffs.is_pooled
        yield [*first.settings, *["group"] * groups, *["player"] * players, "action", "count"]
        for own in self.choices.treatments:
            game = own.game
            values = [int(value) if value % 1 == 0 else value for value in own.settings.values()]
            for group, counts in zip(own.groups or [""], own.counts, strict=True):
                parts = Profile(counts, game.payoffs.first)
                for name, labels, part in zip(game.players, game.actions, parts, strict=True):
                    for label, count in zip(labels, part.tolist(), strict=True):
                        yield [*values, *[group] * groups, *[name] * players, label, int(count)]

    def table(self, page: Page) -> Iterator[str]:
        rows = [list(map(str, row)) for row in self.csv()]
        return page.table(rows, labels=len(rows[0]) - 1)
