"""Branches cut into *arcs*, on each of which play is a function of β."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import pairwise
from typing import Literal

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.deadline import Deadline
from pdgame.core.errors import ConvergenceError, OutOfTimeError
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.equilibrium.branches.branch import Branch
from pdgame.equilibrium.branches.search import MOST_ACTIONS, branches, principal_branch
from pdgame.equilibrium.refine import refine
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.solve import solve, sweep
from pdgame.equilibrium.stability import is_stable
from pdgame.estimation.choices import beta_unit
from pdgame.game.game import Game

MOST_SEARCHED = 40  # Actions in all, past which other branches are searched only on request.

_SAMPLES = 16  # In each step of the tracer.
_VANISHING = -15.0  # A log-probability below this, at the Nash limit, is on its way to −inf.


@dataclass(frozen=True, eq=False)
class Arc:
    """Log-probabilities as a function of β, from the first of its `knots` to `highest`."""

    kind: Literal["principal", "other", "annealed"] | None
    knots: Floats  # Increasing values of β, evenly spread along the curve.
    highest: float  # inf if the arc tends to a Nash equilibrium.
    near: Callable[[Floats], Floats]  # A row for each β: quick, and approximate.
    exact: Callable[[float], Floats]


class Atlas:
    """Finds the arcs that a fit may use, once for each game, and keeps the fit's deadline."""

    def __init__(self, branch: str, time_limit: float | None) -> None:
        self.branch = branch
        self.notes: dict[Game, str] = {}  # Why the search of a game was incomplete.
        self._deadline = Deadline(time_limit)
        self._arcs: dict[Game, list[Arc]] = {}

    def time_left(self) -> float | None:
        """Seconds, or None without a limit. Raises once there are none."""
        if self._deadline.is_over:
            raise OutOfTimeError(
                "time ran out before the fit was complete. Raise --time-limit, or try "
                "--branch principal or fewer --draws."
            )
        return self._deadline.seconds_left()

    def arcs(self, game: Game) -> list[Arc]:
        """Those of the principal branch come first."""
        if game not in self._arcs:
            self._arcs[game] = list(self._find(game))
        return self._arcs[game]

    def _find(self, game: Game) -> Iterator[Arc]:
        left, size = self.time_left(), game.payoffs.size
        most = MOST_ACTIONS if self.branch == "all" else MOST_SEARCHED
        if size > most and self.branch != "principal":
            self.notes[game] = (
                f"Other branches are not searched in a game of more than {most} actions."
                + " --branch all searches them, which is slow." * bool(size <= MOST_ACTIONS)
            )
        if size > MOST_ACTIONS:
            yield self._swept(game)
            return
        if self.branch == "principal" or size > most:
            found: tuple[Branch, ...] = (principal_branch(game, time_limit=left),)
        else:
            diagram = branches(game, time_limit=left)
            found = diagram.branches
            if diagram.is_cut_short:
                self.notes[game] = " ".join([*diagram.caps, "So a better fit may exist."])
        if found[0].ends:
            yield from _cut(found[0], only_stable=False)
        else:  # It was too long to follow, and `solve` jumps off it.
            yield self._swept(game)
        for branch in found[1:]:
            yield from _cut(branch, only_stable=self.branch == "stable")

    def _swept(self, game: Game) -> Arc:
        from scipy.interpolate import PchipInterpolator

        unit = beta_unit(game)
        betas = unit * np.concatenate([[0], np.geomspace(0.03, 3000, 41)])
        results = sweep(game, betas.tolist(), time_limit=self.time_left())
        rows = [result.log_profile.flat for result in results]
        curve = PchipInterpolator(np.log1p(betas / unit), rows)

        def within(betas: Floats) -> Floats:
            return log_normalised(game.payoffs.first, curve(np.log1p(betas / unit)))

        near = partial(_extended, within, betas[-1], results[-1])
        is_traced = results[-1].branch == "principal"
        plain = [own.branch == "principal" and not own.events for own in results]
        smooth = betas[plain].max(initial=0.0)

        def exact(beta: float) -> Floats:
            left = self.time_left()
            if beta <= smooth:  # So far the path has met no other branch, and has not jumped.
                with suppress(ConvergenceError):
                    return refine(game, beta, near(np.array([beta]))[0]).log_profile.flat
            return solve(game, beta, time_limit=left).log_profile.flat

        return Arc("principal" if is_traced else "annealed", betas, math.inf, near, exact)


def _cut(branch: Branch, *, only_stable: bool) -> Iterator[Arc]:
    positions = np.arange((len(branch.betas) - 1) * _SAMPLES + 1) / _SAMPLES
    if branch.game.payoffs.size <= MOST_SEARCHED:  # Events cost eigenvalues at every node.
        positions = np.union1d(positions, branch.event_positions)
    betas = branch.interpolate(positions)[0]
    allowed = _stable(branch, positions) if only_stable else np.full(len(positions), True)
    headings = np.sign(np.diff(betas)) * (allowed[:-1] & allowed[1:])
    ends = dict(zip(branch.end_positions, branch.ends, strict=True))
    for start, stop in pairwise([0, *(np.flatnonzero(np.diff(headings)) + 1), len(headings)]):
        if heading := int(headings[start]):
            own = np.arange(start, stop + 1)[::heading]
            yield _arc(branch, positions[own], betas[own], ends.get(positions[own[-1]]))


def _stable(branch: Branch, positions: Floats) -> np.typing.NDArray[np.bool_]:
    nodes, game = branch.stable, branch.game
    stable = nodes[positions.astype(np.int64)]
    for k in np.flatnonzero(stable != nodes[np.ceil(positions).astype(np.int64)]):
        beta, y = branch.interpolate(positions[k])
        stable[k] = is_stable(game, np.exp(y), np.full(len(game.players), beta))
    return stable


def _arc(branch: Branch, positions: Floats, betas: Floats, end: Equilibrium | None) -> Arc:
    def within(wanted: Floats) -> Floats:
        reached = branch.interpolate(np.interp(wanted, betas, positions))[0]
        return branch.interpolate(np.interp(2 * wanted - reached, betas, positions))[1]

    near = partial(_extended, within, betas[-1], end) if end else within

    @lru_cache(maxsize=64)  # The searches with and without other branches mostly ask the same.
    def exact(beta: float) -> Floats:
        return refine(branch.game, beta, near(np.array([beta]))[0]).log_profile.flat

    knots = np.union1d(betas[::2], betas[-1:])
    kind: Literal["principal", "other"] = "principal" if branch.principal else "other"
    return Arc(kind, knots, math.inf if end else betas[-1], near, exact)


def _extended(
    within: Callable[[Floats], Floats], last: float, end: Equilibrium, betas: Floats
) -> Floats:
    """Past the last β, the actions in play stay put, and the others fall in proportion to β."""
    y, limit, beyond = within(np.minimum(betas, last)), end.log_profile.flat, betas > last
    growth = np.maximum(betas[beyond, None] / (end.betas[0] or last), 1)
    y[beyond] = np.where(limit < _VANISHING, growth * limit, limit)
    return y
