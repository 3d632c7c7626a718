"""How often the 95% intervals of `fit` cover the β that the data were simulated at.

python scripts/interval_coverage.py [RUNS]
"""

import sys
from dataclasses import replace

import timing

import pdgame
from pdgame.estimation.choices import Choices

VOLUNTEERS = pdgame.example("volunteers")
OCHS = pdgame.Game.from_arrays([[1.1141, 0], [0, 0.2785]], [[0, 1.1141], [1.1141, 0]])
SIZES = {"n": [2, 6, 12]}
DESIGNS = {
    "Volunteers, 3 sizes, 800 choices each": (VOLUNTEERS, 11.0, {"choices": 800, "grid": SIZES}),
    "A 2×2 game, 500 choices a player": (OCHS, 2.0, {"choices": 500}),
    "Volunteers, 3 sizes, 6 groups each": (
        VOLUNTEERS, 5.0, {"choices": 200, "grid": SIZES, "groups": 6, "correlation": 0.03},
    ),
    "A 2×2 game, 20 groups": (OCHS, 2.0, {"choices": 200, "groups": 20, "correlation": 0.03}),
    "A 2×2 game, 6 groups": (OCHS, 2.0, {"choices": 200, "groups": 6, "correlation": 0.03}),
}  # fmt: skip


def share(intervals, beta):
    return f"{sum(low <= beta <= high for low, high in intervals) / len(intervals):.1%}"


def samples(game, beta, design, runs):
    """Every run has the first one's games, so that their branches are traced once."""
    first = pdgame.simulate(game, beta, **design).treatments
    for run in range(runs):
        drawn = pdgame.simulate(game, beta, seed=run, **design).treatments
        pairs = zip(first, drawn, strict=True)
        yield str(run), Choices(tuple(replace(old, counts=new.counts) for old, new in pairs))


def main(runs):
    timing.header(
        f"Coverage in {runs} runs", "Design", "Likelihood ratio", "Bootstrap", "Plain percentiles"
    )
    for name, (game, beta, design) in DESIGNS.items():
        fits = pdgame.fit_each(dict(samples(game, beta, design, runs)), seed=runs).values()
        cells = [share([fit.estimates["beta"].likelihood_interval for fit in fits], beta), "", ""]
        if "groups" in design:
            plain = [sorted(fit.bootstrap.values[:, 0])[24::951] for fit in fits]
            cells[1:] = share([fit.interval for fit in fits], beta), share(plain, beta)
        timing.row(name, *cells)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 500)
