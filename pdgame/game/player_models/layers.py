"""A game's terms while models rewrite them.

Each table has a first axis of *layers*: the payoff, and then each further objective. A rewrite
treats all layers alike, so they keep one layout.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.game.limits import MAX_TABLE_PLAYERS, check_payoff_count, check_payoffs
from pdgame.game.payoffs import Payoffs, Term
from pdgame.game.tables.packing import pack_terms

MAX_MODELLED_PLAYERS = 10_000
MAX_MERGED_PAYOFFS = 1_000_000  # In the one table that risk makes of a player's terms.


@dataclass(eq=False)
class Layers:
    """The terms of each player. Every player has at least one."""

    sizes: list[int]
    held: list[list[Term]]
    counting: Payoffs | None = None  # The layout of a counting game, whose players have one term.
    added: int = 0  # How many cells the further tables hold.

    @classmethod
    def of(cls, payoffs: Payoffs, depth: int) -> "Layers":
        """The payoffs, above `depth` - 1 layers of zeros."""
        sizes = payoffs.sizes.tolist()
        check_modelled_players(len(sizes))
        plain = list(payoffs.stored())
        check_payoff_count(depth * sum(term.table.size for term in plain))
        held: list[list[Term]] = [[] for _ in sizes]
        for owner, scope, table in plain:
            stack = np.zeros((depth, *table.shape))
            stack[0] = table
            held[owner].append(Term(owner, scope, stack))
        for i, size in enumerate(sizes):
            held[i] = held[i] or [Term(i, (i,), np.zeros((depth, size)))]
        return cls(sizes, held, None if payoffs.is_tabular else payoffs)

    @property
    def depth(self) -> int:
        return len(self.held[0][0].table)

    def neighbourhood(self, player: int) -> tuple[int, ...]:
        """The player, and all whose actions matter to it."""
        return tuple(sorted({j for term in self.held[player] for j in term.scope}))

    def reserve(self, scope: Sequence[int]) -> None:
        """Refuse a further table over this scope, if the game would be too large with it."""
        cells = math.prod(self.sizes[j] for j in scope)
        if len(scope) > MAX_TABLE_PLAYERS:
            raise InputError(f"a table is over at most {MAX_TABLE_PLAYERS} players.")
        check_payoff_count(len(self.sizes) * self.depth * cells)

    def add(self, layer: int, owner: int, scope: tuple[int, ...], table: Floats) -> None:
        """Add a table, within a term that covers its scope if there is one."""
        for term in self.held[owner]:
            if set(scope) <= set(term.scope):
                term.table[layer] += spread(table[None], scope, term.scope)[0]
                return
        self.added += self.depth * table.size
        check_payoff_count(self.added)
        stack = np.zeros((self.depth, *table.shape))
        stack[layer] = table
        self.held[owner].append(Term(owner, scope, stack))

    def merge(self, player: int) -> Floats:
        """Leave the player one term, and return its table."""
        terms = self.held[player]
        if len(terms) > 1:
            scope = self.neighbourhood(player)
            shape = [self.sizes[j] for j in scope]
            if math.prod(shape) > MAX_MERGED_PAYOFFS or len(scope) > MAX_TABLE_PLAYERS:
                raise InputError(
                    f"risk needs one table over a player and its {len(scope) - 1:,} neighbours, "
                    f"and the limit is {MAX_MERGED_PAYOFFS:,} payoffs. Leave this player out "
                    "with 'for', or use formulas that count neighbours."
                )
            self.added += self.depth * math.prod(shape)
            check_payoff_count(self.added)
            table = np.zeros((self.depth, *shape))
            for term in terms:
                table += spread(term.table, term.scope, scope)
            self.held[player] = [Term(player, scope, table)]
        return self.held[player][0].table

    def pack(self, layer: int) -> Payoffs:
        terms = [term._replace(table=term.table[layer]) for own in self.held for term in own]
        for term in terms:
            check_payoffs(term.table)
        if self.counting is None:
            return pack_terms(self.sizes, terms)
        return self.counting.with_stored(terms)


def spread(stack: Floats, scope: Sequence[int], wider: Sequence[int]) -> Floats:
    """A stack of tables over `scope`, shaped to broadcast against one over `wider`."""
    order = np.argsort([wider.index(j) for j in scope]) + 1
    shape = [stack.shape[1 + scope.index(j)] if j in scope else 1 for j in wider]
    return stack.transpose(0, *order).reshape(len(stack), *shape)


def check_modelled_players(count: int) -> None:
    if count > MAX_MODELLED_PLAYERS:
        raise InputError(
            f"other models of a player take at most {MAX_MODELLED_PLAYERS:,} players or "
            f"coordinates, and this game has {count:,}. Use a smaller game."
        )
