"""Gambit in a child process, where a solver can hang or crash without harm.

The child is a fresh interpreter that runs `pdgame.gambit.worker`. Unlike one started by
`multiprocessing`, it never imports the caller's script.
"""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from typing import IO, Any, Literal, NamedTuple, TypeAlias

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError

INSTALL = 'pip install "pygambit>=17.0.0b2"'
START_LIMIT = 60.0  # Seconds to import pygambit and build the game, unless a solver gets more.
LONGEST_LIMIT = 1e6  # Timers do not take infinity.

Ending: TypeAlias = Literal["done", "failed", "timed_out", "crashed"]


class Attempt(NamedTuple):
    """What one call of a solver returned, before any check."""

    ending: Ending
    profiles: list[Floats]
    seconds: float
    message: str = ""


def require_pygambit() -> None:
    """Say how to install pygambit if it is missing, without importing it."""
    if find_spec("pygambit") is None:
        raise InputError(f"working with Gambit needs pygambit. Install it with: {INSTALL}")


class GambitProcess:
    """Runs solvers on one game, in one child that is replaced only if it hangs or crashes."""

    def __init__(self, payoffs: Floats, time_limit: float) -> None:
        self.version = ""
        self._payoffs = payoffs
        self._time_limit = min(time_limit, LONGEST_LIMIT)
        self._child: _Child | None = None

    def run(self, solver: str, beta: float | None = None) -> Attempt:
        """Run one solver. Starting the child does not count against its time."""
        child = self._child or self._start()
        profiles: list[Floats] = []
        start = time.perf_counter()
        child.send((solver, beta, self._time_limit))
        while True:
            kind, content = child.receive(start + self._time_limit)
            if kind == "found":
                profiles.append(content)
            elif kind == "done":
                return Attempt("done", profiles, content)
            else:
                seconds = time.perf_counter() - start
                if kind != "failed":
                    self.close()
                return Attempt(kind, profiles, seconds, content)

    def close(self) -> None:
        """End the child, whatever it is doing."""
        if self._child:
            self._child.close()
            self._child = None

    def _start(self) -> "_Child":
        self._child = child = _Child()
        limit = max(START_LIMIT, self._time_limit)
        deadline = time.perf_counter() + limit
        child.send(self._payoffs)
        kind, content = child.receive(deadline)
        if kind == "timed_out":
            raise InputError(
                f"Gambit did not load this game in {limit:g} s. Allow it longer with --time-limit."
            )
        if kind != "ready":
            raise InputError(f"Gambit did not start ({content}). Check its version: {INSTALL}")
        self.version = content
        return child


class _Child:
    """A worker process, and a thread that reads its replies so that a wait can time out."""

    def __init__(self) -> None:
        self._replies: queue.SimpleQueue[tuple[str, Any] | None] = queue.SimpleQueue()
        with ExitStack() as stack:
            self._log = stack.enter_context(tempfile.TemporaryFile())
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "pdgame.gambit.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            )
            self._files = stack.pop_all()
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def send(self, message: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The child has died, which `receive` reports.
            pickle.dump(message, self._process.stdin)
            self._process.stdin.flush()

    def receive(self, deadline: float) -> tuple[Any, Any]:
        """The next reply, or else `("timed_out", "")` or `("crashed", cause)`."""
        remaining = deadline - time.perf_counter()
        if remaining > 0:
            with suppress(queue.Empty):
                return self._replies.get(timeout=remaining) or ("crashed", self._cause())
        return "timed_out", ""

    def close(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        self._files.close()

    def _listen(self, pipe: IO[bytes]) -> None:
        with pipe, suppress(EOFError, pickle.UnpicklingError):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(None)

    def _cause(self) -> str:
        code = self._process.wait()
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else f"signal {-code}" if code < 0 else f"exit status {code}"
