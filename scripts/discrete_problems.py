"""The discrete benchmark problems, as sums of tables and as black boxes."""

import itertools

import numpy as np

from pdgame.problems.problem import Constraint, DiscreteProblem
from pdgame.problems.tables import Factors, TableSum

POSITION_COSTS = np.array([2.0, 1, 2, 12, 0])
SLIPS = {-1: 0.15, 0: 0.7, 1: 0.15}


def problem_of(sizes, cost, **more):
    names = [f"x{i}" for i in range(len(sizes))]
    return DiscreteProblem(names=names, values=[range(k) for k in sizes], cost=cost, **more)


def table_problem(count, size, scopes, tables, **more):
    sizes = np.full(count, size)
    factors = Factors(np.array(scopes), np.array(tables, dtype=float))
    return problem_of(sizes, TableSum(sizes, [factors]), **more)


def stream():
    z = 1
    while True:
        z = 48271 * z % (2**31 - 1)
        yield z / (2**31 - 1)


def queens(count=16):
    pairs = list(itertools.combinations(range(count), 2))
    gaps = np.abs(np.arange(count)[:, None] - np.arange(count))
    tables = [(gaps == 0) | (gaps == j - i) for i, j in pairs]
    return table_problem(count, count, pairs, tables, is_satisfaction=True)


def colouring():
    """Five colours for the queen graph of a 5 × 5 board."""
    pairs = []
    for i, j in itertools.combinations(range(25), 2):
        down, across = abs(i // 5 - j // 5), abs(i % 5 - j % 5)
        if down == 0 or across == 0 or down == across:
            pairs.append((i, j))
    return table_problem(25, 5, pairs, [np.eye(5)] * len(pairs), is_satisfaction=True)


def spin_glass():
    pairs, draws = list(itertools.combinations(range(50), 2)), stream()
    tables = [(2 * np.eye(2) - 1) * (1 if next(draws) < 0.5 else -1) for _ in pairs]
    return table_problem(50, 2, pairs, tables)


def formula(count, scopes, violations):
    tables = np.zeros((len(scopes), 2, 2, 2))
    tables[(np.arange(len(scopes)), *np.transpose(violations))] = 1
    return table_problem(count, 2, scopes, tables, is_satisfaction=True)


def sat():
    draws, scopes, violations = stream(), [], []
    while len(scopes) < 400:
        scope = [int(100 * next(draws)) for _ in range(3)]
        values = [int(2 * next(draws)) for _ in range(3)]
        if len(set(scope)) == 3 and len(set(values)) == 2:
            scopes.append(scope)
            violations.append(values)
    return formula(100, scopes, violations)


def planted_sat(rng, count=200, clauses=760):
    """Clauses drawn uniformly from those that a hidden point satisfies."""
    hidden = rng.integers(2, size=count)
    scopes = np.array([rng.choice(count, 3, replace=False) for _ in range(clauses)])
    differences = rng.integers(1, 8, size=(clauses, 1)) >> np.arange(3) & 1
    return formula(count, scopes, hidden[scopes] ^ differences)


def nk_landscape():
    """40 bits, each with a normal table over itself and two others."""
    rng = np.random.default_rng(1)
    scopes = [(i + np.append(0, 1 + rng.choice(39, 2, replace=False))) % 40 for i in range(40)]
    return table_problem(40, 2, scopes, rng.normal(size=(40, 2, 2, 2)))


def channels():
    """30 radios in a square choose among 6 channels. Near radios on near channels interfere."""
    places = np.random.default_rng(2).random((30, 2))
    overlap = np.maximum(1 - np.abs(np.arange(6)[:, None] - np.arange(6)) / 2, 0)
    nearness = 1 - np.linalg.norm(places[:, None] - places, axis=2) / 0.4
    pairs = np.argwhere(np.triu(nearness > 0, 1))
    return table_problem(30, 6, pairs, [10 * nearness[i, j] * overlap for i, j in pairs])


def max_cut(count, edges, weights):
    return table_problem(count, 2, edges, weights[:, None, None] * (np.eye(2) - 1), sign=-1.0)


def black_box(problem, noise=0.0, rng=None):
    """The same cost with its tables hidden, plus normal noise."""
    ((scopes, tables),) = problem.cost.factors
    starts, cells = np.arange(len(tables)) * tables[0].size, tables.ravel()
    strides = np.array(tables[0].strides) // tables.itemsize

    def cost(points):
        columns, at = np.ascontiguousarray(points.T), starts[:, None]
        for axis, stride in enumerate(strides):
            at = at + (stride * columns)[scopes[:, axis]]
        costs = cells[at].sum(axis=0)
        return costs + rng.normal(0, noise, len(points)) if noise else costs

    return problem_of(problem.sizes, cost, is_noisy=noise > 0)


def control(rng):
    """Ten agents in a line are commanded to positions, and may slip by one."""

    def cost(commands):
        at = np.clip(commands + rng.choice(list(SLIPS), commands.shape, p=[*SLIPS.values()]), 0, 4)
        return POSITION_COSTS[at].sum(axis=1) + 0.4 * (at[:, 1:] == at[:, :-1]).sum(axis=1)

    return problem_of([5] * 10, cost, is_noisy=True)


def expected_control_cost(commands):
    moves = sum(p * np.eye(5)[np.clip(np.arange(5) + slip, 0, 4)] for slip, p in SLIPS.items())
    at = moves[commands]
    return (at @ POSITION_COSTS).sum(axis=1) + 0.4 * (at[:, 1:] * at[:, :-1]).sum(axis=(1, 2))


def random_edges(rng, count, edges):
    """Distinct edges, drawn uniformly."""
    pairs = np.unique(np.sort(rng.integers(count, size=(2 * edges, 2))), axis=0)
    return rng.permutation(pairs[pairs[:, 0] < pairs[:, 1]])[:edges]


def torus_edges(rows, columns):
    grid = np.arange(rows * columns).reshape(rows, columns)
    ends = np.concatenate([np.roll(grid, -1, axis).ravel() for axis in (0, 1)])
    return np.stack([np.tile(grid.ravel(), 2), ends], axis=1)


def cut_graphs(rng):
    """Names, nodes, edges and weights."""
    for name, count, edges, weights in (
        ("random", 800, random_edges(rng, 800, 19_176), [1.0]),
        ("torus, ±1", 800, torus_edges(20, 40), [-1.0, 1.0]),
        ("random", 10_000, random_edges(rng, 10_000, 10_000), [1.0]),
        ("random", 10_000, random_edges(rng, 10_000, 50_000), [1.0]),
        ("torus, ±1", 10_000, torus_edges(100, 100), [-1.0, 1.0]),
    ):
        yield name, count, edges, rng.choice(weights, len(edges))


def linear_sum(slopes, constant=0.0):
    """Σ slopes[i] · x_i + constant, for binary x."""
    factors = Factors(np.arange(len(slopes))[:, None], np.outer(slopes, [0.0, 1.0]))
    return TableSum(np.full(len(slopes), 2), [factors], float(constant))


def knapsack(rng, count=50):
    """The problem, and its least cost by dynamic programming."""
    weights = rng.integers(10, 100, count)
    worths, room = weights + rng.integers(-9, 30, count), weights.sum() // 3
    most = np.zeros(room + 1)
    for weight, worth in zip(weights, worths, strict=True):
        most[weight:] = np.maximum(most[weight:], most[:-weight] + worth)
    limit = Constraint(linear_sum(weights, -room))
    return problem_of([2] * count, linear_sum(-worths), constraints=[limit]), -most[-1]
