"""Stop a batch between its rows, so that what was written is whole."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from pdgame.core.errors import PdgameError
from pdgame.core.signals import ENDINGS, handling

T = TypeVar("T")


class BatchStop:
    """Turns a signal, or the failure of a whole batch, into an early end of its outcomes."""

    def __init__(self) -> None:
        self.cause: BaseException | None = None
        self._waiting = False

    def guard(self, items: Iterator[T]) -> Iterator[T]:
        """The items that come before a stop. A stop before the first is raised at once."""
        started = False
        try:
            self._waiting = True
            for item in items:
                self._waiting, started = False, True
                yield item
                self._waiting = True
                if self.cause:
                    break
        except (SystemExit, PdgameError) as cause:
            if not started:
                raise
            self.cause = cause
        finally:
            self._waiting = False

    def on_signal(self, number: int, _frame: object) -> None:
        """Let a write finish, unless the user insists."""
        insisted, self.cause = self.cause is not None, SystemExit(128 + number)
        if self._waiting or insisted:
            raise self.cause


@contextmanager
def orderly_stop() -> Iterator[BatchStop]:
    """Catch the signals that ask a program to end, and raise the stop's cause after the block."""
    stop = BatchStop()
    with handling([signal.SIGINT, *ENDINGS], stop.on_signal):
        yield stop
    if stop.cause:
        raise stop.cause
