"""What the user has said that a file with one matrix means."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pdgame.core.messages import check_choice

KINDS = ("zero-sum", "symmetric", "bimatrix")

# A context, as games are also loaded on the way: by a batch, a table of choices or a model file.
_STATED: ContextVar[str | None] = ContextVar("matrix", default=None)


@contextmanager
def stating(kind: str | None) -> Iterator[None]:
    """Read each matrix that is loaded in the block as this kind. None changes nothing."""
    if kind is not None:
        check_choice("kind of matrix", kind, KINDS)
    token = _STATED.set(kind or _STATED.get())
    try:
        yield
    finally:
        _STATED.reset(token)


def stated_kind() -> str | None:
    """What the user has said that a matrix means."""
    return _STATED.get()
