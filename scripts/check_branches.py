"""How many of the Nash equilibria that Gambit enumerates lie at the ends of the branches found."""

import os
import sys
import time

import numpy as np
import pygambit

import pdgame
from pdgame.gambit.convert import flat_profile, gambit_table

GAMES = 100


def matches(one, others):
    return any(np.abs(one - other).max() < 1e-4 for other in others)


def score(name, shapes, enumerate_all):
    listed = found = extra = false = seconds = 0
    for seed, shape in enumerate(shapes):
        payoffs = np.random.default_rng(seed).integers(0, 10**6, (len(shape), *shape)) / 10**6
        theirs = [
            flat_profile(profile) for profile in enumerate_all(gambit_table(payoffs)).equilibria
        ]
        start = time.perf_counter()
        ends = pdgame.branches(pdgame.Game.from_arrays(*payoffs)).nash
        seconds += time.perf_counter() - start
        listed += len(theirs)
        found += sum(matches(q, [end.profile.flat for end in ends]) for q in theirs)
        unlisted = [end for end in ends if not matches(end.profile.flat, theirs)]
        extra += len(unlisted)
        false += sum(end.max_regret > 1e-8 for end in unlisted)
    print(
        f"{name}: {found} of {listed} found ({found / listed:.1%}); {extra} others, "
        f"{false} of them false; {seconds / len(shapes):.2f} s a game"
    )
    return found >= 0.99 * listed and not false


def main():
    os.environ["PDGAME_COMPILE"] = "always"
    pdgame.branches(pdgame.example("coordination"))
    shapes = np.random.default_rng(0).integers(2, 6, (GAMES, 2))
    results = [
        score("Two players, up to 5×5, against enummixed", shapes, pygambit.nash.enummixed_solve),
        score("2×2×2, against enumpoly", [(2, 2, 2)] * GAMES, pygambit.nash.enumpoly_solve),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
