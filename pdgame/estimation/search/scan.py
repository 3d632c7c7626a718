"""The search over one common β, in which each treatment takes the segment that fits it best.

Play is tabulated once, on the knots of all the segments. The table finds every peak, and serves
every draw of a bootstrap. Estimates and their limits are then polished on exact play.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq, minimize_scalar

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, OutOfTimeError
from pdgame.estimation.model import FitPoint
from pdgame.estimation.predictors.predictor import Segment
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
    segments: tuple[Segment, ...]  # One for each treatment.

    @property
    def is_principal(self) -> bool:
        return all(segment.kind != "other" for segment in self.segments)


class Maximum(NamedTuple):
    """What a search found."""

    point: FitPoint
    curves: Iterable[Curve]  # Through the point, with all βs in proportion. To be read once.
    scan: "Scan | None" = None

    @property
    def whole_scan(self) -> "Scan | None":
        """The scan, if β is all that is estimated."""
        return self.scan if len(self.point.theta) == 1 else None


class _Tabulated(NamedTuple):
    segment: Segment
    rows: slice  # The βs that it covers.
    y: Floats


class Scan:
    """`segments[t]` are the segments of the treatment whose actions are `parts[t]`.

    Its `peak` is the highest on the principal branches, unless `others` do better.
    """

    def __init__(
        self,
        segments: Sequence[Sequence[Segment]],
        parts: Sequence[slice],
        score: Score,
        *,
        others: bool,
    ) -> None:
        self._parts, self._score = parts, score
        self.betas = _grid(segments, parts)
        self._tables = [[self._tabulate(segment) for segment in own] for own in segments]
        self.peak = self._highest(others=False)
        if others and any(segment.kind == "other" for own in segments for segment in own):
            rival = self._highest(others=True)
            if not rival.is_principal and rival.score > self.peak.score + TIE * score.unit:
                self.peak = rival

    def interval(self) -> tuple[Interval, bool]:
        """The range of the βs that a likelihood-ratio test accepts, and whether it has gaps."""
        peak, floor = self.peak, self.peak.score - CRITICAL_DROP
        rows = np.flatnonzero(self._envelope(self._score, others=True) >= floor)
        accepted = np.append(self.betas[rows], peak.beta)

        @cache
        def excess(beta: float) -> float:
            segments = self._choose(beta, others=True)
            try:
                return self._score(_exact(segments, beta)) - floor
            except OutOfTimeError:
                raise
            except ConvergenceError:  # At the very tip of a fold.
                return self._score(_near(segments, beta)) - floor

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
            for segment, rows, y in self._tables[0]:
                if len(y) > 1:
                    yield Curve(
                        self.betas[rows], score.table(y, slice(None)), segment.kind != "other"
                    )
            return
        principal, best = (self._envelope(score, others=others) for others in (False, True))
        yield Curve(self.betas, principal, True)
        if (best > principal).any():
            yield Curve(self.betas, best, False)

    def _tabulate(self, segment: Segment) -> _Tabulated:
        start = np.searchsorted(self.betas, segment.knots[0])
        rows = slice(start, np.searchsorted(self.betas, segment.highest, side="right"))
        return _Tabulated(segment, rows, segment.near(self.betas[rows]))

    def _envelope(self, score: Score, *, others: bool) -> Floats:
        total = np.zeros((*score.counts.shape[:-1], len(self.betas)))
        for tables, part in zip(self._tables, self._parts, strict=True):
            best = np.full_like(total, -np.inf)
            for segment, rows, y in tables:
                if others or segment.kind != "other":
                    np.maximum(best[..., rows], score.table(y, part), out=best[..., rows])
            total += best
        return total

    def _choose(self, beta: float, *, others: bool) -> tuple[Segment, ...]:
        def merit(segment: Segment, part: slice) -> float:
            handicap = TIE * self._score.unit * (segment.kind != "principal")
            return float(self._score.table(segment.near(np.array([beta])), part)[0]) - handicap

        chosen = []
        for tables, part in zip(self._tables, self._parts, strict=True):
            segments = [
                segment for segment, _, _ in tables if segment.knots[0] <= beta <= segment.highest
            ]
            segments = [segment for segment in segments if others or segment.kind != "other"]
            chosen.append(
                max(segments, key=lambda segment: merit(segment, part))
                if segments[1:]
                else segments[0]
            )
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
        return best._replace(status="not_identified") if self._is_flat(best.segments) else best

    def _end(self, beta: float, status: Status, others: bool) -> Peak:
        segments = self._choose(beta, others=others)
        y = _near(segments, beta)
        return Peak(beta, status, y, self._score(y), segments)

    def _polish(self, row: int, others: bool) -> Peak | None:
        """None where there is no exact equilibrium to stand on."""
        if row == len(self.betas) - 1:
            return None
        beta, score = float(self.betas[row]), self._score
        segments = self._choose(beta, others=others)
        low = max(
            min(self.betas[max(row - 1, 0)], 0.97 * beta),
            *(segment.knots[0] for segment in segments),
        )
        high = min(
            max(self.betas[row + 1], 1.03 * beta), *(segment.highest for segment in segments)
        )
        found: list[Peak] = []

        def loss(beta: float) -> float:
            try:
                y = _exact(segments, beta)
            except ConvergenceError:
                return score.unit - score(_near(segments, beta))
            found.append(Peak(float(beta), "estimated", y, score(y), segments))
            return -found[-1].score

        minimize_scalar(loss, bounds=(low, high), options={"xatol": 1e-7 * high})
        return max(found, key=lambda peak: peak.score, default=None)

    def _is_flat(self, segments: Sequence[Segment]) -> bool:
        return all(
            np.ptp(np.exp(segment.near(segment.knots)), axis=0)[self._score.totals[part] > 0].max()
            < 1e-7
            for segment, part in zip(segments, self._parts, strict=True)
        )


def _grid(segments: Sequence[Sequence[Segment]], parts: Sequence[slice]) -> Floats:
    """The knots, thinned if they are many, with both ends of each segment and a β past them all."""
    every = [segment for own in segments for segment in own]
    knots = np.unique(np.concatenate([segment.knots for segment in every]))
    most = np.clip(_MOST_CELLS // parts[-1].stop, 50, _MOST_BETAS)
    ends = [segment.knots[k] for segment in every for k in (0, -1)]
    knots = knots[:: math.ceil(len(knots) / most)]
    knots = knots[np.diff(knots, append=np.inf) > 1e-6 * knots]
    return np.union1d(knots, [0.0, *ends, 10 * max(ends)])


def _exact(segments: Sequence[Segment], beta: float) -> Floats:
    return np.concatenate([segment.exact(beta) for segment in segments])


def _near(segments: Sequence[Segment], beta: float) -> Floats:
    return np.concatenate([segment.near(np.array([beta]))[0] for segment in segments])
