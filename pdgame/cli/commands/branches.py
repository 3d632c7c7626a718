"""`pdgame branches`."""

import click

from pdgame.cli import options
from pdgame.cli.output import Output, draw, output_options, plot_option
from pdgame.cli.progress import progress_bar
from pdgame.cli.values import one_beta
from pdgame.core.deadline import Deadline
from pdgame.equilibrium.branches.search import Diagram, branches, equilibria_at
from pdgame.equilibrium.result import Equilibrium
from pdgame.report.views.branches import DiagramView, EquilibriaView


@click.command("branches")
@options.game_argument
@options.beta_option("List the equilibria at this β, or at one for each player.")
@options.set_option
@output_options(default="table")
@plot_option
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, show_default=True, help="For random starts."
)
@options.time_limit_option("Give up after this long.")
def command(
    source: str,
    beta: str | None,
    settings: tuple[str, ...],
    output: Output,
    plot: str | None,
    seed: int,
    time_limit: float | None,
) -> None:
    """Search for every branch of logit equilibria of GAME, with its folds, its bifurcations and
    the Nash equilibria at its ends. With --beta, list the equilibria there, stable or not.

    \b
      pdgame branches stag_hunt.yaml --plot branches.png
      pdgame branches stag_hunt.yaml --beta 5
    """
    asked = one_beta(beta)
    game = options.load_game(source, settings)
    output.pass_on_notes(source, game)
    with progress_bar() as bar, output.open([source, *game.sources]) as stream:
        bar.begin("Searching")
        found: Diagram | list[Equilibrium]
        if asked is None:
            found = branches(game, seed=seed, time_limit=time_limit, progress=bar.reach)
            output.write(DiagramView(source, found), stream)
            caps = found.caps
        else:
            found, caps = equilibria_at(game, asked, seed, Deadline(time_limit, bar.reach))
            output.write(EquilibriaView(source, found, caps), stream)
    output.pass_on_warnings(caps)
    draw(found, plot)
