"""Samples like the data, and the interval that their estimates give.

The plain percentile interval is too narrow with few groups, for two reasons. Drawing n of n groups
understates the variance by (n − 1)/n, so n − 1 are drawn and weighted up. And the variance is
itself estimated, so the percentiles are those at which a normal spread reaches Student's t.
"""

import math
from typing import Literal

import numpy as np
from scipy.special import ndtr, stdtrit

from pdgame.arrays import Floats
from pdgame.estimation.choices import Choices
from pdgame.estimation.result import LEVEL, Interval


class Resampler:
    """Draws groups where any can be exchanged, and otherwise single choices."""

    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        numbers = {label: k for k, label in enumerate(choices.groups)}
        self._rows = [[numbers[label] for label in own.groups] for own in choices.treatments]
        played: list[list[int]] = [[] for _ in numbers]
        for treatment, rows in enumerate(self._rows):
            for group in rows:
                played[group].append(treatment)
        strata: dict[tuple[int, ...], list[int]] = {}
        for group, treatments in enumerate(played):
            strata.setdefault(tuple(treatments), []).append(group)
        self._strata = [members for members in strata.values() if len(members) > 1]
        self.alone = len(strata) - len(self._strata)  # Groups that no other can stand in for.
        self.degrees = len(numbers) - len(strata)
        self.over: Literal["groups", "choices"] = "groups" if self.degrees else "choices"

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """A row of counts for each sample."""
        choices = self._choices
        if self.over == "choices":
            players = np.split(choices.counts, choices.first[1:-1])
            return np.hstack([_redraw(own, count, rng) for own in players])
        weights = np.ones((count, len(choices.groups)))
        for members in self._strata:
            n = len(members)
            weights[:, members] = rng.multinomial(n - 1, np.full(n, 1 / n), count) * n / (n - 1)
        pairs = zip(self._rows, choices.treatments, strict=True)
        return np.hstack([weights[:, rows] @ own.counts for rows, own in pairs])

    def interval(self, values: Floats) -> Interval:
        """From one estimate's values in the samples."""
        tail = (1 - LEVEL) / 2
        if self.over == "groups":
            tail = ndtr(stdtrit(self.degrees, tail))
        rank, ordered = max(math.floor(tail * (len(values) + 1)), 1), np.sort(values)
        return float(ordered[rank - 1]), float(ordered[-rank])


def _redraw(counts: Floats, samples: int, rng: np.random.Generator) -> Floats:
    total = counts.sum()
    if not total:
        return np.zeros((samples, len(counts)))
    whole = min(max(round(total), 1), 10**15)
    return np.asarray(rng.multinomial(whole, counts / total, samples) * (total / whole))
