"""`pdgame generate`."""

import re
from typing import Any

import click

from pdgame.cli import options, remark
from pdgame.cli.commands.convert import expand_option, print_game, to_option
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.core.seeds import checked_seed
from pdgame.formats.games.convert import check_not_named
from pdgame.formats.games.files import save, target_format
from pdgame.game.generate import GRAPHS, KINDS, generate


@click.command("generate")
@click.argument("kind", type=click.Choice(KINDS), metavar="KIND")
@click.option("--players", type=int, metavar="N", help="Default: 2, or 16 on a graph.")
@click.option("--actions", type=int, metavar="M", help="For each player. Default: 2.")
@click.option("--shape", metavar="MxN", help="Each player's number of actions, as in 2x3x4.")
@click.option("--graph", type=click.Choice(GRAPHS), help="Put a game on each edge of this graph.")
@click.option(
    "--degree",
    type=float,
    metavar="D",
    help="Mean degree of a random or scale-free graph. Default: 4.",
)
@click.option("--correlation", type=float, metavar="R", help="In a covariant game. Default: 0.5.")
@options.seed_option
@options.file_option("Write to this file.", default="-")
@to_option
@expand_option
def command(
    kind: str,
    shape: str | None,
    seed: int | None,
    path: str,
    to: str | None,
    expand: bool,
    **choices: Any,
) -> None:
    """Make a game whose KIND is random, zero-sum, potential or covariant.

    \b
      pdgame generate random --shape 3x4 --seed 1 | pdgame solve -
      pdgame generate potential --graph torus --players 1000000 --actions 3 -o torus.npz
    """
    if path != "-":
        target_format(path, to)
        check_not_named(path)
    seed = checked_seed(seed)
    game = generate(kind, None if shape is None else _shape(shape), seed=seed, **choices)
    if path == "-":
        remarks = print_game(game, to, expand=expand)
    else:
        remarks = save(game, path, to=to, expand=expand)
    for sentence in (f"Generated with --seed {seed}.", *remarks):
        remark(sentence)


def _shape(text: str) -> list[int]:
    sizes = [size.strip() for size in re.split(r"[x×,]", text.lower())]
    if not all(re.fullmatch(r"[0-9]{1,18}", size) for size in sizes):
        raise InputError(f"--shape: expected numbers of actions, as in 2x3x4, got {quoted(text)}.")
    return [int(size) for size in sizes]
