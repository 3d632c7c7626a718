"""A formula taken apart: into the terms of a sum, or the sides of a comparison."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from pdgame.formula.evaluation import Formula
from pdgame.formula.syntax import Step

_MAX_SPREAD = 100_000  # Steps of the terms that multiplying out may make.
_NEGATE, _MINUS, _NOT = Step("apply", "negate", 1), Step("apply", "-", 2), Step("apply", "not", 1)


class _Operand(NamedTuple):
    start: int  # Its first step.
    varies: bool
    terms: list[list[Step]]


class Part(Formula):
    """Steps that were derived from a formula. Errors quote that formula."""

    def __init__(self, whole: Formula, steps: Sequence[Step] | None = None) -> None:
        self.text, self._place = whole.text, whole._place
        self._steps = whole._steps if steps is None else tuple(steps)
        self.names = frozenset(step.text for step in self._steps if step.kind == "name")

    def terms(self, variables: Collection[str]) -> "list[Part]":
        """Parts that add up to this one. A factor without variables is multiplied out.

        >>> [sorted(t.names) for t in Part(Formula("c * (x - y * z)")).terms(["x", "y", "z"])]
        [['c', 'x'], ['c', 'y', 'z']]
        """
        stack: list[_Operand] = []
        for k, step in enumerate(self._steps):
            operands = [stack.pop() for _ in range(step.arity)][::-1]
            start = operands[0].start if operands else k
            named = step.kind == "name" and step.text in variables
            varies = named or any(operand.varies for operand in operands)
            terms = self._spread(k, operands) if varies and step.kind == "apply" else []
            stack.append(_Operand(start, varies, terms or [list(self._steps[start : k + 1])]))
        return [Part(self, steps) for steps in stack[0].terms]

    def excesses(self, labelled: Collection[str]) -> "list[tuple[Part, bool]]":
        """Amounts that are at most 0 where this condition holds, or with True, exactly 0.

        The variables in `labelled` are not numbers, and so cannot be subtracted.
        """
        last = self._steps[-1]
        if last.kind != "compare":
            return [(Part(self, [*self._steps, _NOT]), False)]
        found = []
        for sign, (left, right) in zip(last.text.split(), pairwise(self._sides()), strict=True):
            has_label = any(
                step.kind == "label" or (step.kind == "name" and step.text in labelled)
                for step in (left[-1], right[-1])
            )
            if has_label or sign not in ("<=", ">=", "=="):
                found.append((Part(self, [*left, *right, Step("compare", sign, 2), _NOT]), False))
            else:
                steps = [*right, *left] if sign == ">=" else [*left, *right]
                found.append((Part(self, [*steps, _MINUS]), sign == "=="))
        return found

    @property
    def is_condition(self) -> bool:
        last = self._steps[-1]
        return last.kind == "compare" or (
            last.arity > 0 and last.text in ("and", "or", "not", "if")
        )

    def _sides(self) -> list[tuple[Step, ...]]:
        starts: list[int] = []
        for k, step in enumerate(self._steps[:-1]):
            starts.append(min((starts.pop() for _ in range(step.arity)), default=k))
        return [self._steps[a:b] for a, b in pairwise([*starts, len(self._steps) - 1])]

    def _spread(self, k: int, operands: list[_Operand]) -> list[list[Step]]:
        """The terms of step k's result, or none if it is one piece."""
        step, left, right = self._steps[k], operands[0], operands[-1]
        if step.text == "+":
            return left.terms + right.terms
        if step.text in ("-", "negate"):
            kept = left.terms if step.text == "-" else []
            return kept + [[*term, _NEGATE] for term in right.terms]
        varying, fixed = (
            (left, k - right.start) if left.varies else (right, right.start - left.start)
        )
        if sum(len(term) + fixed for term in varying.terms) > _MAX_SPREAD:
            return []
        if step.text in ("*", "/") and not right.varies:
            return [[*term, *self._steps[right.start : k + 1]] for term in left.terms]
        if step.text == "*" and not left.varies:
            return [[*self._steps[left.start : right.start], *term, step] for term in right.terms]
        return []
