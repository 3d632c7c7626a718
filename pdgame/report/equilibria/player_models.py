"""What other models of a player add to the tables and the JSON of an equilibrium."""

import math
from collections.abc import Iterator, Sequence

from pdgame.equilibrium.result import Equilibrium
from pdgame.report.equilibria import outcomes
from pdgame.report.equilibria.behaviour import in_words, some
from pdgame.report.equilibria.model_quantities import (
    Quantity,
    count_quantities,
    response_quantities,
)
from pdgame.report.equilibria.play import MAX_PLAYERS
from pdgame.report.layout.numbers import brief
from pdgame.report.layout.page import Page
from pdgame.report.layout.view import Record

_TABLES = (  # The heading of the subject, and those of the kinds of figure.
    ("", {"beta": "Own β", "effort": "Effort (nats)"}),
    ("Objective", {"weight": "Weight", "multiplier": "Multiplier", "mean": "Mean"}),
    ("Target", {"price": "μ that meets it"}),
    ("Type", {"count": "Mean count", "at_cap": "P(at the cap)"}),
)
_SHORT = {"beta": "own β", "count": "mean", "price": "μ"}


def record(result: Equilibrium) -> Record:
    """The JSON fields that this game's models add."""
    game, fields = result.game, outcomes.record(result)
    if not game.models:
        return fields
    models: dict[str, Record] = {name: {"model": text} for name, text in in_words(game).items()}
    several: dict[tuple[str, str], dict[str, float]] = {}
    for kind, player, subject, value in response_quantities(game, result):
        if subject:
            several.setdefault((player, kind), {})[subject] = value
            models[player][f"{kind}s"] = several[player, kind]
        else:
            models[player][kind] = value
    return {"models": models, "stationary": _stationary(result), **fields}


def tables(result: Equilibrium, page: Page) -> Iterator[str]:
    """Tables and sentences, each after an empty line."""
    figures = _figures(result)
    for subject, headings in _TABLES:
        cells: dict[tuple[str, str], dict[str, str]] = {}
        for figure in figures:
            if figure.kind in headings:
                cells.setdefault(figure[1:3], {})[figure.kind] = _text(figure)
        if not cells:
            continue
        kinds = [kind for kind in headings if any(kind in own for own in cells.values())]
        labels = 2 if subject else 1
        rows = [[*key[:labels], *(own.get(k, "") for k in kinds)] for key, own in cells.items()]
        head = [*["Player", subject][:labels], *(headings[kind] for kind in kinds)]
        yield ""
        yield from page.table([head, *rows[: 2 * MAX_PLAYERS]], labels=labels)
        if len(rows) > 2 * MAX_PLAYERS:
            yield from page.paragraph(f"JSON has all {len(rows):,} rows of this table.")
    yield from outcomes.table(result, page)
    yield from page.spaced(explanations([result]))


def sweep_columns(results: Sequence[Equilibrium]) -> list[list[str]]:
    """Two headings and then a figure for each result, for each column."""
    columns: dict[tuple[str, str], list[str]] = {}
    for row, result in enumerate(results):
        for figure in _figures(result):
            if figure.kind != "at_cap":
                name = f"{_SHORT.get(figure.kind, figure.kind)} {figure.subject}".strip()
                columns.setdefault((figure.player, name), [""] * len(results))[row] = _text(figure)
    return [[*key, *cells] for key, cells in columns.items()] + outcomes.sweep_columns(results)


def explanations(results: Sequence[Equilibrium]) -> Iterator[str]:
    """How to read the figures of these results."""
    modelled = [result for result in results if result.game.models]
    figures = (figure for result in modelled for figure in response_quantities(result.game, result))
    betas = [figure.value for figure in figures if figure.kind == "beta"]
    if math.inf in betas:
        yield "A β of inf means that the player can afford a best response."
    if any(map(math.isnan, betas)):
        yield (
            "A β of n/a is undefined: the player's actions are all worth the same, so it makes "
            "no effort and keeps to its prior."
        )
    if modelled:
        yield (
            "Payoffs and regrets are in plain payoffs, before any risk, cost or other aim. A "
            "player may give some up on purpose, so its regret need not vanish at any β."
        )


def warnings(result: Equilibrium) -> Iterator[str]:
    """Where a model makes this equilibrium doubtful."""
    if names := _stationary(result):
        yield (
            f"The play of {some(names)} is only stationary: no small change does better by its "
            "model, but a large one would. So this is not a full equilibrium."
        )
    yield from outcomes.cap_warnings(result)


def _figures(result: Equilibrium) -> list[Quantity]:
    return [*response_quantities(result.game, result), *count_quantities(result.game, result)]


def _stationary(result: Equilibrium) -> list[str]:
    return [result.game.players[i] for i in result.modelled.stationary] if result.modelled else []


def _text(figure: Quantity) -> str:
    is_small = figure.kind in ("at_cap", "effort", "weight")
    return f"{figure.value:z.4f}" if is_small else brief(figure.value)
