"""What one matrix means: a zero-sum game, a symmetric game, or a table of pairs of payoffs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import argument, flags
from pdgame.game.game import Game
from pdgame.game.limits import check_payoffs

PLAYERS = ("Row", "Column")

_AGREED = "Each cell pays the row. As a symmetric or a zero-sum game, the matrix has the same play."


def how_to_state(*kinds: str) -> str:
    """The ways to say what a matrix means, for the end of a sentence."""
    given = " or ".join(argument("matrix", kind) for kind in kinds)
    python = f", in Python load(path, matrix={kinds[0]!r})" if "matrix" in flags else ""
    return f"{given}{python}, or in a YAML file {{matrix: FILE, kind: {kinds[0]}}}"


def is_constant_sum(table: Floats) -> bool:
    """Whether A + Aᵀ is constant, to single precision. Then Aᵀ is -A plus that constant.

    >>> is_constant_sum(np.array([[0.5, 0.9], [0.1, 0.5]])), is_constant_sum(np.eye(2))
    (True, False)
    """
    if table.shape != table.T.shape:
        return False
    check_payoffs(table)
    sizes, constant = np.abs(table), 2 * table[0, 0]
    # Neither a large offset nor one large payoff may hide a difference elsewhere.
    slack = 1e-6 * np.minimum(np.ptp(table), sizes + sizes.T) + 1e-15 * sizes.max()
    return bool((np.abs(table + table.T - constant) <= slack).all())


def matrix_game(
    table: Floats,
    kind: str | None,
    rows: Sequence[str] | None = None,
    columns: Sequence[str] | None = None,
) -> Game:
    """The game in which each cell pays the row. Without a kind, both must give the same play."""
    height, width = table.shape
    if kind == "bimatrix":
        raise InputError(
            "a bimatrix has two payoffs in each cell, as in (3, 5), and this has one. "
            "Say zero-sum or symmetric."
        )
    if height != width and kind != "zero-sum":
        raise InputError(
            f"a matrix of {height:,} by {width:,} is not a symmetric game. If it is "
            f"zero-sum and pays the row, say so with {how_to_state('zero-sum')}. An edge list "
            "belongs in a YAML file, as network: {edges: FILE, ...}."
        )
    if kind is None and not is_constant_sum(table):
        raise InputError(
            "this matrix could be a zero-sum game, in which the column loses what the row wins, "
            "or a symmetric game, and the two differ. Say which with "
            f"{how_to_state('zero-sum', 'symmetric')}."
        )
    if kind != "zero-sum":
        rows = columns = rows or columns
    game = two_player_game(table, 0.0 - table if kind == "zero-sum" else table.T, rows, columns)
    return game if kind else replace(game, notes=(_AGREED,))


def two_player_game(
    first: Floats, second: Floats, rows: Sequence[str] | None, columns: Sequence[str] | None
) -> Game:
    """The game of Row and Column. Actions without labels are numbered from 1."""
    actions = [
        labels or [str(k + 1) for k in range(size)]
        for labels, size in zip((rows, columns), first.shape, strict=True)
    ]
    return Game.from_arrays(first, second, players=PLAYERS, actions=actions)
