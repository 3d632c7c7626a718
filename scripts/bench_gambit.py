"""Race pdgame against Gambit's logit solver to the Nash limit: one process, one thread, warm.

A game counts only where the two answers agree. Where they do not, a trace with steps thirty times
smaller says who is on the principal branch.
"""

import os
import statistics
import sys

from timing import duration, hardware, header, in_child, row, timed

from pdgame.equilibrium.continuation.drivers import StepControl
from pdgame.equilibrium.continuation.principal import trace_principal
from pdgame.equilibrium.request import Request

# isort: split
import numpy as np
import pygambit
import quantecon

import pdgame
from pdgame.gambit.convert import flat_profile

CLASSES = {
    "2×2": ((2, 2), 40),
    "3×3": ((3, 3), 40),
    "10×10": ((10, 10), 30),
    "30×30": ((30, 30), 20),
    "100×100": ((100, 100), 6),
    "5³": ((5,) * 3, 30),
    "10³": ((10,) * 3, 20),
    "5⁵": ((5,) * 5, 15),
    "2⁸": ((2,) * 8, 20),
    "2¹²": ((2,) * 12, 6),
}
AGREEMENT = 1e-4
COLUMNS = ("game", "agree", "Gambit", "pdgame", "ratio", "steps", "iterations", "factorisations")


def traced(game, fineness=1.0):
    shares, controls = np.ones(len(game.players)), (StepControl(fineness),)
    return trace_principal(Request(game.payoffs, shares, np.empty(0), True), attempts=controls)


def gambit_limit(payoffs):
    """Gambit's answer, which is infinite if it finds none, and its time."""
    result, seconds = timed(pygambit.nash.logit_solve, pygambit.StrategicGame.from_arrays(*payoffs))
    return (np.inf if result.equilibrium is None else flat_profile(result.equilibrium)), seconds


def lcp_seconds(payoffs):
    game = pygambit.StrategicGame.from_arrays(*payoffs)
    result, seconds = timed(pygambit.nash.lcp_solve, game, rational=False, stop_after=1)
    return (
        seconds
        if result.equilibria and is_nash(payoffs, *map(flat_profile, result.equilibria))
        else None
    )


def lemke_howson_seconds(payoffs):
    game = quantecon.game_theory.NormalFormGame(np.moveaxis(payoffs, 0, -1).astype(float))
    quantecon.game_theory.lemke_howson(game)  # It compiles on its first call.
    play, seconds = timed(quantecon.game_theory.lemke_howson, game)
    return seconds if is_nash(payoffs, np.concatenate(play)) else None


def is_nash(payoffs, q):
    play = np.split(np.abs(q), [payoffs.shape[1]])
    return pdgame.rationality(pdgame.Game.from_arrays(*payoffs), play).max_regret < 1e-3


def pivoting_row(name, tables):
    """Times to find any one Nash equilibrium, over the games in which every tool found one."""
    times = [
        (
            timed(pdgame.solve, pdgame.Game.from_arrays(*payoffs))[1],
            in_child(20, lcp_seconds, payoffs),
            lemke_howson_seconds(payoffs),
        )
        for payoffs in tables
    ]
    means = np.mean([each for each in times if None not in each], axis=0)
    counted = f"{sum(None not in each for each in times)} of {len(tables)}"
    fastest = ("pdgame", "lcp", "Lemke-Howson")[means.argmin()]
    row(name, counted, *map(duration, means), fastest)


def race(name, tables):
    """Print one class's row. Return its ratio, its agreements, and a line for each dispute."""
    times, efforts, disputes = [], [], []
    for seed, payoffs in enumerate(tables):
        game = pdgame.Game.from_arrays(*payoffs)
        ours, fast = timed(pdgame.solve, game)
        gambit = slow = np.inf
        if in_child(3 + 2000 * fast, gambit_limit, payoffs):  # It stalls on some games.
            gambit, slow = gambit_limit(payoffs)
        if np.abs(ours.profile.flat - gambit).max() < AGREEMENT:
            times.append((slow, fast))
            efforts.append(traced(game).effort[:1])
            continue
        careful = traced(game, 1 / 30).points[-1].q
        sides = {"pdgame": ours.profile.flat, "Gambit": gambit}
        right = [side for side, q in sides.items() if np.abs(q - careful).max() < AGREEMENT]
        dispute = "Gambit stalls" if slow == np.inf else "the answers differ"
        winner = "".join(right) or "nobody"
        disputes.append(f"{name}, seed {seed}: {dispute}, and small steps agree with {winner}")
    slow, fast = np.mean(times, axis=0)
    effort = np.concatenate(efforts)
    counts = (
        effort["steps"] + effort["rejections"],
        effort["iterations"],
        effort["factorisations"],
    )
    row(
        name, f"{len(times)} of {len(tables)}", duration(slow), duration(fast),
        f"{slow / fast:.0f}", *(f"{count.mean():.0f}" for count in counts),
    )  # fmt: skip
    return slow / fast, len(times), disputes


def uniform(shape, seed):
    return np.random.default_rng(seed).integers(0, 10_000, (len(shape), *shape))


def correlated(size, correlation, seed):
    """Two players' payoffs. A correlation of -1 makes the game zero-sum."""
    one, other = np.random.default_rng(seed).normal(size=(2, size, size))
    tables = [one, correlation * one + np.sqrt(1 - correlation**2) * other]
    return np.round(1500 * np.array(tables)).astype(int)


def main():
    os.environ["PDGAME_COMPILE"] = "always"
    pdgame.solve(pdgame.example("prisoners"))
    header(f"Mean time to the Nash limit. Gambit {pygambit.__version__}; {hardware()}", *COLUMNS)
    results = [
        race(name, [uniform(shape, seed) for seed in range(games)])
        for name, (shape, games) in CLASSES.items()
    ]
    others = [
        race(f"{size}×{size}, {kind}", [correlated(size, correlation, s) for s in range(games)])
        for kind, correlation in (
            ("zero-sum", -1),
            ("covariant −0.5", -0.5),
            ("covariant 0.5", 0.5),
        )
        for size, games in ((10, 10), (50, 5))
    ]
    ratios, agreements, _ = zip(*results, strict=True)
    print(
        f"\nOver the first ten, the geometric mean is {statistics.geometric_mean(ratios):.0f} "
        f"and the least {min(ratios):.0f}."
    )
    print(f"The answers agree on {sum(agreements)} games.")
    lines = [line for _, _, lines in results + others for line in lines]
    print(*lines, sep="\n")

    header(
        "Any one Nash equilibrium", "game", "counted", "pdgame", "lcp", "Lemke-Howson", "fastest"
    )
    for name, (shape, _) in CLASSES.items():
        if len(shape) == 2:
            pivoting_row(name, [uniform(shape, seed) for seed in range(6)])
    return 0 if all(line.endswith("pdgame") for line in lines) else 1


if __name__ == "__main__":
    sys.exit(main())
