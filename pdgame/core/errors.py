"""Every error that pdgame raises on purpose."""

from collections.abc import Sequence
from typing import Any


class PdgameError(Exception):
    """A failure with a message meant for the user. The command prints it without a traceback."""


class InputError(PdgameError, ValueError):
    """Input that the user can correct. The command exits with status 2."""


class ConvergenceError(PdgameError, RuntimeError):
    """A solver did not converge, or ran out of time. The command exits with status 3.

    After a sweep, `answers` has one entry for each β asked: its checked equilibrium, or None.
    """

    answers: Sequence[Any] = ()


class OutOfTimeError(ConvergenceError):
    """Unlike one answer that is not found, this ends a whole search."""
