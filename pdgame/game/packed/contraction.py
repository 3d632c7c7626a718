"""Every action's gain, and its derivative in every other probability, from one pass over a game.

Each player's tables are copied with its own axis first, less the payoffs of one likely *reference*
action. Gains are then sums of exact differences, whatever the size of the payoffs themselves.
"""

from typing import NamedTuple

import numpy as np

from pdgame.compiled import allocating_kernel, forward_indexing, inlined_kernel, kernel
from pdgame.compiled.linear import add_scaled, dot, fill, set_scaled
from pdgame.core.arrays import Floats, Ints
from pdgame.game.packed.terms import Terms
from pdgame.game.packed.values import most_profiles, table_layout

forward_indexing(__name__)


class Contraction(NamedTuple):
    """The shifted tables of a game, and the gains and couplings last computed from them."""

    terms: Terms
    is_full: bool  # Whether every term is over everyone.
    scales: Floats  # Player i's payoffs are multiplied by scales[i].
    reference: Ints  # Each player's reference action, or -1 before the first shift.
    shifted: Floats
    shifted_start: Ints  # By term.
    bounds: Floats  # No gain of this action is larger in size.
    gains: Floats
    couplings: Floats  # For each action, a row of d gain / d q over the other players' actions.
    coupling_start: Ints  # By player.
    stale: Ints  # By player: whether its couplings must be computed. With only pairs, they keep.
    others: Ints
    lengths: Ints
    likeliest: Ints  # By player, counted from its first action.
    shortfalls: Floats
    chances: Floats
    partial: Floats


@allocating_kernel
def new_contraction(terms: Terms, scales: Floats) -> Contraction:
    players, actions = len(scales), terms.first[-1]
    shifted_start = np.empty(len(terms.table_start) + 1, np.int64)
    coupling_start, reference = np.empty(players + 1, np.int64), np.empty(players, np.int64)
    shifted_start[0] = coupling_start[0] = 0
    for i in range(players):
        count = terms.first[i + 1] - terms.first[i]
        reference[i] = -1
        coupling_start[i + 1] = coupling_start[i] + count * (actions - count)
        for t in range(terms.term_start[i], terms.term_start[i + 1]):
            before, after = table_layout(terms, t, i)
            shifted_start[t + 1] = shifted_start[t] + before * count * after
    longest, ints = most_profiles(terms), np.empty((4, players), np.int64)
    return Contraction(
        terms, len(terms.scopes) == players * len(terms.table_start), scales, reference,
        np.empty(shifted_start[-1]), shifted_start, np.empty(actions),
        np.empty(actions), np.empty(coupling_start[-1]), coupling_start,
        ints[0], ints[1], ints[2], ints[3], np.empty(players), np.empty(longest), np.empty(longest),
    )  # fmt: skip


@inlined_kernel
def coupling_row(game: Contraction, i: int, a: int) -> int:
    """Where the couplings of player i's action a start. They skip the player's own actions."""
    first = game.terms.first
    return int(game.coupling_start[i] + (a - first[i]) * (first[-1] - first[i + 1] + first[i]))


@kernel
def set_reference(game: Contraction, i: int, reference: int) -> None:
    """Measure player i's gains from this action."""
    terms, scale = game.terms, game.scales[i]
    start, count = terms.first[i], terms.first[i + 1] - terms.first[i]
    game.reference[i], game.stale[i] = reference, 1
    fill(game.bounds[start : start + count], 0.0)
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        before, after = table_layout(terms, t, i)
        table = terms.cells[terms.table_start[t] :]
        for a in range(count):
            out = game.shifted[game.shifted_start[t] + a * before * after :]
            largest = 0.0
            for p in range(before):
                own, base = (p * count + a) * after, (p * count + reference - start) * after
                for s in range(after):
                    gain = scale * (table[own + s] - table[base + s])
                    out[p * after + s] = gain
                    largest = max(largest, abs(gain))
            game.bounds[start + a] += largest


@kernel
def contract(game: Contraction, q: Floats) -> None:
    """Compute `gains` and `couplings` at q, whose `likeliest` actions the caller has set.

    Couplings to actions with q = 0 may be left out.
    """
    fill(game.gains, 0.0)
    for i in range(len(game.scales)):
        if game.stale[i]:
            fill(game.couplings[game.coupling_start[i] : game.coupling_start[i + 1]], 0.0)
        most_others = 0
        for t in range(game.terms.term_start[i], game.terms.term_start[i + 1]):
            most_others = max(most_others, _contract_term(game, i, t, q))
        game.stale[i] = most_others > 1


@kernel
def _contract_term(game: Contraction, i: int, t: int, q: Floats) -> int:
    """Sum out the other players one by one. Before each goes, its slices of what is left, averaged
    over the players after it, are its couplings. Return how many there were.
    """
    terms, first, others, chances = game.terms, game.terms.first, game.others, game.chances
    count, levels = first[i + 1] - first[i], 0
    for j in terms.scopes[terms.scope_start[t] : terms.scope_start[t + 1]]:
        if j != i and first[j + 1] - first[j] > 1:
            others[levels] = j
            levels += 1
    # The joint distributions of the last 0, 1, 2, ... of the others, one after another.
    chances[0], offset, length = 1.0, 0, 1
    for level in range(levels - 1, 0, -1):
        j, game.lengths[level] = others[level], length
        for b in range(first[j + 1] - first[j]):
            start = offset + (b + 1) * length
            set_scaled(chances[start : start + length], q[first[j] + b], chances[offset:])
        offset, length = offset + length, length * (first[j + 1] - first[j])

    size = (game.shifted_start[t + 1] - game.shifted_start[t]) // count
    if levels == 1 and not game.stale[i]:  # The couplings of a pair do not change.
        own, table = (
            q[first[others[0]] : first[others[0] + 1]],
            game.shifted[game.shifted_start[t] :],
        )
        for a in range(count):
            game.gains[first[i] + a] += dot(own, table[a * size :])
        return levels
    for a in range(first[i], first[i + 1]):
        if a == game.reference[i]:
            continue
        block = game.shifted[game.shifted_start[t] + (a - first[i]) * size :]
        row, spare, at, rest = coupling_row(game, i, a), game.partial, offset, length
        gain = block[0]
        for level in range(levels):
            j = others[level]
            own = q[first[j] : first[j + 1]]
            couplings = game.couplings[row + first[j] - (count if j > i else 0) :]
            if level == levels - 1:
                add_scaled(couplings[: len(own)], 1.0, block)
                gain = dot(own, block)
            else:
                # The likeliest's coupling is left out here, as the gain will tell it.
                smaller, top, game.shortfalls[level] = spare[:rest], game.likeliest[j], 0.0
                set_scaled(smaller, own[top], block[top * rest :])
                for b in range(len(own)):
                    if own[b] > 0 and b != top:
                        coupling = dot(chances[at : at + rest], block[b * rest :])
                        couplings[b] += coupling
                        game.shortfalls[level] += own[b] * coupling
                        add_scaled(smaller, own[b], block[b * rest :])
                block, spare = smaller, spare[rest:]
                rest = game.lengths[level + 1]
                at -= rest
        game.gains[a] += gain
        for level in range(levels - 1):
            j = others[level]
            top = first[j] + game.likeliest[j]
            at = row + top - (count if j > i else 0)
            game.couplings[at] += (gain - game.shortfalls[level]) / q[top]
    return levels
