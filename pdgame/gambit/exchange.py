"""Games and mixed profiles, between pdgame and a program that uses pygambit."""

from dataclasses import replace
from typing import Any

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.equilibrium.betas import refuse_models
from pdgame.equilibrium.result import Equilibrium
from pdgame.gambit.process import require_pygambit
from pdgame.game.game import Game
from pdgame.game.limits import check_table_size

TREE_NOTE = "This is the tree's reduced strategic form: an action is a plan for the whole game."


def from_gambit(source: Any) -> Game | list[Floats]:
    """Take a game or a profile from pygambit.

    Args:
        source: Its game, of which a tree becomes the strategic form, or its mixed strategy profile.

    Returns:
        A `Game`, or an array of probabilities for each player.

    Raises:
        InputError: pygambit is missing, the source is neither, or its table is too large.
    """
    require_pygambit()
    import pygambit

    from pdgame.gambit.convert import flat_profile, strategy_labels

    source = getattr(source, "profile", source)  # As in the results of pygambit.qre.
    if isinstance(source, pygambit.MixedStrategyProfile):
        return [flat_profile([strategy]) for strategy in source]
    if not isinstance(source, pygambit.Game):
        raise InputError(
            f"expected a pygambit game or mixed strategy profile, got {type(source).__name__}. "
            "Turn a behaviour profile into one with .as_strategy()."
        )
    players = list(source.players)
    check_table_size([len(source.get_strategies(player)) for player in players])
    actions = strategy_labels(source)
    payoffs = source.to_arrays(dtype=float)
    game = Game.from_arrays(*payoffs, players=players, actions=actions, title=source.title)
    return replace(game, notes=(TREE_NOTE,) if isinstance(source, pygambit.ExtensiveGame) else ())


def to_gambit(source: Game | Equilibrium) -> Any:
    """Give a game or an equilibrium to pygambit.

    Args:
        source: A game of plain logit players, or an equilibrium of one.

    Returns:
        The game's full table, or a mixed strategy profile of that.

    Raises:
        InputError: pygambit is missing, or it cannot hold the game or one of its labels.
    """
    require_pygambit()
    from pdgame.gambit.convert import gambit_table

    if isinstance(source, Equilibrium):
        profile = [q.tolist() for q in source.profile] * source.game.payoffs.copies
        return to_gambit(source.game).mixed_strategy_profile(data=profile)
    if not isinstance(source, Game):
        raise InputError(f"expected a Game or an Equilibrium, got {type(source).__name__}.")
    refuse_models(source, "Gambit's table")
    game = source.expand()
    table = gambit_table(game.to_arrays())
    try:
        table.title = game.title
        for player, labels in zip(list(table.players), game.actions, strict=True):
            table.relabel_strategies(
                player, dict(zip(table.get_strategies(player), labels, strict=True))
            )
        table.relabel_players(dict(zip(table.players, game.players, strict=True)))
    except ValueError as error:
        raise InputError(f"Gambit refuses a label of this game: {error}. Rename it.") from None
    return table
