"""The one way to start a child process, and to talk to it.

A child is a fresh interpreter: unlike one of `multiprocessing`, it never runs the caller's script.
Its module calls `worker.serve`. Requests are pickled, and each reply is a kind and a content.
"""

import os
import pickle
import queue
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import IO, Any

from pdgame.core.deadline import NO_DEADLINE, Deadline

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Child:
    """A process that runs `module`.

    Ctrl-C reaches the parent alone, which then ends its children. But a `foreign` child runs
    another library, which may hang and never see its parent die. So it gets the terminal's signals
    too, and what it prints serves only to explain a crash.
    """

    def __init__(self, module: str, *, foreign: bool = False) -> None:
        self._replies: queue.SimpleQueue[tuple[str, Any] | None] = queue.SimpleQueue()
        self._log = tempfile.TemporaryFile() if foreign else None  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=not foreign,
        )
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def send(self, *request: object) -> None:
        assert self._process.stdin
        with suppress(OSError):  # The child has died, which `receive` reports.
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()

    def receive(self, deadline: Deadline = NO_DEADLINE) -> tuple[Any, Any]:
        """The next reply, or else `("timed_out", "")` or `("crashed", cause)`."""
        if not deadline.is_over:
            with suppress(queue.Empty):
                reply = self._replies.get(timeout=deadline.seconds_left())
                return reply or ("crashed", self._cause())
        return "timed_out", ""

    def kill(self) -> None:
        """End the child, whatever it is doing. Another thread may be talking to it."""
        self._process.kill()

    def close(self) -> None:
        """End the child, and free its files."""
        self.kill()
        self._process.wait()
        for file in filter(None, (self._process.stdin, self._log)):
            with suppress(OSError):
                file.close()

    def _listen(self, pipe: IO[bytes]) -> None:
        try:
            with pipe, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._replies.put(pickle.load(pipe))
        finally:
            self._replies.put(None)

    def _cause(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self.kill()  # It lives on if its reply could not be read.
        code = self._process.wait()
        if self._log:
            self._log.seek(0)
            if lines := self._log.read().decode(errors="replace").strip().splitlines():
                return lines[-1]
        return f"signal {-code}" if code < 0 else f"exit status {code}"
