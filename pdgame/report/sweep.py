"""The outcomes of a sweep, written as they finish."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pdgame.batch import Outcome
from pdgame.equilibrium.solve import Beta
from pdgame.errors import InputError, PdgameError
from pdgame.game.game import Game
from pdgame.report import play
from pdgame.report.numbers import brief, payoff_column, payoff_scales
from pdgame.report.page import Page
from pdgame.report.records import equilibrium_record
from pdgame.report.rows import Layout, action_names, status
from pdgame.report.text import shorten
from pdgame.report.view import Record, Row

HEADING_WIDTH = 16


@dataclass(frozen=True, slots=True)
class SweepView:
    """The result of `sweep`. `fail` and `remark` hear of games that do not fit the CSV header."""

    outcomes: Iterator[Outcome]
    long: bool
    fail: Callable[[PdgameError], None]
    remark: Callable[[str], None]

    def json(self) -> Iterator[Record]:
        for outcome in self.outcomes:
            for beta, result in outcome.points():
                if result:
                    yield {**equilibrium_record(result), "file": outcome.job.source}
                else:
                    yield {
                        "game": outcome.game.title if outcome.game else None,
                        "parameters": outcome.job.parameters,
                        "beta": beta,
                        "status": status(outcome, result),
                        "error": str(outcome.error),
                        "file": outcome.job.source,
                    }

    def csv(self) -> Iterator[Row]:
        waiting = []  # The header needs a game, so the rows of unreadable files wait for one.
        for outcome in self.outcomes:
            waiting.append(outcome)
            if outcome.game:
                break
        first = waiting[-1]
        layout = Layout.of(first, long=self.long)
        yield layout.header()
        names, remarked = set(layout.actions), False
        for outcome in itertools.chain(waiting, self.outcomes):
            game = None if self.long else outcome.game
            if game and first.game and set(action_names(game)) != names:
                if game.sizes.tolist() != first.game.sizes.tolist():
                    outcome = self._misfit(outcome, first)
                elif not remarked:
                    remarked = True
                    self.remark(
                        f"{outcome.job.name} has other labels than {first.job.name}, which names "
                        "the columns. They are filled by position; --long keeps every label."
                    )
            yield from layout.rows(outcome)

    def table(self, page: Page) -> Iterator[str]:
        groups = itertools.groupby(self.outcomes, lambda o: (o.job.source, action_names(o.game)))
        for index, ((source, _), group) in enumerate(groups):
            outcomes = list(group)
            if index:
                yield ""
            if game := outcomes[0].game:
                yield from play.heading(game, source, page, omit=outcomes[0].job.parameters)
                yield ""
                yield from _table(game, outcomes, page)
            else:
                yield from page.paragraph(f"Not solved: {outcomes[0].error}")

    def _misfit(self, outcome: Outcome, first: Outcome) -> Outcome:
        error = InputError(
            f"{outcome.job.name}: its shape is not that of {first.job.name}, so it does not fit "
            "the columns. Use --long or --format json for games of different shapes."
        )
        self.fail(error)
        return Outcome(outcome.job, outcome.game, error=error)


def _table(game: Game, outcomes: list[Outcome], page: Page) -> Iterator[str]:
    points = [(outcome, *point) for outcome in outcomes for point in outcome.points()]
    results = [result for _, _, result in points if result]
    lines = play.action_lines(game, [result.profile for result in results]) if results else []
    keys = [*outcomes[0].job.parameters, "β"]
    players = [shorten(page.show(game.players[line.player]), HEADING_WIDTH) for line in lines]
    actions = [shorten(page.show(line.label), HEADING_WIDTH) for line in lines]
    rows = [[*[""] * len(keys), *players, "Largest"], [*keys, *actions, "regret"]]
    shown = min(len(game.players), play.MAX_PLAYERS)
    scales = np.full(len(results), payoff_scales(game, shown).min())
    regrets = iter(payoff_column((result.max_regret for result in results), scales))
    for outcome, beta, result in points:
        row = [*(brief(value, 6) for value in outcome.job.parameters.values()), _beta_cell(beta)]
        if result:
            row += [*(line.text(result.profile, 4) for line in lines), next(regrets)]
        else:
            row += [*[""] * len(lines), status(outcome, result).replace("_", " ")]
        rows.append(row)
    yield from page.table(rows, labels=len(keys), headings=2, squeeze=False)
    yield from play.players_left_out(game, page)


def _beta_cell(beta: Beta | None) -> str:
    if isinstance(beta, Mapping):
        return shorten(",".join(f"{name}={brief(value)}" for name, value in beta.items()), 32)
    return "Nash" if beta is None else brief(beta, 6)
