"""What moves amount to in a rewritten game: outcomes of the original game, and head counts."""

from collections.abc import Iterator, Sequence

import numpy as np

from pdgame.equilibrium.result import Equilibrium
from pdgame.game.player_models.outcomes import NEGLIGIBLE_AT_CAP, Outcomes
from pdgame.report.layout.numbers import brief
from pdgame.report.layout.page import Page
from pdgame.report.layout.view import Record

MOST_LISTED = 12
MOST_COLUMNS = 4  # Of players in one table, or of outcomes in a sweep.


def record(result: Equilibrium) -> Record:
    """The JSON fields, if the game has any."""
    game, profile = result.game, result.profile
    fields: Record = {}
    if outcomes := game.outcomes:
        fields["outcomes"] = {
            "players": outcomes.players,
            "actions": outcomes.actions,
            "probabilities": outcomes.distribution(list(profile)),
        }
    if counts := game.head_counts:
        fields["mean_counts"] = counts.means(list(profile))
        fields["at_cap"] = counts.at_cap(list(profile))
    return fields


def table(result: Equilibrium, page: Page) -> Iterator[str]:
    """The distribution over outcomes: all of a few, or else the likeliest."""
    if not (outcomes := result.game.outcomes):
        return
    chances = outcomes.distribution(list(result.profile)).ravel()
    shown = np.sort(np.argsort(-chances, kind="stable")[:MOST_LISTED])
    rows = [[*outcomes.players, "Probability"]]
    for place in shown:
        rows.append([*_labels(outcomes, place), f"{chances[place]:.4f}"])
    if rest := len(chances) - len(shown):
        blanks = [""] * (len(outcomes.players) - 1)
        rows.append([f"({rest:,} others)", *blanks, f"{np.delete(chances, shown).sum():.4f}"])
    if len(outcomes.players) > MOST_COLUMNS:
        rows = [[", ".join(filter(None, row[:-1])), row[-1]] for row in rows]
    yield from page.spaced(["The outcomes that these moves lead to"])
    yield from page.table(rows, labels=len(rows[0]) - 1)


def sweep_columns(results: Sequence[Equilibrium]) -> list[list[str]]:
    """Two headings and then a probability for each result, for the likeliest outcomes."""
    if not results or not (first := results[0].game.outcomes):
        return []
    pairs = ((result.game.outcomes or first, list(result.profile)) for result in results)
    chances = np.array([outcomes.distribution(profile).ravel() for outcomes, profile in pairs])
    columns = []
    for place in np.sort(np.argsort(-chances.max(axis=0), kind="stable")[:MOST_COLUMNS]):
        labels = ",".join(_labels(first, place))
        columns.append(["Outcome", labels, *(f"{chance:.4f}" for chance in chances[:, place])])
    return columns


def _labels(outcomes: Outcomes, place: int) -> list[str]:
    actions = zip(outcomes.actions, np.unravel_index(place, outcomes.shape), strict=True)
    return [labels[int(k)] for labels, k in actions]


def cap_warnings(result: Equilibrium) -> Iterator[str]:
    """A sentence if a cap on a head count shapes play."""
    if not (counts := result.game.head_counts):
        return
    chance, player, kind = max(
        (chance, player, kind)
        for player, kinds in counts.at_cap(list(result.profile)).items()
        for kind, chance in kinds.items()
    )
    if chance > NEGLIGIBLE_AT_CAP:
        yield (
            f"The cap on {kind} shapes play: {player} is at it with probability "
            f"{brief(chance, 2)}. Unless the cap is real, raise it and see if the means settle."
        )
