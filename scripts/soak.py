"""Solve thousands of awkward random games, and check every answer independently.

    python scripts/soak.py [--games 20000] [--careful 2000] [--interpreted 2000]
        [--structured 330] [--large 300]

Each game is solved to the Nash limit and at a random β. Residuals and regrets are recomputed here
in extended precision. The first games are also traced with steps ten times smaller, and without
the compiler. A game is fixed by its seed, so `--first SEED --games 1` repeats a failure.
Then come the classic games with 20 to 300 actions, whose symmetries must hold in the answer.
"""

import argparse
import itertools
import multiprocessing
import os
import sys
import time

import numpy as np
from structured_games import structured_game

import pdgame
from pdgame.equilibrium.continuation.drivers import StepControl
from pdgame.equilibrium.continuation.principal import trace_principal
from pdgame.equilibrium.request import Request

AGREEMENT = 1e-6
# A limit finished on its support is extrapolated to infinite β. Any other stops at a regret of
# 1e-8, which in these degenerate games can leave it this far from there. Such pairs are listed.
FINISHED_AGREEMENT = 1e-3

finished = set()


def note_finish(seed, beta):
    if beta == np.inf:
        finished.add(seed)


def awkward_game(seed):
    """Two to six players, with payoffs full of ties, and often symmetry, twins or odd scales."""
    rng = np.random.default_rng(seed)
    players = int(rng.choice([2, 2, 2, 3, 3, 4, 5, 6]))
    most = {2: 8, 3: 5, 4: 4, 5: 3, 6: 3}[players]
    symmetric = rng.random() < 0.3
    shape = rng.integers(2, most + 1, 1 if symmetric else players) * np.ones(players, int)
    payoffs = rng.integers(0, rng.choice([2, 3, 5, 10]), (players, *shape)).astype(float)
    if symmetric:
        for profile in itertools.product(*map(range, shape)):
            payoffs[0][profile] = payoffs[0][(profile[0], *sorted(profile[1:]))]
        for i in range(1, players):
            payoffs[i] = payoffs[0].swapaxes(0, i)
    if rng.random() < 0.3:
        twin = rng.integers(shape.min())
        for i in range(players) if symmetric else [rng.integers(players)]:
            payoffs = payoffs.take([*range(shape[i]), twin], axis=i + 1)
    scales = np.full(players, 10 ** rng.uniform(-9, 9))
    if rng.random() < 0.3:
        scales = np.clip(scales * 10 ** rng.uniform(-1.5, 1.5, players), 1e-9, 1e9)
    game = pdgame.Game.from_arrays(*(s * table for s, table in zip(scales, payoffs, strict=True)))
    return game, 10 ** rng.uniform(-1, 3) / scales.max()


def faults(game, result):
    """What is wrong with an answer, by plain contraction of the tables in extended precision."""
    profile = [np.asarray(part, np.longdouble) for part in result.profile]
    residual = 0.0
    for i, table in enumerate(game.to_arrays().astype(np.longdouble)):
        values = table - table.min()
        for j in reversed(range(len(profile))):
            values = values if j == i else np.tensordot(values, profile[j], (j, 0))
        if result.beta < np.inf:
            response = np.exp(result.beta * (values - values.max()))
            residual = max(residual, np.abs(response / response.sum() - profile[i]).max())
        if result.limit and profile[i] @ (values.max() - values) > 1.001e-8 * np.ptp(table):
            yield f"player {i} has regret"
    stiffness = result.beta * max(map(np.ptp, game.to_arrays())) if result.beta < np.inf else 0
    rounding = 1e-14 * (1 + stiffness)
    if abs(residual - result.residual) > rounding or residual > 1e-10 + rounding:
        yield f"the residual is {residual:.2g}, reported as {result.residual:.2g}"


def answers(seed):
    game, beta = awkward_game(seed)
    return [pdgame.solve(game, b, time_limit=600) for b in (beta, None)]


def structured_faults(seed):
    game, beta = structured_game(seed)
    row, column = game.to_arrays()
    gains = row - row.mean(axis=0)
    found = []
    for result in (pdgame.solve(game, b, time_limit=600) for b in (beta, None)):
        found += faults(game, result)
        own, other = result.profile
        if np.array_equal(row, column.T) and result.branch == "principal":
            is_mirrored = np.allclose(gains, gains[::-1, ::-1], atol=1e-12)
            gap = max(np.abs(own - other).max(), is_mirrored * np.abs(own - own[::-1]).max())
            found += [f"its symmetry is broken by {gap:.2g}"] * int(gap > AGREEMENT)
    return "; ".join(found)


