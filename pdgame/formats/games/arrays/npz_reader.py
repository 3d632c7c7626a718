"""Games from NumPy's .npz and .npy files.

Nothing is unpickled, and each size that a file claims is checked before memory is taken for it.
"""

import io
import math
import re
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import replace
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from pdgame.core.errors import InputError
from pdgame.core.messages import listed, located, quoted
from pdgame.formats.games.arrays.matrix import matrix_game
from pdgame.formats.games.matrix_kind import stated_kind
from pdgame.formats.games.sizes import check_shape
from pdgame.game.builders.graphs import check_graph_size
from pdgame.game.game import Game
from pdgame.game.labels import checked_labels
from pdgame.game.limits import MAX_PAYOFFS, float_array

MAX_UNPACKED = 1_000_000_000  # Bytes.
MAX_RATIO = 100  # Of unpacked to packed bytes, once the former pass ALWAYS_UNPACKED.
ALWAYS_UNPACKED = 100_000_000

_NAMES = re.compile(r"payoffs|edges|forward|backward|title|players|actions_(?:0|[1-9][0-9]*)")
_EDGE_ARRAYS = ("edges", "forward", "backward")
_HEADER_BYTES = 10_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, OverflowError)


def read_npy(stream: io.BytesIO) -> Game:
    """The game whose `payoffs` are the file's one array."""
    return _game({"payoffs": _read_array(stream, len(stream.getvalue()))})


def read_npz(stream: io.BytesIO) -> Game:
    """The game in an archive of `payoffs`, or of `edges`, `forward` and `backward`."""
    arrays = {}
    try:
        with zipfile.ZipFile(stream) as archive:
            _check_archive(archive.infolist(), len(stream.getvalue()))
            for member in archive.infolist():
                name = member.filename.removesuffix(".npy")
                with located(f"the array {quoted(name)}"), archive.open(member) as packed:
                    arrays[name] = _read_array(packed, member.file_size)
    except InputError:
        raise
    except (*_DAMAGE, ValueError) as error:
        raise InputError(
            f"this is not a whole .npz file ({error}). Write it again with numpy.savez."
        ) from None
    return _game(arrays)


def _check_archive(members: list[zipfile.ZipInfo], packed: int) -> None:
    for member in members:
        name = member.filename.removesuffix(".npy")
        if not _NAMES.fullmatch(name):
            raise InputError(
                f"the array {quoted(name)} is unknown. Name the arrays, as in numpy.savez(file, "
                "payoffs=...), from payoffs, edges, forward, backward, title, players, actions_0."
            )
        encrypted = member.flag_bits & 1
        if encrypted or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"NumPy did not pack {quoted(name)}. Write it with numpy.savez.")
    unpacked = sum(member.file_size for member in members)
    limit = min(max(MAX_RATIO * packed, ALWAYS_UNPACKED), MAX_UNPACKED)
    if unpacked > limit:
        raise InputError(
            f"it unpacks to {unpacked:,} bytes, and the limit for a file of its size is {limit:,}. "
            "Save it without compression, or give one table for all the edges."
        )


def _read_array(stream: IO[bytes], size: int) -> NDArray[Any]:
    start = io.BytesIO(stream.read(_HEADER_BYTES))
    try:
        old = npy.read_magic(start) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(start)
        if dtype.kind not in "biufU" or not dtype.itemsize:
            raise InputError(
                f"it holds {dtype}, and only real numbers and text are read. "
                "Convert it with astype(float), or astype(str) for labels."
            )
        count = math.prod(shape)
        if count > MAX_PAYOFFS:
            raise InputError(f"it has {count:,} entries, and the limit is {MAX_PAYOFFS:,}.")
        if start.tell() + count * dtype.itemsize != size:
            raise InputError(f"its length does not fit its shape, {shape}. Check that it is whole.")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
    except InputError:
        raise
    except (ValueError, TypeError, OverflowError, SyntaxError, TokenError, RecursionError):
        raise InputError("this is not a NumPy array. Write it with numpy.save or savez.") from None


def _game(arrays: Mapping[str, NDArray[Any]]) -> Game:
    numeric = sorted(arrays.keys() & {"payoffs", *_EDGE_ARRAYS})
    if numeric not in (["payoffs"], sorted(_EDGE_ARRAYS)):
        raise InputError(
            "expected the array 'payoffs', or else 'edges', 'forward' and 'backward'. "
            f"Found {listed(arrays) or 'none'}."
        )
    if arrays.get("title", np.array("")).size != 1:
        raise InputError("the array 'title' must be one string.")
    title = str(arrays["title"].item()) if "title" in arrays else ""
    players = _labels(arrays, "players") if "players" in arrays else None
    lists = sum(name.startswith("actions_") for name in arrays)
    actions = [_labels(arrays, f"actions_{i}") for i in range(lists)]
    if "payoffs" in arrays:
        payoffs = arrays["payoffs"]
        if (
            len(arrays) == 1
            and payoffs.size
            and payoffs.ndim == 2
            and (len(payoffs) > 1 or stated_kind())
        ):
            check_shape(payoffs.shape)
            return matrix_game(float_array(payoffs), stated_kind())
        if payoffs.ndim < 2 or len(payoffs) != payoffs.ndim - 1:
            raise InputError(
                "the payoffs must have the shape (players, actions of the first, ..., actions of "
                f"the last), as in (2, 3, 3). Got {payoffs.shape}."
            )
        check_shape(payoffs.shape[1:])
        return Game.from_arrays(*payoffs, players=players, actions=actions or None, title=title)
    edges, forward, backward = (arrays[name] for name in _EDGE_ARRAYS)
    shared = actions[0] if actions else None
    game = Game.polymatrix(edges, forward, backward, players=players, actions=shared, title=title)
    if lists < 2:
        return game
    if lists != game.count:
        raise InputError(f"give 'actions_0' alone, or one such array for each of {game.count:,}.")
    size = len(actions[0])
    return replace(game, actions=tuple(checked_labels(own, size, "action") for own in actions))


def _labels(arrays: Mapping[str, NDArray[Any]], name: str) -> list[str]:
    if name not in arrays or arrays[name].ndim != 1:
        raise InputError(f"expected an array {quoted(name)}, with one axis of labels.")
    check_graph_size(len(arrays[name]))
    return list(map(str, arrays[name].tolist()))
