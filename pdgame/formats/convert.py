"""A game from one file to another."""

import os
from collections.abc import Mapping
from contextlib import suppress

from numpy.typing import ArrayLike

from pdgame.errors import InputError
from pdgame.formats.files import load, save, target_format
from pdgame.formats.text import FilePath, source_name


def convert(
    source: FilePath,
    target: FilePath,
    *,
    to: str | None = None,
    expand: bool = False,
    parameters: Mapping[str, ArrayLike] | None = None,
) -> list[str]:
    """Write the game in one file to another, as `save` does. An input is never overwritten.

    The result has a sentence on each thing that was assumed in reading, or lost in writing.
    """
    target_format(target, to)  # A mistyped name fails before a long read.
    game = load(source, **(parameters or {}))
    for read in (os.fspath(source), *game.sources):
        with suppress(OSError):
            same = os.path.samestat(os.stat(target), os.stat(0 if read == "-" else read))
            if same and os.path.isfile(target):
                raise InputError(f"{source_name(target)} is an input. Write to another name.")
    return [*game.notes, *save(game, target, to=to, expand=expand)]
