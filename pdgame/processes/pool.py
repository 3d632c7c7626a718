"""Workers on this machine.

Each has a thread of the client to itself, so a death is laid to the one task that was running.
They are fresh interpreters: unlike those of `multiprocessing`, they do not run the caller's script.
"""

import logging
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from pdgame.core.messages import flags

TRIES = 3  # Of one task, each on a new worker.

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Processes:
    """Up to `count` workers, started as they are needed and replaced if they die."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._threads = ThreadPoolExecutor(count)
        self._lock = threading.Lock()
        self._children: dict[int, subprocess.Popen[bytes]] = {}  # By the id of their thread.
        self._notices: set[str] = set()
        self._closed = False

    def width(self) -> int:
        return self._count

    def submit(self, parcel: bytes) -> Future[bytes | None]:
        return self._threads.submit(self._perform, parcel)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._children.values():
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            _bury(child)

    def _perform(self, parcel: bytes) -> bytes | None:
        thread = threading.get_ident()
        for _ in range(TRIES):
            with self._lock:
                if self._closed:
                    break
                child = self._children[thread] = self._children.get(thread) or _start()
            try:
                return self._exchange(child, parcel)
            except (OSError, EOFError, pickle.UnpicklingError):
                with self._lock:
                    _bury(self._children.pop(thread))
        return None

    def _exchange(self, child: "subprocess.Popen[bytes]", parcel: bytes) -> bytes:
        assert child.stdin
        assert child.stdout
        pickle.dump((parcel, flags), child.stdin)
        child.stdin.flush()
        while True:
            message: bytes | str = pickle.load(child.stdout)
            if isinstance(message, bytes):
                return message
            with self._lock:
                if message not in self._notices:
                    self._notices.add(message)
                    logging.getLogger("pdgame").warning("%s", message)


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "pdgame.processes.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C reaches the client alone, which then ends its workers.
    )


def _bury(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), child:
        child.kill()
    child.wait()
