"""Race pdgame against Gambit's logit solver to the Nash limit: one process, one thread, warm.

A game counts only where the two answers agree. Where they do not, a trace with steps thirty times
smaller says who is on the principal branch.
"""

import os
import statistics
import sys

from timing import duration, finishes, hardware, header, row, timed

# isort: split
import numpy as np
import pygambit

import pdgame
from pdgame.equilibrium.principal import Care, trace
from pdgame.gambit.convert import from_gambit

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
    shares, care = np.ones(len(game.players)), (Care(fineness),)
    return trace(game.terms, shares, np.empty(0), True, attempts=care)


def gambit_limit(payoffs, patience):
    """Gambit's answer and its time. The answer is infinite if it stalls or finds none."""
    game = pygambit.StrategicGame.from_arrays(*payoffs)
    if not finishes(patience, pygambit.nash.logit_solve, game):
        return np.inf, np.inf
    result, seconds = timed(pygambit.nash.logit_solve, game)
    return (np.inf if result.equilibrium is None else from_gambit(result.equilibrium)), seconds


def race(name, tables):
    """Print one class's row. Return its ratio, its agreements, and a line for each dispute."""
    times, efforts, disputes = [], [], []
    for seed, payoffs in enumerate(tables):
        game = pdgame.Game.from_arrays(*payoffs)
        ours, fast = timed(pdgame.solve, game)
        gambit, slow = gambit_limit(payoffs, patience=2 + 1000 * fast)
        if np.abs(ours.profile.flat - gambit).max() < AGREEMENT:
            times.append((slow, fast))
            efforts.append(traced(game).effort)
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


def main():
    os.environ["PDGAME_COMPILE"] = "always"
    pdgame.solve(pdgame.example("prisoners"))
    header(f"Mean time to the Nash limit. Gambit {pygambit.__version__}; {hardware()}", *COLUMNS)
    results = [
        race(name, [uniform(shape, seed) for seed in range(games)])
        for name, (shape, games) in CLASSES.items()
    ]
    ratios, agreements, disputes = zip(*results, strict=True)
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.0f}, least {min(ratios):.0f}.")
    print(f"The answers agree on {sum(agreements)} games.")
    lines = [line for lines in disputes for line in lines]
    print(*lines, sep="\n")
    return 0 if all(line.endswith("pdgame") for line in lines) else 1


if __name__ == "__main__":
    sys.exit(main())
