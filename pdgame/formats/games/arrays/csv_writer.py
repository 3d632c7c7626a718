"""Games to CSV, with one row for each profile."""

import csv
import math
from itertools import product
from typing import TextIO

from pdgame.formats.text.labels import guarded
from pdgame.formats.text.numbers import spell_number
from pdgame.formats.text.table import check_cell_count
from pdgame.game.game import Game


def write_csv(game: Game, stream: TextIO) -> None:
    """Write the full table. Labels stay text in a spreadsheet, and payoffs read back exactly."""
    players = len(game.players)
    check_cell_count(2 * players * math.prod(game.sizes.tolist()))
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow([*map(guarded, game.players), *(f"payoff {name}" for name in game.players)])
    profiles = product(*([guarded(label) for label in labels] for labels in game.actions))
    for profile, payoffs in zip(profiles, game.to_arrays().reshape(players, -1).T, strict=True):
        writer.writerow([*profile, *map(spell_number, payoffs.tolist())])
