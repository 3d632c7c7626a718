"""Workers on a Dask cluster. The scheduler gives the tasks of a dead worker to the others."""

import logging
import time
import warnings
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, suppress
from typing import Any

from pdgame import __version__
from pdgame.core.errors import InputError
from pdgame.core.messages import flags
from pdgame.processes import perform

CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2.0  # Workers come and go.


class Cluster:
    """A connection to a running scheduler, with the methods of `Processes`."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                'a scheduler needs Dask. Install it with: pip install "dask[distributed]"'
            ) from None
        self._address = address
        self._width, self._counted = 1, -_RECOUNT_SECONDS
        self._running: set[Any] = set()  # Dask abandons a task whose future is not held.
        self._cleanup = ExitStack()
        # Dask logs tracebacks of failures that reach the user as messages.
        for log in map(logging.getLogger, ("distributed", "distributed.client")):
            self._cleanup.callback(log.setLevel, log.level)
            log.setLevel(logging.CRITICAL + 1)
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except Exception as error:
            self._cleanup.close()
            raise InputError(
                f"cannot reach a Dask scheduler at {address!r}: {_first_line(error)}. Give the "
                "address that `dask scheduler` prints, as in tcp://127.0.0.1:8786."
            ) from None

    def width(self) -> int:
        if time.monotonic() - self._counted > _RECOUNT_SECONDS:
            self._counted = time.monotonic()
            with suppress(Exception):  # If the scheduler is gone, the replies say so in turn.
                width = sum(self._client.nthreads().values())
                if self._width and not width:
                    logging.getLogger("pdgame").warning(
                        "pdgame: waiting for a worker to join %s.", self._address
                    )
                self._width = width
        return max(self._width, 1)

    def submit(self, parcel: bytes) -> Future[bytes | None]:
        reply: Future[bytes | None] = Future()
        try:
            with warnings.catch_warnings():
                # Scattering, which Dask advises, would lose the game with the worker that held it.
                warnings.filterwarnings("ignore", "Sending large graph")
                running = self._client.submit(_perform, __version__, parcel, {**flags}, pure=False)
        except Exception as error:
            reply.set_exception(self._failure(error))
            return reply
        self._running.add(running)
        running.add_done_callback(lambda _: self._collect(running, reply))
        return reply

    def close(self) -> None:
        with self._cleanup, suppress(OSError):
            self._client.close()

    def _collect(self, running: Any, reply: Future[bytes | None]) -> None:
        from distributed import KilledWorker

        try:
            reply.set_result(running.result())
        except KilledWorker:
            reply.set_result(None)
        except BaseException as error:  # Cancellation is no Exception.
            reply.set_exception(self._failure(error))
        self._running.discard(running)

    def _failure(self, error: BaseException) -> InputError:
        cause = "it dropped the work" if isinstance(error, CancelledError) else _first_line(error)
        return InputError(
            f"the cluster at {self._address!r} failed: {cause}. Check that the "
            f"scheduler is running, and that it and every worker have pdgame {__version__}."
        )


def _perform(version: str, parcel: bytes, client_flags: dict[str, str]) -> bytes:
    if version != __version__:
        raise InputError(f"a worker has pdgame {__version__}")
    return perform(parcel, client_flags)


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
