"""Weighted clauses in exact arithmetic, for weights whose sums a float would round."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from pdgame.core.arrays import Ints


class ExactClauses(NamedTuple):
    """Literals are numbered from 1, and negative if negated. A hard clause has no weight."""

    literals: Sequence[tuple[int, ...]]
    weights: Sequence[int | Fraction | None]

    def descend(self, start: Ints) -> tuple[Ints, float]:
        """Flip variables of a feasible point while that gains. Give the end, and its cost."""
        point, holding = start.copy(), defaultdict(list)
        true = {i if value else -i for i, value in enumerate(start.tolist(), 1)}
        for number, clause in enumerate(self.literals):
            for literal in clause:
                holding[literal].append(number)
        support = [len(true.intersection(clause)) for clause in self.literals]
        is_moving = True
        while is_moving:
            is_moving = False
            for i in range(len(point)):
                literal = i + 1 if point[i] else -i - 1
                lost = [self.weights[c] for c in holding[literal] if support[c] == 1]
                won = [self.weights[c] for c in holding[-literal] if not support[c]]
                if None not in lost and sum(filter(None, won)) > sum(filter(None, lost)):
                    point[i], is_moving = 1 - point[i], True
                    for c in holding[literal]:
                        support[c] -= 1
                    for c in holding[-literal]:
                        support[c] += 1
        cost = sum(w for w, held in zip(self.weights, support, strict=True) if w and not held)
        return point, int(cost) if cost == int(cost) else float(cost)
