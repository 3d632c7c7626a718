"""`pdgame rationality`."""

import click

from pdgame.cli import options
from pdgame.cli.output import Output, output_options
from pdgame.equilibrium.rationality import rationality
from pdgame.formats.play import read_play
from pdgame.report.rationality import RationalityView


@click.command("rationality", short_help="Measure how rational observed or stated play is.")
@click.argument("source", metavar="GAME")
@click.argument("play")
@options.set_option
@output_options(default="table")
def command(source: str, play: str, settings: tuple[str, ...], output: Output) -> None:
    """Find the β that best explains each player's part in PLAY, with its payoff and regret.

    PLAY is a CSV file with the columns player,action,count, a result saved as JSON, - for
    standard input, or the play itself.

    \b
      pdgame rationality prisoners.yaml choices.csv
      pdgame rationality prisoners.yaml "Row=0.9,0.1;Column=defect"
    """
    options.check_one_pipe(source, play)
    game = options.load_game(source, settings)
    report = rationality(game, read_play(play, game))
    with output.open([source, play]) as stream:
        output.write(RationalityView(source, report), stream)
