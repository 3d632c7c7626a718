"""`pdgame solve`."""

import click

from pdgame.cli import options
from pdgame.cli.output import Output, output_options
from pdgame.cli.values import one_beta
from pdgame.equilibrium.solve import Update, anneal, solve
from pdgame.report.solution import SolutionView


@click.command("solve", short_help="Find the equilibrium at one β, or the Nash limit.")
@click.argument("source", metavar="GAME")
@options.beta_option("One β, or one for each player, as in Row=2,Column=0.5.")
@options.set_option
@output_options(default="table")
@click.option("--long", is_flag=True, help="In CSV, write one row for each action.")
@options.time_limit_option("Give up after this long.")
@options.update_options
def command(
    source: str,
    beta: str | None,
    settings: tuple[str, ...],
    output: Output,
    long: bool,
    time_limit: float | None,
    update: Update,
) -> None:
    """Find the logit equilibrium of GAME at one β. Without --beta, raise β to the Nash limit.

    GAME is a YAML or .nfg file, or - for standard input.

    \b
      pdgame solve prisoners.yaml
      pdgame solve prisoners.yaml --beta 2 --format json
      pdgame solve prisoners.yaml --beta Row=2,Column=0.5
    """
    asked = one_beta(beta)
    game = options.load_game(source, settings)
    with output.open([source]) as stream:
        if asked is None and output.format == "table":
            *ladder, result = anneal(game, update=update, time_limit=time_limit)
        else:
            ladder, result = [], solve(game, asked, update=update, time_limit=time_limit)
        output.write(SolutionView(source, result, ladder, long), stream)
