"""Gambit's trees and action-graph games, read as their strategic form.

A short file can describe more strategies than memory holds, so a child process expands it.
"""

import json
import os
import subprocess
import sys
from dataclasses import replace
from importlib.util import find_spec

from pdgame.core.errors import InputError
from pdgame.formats.games.gambit.nfg_reader import read_nfg
from pdgame.gambit.exchange import TREE_NOTE
from pdgame.gambit.process import INSTALL
from pdgame.game.game import Game

TIME_LIMIT = 60.0  # Seconds.


def read_efg(text: str) -> Game:
    """A game tree."""
    return _strategic_form(text, "efg", TREE_NOTE)


def read_agg(text: str) -> Game:
    """An action-graph game."""
    return _strategic_form(text, "agg", "This is the action-graph game's strategic form.")


def read_bagg(text: str) -> Game:
    """A Bayesian action-graph game."""
    note = "This is the Bayesian game's strategic form, in which each type is a player."
    return _strategic_form(text, "bagg", note)


def _strategic_form(text: str, kind: str, note: str) -> Game:
    if find_spec("pygambit") is None:
        raise InputError(f"reading an .{kind} file needs pygambit. Install it with: {INSTALL}")
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "pdgame.gambit.strategic_form", kind],
            input=text.encode(),
            capture_output=True,
            timeout=TIME_LIMIT,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Gambit did not expand this game in {TIME_LIMIT:g} s. Use a smaller one."
        ) from None
    if done.returncode:
        lines = done.stderr.decode(errors="replace").strip().splitlines()
        raise InputError(lines[-1] if lines else "Gambit crashed on this file. Check its contents.")
    labels, _, table = done.stdout.decode(errors="replace").partition("\n")
    return replace(read_nfg(table), actions=tuple(map(tuple, json.loads(labels))), notes=(note,))
