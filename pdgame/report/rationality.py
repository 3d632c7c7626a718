"""How rational observed or stated play is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pdgame.equilibrium.rationality import Report
from pdgame.report import play
from pdgame.report.page import Page
from pdgame.report.records import MEASURES, player_records
from pdgame.report.view import Record, Row


@dataclass(frozen=True, slots=True)
class RationalityView:
    """The result of `rationality`."""

    source: str
    report: Report

    def json(self) -> Record:
        return {
            "game": self.report.game.title,
            "parameters": self.report.game.parameters,
            "max_regret": self.report.max_regret,
            "players": player_records(self.report),
        }

    def csv(self) -> Iterator[Row]:
        yield ["player", *MEASURES]
        measures = [getattr(self.report, measure) for measure in MEASURES]
        yield from zip(self.report.game.players, *measures, strict=True)

    def table(self, page: Page) -> Iterator[str]:
        yield from play.heading(self.report.game, self.source, page)
        yield ""
        yield from play.action_table(self.report, page)
        yield ""
        yield from play.player_table(self.report, page, extra=("best_response", "divergence"))
        yield ""
        yield from page.paragraph(" ".join(self._legend()))

    def _legend(self) -> Iterator[str]:
        values = self.report.rationality[: play.MAX_PLAYERS]
        yield "Rationality is the β that best explains a player's choices, given the others'."
        if math.inf in values:
            yield "It is inf for a player who only plays best responses."
        if (values < 0).any():
            yield "It is negative for one who does worse than choosing at random."
        if any(map(math.isnan, values)):
            yield "It is n/a when all of a player's actions pay the same."
        yield "P(best) is the probability of a best response. KL left is what β does not explain."
