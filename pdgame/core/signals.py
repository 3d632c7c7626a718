"""Catch the signals that ask a process to end, for the length of a block."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def handling(
    numbers: Iterable[int], handler: Callable[[int, Any], object], *, override: bool = True
) -> Iterator[None]:
    """An ignored signal, as under nohup, stays so. One that has a handler needs `override`."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in numbers:
                before = signal.getsignal(number)
                if before == signal.SIG_DFL or (override and before != signal.SIG_IGN):
                    stack.callback(signal.signal, number, signal.signal(number, handler))
        yield
