"""Fictitious play beside Nashpy's, regret matching by edges, and calibration by players."""

import timing

# isort: split

import nashpy
import networkx as nx
import numpy as np

import pdgame


def fictitious_play():
    timing.header("Fictitious play, per round", "Game", "pdgame", "Nashpy", "Ratio", "Same counts")
    rounds = 100_000
    for size in 2, 3, 10, 100:
        row, column = np.random.default_rng(size).random((2, size, size))
        row -= column  # Conflict keeps the players moving.

        def theirs(row=row, column=column):
            np.random.seed(0)
            counts = nashpy.Game(row, column).fictitious_play(iterations=rounds)
            next(counts)
            first = [own.copy() for own in next(counts)]
            *_, last = counts
            return first, np.concatenate(last)

        (first, counts), their_seconds = timing.timed(theirs)
        game, how = pdgame.Game.from_arrays(row, column), {"rounds": rounds - 1, "start": first}
        pdgame.learn(game, "fictitious-play", **how)
        result, seconds = timing.timed(pdgame.learn, game, "fictitious-play", **how)
        ours = result.runs[0].history.means[-1] * (rounds - 1) + np.concatenate(first)
        agree = np.allclose(ours, counts, rtol=0, atol=1e-3)
        times = (timing.duration(own / rounds) for own in (seconds, their_seconds))
        timing.row(
            f"{size}×{size}",
            *times,
            f"{their_seconds / seconds:.0f}" if agree else "",
            "yes" if agree else "no",
        )


def regret_matching():
    timing.header(
        "Regret matching, pennies on each edge", "Players", "Edges", "Per round", "Per edge"
    )
    for players, degree in (10_000, 4), (10_000, 8), (10_000, 16), (10_000, 32), (100_000, 4):
        graph = nx.random_regular_graph(degree, players, seed=1)
        edges, rounds = np.array(graph.edges), 1000
        payoffs = np.random.default_rng(1).random((len(edges), 1, 1)) * [[1, -1], [-1, 1]]
        game = pdgame.Game.polymatrix(edges, payoffs, -payoffs)
        pdgame.learn(game, "regret-matching", rounds=rounds)
        _, seconds = timing.timed(pdgame.learn, game, "regret-matching", rounds=rounds, seed=1)
        times = seconds / rounds, seconds / rounds / len(edges)
        timing.row(f"{players:,}", f"{len(edges):,}", *map(timing.duration, times))


def local_calibration():
    columns = "Players", "Most neighbours", "Per round", "Per player", "Near Nash", "Largest error"
    timing.header("Local calibration on a random tree, 2,000 sampled rounds", *columns)
    pdgame.learn(pdgame.example("fashion_ring"), scope="local")
    for players in 10, 50, 200, 1000:
        graph, rng = nx.random_labeled_tree(players, seed=1), np.random.default_rng(1)
        game = pdgame.Game.polymatrix(np.array(graph.edges), *rng.random((2, players - 1, 2, 2)))
        result, seconds = timing.timed(pdgame.learn, game, scope="local", rounds=2000, seed=1)
        error = (
            np.abs(result.profile.flat - result.logit.profile.flat).max()
            if result.logit
            else np.nan
        )
        timing.row(
            f"{players:,}", max(degree for _, degree in graph.degree),
            timing.duration(seconds / 2000), timing.duration(seconds / 2000 / players),
            f"{result.share_near_nash:.0%}", f"{error:.3f}",
        )  # fmt: skip


if __name__ == "__main__":
    print(timing.hardware())
    fictitious_play()
    regret_matching()
    local_calibration()
