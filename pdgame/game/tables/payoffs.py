"""A sum of tables. In normal form each player has one, over everyone."""

from collections.abc import Iterator

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.game.packed.terms import Terms
from pdgame.game.packed.values import table_layout
from pdgame.game.packed_payoffs import PackedPayoffs
from pdgame.game.payoffs import Slopes, Term


class Tables(PackedPayoffs):
    is_tabular = True

    def __init__(self, terms: Terms) -> None:
        super().__init__(terms)
        self.is_local = not len(terms.scopes) == (len(terms.first) - 1) * len(terms.table_start) > 0

    def slopes(self) -> Slopes:
        from pdgame.game.tables.slopes import TableSlopes

        return TableSlopes(self)

    def pure_values(self, i: int, profiles: Ints) -> Floats:
        terms, sizes = self._terms, self.sizes
        values = np.zeros((len(profiles), sizes[i]))
        for t in range(terms.term_start[i], terms.term_start[i + 1]):
            cell = np.zeros((len(profiles), 1), np.int64)
            for j in terms.scopes[terms.scope_start[t] : terms.scope_start[t + 1]].tolist():
                cell = cell * sizes[j] + (0 if j == i else profiles[:, j, None])
            own = table_layout(terms, t, i)[1] * np.arange(sizes[i])
            values += terms.cells[terms.table_start[t] + cell + own]
        return values

    def tables(self) -> Iterator[Term]:
        terms, sizes = self._terms, self.sizes
        for owner in range(len(sizes)):
            for t in range(terms.term_start[owner], terms.term_start[owner + 1]):
                scope = terms.scopes[terms.scope_start[t] : terms.scope_start[t + 1]]
                shape, start = sizes[scope], terms.table_start[t]
                table = terms.cells[start : start + shape.prod()].reshape(shape)
                yield Term(owner, tuple(scope.tolist()), table)

    def edge_table(self) -> Floats | None:
        terms, size = self._terms, self.first.item(1)
        if not len(terms.scopes) == 2 * len(terms.table_start) > 0 or np.ptp(self.sizes):
            return None
        tables = terms.cells.reshape(-1, size, size)
        return np.asarray(tables[0]) if (tables == tables[0]).all() else None
