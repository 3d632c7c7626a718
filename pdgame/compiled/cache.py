"""Where compiled code is kept."""

import functools
import hashlib
import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import platformdirs

from pdgame.compiled.marks import STARTED

_PACKAGE = Path(__file__).parents[1]


@functools.cache
def cache_folder() -> Path:
    """The folder for the code of this source under these versions. It need not exist."""
    versions = [sys.version, *map(version, ("numpy", "numba", "llvmlite"))]
    digest = hashlib.sha256(repr(versions).encode())
    for path in sorted(_PACKAGE.rglob("*.py")):
        digest.update(b"%s\0%s\0" % (os.fsencode(path.relative_to(_PACKAGE)), path.read_bytes()))
    root = os.environ.get("PDGAME_CACHE") or platformdirs.user_cache_dir("pdgame")
    return Path(root, digest.hexdigest()[:16])


def is_cached(name: str) -> bool:
    """Whether there is code for this entry."""
    with suppress(OSError):
        return any(cache_folder().glob(f"{name}-*.code"))
    return False


def is_writable() -> bool:
    """Whether new code can be kept."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
        return os.access(cache_folder(), os.W_OK)
    return False


def fetch(name: str, key: str) -> bytes | None:
    """What was stored, if it is whole. Damaged machine code could crash, or give wrong numbers."""
    with suppress(OSError):
        data = _path(name, key).read_bytes()
        if data[:32] == hashlib.sha256(data[32:]).digest() and _is_as_imported():
            return data[32:]
    return None


def store(name: str, key: str, data: bytes) -> None:
    """Keep this if there is room. A write that is cut short fails the check in `fetch`."""
    with suppress(OSError):
        if _is_as_imported():
            _path(name, key).unlink(missing_ok=True)
            _path(name, key).write_bytes(hashlib.sha256(data).digest() + data)


@contextmanager
def turn_to_compile(name: str) -> Iterator[None]:
    """Processes that share a cache take turns at an entry: one compiles, and the rest load."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Without locks, each compiles for itself.
            import fcntl

            if is_writable():
                lock = stack.enter_context(open(cache_folder() / f"{name}.lock", "a"))
                fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _path(name: str, key: str) -> Path:
    return cache_folder() / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.code"


def _is_as_imported() -> bool:
    """False after an upgrade during a job, when the source on disk is not what is running."""
    now = time.time()
    return not any(STARTED < path.stat().st_mtime <= now for path in _PACKAGE.rglob("*.py"))
