"""`pdgame sweep`."""

import itertools
from collections.abc import Iterable, Iterator

import click

from pdgame import batch
from pdgame.cli import exit_status, options, remark
from pdgame.cli.output import Output, output_options
from pdgame.cli.values import DEFAULT_POINTS, Spacing, many_betas, parameter_grid
from pdgame.equilibrium.solve import Update
from pdgame.errors import InputError, PdgameError
from pdgame.report.sweep import SweepView


@click.command("sweep", short_help="Solve over many values of β, parameters or games.")
@click.argument("sources", metavar="GAME...", nargs=-1, required=True)
@options.beta_option(
    "A list such as 0,0.5,2, a range such as 0..10, or - for numbers on standard input. "
    "Row=0..10,Column=2 gives each player its own."
)
@click.option(
    "--set",
    "settings",
    metavar="NAME=VALUES",
    multiple=True,
    help="A value, list or range for a parameter of the game. Several make a grid.",
)
@click.option(
    "--points",
    type=click.IntRange(min=2),
    metavar="N",
    help=f"How many values a range has. Default: {DEFAULT_POINTS}.",
)
@click.option("--log", is_flag=True, help="Space the values of a range by equal ratios.")
@output_options(default="csv")
@click.option("--long", is_flag=True, help="In CSV, write one row for each action.")
@options.time_limit_option("Give up on a game, at one setting of its parameters, after this long.")
@options.update_options
def command(
    sources: tuple[str, ...],
    beta: str | None,
    settings: tuple[str, ...],
    points: int | None,
    log: bool,
    output: Output,
    long: bool,
    time_limit: float | None,
    update: Update,
) -> None:
    """Solve each GAME at many values of β, or of its parameters, and write a row for each.

    Without --beta, each row is a Nash limit. A game that fails is marked in its rows, and the
    others are still solved.

    \b
      pdgame sweep prisoners.yaml --beta 0..10 --points 21
      seq 0 0.5 5 | pdgame sweep prisoners.yaml --beta -
      pdgame sweep travellers.yaml --beta 0.1 --set reward=5,20,50
      pdgame sweep *.yaml --beta 1 --long -o all.csv
    """
    options.check_one_pipe(*sources, beta)
    if (points or log) and beta != "-" and ".." not in " ".join([beta or "", *settings]):
        raise InputError("--points and --log fill a range. Give one, as in --beta 0.1..10.")
    spacing = Spacing(points or DEFAULT_POINTS, log)
    grid = parameter_grid(settings, spacing)
    betas = None if beta is None else many_betas(beta, spacing)
    outcomes = batch.run(batch.jobs(sources, betas, grid, update=update, time_limit=time_limit))
    failures = _Failures()
    with output.open([*sources, "-"]) as stream:
        if len(sources) == 1:
            outcomes = _unless_all_invalid(outcomes)
        output.write(SweepView(failures.watch(outcomes), long, failures.add, remark), stream)
    click.get_current_context().exit(min(failures.statuses.values(), default=0))


class _Failures:
    """Tells the user of each distinct failure as it happens."""

    def __init__(self) -> None:
        self.statuses: dict[str, int] = {}

    def add(self, error: PdgameError) -> None:
        if str(error) not in self.statuses:
            self.statuses[str(error)] = exit_status(error)
            remark(f"Error: {error}")

    def watch(self, outcomes: Iterable[batch.Outcome]) -> Iterator[batch.Outcome]:
        for outcome in outcomes:
            if outcome.error:
                self.add(outcome.error)
            yield outcome


def _unless_all_invalid(outcomes: Iterator[batch.Outcome]) -> Iterator[batch.Outcome]:
    """A lone game that is bad input at every setting gets one message, and no rows."""
    seen, errors = [], []
    for outcome in outcomes:
        seen.append(outcome)
        if not isinstance(outcome.error, InputError):
            return itertools.chain(seen, outcomes)
        errors.append(outcome.error)
    raise errors[0]
