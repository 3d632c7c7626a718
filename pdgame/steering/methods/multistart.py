"""Where to start gradient ascent in a game, whose J has plateaus, jumps and several peaks."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.deadline import Deadline
from pdgame.steering.feasible import Box, Budget
from pdgame.steering.games.incentives import Incentives
from pdgame.steering.methods.projected_gradient import ReducedObjective, gradient_ascent
from pdgame.steering.result import Benchmark, Trajectory

_SCAN = 32  # Decisions tried for each control, up to four.
_FEW_PLAYERS = 12


def search(
    model: Incentives, start: Floats, rounds: int, rng: np.random.Generator, deadline: Deadline
) -> tuple[Trajectory, Benchmark | None]:
    """The best decision found, and if players get their own values, the best uniform one."""
    reduced, counts = ReducedObjective(model, deadline), model.controls.counts
    if counts.max() == 1:
        return _scan_and_ascend(reduced, start, rounds), None

    # A uniform decision is held as the sum for each control, which a budget bounds as it is.
    firsts, box = np.cumsum(counts) - counts, model.feasible
    assert isinstance(box, Box)
    low, high = (np.add.reduceat(end, firsts) for end in (box.low, box.high))
    sums = Budget(box.total, low, high, exact=box.exact) if isinstance(box, Budget) else None
    tied = ReducedObjective(
        model,
        Deadline(deadline.seconds_left()),  # Preliminary work, which does not count as progress.
        (sums or Box(low, high)).sized(len(counts)),
        lambda point: Box.project(box, np.repeat(point / counts, counts)),
        lambda gradient: np.add.reduceat(gradient, firsts) / counts,
    )
    shared = _scan_and_ascend(tied, np.add.reduceat(start, firsts), rounds).decision
    uniform = reduced.at(tied.lift(shared))
    paths = [gradient_ascent(reduced, uniform, rounds)]
    if len(start) <= _FEW_PLAYERS:
        paths.append(_scan_and_ascend(reduced, start, rounds))
    elif paths[0].rounds == 0:
        # Among equals, treating all alike is stationary, but may be a saddle.
        nudge = 0.05 * box.widths(len(start)) * rng.standard_normal(len(start))
        if nudged := reduced.tried(box.project(uniform.decision + nudge)):
            paths.append(gradient_ascent(reduced, nudged, rounds))
    return _best(paths), Benchmark(uniform.decision, uniform.value)


def _scan_and_ascend(reduced: ReducedObjective, start: Floats, rounds: int) -> Trajectory:
    box, size = reduced.feasible, len(start)
    assert isinstance(box, Box)
    count = _SCAN * min(size, 4) if len(reduced.model.first_state()) <= 2000 else _SCAN // 4 * size
    # A Latin hypercube, the same each time. With one control it is a grid that has both ends.
    grid = np.tile(np.linspace(0, 1, count + 1), (size, 1))
    shares = np.random.default_rng(0).permuted(grid, axis=1).T
    decisions = np.unique([box.project(box.low + s * (box.high - box.low)) for s in shares], axis=0)
    best = reduced.at(start)
    for decision in decisions:
        if (point := reduced.tried(decision)) and _beats(point.value, best.value):
            best = point
    return gradient_ascent(reduced, best, rounds)


def _best(paths: list[Trajectory]) -> Trajectory:
    return paths[-1] if _beats(paths[-1].value, paths[0].value) else paths[0]


def _beats(value: float, other: float) -> bool:
    return value > other + 1e-13 * abs(other)
