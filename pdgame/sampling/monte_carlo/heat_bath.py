"""Gibbs sweeps of many points at once, for a sum of finite tables."""

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.problems.tables import TableSum


class HeatBath:
    """Redraws each variable in turn from its distribution given the others."""

    def __init__(self, cost: TableSum) -> None:
        self._sizes = cost.sizes
        # By variable: the others in each of its tables, and those tables with its own axis last.
        self._parts: list[list[tuple[Ints, Floats]]] = [[] for _ in cost.sizes]
        for scopes, tables in cost.factors:
            for axis, owners in enumerate(scopes.T):
                others, turned = np.delete(scopes, axis, 1), np.moveaxis(tables, axis + 1, -1)
                for i in np.unique(owners):
                    self._parts[i].append((others[owners == i], turned[owners == i]))

    def sweep(self, beta: float, states: Ints, energies: Floats, rng: np.random.Generator) -> None:
        """`states` and `energies` move in place."""
        columns = np.ascontiguousarray(states.T, np.min_scalar_type(int(self._sizes.max())))
        everyone = np.arange(len(states))
        for i in rng.permutation(len(columns)):
            costs = self._costs(i, columns)
            with np.errstate(over="ignore"):
                ends = np.exp(-beta * (costs - costs.min(axis=0)))
            for value in range(1, len(ends)):
                ends[value] += ends[value - 1]
            drawn = (ends[:-1] <= rng.random(len(states)) * ends[-1]).sum(axis=0)
            energies += costs[drawn, everyone] - costs[columns[i], everyone]
            columns[i] = drawn
        states[:] = columns.T

    def _costs(self, i: int, columns: Ints) -> Floats:
        """A row for each value of the variable, and a column for each point."""
        costs = np.zeros((self._sizes[i], columns.shape[1]))
        for others, tables in self._parts[i]:
            if others.shape[1] == 0:
                costs += tables.sum(axis=0)[:, None]
            elif others.shape[1] == 1 and tables.shape[1] <= 16:  # Products beat look-ups.
                near = columns[others[:, 0]]
                costs += tables[:, 0].sum(axis=0)[:, None]
                for value in range(1, tables.shape[1]):
                    costs += (tables[:, value] - tables[:, 0]).T @ (near == value).astype(float)
            else:
                for scope, table in zip(others, tables, strict=True):
                    costs += table[tuple(columns[scope])].T
        return costs