def large_faults(seed):
    """A table this large reuses its factorisations, which steps a third as long must confirm."""
    rng = np.random.default_rng(seed)
    row, other = rng.integers(0, rng.choice([10, 10_000]), (2, *rng.integers(76, 130, 2)))
    game = pdgame.Game.from_arrays(row, other + rng.choice([-3, -0.5, 0, 0.5]) * row)
    result, request = pdgame.solve(game), Request(game.payoffs, np.ones(2), np.empty(0), True)
    careful = trace_principal(request, attempts=[StepControl(1 / 3)])
    gap = np.abs(result.profile.flat - careful.points[0].q).max() if careful.points else 1
    return "; ".join([*faults(game, result), *[f"it differs by {gap:.2g}"] * int(gap > AGREEMENT)])


def small_steps(seed):
    game, beta = awkward_game(seed)
    profiles = []
    for betas in ([beta], []):
        shares, controls = np.ones(len(game.players)), (StepControl(0.1), StepControl(0.03, 1e-4))
        run = trace_principal(
            Request(game.payoffs, shares, np.array(betas), not betas), attempts=controls
        )
        if run.stop:
            raise pdgame.ConvergenceError(run.stop.message)
        profiles.append(run.points[-1].q)
        note_finish(seed, run.points[-1].beta)
    return profiles


def interpreted(seed):
    results = answers(seed)
    return [result.profile.flat for result in results], results[1].beta


def attempt(job):
    function, seed = job
    try:
        return function(seed)
    except pdgame.PdgameError as error:
        return str(error)


def differences(name, found, others):
    for (seed, profiles), other in zip(found.items(), others, strict=False):
        if isinstance(other, str):
            yield f"seed {seed}: {name}: {other}"
            continue
        for where, ours, theirs in zip(("β", "the limit"), profiles, other, strict=True):
            gap = np.abs(ours - theirs).max()
            if where != "β" and seed in finished and AGREEMENT < gap < FINISHED_AGREEMENT:
                print(f"seed {seed} was finished on its support: {name} differs by {gap:.2g}")
            elif gap > AGREEMENT:
                yield f"seed {seed}: {name} differs by {gap:.2g} at {where}"


def problems(options):
    os.environ["PDGAME_COMPILE"] = "always"
    answers(0)
    found, slowest = {}, 0.0
    for seed in range(options.first, options.first + options.games):
        start = time.perf_counter()
        results = attempt((answers, seed))
        slowest = max(slowest, time.perf_counter() - start)
        if isinstance(results, str):
            yield f"seed {seed}: {results}"
            continue
        found[seed] = [result.profile.flat for result in results]
        note_finish(seed, results[1].beta)
        for result in results:
            yield from (f"seed {seed}: {fault}" for fault in faults(result.game, result))
    print(f"solved {len(found):,} of {options.games:,} games; the slowest took {slowest:.2f} s")
    print(f"{len(finished)} limits outlasted double precision, and were finished on their support")

    for seed in range(options.first, options.first + options.structured):
        if fault := attempt((structured_faults, seed)):
            yield f"structured seed {seed}, {structured_game(seed)[0].title}: {fault}"
    print(f"solved {options.structured:,} structured games")

    jobs = [(large_faults, seed) for seed in range(options.first, options.first + options.large)]
    yield from (f"large seed {job[1]}: {fault}" for job in jobs if (fault := attempt(job)))
    print(f"traced {options.large:,} large games twice")

    jobs = [(small_steps, seed) for seed in list(found)[: options.careful]]
    yield from differences("small steps", found, map(attempt, jobs))
    print(f"traced {len(jobs):,} again with steps ten times smaller")

    os.environ["PDGAME_COMPILE"] = "never"
    jobs = [(interpreted, seed) for seed in list(found)[: options.interpreted]]
    with multiprocessing.get_context("spawn").Pool() as pool:
        outcomes = pool.map(attempt, jobs, chunksize=20)
    for (_, seed), outcome in zip(jobs, outcomes, strict=True):
        if not isinstance(outcome, str):
            note_finish(seed, outcome[1])
    others = [outcome if isinstance(outcome, str) else outcome[0] for outcome in outcomes]
    yield from differences("the interpreter", found, others)
    print(f"traced {len(jobs):,} again without the compiler")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--careful", type=int, default=2_000)
    parser.add_argument("--interpreted", type=int, default=2_000)
    parser.add_argument("--structured", type=int, default=330)
    parser.add_argument("--large", type=int, default=300)
    parser.add_argument("--first", type=int, default=0)
    count = 0
    for problem in problems(parser.parse_args()):
        count += 1
        print(problem, flush=True)
    print(f"{count} problems")
    return 1 if count else 0


if __name__ == "__main__":
    sys.exit(main())
