"""`fit` and `log_likelihood`, for choices in a file or given as counts."""

import os
from collections.abc import Mapping, Sequence
from typing import TypeAlias, Unpack

from numpy.typing import ArrayLike

from pdgame.core.errors import InputError
from pdgame.equilibrium.betas import Beta
from pdgame.estimation.choices import Choices
from pdgame.estimation.fit import fit_choices
from pdgame.estimation.likelihood import likelihood_of
from pdgame.estimation.options import FitKeywords, FitOptions
from pdgame.estimation.result import Fit
from pdgame.formats.data.choices import read_choices
from pdgame.formats.text.files import FilePath
from pdgame.game.game import Game, check_game

Data: TypeAlias = FilePath | Choices | Sequence[ArrayLike] | Mapping[str, ArrayLike]


def fit(
    data: Data,
    game: Game | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    **options: Unpack[FitKeywords],
) -> Fit:
    """The β that best explains some choices, as in McKelvey and Palfrey (1995), "Quantal response
    equilibria for normal form games".

    Args:
        data: The path of a CSV file, `Choices`, or each player's counts.
        game: That of the counts, or of the rows that name none.
        columns: As in `read_choices`.
        options: Those of the command: `method`, `per_player`, `estimate`, `branch`, `draws`,
            `seed`, `jobs` and `time_limit`. And `progress`, which is told the share of the draws
            that is done, and how many remain.

    Returns:
        The estimates, their intervals, and the play that they predict.

    Raises:
        InputError: The data cannot be read, or an option does not suit them.
        ConvergenceError: The estimates did not settle, or not in time.

    >>> round(fit([[90, 10]], Game.from_arrays([1, 0])).beta, 4)  # ln 9
    2.1972
    """
    return fit_choices(_choices(data, game, columns), **options)


def log_likelihood(
    data: Data,
    game: Game | None = None,
    *,
    beta: Beta | None = None,
    parameters: Mapping[str, float] | None = None,
    columns: Mapping[str, str] | None = None,
    method: str = "mle",
    branch: str = "stable",
) -> float:
    """Σ count · log q, where q is the play that `fit` would use.

    Args:
        data, game, columns, method, branch: As in `fit`.
        beta, parameters: The values at which to take it.

    Returns:
        The sum, which is −inf if an observed action has probability 0.

    Raises:
        InputError, ConvergenceError: As in `fit`.

    >>> round(log_likelihood([[3, 1]], Game.from_arrays([1, 0]), beta=0), 4)  # -4 ln 2
    -2.7726
    """
    options = FitOptions(method=method, branch=branch)
    return likelihood_of(_choices(data, game, columns), beta, parameters or {}, options)


def _choices(data: Data, game: Game | None, columns: Mapping[str, str] | None = None) -> Choices:
    if game is not None:
        check_game(game)
    if isinstance(data, Choices):
        return data
    if isinstance(data, str | os.PathLike):
        return read_choices(data, game, columns=columns)
    if type(data).__module__.startswith("pygambit"):
        raise InputError("these counts are pygambit's. Pass pdgame.from_gambit(counts).")
    if game is None:
        raise InputError("counts need their game, as in fit(counts, pdgame.load(path)).")
    return Choices.of(game, data)
