"""DIMACS `.cnf`, and `.wcnf` with a header or in the headerless form of 2022."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.formats.problems import dimacs
from pdgame.game.labels import Names, Repeated
from pdgame.problems.exact_clauses import ExactClauses
from pdgame.problems.problem import Constraint, DiscreteProblem
from pdgame.problems.tables import Factors, TableSum

MAX_LITERALS = 20  # A clause of k literals is a table of 2**k cells.
_MAX_WRITTEN = 10_000  # Literals of one clause, before repeats are dropped.


class _Header(NamedTuple):
    line: int
    variables: int
    clauses: int
    is_weighted: bool
    top: float  # A clause of this weight or more is hard.


class _Clause(NamedTuple):
    line: int
    weight: float
    literals: tuple[int, ...]
    is_closed: bool = True


def read_clauses(text: str, *, weighted: bool) -> DiscreteProblem:
    """The weight of the violated clauses, over variables that are 0 for false and 1 for true.

    `weighted` says whether a file without a header has weights.
    """
    records = dimacs.records(text)
    start = list(islice(records, 1))
    header = _header(*start.pop()) if start and start[0][1][0] == "p" else None
    if header is None and not weighted:
        raise InputError("the header is missing. Start with a line 'p cnf VARIABLES CLAUSES'.")
    if header is None and text.count(" 0\n") > dimacs.MAX_RECORDS:
        raise InputError(f"the file has more clauses than the limit of {dimacs.MAX_RECORDS:,}.")
    clauses = list(_within_limits(_clauses(chain(start, records), header)))
    if header and header.clauses != len(clauses):
        raise dimacs.miscount(header.line, header.clauses, len(clauses), "clauses")
    used = (abs(literal) for clause in clauses for literal in clause.literals)
    count = header.variables if header else max(used, default=0)
    if not count:
        raise InputError("there are no clauses. Write a weight, the literals and 0 on each line.")
    notes: tuple[str, ...] = ()
    if clauses and not clauses[-1].is_closed:
        if header is None:
            raise InputError(
                f"line {clauses[-1].line}: the last clause has no closing 0, so the file may be "
                "cut short. Complete it."
            )
        notes = ("The last clause has no closing 0. Check that the file is complete.",)
    clauses = list(filter(_can_cost, clauses))
    top = header.top if header else math.inf
    soft = [clause for clause in clauses if clause.weight < top]
    hard = [clause._replace(weight=1.0) for clause in clauses if clause.weight >= top]
    # One multiplier cannot steer many hard clauses, so each has a price in the cost as well. No
    # point that meets the constraint pays it.
    price = 2 * max((clause.weight for clause in soft), default=0.5)
    priced = [clause._replace(weight=price) for clause in hard]
    cost = _tables(soft + priced, count)
    return DiscreteProblem(
        names=Names(range(1, count + 1)),
        values=Repeated((0, 1), count),
        cost=cost,
        constraints=[Constraint(_tables(hard, count) if soft else cost)] if hard else [],
        is_satisfaction=not soft or (not hard and all(clause.weight == 1 for clause in soft)),
        exact=_exact(soft, hard),
        notes=notes,
    )


def _exact(soft: Sequence[_Clause], hard: Sequence[_Clause]) -> ExactClauses | None:
    if sum(float(clause.weight) for clause in soft) < dimacs.EXACT_WHOLES:
        return None
    weights = [int(c.weight) if c.weight % 1 == 0 else Fraction(c.weight) for c in soft]
    return ExactClauses([c.literals for c in (*soft, *hard)], [*weights, *[None] * len(hard)])


def _header(line: int, words: list[str]) -> _Header:
    weighted = words[1:2] == ["wcnf"]
    if not (words[1:2] == ["cnf"] or weighted) or not 4 <= len(words) <= 4 + weighted:
        raise InputError(
            f"line {line}: the header must be 'p cnf VARIABLES CLAUSES' or "
            f"'p wcnf VARIABLES CLAUSES TOP'. Found {quoted(' '.join(words))}."
        )
    variables = dimacs.variable_count(words[2], line, "variables")
    clauses = dimacs.record_count(words[3], line, "clauses")
    top = dimacs.exact_weight(words[4], line) if words[4:] else math.inf
    return _Header(line, variables, clauses, weighted, top)


def _clauses(records: Iterable[tuple[int, list[str]]], header: _Header | None) -> Iterator[_Clause]:
    """A clause ends at 0, wherever the lines break. The last may end with the file."""
    most = header.variables if header else dimacs.MAX_VARIABLES
    weighted = header is None or header.is_weighted
    start, weight, literals, done = 0, 1.0, [], 0
    for line, words in records:
        for word in words:
            if not start:
                if word == "0" and not weighted and header and done == header.clauses:
                    continue  # Some generators close the file with a 0 of its own.
                start = line
                if weighted:
                    weight = math.inf if word == "h" else dimacs.exact_weight(word, line)
                    if weight < 0:
                        raise InputError(f"line {line}: a weight must be at least 0, got {word}.")
                    continue
            literal = dimacs.whole(word, line, "a literal")
            if abs(literal) > most:
                remedy = "Correct it, or the header." if header else "Renumber the variables."
                raise InputError(
                    f"line {line}: the literal {quoted(word)} is beyond variable {most:,}. {remedy}"
                )
            if literal:
                literals.append(literal)
                if len(literals) > _MAX_WRITTEN:
                    raise _too_long(start, f"over {_MAX_WRITTEN:,}")
            else:
                yield _Clause(start, weight, tuple(dict.fromkeys(literals)))
                start, literals, done = 0, [], done + 1
    if start:
        yield _Clause(start, weight, tuple(dict.fromkeys(literals)), is_closed=False)


def _can_cost(clause: _Clause) -> bool:
    """A clause with a variable and its negation always holds."""
    return bool(clause.weight) and len(set(map(abs, clause.literals))) == len(clause.literals)


def _too_long(line: int, literals: str) -> InputError:
    return InputError(
        f"line {line}: this clause has {literals} literals, and the limit is "
        f"{MAX_LITERALS}. Split it with extra variables, or use a SAT solver."
    )


def _within_limits(clauses: Iterable[_Clause]) -> Iterator[_Clause]:
    cells = 0
    for count, clause in enumerate(clauses, 1):
        line, size = clause.line, len(clause.literals)
        if count > dimacs.MAX_RECORDS:
            raise InputError(f"line {line}: the limit is {dimacs.MAX_RECORDS:,} clauses.")
        if _can_cost(clause):
            if size > MAX_LITERALS:
                raise _too_long(line, f"{size:,}")
            cells += 2**size
        if cells > dimacs.MAX_CELLS:
            raise InputError(
                f"line {line}: the clauses so far take more than {dimacs.MAX_CELLS:,} table "
                "cells, at 2^k for k literals. Split the long ones, or use a SAT solver."
            )
        yield clause


def _tables(clauses: Sequence[_Clause], count: int) -> TableSum:
    by_length = defaultdict(list)
    for clause in clauses:
        by_length[len(clause.literals)].append(clause)
    constant = sum(clause.weight for clause in by_length.pop(0, []))
    factors = []
    for length, group in by_length.items():
        literals = np.array([clause.literals for clause in group], dtype=np.int64)
        tables = np.zeros((len(group), *[2] * length))
        violating = (literals < 0).astype(np.int64).T
        tables[(np.arange(len(group)), *violating)] = [clause.weight for clause in group]
        factors.append(Factors(np.abs(literals) - 1, tables))
    return TableSum(np.full(count, 2, dtype=np.int64), factors, float(constant))
