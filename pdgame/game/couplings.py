"""The derivatives of action values in the other players' probabilities, as a sparse matrix."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.game.tallies import counted_couplings
from pdgame.game.terms import Terms, frozen, runs
from pdgame.game.values import pass_seconds


class _Group(NamedTuple):
    """Terms of one shape, stacked, with the owner first in each scope."""

    scopes: Ints
    tables: Floats


class Couplings:
    """Call it with a profile q, for the rows, columns and entries of the matrix. Repeats add up.

    Entry (a, b) is the derivative in log q[b] of the gain of a over its player's likeliest action.
    """

    def __init__(self, terms: Terms) -> None:
        self.terms = terms

    @cached_property
    def _groups(self) -> list[_Group]:
        return [] if self.terms.is_counting else list(_groups(self.terms))

    def __call__(self, q: Floats) -> tuple[Ints, Ints, Floats]:
        first = self.terms.first
        parts = [(np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))]
        for owners, others, blocks in self._blocks(q):
            rows = first[owners, None, None] + np.arange(blocks.shape[1])[:, None]
            columns = first[others, None, None] + np.arange(blocks.shape[2])
            entries = q[columns] * (blocks - (blocks * q[columns]).sum(axis=2, keepdims=True))
            rows, columns = np.broadcast_arrays(rows, columns)
            parts.append((rows.ravel(), columns.ravel(), entries.ravel()))
        all_rows, all_columns, all_entries = zip(*parts, strict=True)
        return np.concatenate(all_rows), np.concatenate(all_columns), np.concatenate(all_entries)

    def spillovers(self, q: Floats) -> Floats:
        """The derivative in each log q[b] of the sum of the other players' expected payoffs, up to
        a multiple of q for each player. In a symmetric game, of one player's in all the others' q.
        """
        first, slopes = self.terms.first, np.zeros(len(q))

        def add(others: Ints, parts: Floats) -> None:
            columns = first[others, None] + np.arange(parts.shape[1])
            slopes[:] += np.bincount(columns.ravel(), parts.ravel(), len(q))

        if self.terms.is_counting and first[1] > 1:
            # Blocks hold only gains. Those of the first action's payoffs alone restore the level.
            (owners, others, gains), (_, _, levels) = *self._blocks(q), *self._first_rows._blocks(q)
            mean = np.einsum("ta,tab->tb", q.reshape(-1, first[1])[owners], gains)
            add(others, mean - gains[:, 0] + levels[:, 0] - levels[:, 1])
        for scopes, tables in self._groups:
            play = [
                q[first[scopes[:, k], None] + np.arange(size)]
                for k, size in enumerate(tables.shape[1:])
            ]
            rest = tables
            for k in range(len(play) - 1, 0, -1):
                part = rest
                for earlier in play[:k]:
                    part = np.einsum("ta...,ta->t...", part, earlier)
                add(scopes[:, k], part)
                rest = np.einsum("t...b,tb->t...", rest, play[k])
        return q * slopes

    @cached_property
    def _first_rows(self) -> "Couplings":
        """Of a counting game in which all but the first action pay nothing."""
        terms, starts = self.terms, np.unique(self.terms.table_start)
        kept = runs(starts, np.diff(starts, append=len(terms.cells)) // terms.first[1])
        cells = np.zeros(len(terms.cells))
        cells[kept] = terms.cells[kept]
        return Couplings(frozen(terms._replace(cells=cells)))

    def _blocks(self, q: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
        terms = self.terms
        if terms.is_counting:
            blocks = counted_couplings.sized(4 * pass_seconds(terms))(terms, np.array(q))
            if terms.crowd:
                yield terms.scopes, terms.scopes, blocks
            else:
                owners = np.repeat(np.arange(len(terms.first) - 1), np.diff(terms.scope_start) - 1)
                yield owners, np.delete(terms.scopes, terms.scope_start[:-1]), blocks
        for scopes, tables in self._groups:
            play = [
                q[terms.first[scopes[:, k], None] + np.arange(size)]
                for k, size in enumerate(tables.shape[1:])
            ]
            rest = tables - tables[np.arange(len(tables)), play[0].argmax(axis=1), None]
            for k in range(len(play) - 1, 0, -1):
                block = rest
                for earlier in play[1:k]:
                    block = np.einsum("tab...,tb->ta...", block, earlier)
                yield scopes[:, 0], scopes[:, k], block
                rest = np.einsum("t...b,tb->t...", rest, play[k])


def _groups(terms: Terms) -> Iterator[_Group]:
    sizes, lengths = np.diff(terms.first), np.diff(terms.scope_start)
    owners = np.repeat(np.arange(len(sizes)), np.diff(terms.term_start))
    for length in np.flatnonzero(np.bincount(lengths)[2:]) + 2:
        chosen = np.flatnonzero(lengths == length)
        scopes = terms.scopes[terms.scope_start[chosen, None] + np.arange(length)]
        keys = np.column_stack([(scopes == owners[chosen, None]).argmax(axis=1), sizes[scopes]])
        order = np.lexsort(keys.T)
        for members in np.split(
            order, 1 + np.flatnonzero(np.diff(keys[order], axis=0).any(axis=1))
        ):
            own, *shape = keys[members[0]].tolist()
            starts, size = terms.table_start[chosen[members]], int(np.prod(shape))
            windows = np.lib.stride_tricks.sliding_window_view(terms.cells, size)
            tables = windows[starts] if len(starts) > 1 else windows[starts[0]]
            axes = [own, *(k for k in range(length) if k != own)]
            yield _Group(
                scopes[members][:, axes], np.moveaxis(tables.reshape(-1, *shape), own + 1, 1)
            )
