"""Sweeps, stacks of games, large tables and large files, on one thread unless stated."""

import os
import resource
import tempfile
from pathlib import Path

from timing import duration, header, in_child, row, timed

from pdgame.equilibrium.continuation.principal import trace_principal
from pdgame.equilibrium.request import Request

# isort: split
import numpy as np
import pygambit
from scipy.optimize import linprog

import pdgame
from pdgame.gambit.convert import flat_profile

PATIENCE = 90  # Seconds for a peer.


def integers(seed, *shape):
    return np.random.default_rng(seed).integers(0, 10_000, shape)


def compared(job, peer, theirs, ours):
    shown = (
        (f"over {PATIENCE} s", "") if theirs is None else (duration(theirs), f"{theirs / ours:.3g}")
    )
    row(job, duration(ours), peer, *shown)


def gambit_sweep(payoffs, betas):
    game = pygambit.StrategicGame.from_arrays(*payoffs)
    points, seconds = timed(pygambit.qre.logit_solve_lambda, game, betas)
    return np.array([flat_profile(point.profile) for point in points]), seconds


def sweeps():
    betas = np.linspace(0.005, 1, 200).tolist()
    for shape in ((2, 2), (10, 10), (5, 5, 5)):
        times, stalls = [], 0
        for seed in range(8):
            # Gambit stalls in such a sweep if payoffs run to thousands.
            payoffs = integers(seed, len(shape), *shape) // 100
            ours, fast = timed(pdgame.sweep, pdgame.Game.from_arrays(*payoffs), betas)
            play = np.array([result.profile.flat for result in ours])
            theirs = in_child(3, gambit_sweep, payoffs, betas)
            stalls += theirs is None
            if theirs and theirs[0].shape == play.shape and np.abs(theirs[0] - play).max() < 1e-5:
                times.append((theirs[1], fast))
        job = f"200 values of β, {'×'.join(map(str, shape))}"
        job += f" ({len(times)} of 8 agree; Gambit stalls on {stalls})"
        compared(job, "`logit_solve_lambda`", *np.mean(times or [(np.nan, np.nan)], axis=0))


def gambit_limits(games):
    """Each game's answer and time. A group in which Gambit stalls is tried in halves."""
    if found := in_child(1 + len(games) / 50, _gambit_limits, games):
        return found
    if len(games) == 1:
        return [(np.inf, 0.0)]
    return gambit_limits(games[: len(games) // 2]) + gambit_limits(games[len(games) // 2 :])


def _gambit_limits(games):
    built = [pygambit.StrategicGame.from_arrays(*payoffs) for payoffs in games]
    runs = [timed(pygambit.nash.logit_solve, game, budget=1e-9) for game in built]
    return [(flat_profile(r.equilibrium) if r.equilibrium else np.inf, time) for r, time in runs]


def stacks():
    games = integers(0, 10_000, 2, 3, 3)
    theirs = [found for group in np.split(games, 100) for found in gambit_limits(group)]
    for threads in (1, 2):
        ours, fast = timed(pdgame.solve_many, *games.swapaxes(0, 1), threads=threads, budget=1)
        pairs = zip(theirs, np.hstack(ours.profile), strict=True)
        agreeing = [seconds for (play, seconds), q in pairs if np.abs(play - q).max() < 1e-4]
        job = f"10,000 games of 3×3, threads={threads} ({len(agreeing):,} agree)"
        compared(job, "`logit_solve` on those", sum(agreeing), fast)


def zero_sum(size):
    table = integers(0, size, size)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    result, fast = timed(pdgame.solve, pdgame.Game.from_arrays(table, -table))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    program, slow = timed(
        linprog, np.ones(size), -(table.T + 1.0), -np.ones(size), method="highs-ipm"
    )
    assert abs(1 / program.fun - 1 - result.report.payoff[0]) < 1e-3
    job = f"Zero-sum {size:,}×{size:,} (peak {peak / 1e3:.0f} MB, from {before / 1e3:.0f})"
    compared(job, "SciPy's `linprog`", slow, fast)


def tensor():
    game = pdgame.Game.from_arrays(*integers(0, 4, *[40] * 4))
    _, one_pass = timed(game.payoffs.numbers.sum)
    run, seconds = timed(trace_principal, Request(game.payoffs, np.ones(4), np.empty(0), True))
    assert run.stop is None
    iterations = run.effort["iterations"][0]
    print(
        f"\nThe limit of a 40⁴ game, with {game.payoffs.numbers.size:,} payoffs: "
        f"{duration(seconds)}, or {seconds / one_pass:.0f} passes of `numpy.sum` over them, "
        f"for {iterations} iterations."
    )


def gambit_reading(path):
    return timed(pygambit.read_nfg, str(path))[1]


def files(folder):
    for name, size in (("large.nfg", 2262), ("table.yaml", 300)):
        game, path = pdgame.Game.from_arrays(*integers(0, 2, size, size)), Path(folder, name)
        pdgame.save(game, path)
        pdgame.save(game, path.with_suffix(".nfg"))
        read, fast = timed(pdgame.load, path)
        assert np.array_equal(read.payoffs.numbers, game.payoffs.numbers)
        slow = in_child(PATIENCE, gambit_reading, path.with_suffix(".nfg"))
        job = f"Read {size:,}×{size:,} from {path.stat().st_size / 1e6:.2g} MB of {path.suffix}"
        compared(job, "`read_nfg`", slow, fast)


def main():
    os.environ["PDGAME_COMPILE"] = "always"
    pdgame.solve(pdgame.example("prisoners")).max_regret  # noqa: B018
    pdgame.solve_many([[1, 0]])
    header("Other jobs", "job", "pdgame", "peer", "its time", "ratio")
    for size in (300, 1000):
        in_child(None, zero_sum, size)
    sweeps()
    stacks()
    with tempfile.TemporaryDirectory() as folder:
        files(folder)
    tensor()


if __name__ == "__main__":
    main()
