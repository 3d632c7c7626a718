"""Where compiled code is kept."""

import functools
import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs


@functools.cache
def cache_folder() -> Path | None:
    """A writable folder for compiled code, or None.

    Numba watches only the file of the entry function, so the name is a hash of every kernel.
    """
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(os.fsencode(package))
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if b"pdgame.compiled" in source or path.parent.name == "compiled":
            digest.update(source)
    root = os.environ.get("PDGAME_CACHE") or platformdirs.user_cache_dir("pdgame")
    folder = Path(root, digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


@contextmanager
def turn_to_compile(folder: Path | None, name: str) -> Iterator[None]:
    """Processes that share a cache take turns at an entry: one compiles, and the rest load."""
    with ExitStack() as stack:
        with suppress(ImportError, OSError):  # Without locks, each compiles for itself.
            import fcntl

            if folder:
                fcntl.flock(stack.enter_context(open(folder / f"{name}.lock", "a")), fcntl.LOCK_EX)
        yield
