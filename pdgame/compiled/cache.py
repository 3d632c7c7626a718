"""Where machine code is kept, and how long each entry has been interpreted for want of it."""

import functools
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec

import numpy as np

_STARTED = time.time()  # No kernel was imported before this.
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_TICK = 0.05  # Seconds of interpreted work for each byte of a tally. Appending needs no lock.


@functools.cache
def cache_folder() -> str:
    """The folder for the code of this source under these versions. It need not exist."""
    import platformdirs

    root = os.environ.get("PDGAME_CACHE") or platformdirs.user_cache_dir("pdgame")
    parts = [sys.version.encode(), np.__version__.encode(), *map(_version, ("numba", "llvmlite"))]
    for path in _sources():
        with open(path, "rb", buffering=0) as source:
            parts += [os.fsencode(path[len(_PACKAGE) :]), source.read()]
    return os.path.join(root, _digest(b"\0".join(parts)).hex()[:16])


def has(name: str) -> bool:
    """Whether there is code for this entry."""
    with suppress(OSError):
        files = os.listdir(cache_folder())
        return any(file.startswith(f"{name}-") and file.endswith(".code") for file in files)
    return False


def is_writable() -> bool:
    """Whether new code can be kept."""
    with suppress(OSError):
        os.makedirs(cache_folder(), exist_ok=True)
        return os.access(cache_folder(), os.W_OK)
    return False


def fetch(name: str, key: str) -> bytes | None:
    """What was stored, if it is whole. Damaged machine code could crash, or give wrong numbers."""
    with suppress(OSError), open(_code_path(name, key), "rb") as file:
        digest, code = file.read(32), file.read()
        if digest == _digest(code) and _is_as_imported():
            return code
    return None


def store(name: str, key: str, code: bytes) -> None:
    """Keep this if there is room. A write that is cut short fails the check in `fetch`."""
    with suppress(OSError):
        if _is_as_imported():
            with suppress(FileNotFoundError):  # It may be another user's.
                os.remove(_code_path(name, key))
            with open(_code_path(name, key), "wb") as file:
                file.write(_digest(code) + code)


def seconds_spent(name: str) -> float:
    """For how long all processes have interpreted this entry."""
    with suppress(OSError):
        return _TICK * os.path.getsize(os.path.join(cache_folder(), f"{name}.spent"))
    return 0.0


def add_seconds_spent(name: str, before: float, seconds: float) -> None:
    """Count more, beyond what this process had spent `before`."""
    if (ticks := int((before + seconds) / _TICK) - int(before / _TICK)) and is_writable():
        with suppress(OSError), open(os.path.join(cache_folder(), f"{name}.spent"), "ab") as tally:
            tally.write(b"." * ticks)


@contextmanager
def turn_to_compile(name: str) -> Iterator[None]:
    """Processes that share a cache take turns at an entry: one compiles, and the rest load."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Without locks, each compiles for itself.
            import fcntl

            if is_writable():
                lock = stack.enter_context(open(os.path.join(cache_folder(), f"{name}.lock"), "a"))
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _code_path(name: str, key: str) -> str:
    return os.path.join(cache_folder(), f"{name}-{_digest(key.encode()).hex()[:16]}.code")


def _digest(data: bytes) -> bytes:
    import hashlib

    return hashlib.sha256(data).digest()


def _version(package: str) -> bytes:
    """The file that states it. Importing the package, or its metadata, would take too long."""
    with suppress(ImportError, OSError, ValueError):
        if (spec := find_spec(package)) and spec.origin:
            with open(os.path.join(os.path.dirname(spec.origin), "_version.py"), "rb") as file:
                return file.read()
    return b""


@functools.cache
def _sources() -> list[str]:
    found = []
    for folder, folders, files in os.walk(_PACKAGE):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        found += [folder + os.sep + file for file in sorted(files) if file.endswith(".py")]
    return found


def _is_as_imported() -> bool:
    """False after an upgrade during a job, when the source on disk is not what is running."""
    now = time.time()
    return not any(_STARTED < os.stat(path).st_mtime <= now for path in _sources())
