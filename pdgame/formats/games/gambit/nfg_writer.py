"""Games to Gambit's .nfg format, in the part of it that every version of Gambit reads."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, count
from typing import TextIO

from pdgame.game.game import Game

_PROFILES_AT_ONCE = 50_000


def write_nfg(game: Game, stream: TextIO) -> None:
    """Write the full payoff table. Each payoff reads back as the same float."""
    rows = game.to_arrays().T.reshape(-1, len(game.players))
    strategies = " ".join(_braced(labels) for labels in game.actions)
    stream.write(f'NFG 1 R {_string(game.title)} {_braced(game.players)}\n{{ {strategies} }}\n""\n')
    for start in range(0, len(rows), _PROFILES_AT_ONCE):
        block = rows[start : start + _PROFILES_AT_ONCE].tolist()
        text = "".join(" ".join(map(repr, row)) + "\n" for row in block)
        stream.write(text.replace(".0 ", " ").replace(".0\n", "\n").replace("e+", "e"))


def respelled(game: Game) -> list[str]:
    """The labels that cannot be written as they are."""
    labels = dict.fromkeys(chain(game.players, *game.actions))
    return [label for label in labels if _ascii(label) != label]


def _string(text: str) -> str:
    # Gambit has no spelling of a backslash that it reads back as one.
    return '"' + text.replace("\\", "/").replace('"', '\\"') + '"'


def _braced(labels: Sequence[str]) -> str:
    """The labels made safe and distinct. One that is safe already never changes."""
    safe = [_ascii(label) for label in labels]
    taken = set(safe) & set(labels)
    for k, label in enumerate(labels):
        if safe[k] != label:
            if safe[k] in taken:
                safe[k] = next(name for n in count(2) if (name := f"{safe[k]}_{n}") not in taken)
            taken.add(safe[k])
    return "{ " + " ".join(map(_string, safe)) + " }"


def _ascii(label: str) -> str:
    """Printable ASCII with single spaces.

    >>> _ascii(" coopérer  α")
    'cooperer u03b1'
    """
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c)
    )
    spaced = " ".join(letters.replace("\\", "/").split())
    return re.sub(r"[^ -~]", lambda match: f"u{ord(match[0]):04x}", spaced) or "_"
