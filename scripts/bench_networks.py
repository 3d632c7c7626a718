"""Large structured games: three actions, and edge payoffs uniform on [0, 1].

Every residual is recomputed here by a plain NumPy sweep, which is also the yardstick for time.
"""

import os
import resource
import time

from timing import duration, hardware, header, in_child, row, timed

# isort: split
import numpy as np
import pygambit

import pdgame
from pdgame.gambit.convert import flat_profile, gambit_table


def torus(side):
    grid = np.arange(side * side).reshape(side, side)
    ends = np.concatenate([np.roll(grid, -1, axis).ravel() for axis in (0, 1)])
    return np.stack([np.tile(grid.ravel(), 2), ends], axis=1)


def ring(players):
    return np.stack([np.arange(players), np.roll(np.arange(players), -1)], axis=1)


def arrays(kind, edges, seed=0):
    rng = np.random.default_rng(seed)
    forward = rng.random((len(edges), 3, 3))
    if kind == "general-sum":
        return edges, forward, rng.random(forward.shape)
    return edges, forward, forward if kind == "potential" else -forward


def numpy_values(edges, forward, backward, q):
    values = np.zeros_like(q)
    np.add.at(values, edges[:, 0], np.einsum("eab,eb->ea", forward, q[edges[:, 1]]))
    np.add.at(values, edges[:, 1], np.einsum("eab,ea->eb", backward, q[edges[:, 0]]))
    return values - values.max(axis=1, keepdims=True)


def numpy_sweep(edges, forward, backward, q, beta):
    weights = np.exp(beta * numpy_values(edges, forward, backward, q))
    return weights / weights.sum(axis=1, keepdims=True)


def measure(kind, edges, beta, seed=0, threads=1):
    """Seconds to build and solve, seconds for one NumPy sweep, and the residual or the regret."""
    tables = arrays(kind, edges, seed)
    start = time.perf_counter()
    result = pdgame.solve(pdgame.Game.polymatrix(*tables), beta, threads=threads, time_limit=300)
    seconds = time.perf_counter() - start
    q = result.profile.flat.reshape(-1, 3)
    response, sweep = timed(numpy_sweep, *tables, q, result.beta, budget=1.5)
    regret = -(q * numpy_values(*tables, q)).sum(axis=1).min()
    error = abs(regret) if beta is None else np.abs(response - q).max()
    assert error <= 1e-8, error
    return seconds, sweep, error


def potential_row(side, threads):
    seconds, sweep, residual = measure("potential", torus(side), 10, threads=threads)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    cells = duration(seconds), f"{seconds / sweep:.0f}", f"{peak:.2f} GB", f"{residual:.0e}"
    row(f"{side**2:,}", threads, *cells)


def hard_row(kind, name, edges, beta, games):
    runs = []
    for seed in range(games):
        try:
            runs.append(measure(kind, edges, beta, seed))
        except pdgame.ConvergenceError:
            continue
    seconds, _, errors = np.array(runs or [[np.nan] * 3]).T
    cells = f"{len(runs)} of {games}", duration(np.median(seconds)), duration(seconds.max())
    row(f"{kind} {name}", f"{edges.max() + 1:,}", beta or "limit", *cells, f"{errors.max():.0e}")


def against_gambit():
    rng = np.random.default_rng(0)
    game = pdgame.Game.polymatrix(ring(16), *rng.integers(0, 10_000, (2, 16, 2, 2)))
    theirs, slow = timed(pygambit.nash.logit_solve, gambit_table(game.to_arrays()))
    ours, fast = timed(pdgame.solve, game)
    gap = np.abs(flat_profile(theirs.equilibrium) - ours.profile.flat).max()
    assert gap < 1e-5, gap
    print(
        f"\nA ring of 16 with two actions: {duration(fast)}, and Gambit {duration(slow)} on its "
        f"expansion, {slow / fast:,.0f} times as long. The answers differ by {gap:.0e}."
    )


def volunteers():
    for players in (1_000, 1_000_000):
        result, seconds = timed(pdgame.solve, pdgame.example("volunteers").at(n=players))
        error = result.profile[0][0] / -np.expm1(np.log(0.25) / (players - 1)) - 1
        print(
            f"The limit of {players:,} volunteers: {duration(seconds)}, "
            f"off the closed form by a relative {abs(error):.0e}."
        )


def main():
    os.environ["PDGAME_COMPILE"] = "always"
    for warm_up in (("general-sum", torus(32), 30), ("potential", torus(250), 1, 0, 2)):
        measure(*warm_up)
    pdgame.solve(pdgame.example("volunteers"))

    columns = "players", "threads", "time", "NumPy sweeps", "peak memory", "residual"
    header(f"Potential games on a torus at β = 10. {hardware()}", *columns)
    for size in ((100, 1), (316, 1), (1000, 1), (1000, 2)):
        in_child(None, potential_row, *size)

    columns = "game", "players", "β", "solved", "median", "longest", "residual or regret"
    header("Harder games, on one thread", *columns)
    for kind, side, beta, games in (
        ("zero-sum", 100, 30, 1),
        ("general-sum", 32, 8, 5),
        ("general-sum", 100, 30, 5),
        ("general-sum", 316, 30, 1),
        ("potential", 100, None, 1),
        ("general-sum", 100, None, 1),
    ):
        hard_row(kind, "torus", torus(side), beta, games)
    hard_row("general-sum", "ring", ring(100), None, 5)
    against_gambit()
    volunteers()


if __name__ == "__main__":
    main()
