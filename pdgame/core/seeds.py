"""The seed of anything random, and other whole numbers that a caller gives."""

import operator
import os

from pdgame.core.errors import InputError

MOST_WORKERS = 1024  # Threads, or processes.


def checked_seed(seed: int | None) -> int:
    """The seed given, or a new one that is short enough to type back in.

    >>> checked_seed(7)
    7
    """
    if seed is None:
        return int.from_bytes(os.urandom(4))
    return checked_whole("the seed", seed, 0)


def checked_whole(name: str, value: int, least: int, most: int | None = None) -> int:
    """A count that a caller gave, or an error that names it."""
    try:
        number: int | None = operator.index(value)
    except TypeError:
        number = None
    if number is None or number < least or (most is not None and number > most):
        span = f"at least {least:,}" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number, {span}, got {value!r}.")
    return number


def checked_workers(name: str, count: int | None) -> int | None:
    """A number of threads or processes, if one is given."""
    return None if count is None else checked_whole(name, count, 1, MOST_WORKERS)
