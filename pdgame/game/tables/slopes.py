"""The derivatives of action values in a sum of tables."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.game.packed.terms import Terms
from pdgame.game.packed_payoffs import BlockSlopes


class _Group(NamedTuple):
    """Terms of one shape, stacked, with the owner first in each scope."""

    scopes: Ints
    tables: Floats

    def actions(self, first: Ints) -> list[Ints]:
        """For each place in the scope, `[term, action]`: the positions in play."""
        places = enumerate(self.tables.shape[1:])
        return [first[self.scopes[:, k], None] + np.arange(size) for k, size in places]


class TableSlopes(BlockSlopes):
    @cached_property
    def _groups(self) -> list[_Group]:
        alike: dict[tuple[int, ...], list[_Group]] = {}
        for group in _groups(self._terms):
            alike.setdefault(group.tables.shape[1:], []).append(group)
        return [
            _Group(*map(np.concatenate, zip(*groups, strict=True))) for groups in alike.values()
        ]

    def blocks(self, q: Floats) -> Iterator[tuple[Ints, Ints, Floats]]:
        for group in self._groups:
            (scopes, tables), play = group, [q[own] for own in group.actions(self._terms.first)]
            rest = tables - tables[np.arange(len(tables)), play[0].argmax(axis=1), None]
            count, actions = tables.shape[:2]
            joints = [np.ones((count, 1))]  # Of the first 0, 1, 2, ... of the others.
            for own in play[1:-1]:
                joints.append((joints[-1][:, :, None] * own[:, None]).reshape(count, -1))
            for k in range(len(play) - 1, 0, -1):
                rest = rest.reshape(count, actions, -1, play[k].shape[1])
                if k == 1:
                    yield scopes[:, 0], scopes[:, k], rest[:, :, 0]
                else:
                    yield scopes[:, 0], scopes[:, k], (joints[k - 1][:, None, None] @ rest)[:, :, 0]
                    rest = rest.reshape(count, -1, play[k].shape[1]) @ play[k][:, :, None]

    def spillovers(self, q: Floats) -> Floats:
        slopes = np.zeros(len(q))
        for group in self._groups:
            actions, rest = group.actions(self._terms.first), group.tables
            for k in range(len(actions) - 1, 0, -1):
                part = rest
                for earlier in actions[:k]:
                    part = np.einsum("ta...,ta->t...", part, q[earlier])
                slopes += np.bincount(actions[k].ravel(), part.ravel(), len(q))
                rest = np.einsum("t...b,tb->t...", rest, q[actions[k]])
        return q * slopes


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
