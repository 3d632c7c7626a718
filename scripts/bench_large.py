"""Sweeps, stacks of games, large tables and large files, on one thread unless stated."""

import os
import resource
import tempfile
from pathlib import Path

from timing import duration, header, in_child, row, timed

# isort: split
import numpy as np
import pygambit
from scipy.optimize import linprog

import pdgame
from pdgame.equilibrium.principal import trace
from pdgame.gambit.convert import from_gambit

PATIENCE = 90  # Seconds for a peer.


def integers(seed, *shape):
    return np.random.default_rng(seed).integers(0, 10_000, shape)


def compared(job, peer, theirs, ours):
    shown = (
        (f"over {PATIENCE} s", "") if theirs is None else (duration(theirs), f"{theirs / ours:.3g}")
    )
    row(job, duration(ours), peer, *shown)


def sweeps():
    betas = np.geomspace(1e-5, 1e-2, 200).tolist()
    for shape in ((2, 2), (10, 10), (5, 5, 5)):
        times = []
        for seed in range(5):
            payoffs = integers(seed, len(shape), *shape)
            game = pygambit.StrategicGame.from_arrays(*payoffs)
            theirs, slow = timed(pygambit.qre.logit_solve_lambda, game, betas)
            ours, fast = timed(pdgame.sweep, pdgame.Game.from_arrays(*payoffs), betas)
            pairs = zip(theirs, ours, strict=True)
            if all(np.abs(from_gambit(a.profile) - b.profile.flat).max() < 1e-5 for a, b in pairs):
                times.append((slow, fast))
        job = f"200 values of β, {'×'.join(map(str, shape))} ({len(times)} of 5 agree)"
        compared(job, "`logit_solve_lambda`", *np.mean(times, axis=0))


def stacks():
    payoffs = integers(0, 2, 10_000, 3, 3)
    games = [pygambit.StrategicGame.from_arrays(*payoffs[:, g]) for g in range(10_000)]
    theirs = [timed(pygambit.nash.logit_solve, game, budget=1e-9) for game in games]
    for threads in (1, 2):
        ours, fast = timed(pdgame.solve_many, *payoffs, threads=threads, budget=1)
        agreeing = [
            seconds
            for (result, seconds), q in zip(theirs, np.hstack(ours.profile), strict=True)
            if result.equilibrium and np.abs(from_gambit(result.equilibrium) - q).max() < 1e-4
        ]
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
    _, one_pass = timed(game.terms.cells.sum)
    run, seconds = timed(trace, game.terms, np.ones(4), np.empty(0), True)
    assert run.stop is None
    iterations = run.effort["iterations"][0]
    print(
        f"\nThe limit of a 40⁴ game, with {len(game.terms.cells):,} payoffs: {duration(seconds)}, "
        f"or {seconds / one_pass:.0f} passes of `numpy.sum` over them, for {iterations} iterations."
    )


def gambit_reading(path):
    return timed(pygambit.read_nfg, str(path))[1]


def files(folder):
    for name, size in (("large.nfg", 2262), ("table.yaml", 300)):
        game, path = pdgame.Game.from_arrays(*integers(0, 2, size, size)), Path(folder, name)
        pdgame.save(game, path)
        pdgame.save(game, path.with_suffix(".nfg"))
        read, fast = timed(pdgame.load, path)
        assert np.array_equal(read.terms.cells, game.terms.cells)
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
