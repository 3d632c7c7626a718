"""Where to climb from in a game, whose J has plateaus, jumps and several peaks."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.steering.clock import Clock
from pdgame.steering.feasible import Box, Budget
from pdgame.steering.games.incentives import Incentives
from pdgame.steering.methods.projected_gradient import Landscape, climb
from pdgame.steering.result import Benchmark, Walk

_SCAN = 32  # Decisions tried for each control, up to four.
_FEW_PLAYERS = 12


def search(
    model: Incentives, start: Floats, rounds: int, rng: np.random.Generator, clock: Clock
) -> tuple[Walk, Benchmark | None]:
    """The best decision found, and if players get their own values, the best uniform one."""
    land, counts = Landscape(model, clock), model.controls.counts
    if counts.max() == 1:
        return _scan_and_climb(land, start, rounds), None

    # A uniform decision is held as the sum for each control, which a budget bounds as it is.
    firsts, box = np.cumsum(counts) - counts, model.feasible
    assert isinstance(box, Box)
    low, high = (np.add.reduceat(end, firsts) for end in (box.low, box.high))
    sums = Budget(box.total, low, high, exact=box.exact) if isinstance(box, Budget) else None
    tied = Landscape(
        model,
        clock.quiet(),
        (sums or Box(low, high)).sized(len(counts)),
        lambda point: Box.project(box, np.repeat(point / counts, counts)),
        lambda gradient: np.add.reduceat(gradient, firsts) / counts,
    )
    shared = _scan_and_climb(tied, np.add.reduceat(start, firsts), rounds).decision
    uniform = land.at(tied.lift(shared))
    walks = [climb(land, uniform, rounds)]
    if len(start) <= _FEW_PLAYERS:
        walks.append(_scan_and_climb(land, start, rounds))
    elif walks[0].rounds == 0:
        # Among equals, treating all alike is stationary, but may be a saddle.
        nudge = 0.05 * box.widths(len(start)) * rng.standard_normal(len(start))
        if nudged := land.tried(box.project(uniform.decision + nudge)):
            walks.append(climb(land, nudged, rounds))
    return _best(walks), Benchmark(uniform.decision, uniform.value)


def _scan_and_climb(land: Landscape, start: Floats, rounds: int) -> Walk:
    box, size = land.feasible, len(start)
    assert isinstance(box, Box)
    count = _SCAN * min(size, 4) if len(land.model.first_state()) <= 2000 else _SCAN // 4 * size
    # A Latin hypercube, the same each time. With one control it is a grid that has both ends.
    grid = np.tile(np.linspace(0, 1, count + 1), (size, 1))
    shares = np.random.default_rng(0).permuted(grid, axis=1).T
    decisions = np.unique([box.project(box.low + s * (box.high - box.low)) for s in shares], axis=0)
    best = land.at(start)
    for decision in decisions:
        if (point := land.tried(decision)) and _beats(point.value, best.value):
            best = point
    return climb(land, best, rounds)


def _best(walks: list[Walk]) -> Walk:
    return walks[-1] if _beats(walks[-1].value, walks[0].value) else walks[0]


def _beats(value: float, other: float) -> bool:
    return value > other + 1e-13 * abs(other)
