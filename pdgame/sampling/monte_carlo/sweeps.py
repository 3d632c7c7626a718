"""One sweep of Metropolis-Hastings, in which each variable of each chain is proposed once."""

from typing import NamedTuple

import numpy as np

from pdgame.compiled import Entry
from pdgame.core.arrays import Floats, Ints
from pdgame.game.packed.terms import Terms
from pdgame.game.packed.values import pass_seconds
from pdgame.sampling.products import distributions as products
from pdgame.sampling.products.distributions import ProductMixture
from pdgame.sampling.target import Target

_LOCAL_FROM = 33  # Variables, from which it pays to read only the tables that a move touches.


class Sweep(NamedTuple):
    """What was proposed. The arrays have a row for each chain."""

    proposed: Ints
    changes: Floats  # By variable: the change of energy that its block would have made.
    acceptance: float


def mixture_sweep(
    target: Target,
    proposal: ProductMixture,
    states: Ints,
    energies: Floats,
    rng: np.random.Generator,
) -> Sweep:
    """Propose a whole new point to each chain. `states` and `energies` move in place."""
    proposed = proposal.draw(len(states), rng)
    ratios = proposal.log_chances(states) - proposal.log_chances(proposed)
    slack = (ratios + rng.exponential(size=len(states)))[:, None]
    order = np.arange(states.shape[1])
    changes, moved = by_whole_energies(target, states, energies, proposed, order, len(order), slack)
    return Sweep(proposed, changes, moved / slack.size)


def block_sweep(
    target: Target, r: Floats, block: int, states: Ints, energies: Floats,
    rng: np.random.Generator, sweeps: int,
) -> Sweep:  # fmt: skip
    """Split the variables at random into blocks, and propose each in turn from the product r.

    `states` and `energies` move in place. `sweeps` is how many there will be in all.
    """
    chains, count = states.shape
    proposed, order = products.draw(target.first, r, chains, rng), rng.permutation(count)
    ratios = proposal_ratios(target.first, r, states, proposed)[:, order]
    slack = np.add.reduceat(ratios, np.arange(0, count, block), axis=1)
    # A move is accepted if β ΔE ≤ ln(ratio) − ln(uniform), and the last term is exponential.
    slack = np.ascontiguousarray(slack) + rng.exponential(size=slack.shape)
    if target.tables and count >= _LOCAL_FROM and not target.problem.constraints:
        terms = target.tables.payoffs.packed
        run = by_local_changes.sized(sweeps * chains * pass_seconds(terms) / 5)
        changes, moved = run(terms, target.beta, states, energies, proposed, order, block, slack)
    else:
        changes, moved = by_whole_energies(target, states, energies, proposed, order, block, slack)
    return Sweep(proposed, changes, moved / slack.size)


def proposal_ratios(first: Ints, r: Floats, states: Ints, proposed: Ints) -> Floats:
    """ln(r(old) / r(new)) for each variable. Without it, a chain would converge to p × r."""
    logs = np.log(r)
    ratios: Floats = logs[states + first[:-1]] - logs[proposed + first[:-1]]
    return ratios


def by_whole_energies(
    target: Target, states: Ints, energies: Floats, proposed: Ints, order: Ints, block: int,
    slack: Floats,
) -> tuple[Floats, int]:  # fmt: skip
    """Take each block whose β ΔE is within its slack. Return the changes, and how many moved."""
    changes, moved = np.empty(states.shape), 0
    for number in range(slack.shape[1]):
        members, trial = order[number * block :][:block], states.copy()
        trial[:, members] = proposed[:, members]
        new = target.energies(trial)
        with np.errstate(invalid="ignore", over="ignore"):
            change = new - energies
            # A chain that starts at a barred point wanders until it finds an allowed one.
            taken = (target.beta * change <= slack[:, number]) | np.isinf(energies)
        states[taken], energies[taken] = trial[taken], new[taken]
        changes[:, members] = change[:, None]
        moved += int(taken.sum())
    return changes, moved


@Entry
def by_local_changes(
    terms: Terms, beta: float, states: Ints, energies: Floats, proposed: Ints, order: Ints,
    block: int, slack: Floats,
) -> tuple[Floats, int]:  # fmt: skip
    """The same moves as `by_whole_energies`, from the team game's terms."""
    first, scopes, cells = terms.first, terms.scopes, terms.cells
    term_start, scope_start, table_start = terms.term_start, terms.scope_start, terms.table_start
    changes, moved = np.empty(states.shape), 0
    chains = len(states)
    change, old = np.empty(chains), np.empty((block, chains), np.int64)
    for number in range(slack.shape[1]):
        low, high = number * block, min((number + 1) * block, len(order))
        for c in range(chains):
            change[c] = 0.0
        for k in range(low, high):
            i = order[k]
            for c in range(chains):
                old[k - low, c] = states[c, i]
                shift = proposed[c, i] - states[c, i]
                for t in range(term_start[i], term_start[i + 1] if shift else 0):
                    cell, stride = 0, 0
                    for s in range(scope_start[t], scope_start[t + 1]):
                        j = scopes[s]
                        size = first[j + 1] - first[j]
                        cell, stride = cell * size + states[c, j], 1 if j == i else stride * size
                    cell += table_start[t]
                    change[c] += cells[cell] - cells[cell + shift * stride]
                states[c, i] = proposed[c, i]
        for c in range(chains):
            taken = beta * change[c] <= slack[c, number]
            if taken:
                energies[c] += change[c]
                moved += 1
            for k in range(low, high):
                changes[c, order[k]] = change[c]
                if not taken:
                    states[c, order[k]] = old[k - low, c]
    return changes, moved
