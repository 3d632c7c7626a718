"""Kernels for exact expectations in a team game whose tables belong to priced groups.

Group g has a *level* C_g, the expected sum of its tables, which costs λ_g C_g + μ_g C_g²/2, as in
`multipliers`. A plain cost is a group with λ = 1 and μ = 0.
"""

from typing import NamedTuple

from pdgame.compiled import Entry, borrow, inlined_kernel
from pdgame.core.arrays import Floats, Ints
from pdgame.equilibrium.boltzmann import boltzmann
from pdgame.game.packed.terms import Terms
from pdgame.game.packed.values import fill_chances, table_layout


class Pricing(NamedTuple):
    groups: Ints  # Of each term. A variable's terms in one group are consecutive.
    prices: Floats  # λ, by group, as are the rest.
    stiffness: Floats  # μ.
    lowest: Floats  # The least slope of the penalty: 0 for an inequality, and else −∞.
    levels: Floats


class Scratch(NamedTuple):
    """Working arrays."""

    chances: Floats  # As many as `most_profiles`.
    rows: Floats  # As many as any variable's terms times its values.
    row_groups: Ints  # As many as any variable's terms.
    response: Floats  # As many as any variable's values.


@Entry
def sweep_tables(
    game: Terms, pricing: Pricing, scratch: Scratch, q: Floats, payoffs: Floats, order: Ints,
    beta: float, step: float,
) -> None:  # fmt: skip
    """Take a Brouwer step for each variable in turn, and keep the levels current.

    `payoffs` holds noise, and gains minus the expected priced cost of each value.
    """
    terms = borrow(game)
    groups, prices, stiffness, lowest, levels = pricing
    chances, rows, row_groups, response = scratch
    for i in order:
        own, gains = q[terms.first[i] : terms.first[i + 1]], payoffs[terms.first[i] :]
        size, count = len(own), 0
        for t in range(terms.term_start[i], terms.term_start[i + 1]):
            if count == 0 or groups[t] != row_groups[count - 1]:
                row_groups[count], count = groups[t], count + 1
                for a in range(size):
                    rows[(count - 1) * size + a] = 0.0
            _add_costs(terms, t, i, q, chances, rows[(count - 1) * size :])
        for r in range(count):
            g, row = row_groups[r], rows[r * size :]
            levels[g] -= _mean(own, row)
            for a in range(size):
                if stiffness[g] == 0:
                    gains[a] -= prices[g] * row[a]
                else:
                    held = max(levels[g] + row[a], (lowest[g] - prices[g]) / stiffness[g])
                    gains[a] -= held * (prices[g] + stiffness[g] * held / 2)
        boltzmann(gains[:size], beta, response)
        for a in range(size):
            own[a] += step * (response[a] - own[a])
        for r in range(count):
            levels[row_groups[r]] += _mean(own, rows[r * size :])


@Entry
def add_levels(game: Terms, pricing: Pricing, scratch: Scratch, q: Floats) -> None:
    """Add each table's expectation to the level of its group."""
    terms = borrow(game)
    for i in range(len(terms.first) - 1):
        own = q[terms.first[i] : terms.first[i + 1]]
        for t in range(terms.term_start[i], terms.term_start[i + 1]):
            if terms.scopes[terms.scope_start[t]] == i:
                for a in range(len(own)):
                    scratch.rows[a] = 0.0
                _add_costs(terms, t, i, q, scratch.chances, scratch.rows)
                pricing.levels[pricing.groups[t]] += _mean(own, scratch.rows)


@inlined_kernel
def _add_costs(terms: Terms, t: int, i: int, q: Floats, chances: Floats, row: Floats) -> None:
    """Add the expected cost of term t given each value of its owner i. Cells are payoffs."""
    size, table = terms.first[i + 1] - terms.first[i], terms.cells[terms.table_start[t] :]
    before, after = table_layout(terms, t, i)
    fill_chances(terms, t, i, q, chances)
    for p in range(before):
        for s in range(after):
            chance = chances[p * after + s]
            if chance > 0:
                for a in range(size):
                    row[a] -= chance * table[(p * size + a) * after + s]


@inlined_kernel
def _mean(own: Floats, row: Floats) -> float:
    total = 0.0
    for a in range(len(own)):
        total += own[a] * row[a]
    return total
