"""The values of a grid that a given game can take."""

from collections.abc import Mapping, Sequence

from pdgame.batch.jobs import Setting
from pdgame.core.errors import InputError
from pdgame.game.game import Game


class Spaced(list[Setting]):
    """Values that may come from ranges, and those to take if the parameter must be `whole`."""

    def __init__(self, values: Sequence[Setting], whole: Sequence[Setting]) -> None:
        super().__init__(values)
        self.whole = whole


def suited_grid(game: Game, grid: Mapping[str, Sequence[Setting]]) -> dict[str, Sequence[Setting]]:
    """The grid, with whole numbers in the ranges of each parameter that is a count in this game."""
    fixed = {name: values[0] for name, values in grid.items() if len(values) == 1}
    suited = dict(grid)
    for name, values in grid.items():
        if isinstance(values, Spaced) and values.whole != values:
            fractions = [value for value in values if isinstance(value, float) and value % 1]
            if any(_must_be_whole(game, fixed | {name: value}) for value in fractions[:2]):
                suited[name] = values.whole
    return suited


def _must_be_whole(game: Game, setting: Mapping[str, Setting]) -> bool:
    """A count may be any formula, so only the game can tell, by refusing a fraction."""
    try:
        game.at(**setting)
    except InputError as error:
        return "whole number" in str(error)
    return False
