"""Workers on this machine.

Each has a thread of the client to itself, so a death is laid to the one task that was running.
"""

import logging
import threading
from concurrent.futures import Future, ThreadPoolExecutor

from pdgame.core.messages import flags
from pdgame.processes.child import Child

TRIES = 3  # Of one task, each on a new worker.


class Processes:
    """Up to `count` workers, started as they are needed and replaced if they die."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._threads = ThreadPoolExecutor(count)
        self._lock = threading.Lock()
        self._children: dict[int, Child] = {}  # By the id of their thread.
        self._notices: set[str] = set()
        self._closed = False

    def width(self) -> int:
        """How many tasks can run at once."""
        return self._count

    def submit(self, parcel: bytes) -> Future[bytes | None]:
        """The reply of `perform`, or None if the task kills the workers that try it."""
        return self._threads.submit(self._perform, parcel)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for child in self._children.values():
                child.kill()
        self._threads.shutdown(cancel_futures=True)
        for child in self._children.values():
            child.close()

    def _perform(self, parcel: bytes) -> bytes | None:
        thread = threading.get_ident()
        for _ in range(TRIES):
            with self._lock:
                if self._closed:
                    break
                child = self._children.get(thread) or Child("pdgame.processes.worker")
                self._children[thread] = child
            child.send(parcel, flags)
            while (reply := child.receive())[0] == "notice":
                self._pass_on(reply[1])
            if reply[0] == "done":
                return bytes(reply[1])
            with self._lock:
                self._children.pop(thread).close()
        return None

    def _pass_on(self, notice: str) -> None:
        with self._lock:
            if notice not in self._notices:
                self._notices.add(notice)
                logging.getLogger("pdgame").warning("%s", notice)
