"""What a command with a seed needs, so that the seed repeats it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from pdgame.compiled import repeatable


@contextmanager
def same_every_time() -> Iterator[None]:
    """Choose between compiled and interpreted code by the job alone, as their last bits differ."""
    with repeatable(1, os.environ.get("PDGAME_COMPILE")):
        yield
