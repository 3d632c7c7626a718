"""Semi-coordinates: independent moves x, an outcome z = ζ(x), and the ordinary game u(ζ(x))."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Ints
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.game.labels import checked_labels
from pdgame.game.limits import check_payoff_count, check_table_size
from pdgame.game.parts import Parts
from pdgame.game.payoffs import Term
from pdgame.game.player_models.layers import Layers, check_modelled_players, spread
from pdgame.game.player_models.outcomes import LedOutcomes, MappedOutcomes, Outcomes

SIGN = "sign"


class Move(NamedTuple):
    """One coordinate: a player of the rewritten game, who has its owner's payoffs."""

    name: str
    actions: Sequence[str]
    owner: int


class Rewritten(NamedTuple):
    moves: Sequence[Move]
    layers: Layers
    outcomes: Outcomes | None


def unchanged(game: Parts, layers: Layers) -> Rewritten:
    """Each player's move is its action."""
    moves = [Move(name, game.actions[i], i) for i, name in enumerate(game.players)]
    return Rewritten(moves, layers, None)


def mapped(game: Parts, layers: Layers, moves: Sequence[Move], zeta: Sequence[Ints]) -> Rewritten:
    """The game in which player i's action is `zeta[i]`, which has an axis for each move."""
    sizes = [len(move.actions) for move in moves]
    check_table_size(sizes)
    check_payoff_count(layers.depth * len(sizes) * int(np.prod(sizes)))
    check_table_size(layers.sizes)
    chosen = [np.broadcast_to(actions, sizes) for actions in zeta]
    held = []
    for k, move in enumerate(moves):
        table = np.zeros((layers.depth, *sizes))
        for term in layers.held[move.owner]:
            table += [layer[tuple(chosen[j] for j in term.scope)] for layer in term.table]
        held.append([Term(k, tuple(range(len(moves))), table)])
    places = np.asarray(np.ravel_multi_index(tuple(chosen), layers.sizes), np.int64)
    outcomes = MappedOutcomes(tuple(game.players), tuple(game.actions), places)
    return Rewritten(moves, Layers(sizes, held), outcomes)


def contracted(game: Parts, layers: Layers, clauses: Mapping[int, tuple[int, int]]) -> Rewritten:
    """Each party may also sign. It then plays its first clause if all sign, and else its second."""
    moves = list(unchanged(game, layers).moves)
    for i in clauses:
        if SIGN in moves[i].actions:
            raise InputError(f"{quoted(moves[i].name)} already has an action 'sign'. Rename it.")
        moves[i] = moves[i]._replace(actions=(*moves[i].actions, SIGN))
    sizes = [len(move.actions) for move in moves]
    check_table_size(sizes)
    zeta = list(np.indices(sizes, dtype=np.int64, sparse=True))
    signed = {i: zeta[i] == sizes[i] - 1 for i in clauses}
    agreed = np.all(np.broadcast_arrays(*signed.values()), axis=0)
    for i, (outcome, fallback) in clauses.items():
        zeta[i] = np.where(signed[i], np.where(agreed, outcome, fallback), zeta[i])
    return mapped(game, layers, moves, zeta)


def led(game: Parts, layers: Layers, leader: int, *, ex_ante: bool) -> Rewritten:
    """Each follower has a coordinate for each action of the leader.

    A coordinate is paid as if that action were certain or, `ex_ante`, only when it is played.
    """
    count = layers.sizes[leader]
    check_modelled_players(1 + count * (len(layers.sizes) - 1))
    cells = 0
    for owner, scope, table in (term for own in layers.held for term in own):
        gated = count if ex_ante or owner == leader else 1
        cells += gated * table.size * (1 if leader in scope else count)
    check_payoff_count(cells)

    moves: list[Move] = []
    movers = np.empty((count, len(layers.sizes)), np.int64)
    for i, name in enumerate(game.players):
        names = [name] if i == leader else [f"{name} after {a}" for a in game.actions[leader]]
        movers[:, i] = len(moves) + np.arange(len(names))
        moves += [Move(label, game.actions[i], i) for label in names]
    checked_labels([move.name for move in moves], len(moves), "coordinate")

    held: list[list[Term]] = [[] for _ in moves]
    for owner, scope, table in (term for own in layers.held for term in own):
        followers = [j for j in scope if j != leader]
        stack = spread(table, scope, [leader, *followers])
        for a, mover in enumerate(movers.tolist()):
            part, over = stack[:, a if leader in scope else 0], [mover[j] for j in followers]
            if ex_ante or owner == leader:
                gate = np.zeros((len(part), count, *part.shape[1:]))
                gate[:, a] = part
                part, over = gate, [mover[leader], *over]
            held[mover[owner]].append(Term(mover[owner], tuple(over), part))
    outcomes = LedOutcomes(tuple(game.players), tuple(game.actions), leader, movers)
    return Rewritten(moves, Layers([len(move.actions) for move in moves], held), outcomes)
