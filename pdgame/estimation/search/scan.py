"""The search over one common β, in which each treatment takes whichever of its arcs fits best.

Play is tabulated once, on the knots of all the arcs. The table finds every peak, and serves every
draw of a bootstrap. Estimates and their limits are then polished on exact equilibria.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, OutOfTimeError
from pdgame.estimation.predictors.branch_segments import Arc
from pdgame.estimation.result import Curve, Interval, Status
from pdgame.estimation.score import CRITICAL_DROP, Score

TIE = 1e-9  # Scores closer than this share of their unit are equal.

_MOST_BETAS = 3000
_MOST_CELLS = 20_000_000  # In the table.
_PEAKS = 3  # That are polished.


class Peak(NamedTuple):
    """The best point of a scan."""

    beta: float  # Finite, whatever the status.
    status: Status
    y: Floats
    score: float
    arcs: tuple[Arc, ...]  # One for each treatment.

    @property
    def is_principal(self) -> bool:
        return all(arc.kind != "other" for arc in self.arcs)


class _Tabulated(NamedTuple):
    arc: Arc
    rows: slice  # The βs that it covers.
    y: Floats


class Scan:
    """`arcs[t]` are the arcs of the treatment whose actions are `parts[t]`."""

    def __init__(self, arcs: Sequence[Sequence[Arc]], parts: Sequence[slice], score: Score) -> None:
        self._parts, self._score = parts, score
        self.betas = _grid(arcs, parts)
        self._tables = [[self._tabulate(arc) for arc in own] for own in arcs]
        self.has_others = any(arc.kind == "other" for own in arcs for arc in own)

    def best(self, *, others: bool) -> Peak:
        """The highest peak, on the principal branches unless `others` do better."""
        peak = self._highest(others=False)
        if others and self.has_others:
            rival = self._highest(others=True)
            if not rival.is_principal and rival.score > peak.score + TIE * self._score.unit:
                return rival
        return peak

    def interval(self, peak: Peak) -> tuple[Interval, bool]:
        """The range of the βs that a likelihood-ratio test accepts, and whether it has gaps."""
        floor = peak.score - CRITICAL_DROP
        rows = np.flatnonzero(self._envelope(self._score, others=True) >= floor)
        accepted = np.append(self.betas[rows], peak.beta)

        @cache
        def excess(beta: float) -> float:
            arcs = self._choose(beta, others=True)
            try:
                return self._score(_exact(arcs, beta)) - floor
            except OutOfTimeError:
                raise
            except ConvergenceError:  # At the very tip of a fold.
                return self._score(_near(arcs, beta)) - floor

        def limit(inner: float, outward: Floats, otherwise: float) -> float:
            if len(outward) and inner != peak.beta and excess(inner) < 0:
                return float(brentq(excess, inner, peak.beta, xtol=1e-8 * max(inner, peak.beta)))
            for outer in outward.tolist():
                if excess(outer) < 0:
                    return float(brentq(excess, inner, outer, xtol=1e-8 * max(inner, outer)))
                inner = outer
            return otherwise

        low, high = float(accepted.min()), float(accepted.max())
        below, above = self.betas[self.betas < low][::-1], self.betas[self.betas > high]
        has_gaps = bool((np.diff(rows) > 1).any())
        return (limit(low, below, 0.0), limit(high, above, math.inf)), has_gaps

    def estimates(self, samples: Score) -> Floats:
        """The best β for each of many samples: the top of a parabola through the table."""
        heights = self._envelope(samples, others=True)
        each, top = np.arange(len(heights)), heights.argmax(axis=1)
        middle = np.clip(top, 1, len(self.betas) - 2)
        a, b, c = (self.betas[middle + k] for k in (-1, 0, 1))
        at_a, at_b, at_c = (heights[each, middle + k] for k in (-1, 0, 1))
        with np.errstate(all="ignore"):
            rise, fall = (at_b - at_a) / (b - a), (at_b - at_c) / (c - b)
            vertex = (a + b + (c - a) * rise / (rise + fall)) / 2
            betas = np.where(rise + fall > 0, np.clip(vertex, a, c), self.betas[top])
        endless = heights[:, -1] >= heights[each, top] - TIE * samples.unit
        return np.where(endless, math.inf, betas)

    def curves(self) -> Iterator[Curve]:
        """The log-likelihood against β."""
        score = Score(self._score.counts, self._score.first)
        if len(self._tables) == 1:
            for arc, rows, y in self._tables[0]:
                if len(y) > 1:
                    yield Curve(self.betas[rows], score.table(y, slice(None)), arc.kind != "other")
            return
        principal, best = (self._envelope(score, others=others) for others in (False, True))
        yield Curve(self.betas, principal, True)
        if (best > principal).any():
            yield Curve(self.betas, best, False)

    def _tabulate(self, arc: Arc) -> _Tabulated:
        start = np.searchsorted(self.betas, arc.knots[0])
        rows = slice(start, np.searchsorted(self.betas, arc.highest, side="right"))
        return _Tabulated(arc, rows, arc.near(self.betas[rows]))

    def _envelope(self, score: Score, *, others: bool) -> Floats:
        total = np.zeros((*score.counts.shape[:-1], len(self.betas)))
        for tables, part in zip(self._tables, self._parts, strict=True):
            best = np.full_like(total, -np.inf)
            for arc, rows, y in tables:
                if others or arc.kind != "other":
                    np.maximum(best[..., rows], score.table(y, part), out=best[..., rows])
            total += best
        return total

    def _choose(self, beta: float, *, others: bool) -> tuple[Arc, ...]:
        def merit(arc: Arc, part: slice) -> float:
            handicap = TIE * self._score.unit * (arc.kind != "principal")
            return float(self._score.table(arc.near(np.array([beta])), part)[0]) - handicap

        chosen = []
        for tables, part in zip(self._tables, self._parts, strict=True):
            arcs = [arc for arc, _, _ in tables if arc.knots[0] <= beta <= arc.highest]
            arcs = [arc for arc in arcs if others or arc.kind != "other"]
            chosen.append(max(arcs, key=lambda arc: merit(arc, part)) if arcs[1:] else arcs[0])
        return tuple(chosen)

    def _highest(self, *, others: bool) -> Peak:
        score, last = self._score, float(self.betas[-1])
        heights = self._envelope(score, others=others)
        padded = np.pad(heights, 1, constant_values=-np.inf)
        is_top = (heights > padded[:-2]) & (heights >= padded[2:])
        rows = np.flatnonzero(is_top & (heights > heights.max() - 1e-3 * score.unit))
        peaks = [self._polish(row, others) for row in rows[np.argsort(-heights[rows])][:_PEAKS]]
        # The ends come first and last, and win a tie.
        ends = self._end(0.0, "zero", others), self._end(last, "infinite", others)
        best = max([*ends, *filter(None, peaks)], key=lambda peak: peak.score)
        if ends[0].score >= best.score - 1e-4 * TIE * score.unit:
            best = ends[0]
        elif ends[1].score >= best.score - 10 * TIE * score.unit:
            best = ends[1]
        return best._replace(status="not_identified") if self._is_flat(best.arcs) else best

    def _end(self, beta: float, status: Status, others: bool) -> Peak:
        arcs = self._choose(beta, others=others)
        y = _near(arcs, beta)
        return Peak(beta, status, y, self._score(y), arcs)

    def _polish(self, row: int, others: bool) -> Peak | None:
        """None where there is no exact equilibrium to stand on."""
        if row == len(self.betas) - 1:
            return None
        beta, score = float(self.betas[row]), self._score
        arcs = self._choose(beta, others=others)
        low = max(min(self.betas[max(row - 1, 0)], 0.97 * beta), *(arc.knots[0] for arc in arcs))
        high = min(max(self.betas[row + 1], 1.03 * beta), *(arc.highest for arc in arcs))
        found: list[Peak] = []

        def loss(beta: float) -> float:
            try:
                y = _exact(arcs, beta)
            except ConvergenceError:
                return score.unit - score(_near(arcs, beta))
            found.append(Peak(float(beta), "estimated", y, score(y), arcs))
            return -found[-1].score

        minimize_scalar(loss, bounds=(low, high), options={"xatol": 1e-7 * high})
        return max(found, key=lambda peak: peak.score, default=None)

    def _is_flat(self, arcs: Sequence[Arc]) -> bool:
        return all(
            np.ptp(np.exp(arc.near(arc.knots)), axis=0)[self._score.totals[part] > 0].max() < 1e-7
            for arc, part in zip(arcs, self._parts, strict=True)
        )


def _grid(arcs: Sequence[Sequence[Arc]], parts: Sequence[slice]) -> Floats:
    """The knots, thinned if they are many, with both ends of each arc and a β past them all."""
    every = [arc for own in arcs for arc in own]
    knots = np.unique(np.concatenate([arc.knots for arc in every]))
    most = np.clip(_MOST_CELLS // parts[-1].stop, 50, _MOST_BETAS)
    ends = [arc.knots[k] for arc in every for k in (0, -1)]
    knots = knots[:: math.ceil(len(knots) / most)]
    knots = knots[np.diff(knots, append=np.inf) > 1e-6 * knots]
    return np.union1d(knots, [0.0, *ends, 10 * max(ends)])


def _exact(arcs: Sequence[Arc], beta: float) -> Floats:
    return np.concatenate([arc.exact(beta) for arc in arcs])


def _near(arcs: Sequence[Arc], beta: float) -> Floats:
    return np.concatenate([arc.near(np.array([beta]))[0] for arc in arcs])
