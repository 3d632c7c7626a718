"""Load and save games, in whichever format a file has."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from pdgame.errors import InputError
from pdgame.formats.text import FilePath, read_text, replacing, source_name
from pdgame.game.game import Game, Parameters
from pdgame.messages import listed, located


class Format(NamedTuple):
    """A file format. Its functions are named as "module.function", and imported when used."""

    extensions: tuple[str, ...]
    opening: str  # A pattern for the start of its text, for a file without a known extension.
    reader: str  # Takes the text, and returns a game.
    writer: str | None = None  # Takes a game and a text stream.


FORMATS = (
    Format((".nfg",), r"\s*NFG\s", "nfg_reader.read_nfg", "nfg_writer.write_nfg"),
    Format((".yaml", ".yml", ".json"), "", "yaml_reader.read_yaml"),  # Last: it takes any text.
)


def load(path: FilePath, /, **parameters: ArrayLike) -> Game:
    """Read a game from a file, or from standard input for "-". Keywords override parameters."""
    path = os.fspath(path)
    if path != "-" and not os.path.exists(path):
        _suggest_example(path)
    return parse_game(read_text(path), path, **parameters)


def parse_game(text: str, path: str, /, **parameters: ArrayLike) -> Game:
    """The game in the text of the file `path`, which gives the format and the default title."""
    name = source_name(path)
    stem, extension = os.path.splitext(os.path.basename(path))
    known = [form for form in FORMATS if extension.lower() in form.extensions]
    form = known[0] if known else next(form for form in FORMATS if re.match(form.opening, text))
    with located(name):
        beside = [os.path.dirname(path) or os.curdir] if form is FORMATS[-1] else []
        game: Game = _function(form.reader)(text, *beside).at(**parameters)
    title = game.title or (name if path == "-" else stem.encode(errors="replace").decode())
    family = partial(_member, game.family, name, title) if game.family else None
    return replace(game, title=title, family=family)


def save(game: Game, path: FilePath) -> None:
    """Write a game in the format that the extension names. An old file is replaced atomically."""
    writers = {ext: form.writer for form in FORMATS if form.writer for ext in form.extensions}
    extension = os.path.splitext(path)[1].lower()
    if extension not in writers:
        raise InputError(
            f"{source_name(path)}: a game cannot be saved in this format. "
            f"End the name with {listed(writers)}."
        )
    with replacing(path) as stream, located(source_name(path)):
        _function(writers[extension])(game, stream)


def _function(name: str) -> Any:
    module, function = name.split(".")
    return getattr(import_module(f"pdgame.formats.{module}"), function)


def _member(
    family: Callable[[Parameters], Game], name: str, title: str, parameters: Parameters
) -> Game:
    """Another game of a file's family, which keeps the title and names the file in errors."""
    with located(name):
        return replace(family(parameters), title=title)


def _suggest_example(path: str) -> None:
    from pdgame.formats.examples import examples

    name = os.path.splitext(os.path.basename(path))[0]
    if name in examples():
        raise InputError(
            f"{source_name(path)}: there is no such file. To get the bundled game of that name, "
            f"run: pdgame example {name} > {name}.yaml"
        )
