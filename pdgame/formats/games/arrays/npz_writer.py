"""Games to NumPy's .npz and .npy files."""

import io
from typing import Any, BinaryIO

import numpy as np

from pdgame.core.errors import InputError
from pdgame.formats.text.files import MAX_BYTES
from pdgame.game.game import Game
from pdgame.game.labels import Repeated
from pdgame.game.tables.edges import edge_arrays, is_pairwise

_HEADER_BYTES = 400  # At most, for each array.


def write_npz(game: Game, stream: BinaryIO) -> None:
    """Write the edges of a pairwise game, or else the full table."""
    arrays: dict[str, Any] = {"title": np.array(game.title)}
    actions = game.actions
    if is_pairwise(game.payoffs):
        arrays["edges"], forward, backward = edge_arrays(game.payoffs)
        for name, tables in (("forward", forward), ("backward", backward)):
            arrays[name] = tables[0] if (tables == tables[0]).all() else tables
        if isinstance(actions, Repeated) or len(set(map(tuple, actions))) == 1:
            actions = actions[:1]
    else:
        arrays["payoffs"] = game.to_arrays()
    width = max(map(len, game.players))
    _check_size(4 * width * len(game.players))
    arrays["players"] = np.fromiter(game.players, f"U{max(width, 1)}", len(game.players))
    arrays |= {f"actions_{i}": np.array(list(labels)) for i, labels in enumerate(actions)}
    _check_size(sum(array.nbytes + _HEADER_BYTES for array in arrays.values()))
    archive = io.BytesIO()  # A zip file is written out of order, which a stream may not allow.
    np.savez(archive, **arrays)
    stream.write(archive.getbuffer())


def write_npy(game: Game, stream: BinaryIO) -> None:
    """Write the full table."""
    payoffs = game.to_arrays()
    _check_size(payoffs.nbytes + _HEADER_BYTES)
    np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(payoffs))
    stream.write(payoffs.data)  # np.save cannot write to a pipe.


def _check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"the file would take {size:,} bytes, and pdgame reads at most {MAX_BYTES:,}. "
            "Use fewer players or actions."
        )
