"""The time of a pooled fit, alone and with 1,000 draws of the bootstrap.

    python scripts/bench_fit.py [CHOICES.csv]

Without a file, the data are simulated in the design of Selten and Chmura (2008): twelve 2×2 games
with one mixed equilibrium, six played by 12 groups and six by 6, with 800 choices a role in each.
"""

import sys
from dataclasses import replace

import timing

import pdgame
from pdgame.estimation.choices import Choices


def simulated():
    import numpy as np  # After `timing`, which limits its threads.

    rng, treatments = np.random.default_rng(0), []
    for number, groups in enumerate([12] * 6 + [6] * 6):
        row, column = rng.integers(1, 11, (2, 2))
        game = pdgame.Game.from_arrays(np.diag(row), np.fliplr(np.diag(column)))
        (own,) = pdgame.simulate(
            game, 1.0, choices=800, groups=groups, correlation=0.03, seed=number
        ).treatments
        treatments.append(replace(own, groups=tuple(f"{number}.{k}" for k in own.groups)))
    return Choices(tuple(treatments))


def main():
    data = pdgame.read_choices(sys.argv[1]) if sys.argv[1:] else simulated()
    pdgame.fit(data, draws=0)  # Imports, and any loading of compiled code, are not timed.
    title = f"Fitting {len(data.treatments)} games on {timing.hardware()}"
    timing.header(title, "Branches", "Fit alone", "With 1,000 draws", "Ratio", "β")
    for branch in ("stable", "principal"):
        _, alone = timing.timed(pdgame.fit, data, branch=branch, draws=0, budget=3)
        fit, drawn = timing.timed(pdgame.fit, data, branch=branch, seed=1, budget=3)
        times = map(timing.duration, (alone, drawn))
        timing.row(branch, *times, f"{drawn / alone:.2f}", f"{fit.beta:.5f}")


if __name__ == "__main__":
    main()
