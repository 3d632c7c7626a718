"""What a game loses in a format that cannot hold all of it."""

from collections.abc import Collection

from pdgame.core.errors import InputError
from pdgame.core.messages import listed
from pdgame.game.game import Game


def check_writable(game: Game) -> None:
    """Refuse a game whose players respond in a way that no payoff table can say."""
    if game.models is None:
        return
    prior = "counting or prior" if game.head_counts else "prior"
    spelled = {"tsallis": "entropy", "log_prior": prior, "mean_targets": "mean"}
    keys = {
        spelled.get(name, name): None
        for behaviour in game.models.behaviours
        for name, value in vars(behaviour).items()
        if (len(value) if isinstance(value, tuple) else value is not None)
    }
    raise InputError(
        f"the game cannot be written without losing its models {listed(keys)}, which no payoff "
        "table holds. Keep the original file, or remove those keys to write the payoffs alone."
    )


def flattened(game: Game) -> Game:
    """The game as one full table, or an error that says which formats need none."""
    try:
        return game.expand()
    except InputError as error:
        remedy = "Local terms stay small in .yaml, and games on edges in .npz."
        if not game.payoffs.is_tabular:
            remedy = "Use fewer players: only formulas hold such a game compactly."
        raise InputError(f"{error} {remedy}") from None


def losses(game: Game, name: str, loses: Collection[str], *, expanded: bool) -> list[str]:
    """A sentence on each loss to the format `name`, which cannot hold the parts in `loses`."""
    remarks = []
    if expanded and (game.payoffs.is_local or not game.payoffs.is_tabular):
        remarks.append(f"The game is expanded to one table for all {game.count:,} players.")
    if game.rewrites:
        unsaid = " It does not say what outcomes the moves lead to." if game.outcomes else ""
        remarks.append(
            f"The file holds the equivalent plain game, with {listed(game.rewrites)} written into "
            f"its moves and payoffs.{unsaid}"
        )
    if game.parameters:
        remarks.append(
            f"Payoffs are written as numbers, without the parameters {listed(game.parameters)}."
        )
    if loses:
        remarks.append(f"A .{name} file keeps no {' and no '.join(loses)}.")
    if name == "nfg":
        from pdgame.formats.games.gambit.nfg_writer import respelled

        if changed := respelled(game):
            remarks.append(f"Labels are respelled so that Gambit takes them: {listed(changed)}.")
    return remarks
