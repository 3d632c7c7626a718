"""A local worker. It reads parcels on standard input, and writes replies and notices."""

import logging
import os
import pickle
import queue
import sys
import threading

from pdgame.processes import perform


def serve() -> None:
    """Perform tasks for as long as the client lives."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not be taken for a reply.

    def send(message: bytes | str) -> None:
        try:
            pickle.dump(message, replies)
            replies.flush()
        except BrokenPipeError:
            os._exit(0)

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send(record.getMessage())

    logging.getLogger("pdgame").addHandler(Forward())
    parcels: queue.SimpleQueue[tuple[bytes, dict[str, str]]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[parcels], daemon=True).start()
    while True:
        send(perform(*parcels.get()))


def _listen(parcels: queue.SimpleQueue[tuple[bytes, dict[str, str]]]) -> None:
    """Input ends when the client dies, however it does, and that ends even a busy worker."""
    try:
        with open(sys.stdin.fileno(), "rb") as source:
            while True:
                parcels.put(pickle.load(source))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
