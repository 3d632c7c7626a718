"""The limit on the work that formulas take, alone and summed over a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pdgame.core.errors import InputError

MAX_WORK = 2_000_000_000  # Operations: the steps of a formula times the cells that it fills.

# What the interpreter's own share is worth in operations, however few the cells are.
PER_USE = 5000
PER_STEP = 1000
PER_CHARACTER = 1000

_spent: ContextVar[int | None] = ContextVar("spent", default=None)


@contextmanager
def shared_work_limit() -> Iterator[None]:
    """All formulas that are parsed or evaluated in the block share one `MAX_WORK`."""
    token = _spent.set(0) if _spent.get() is None else None
    try:
        yield
    finally:
        if token:
            _spent.reset(token)


def spend(work: int) -> None:
    """Account for work that is about to be done."""
    if (spent := _spent.get()) is None:
        return
    if spent + work > MAX_WORK:
        raise InputError(
            f"the file's formulas together pass the limit of {MAX_WORK:,} operations. "
            "Use fewer or shorter ones, or fewer actions."
        )
    _spent.set(spent + work)
