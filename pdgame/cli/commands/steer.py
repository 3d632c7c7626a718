"""`pdgame steer`."""

import re
from collections.abc import Sequence
from typing import Any

import click

from pdgame.cli import options
from pdgame.cli.output import Output, draw, output_options, plot_option
from pdgame.cli.progress import progress_bar
from pdgame.cli.seeded import same_every_time
from pdgame.cli.values import one_beta, one_setting
from pdgame.core.errors import InputError
from pdgame.formats.populations.steering import load_steering
from pdgame.formats.text.numbers import parse_number
from pdgame.report.views.steering import SteeringView
from pdgame.steering.games.controls import Control
from pdgame.steering.games.incentives import Incentives
from pdgame.steering.methods.verdict import check_arrived
from pdgame.steering.options import METHODS, SENSITIVITIES
from pdgame.steering.steer import steer


@click.command("steer")
@click.argument("source", metavar="FILE", type=options.PATH)
@options.beta_option("The players' β, or each player's as in Row=2,Column=0.5.")
@click.option(
    "--control",
    "shared",
    metavar="NAME=LOW..HIGH",
    multiple=True,
    help="A parameter of the game that the principal sets. May be repeated.",
)
@click.option(
    "--control-each",
    "personal",
    metavar="NAME=LOW..HIGH",
    multiple=True,
    help="Likewise, with a value for each player.",
)
@click.option(
    "--objective",
    metavar="FORMULA",
    help="What to maximise: welfare (the default), revenue, payoffs, or a formula of those, the "
    "parameters and the shares on each action.",
)
@click.option("--budget", type=float, metavar="B", help="The decision sums to at most this.")
@click.option("--total", type=float, metavar="T", help="The decision sums to exactly this.")
@click.option(
    "--method",
    type=click.Choice((*METHODS, "all")),
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}, or all. Default: the file's, or else composite.",
)
@click.option("--start", metavar="U,...", help="The first decision. A game is then not scanned.")
@click.option("--rounds", type=int, metavar="N", help="The most rounds for each method.")
@click.option(
    "--step",
    type=float,
    metavar="ETA",
    help="Act online, with this step. A game needs none: it is solved after each decision.",
)
@click.option("--batch", type=int, metavar="N", help="How many are observed a round; 0 for all.")
@click.option("--probe", type=float, metavar="DELTA", help="The length of a random probe.")
@click.option(
    "--sensitivity",
    type=click.Choice(SENSITIVITIES),
    metavar="KIND",
    help="adjoint (the default), recursion, or estimated from the responses to probes.",
)
@options.seed_option
@options.set_option
@output_options(default="table")
@plot_option
@options.time_limit_option("Give up after this long.")
@same_every_time()
def command(
    source: str,
    beta: str | None,
    shared: tuple[str, ...],
    personal: tuple[str, ...],
    objective: str | None,
    budget: float | None,
    total: float | None,
    start: str | None,
    settings: tuple[str, ...],
    output: Output,
    plot: str | None,
    **how: Any,
) -> None:
    """Find the tolls, prices or subsidies that are best once the population has responded to
    them. FILE is a model file, or a game with --beta and --control.

    \b
      pdgame example toll > toll.yaml
      pdgame steer toll.yaml --method all
      pdgame steer game.yaml --beta 2 --control tax=0..2 --objective welfare
    """
    controls, first = _controls(shared, personal), _start(start)
    with progress_bar() as bar, output.open([source]) as stream:
        bar.begin("Reading")
        model = load_steering(
            source, one_setting(settings), beta=one_beta(beta), controls=controls,
            objective=objective, budget=budget, total=total,
        )  # fmt: skip
        if isinstance(model, Incentives):
            output.spare(model.game.sources)
            output.pass_on_notes(source, model.game)
            output = output.suited_to(model.game)
        bar.begin("Steering")
        result = steer(model, start=first, progress=bar.cover, **how)
        output.write(SteeringView(result), stream)
    output.pass_on_warnings(result.warnings)
    draw(result, plot)
    check_arrived(result)


def _controls(shared: Sequence[str], personal: Sequence[str]) -> dict[str, Control]:
    controls = {}
    for flag, texts in (("--control", shared), ("--control-each", personal)):
        for text in texts:
            name, _, span = (part.strip() for part in text.rpartition("="))
            ends = [parse_number(end.strip()) for end in span.split("..")]
            if not name or len(ends) != 2 or ends[0] is None or ends[1] is None or "..." in span:
                raise InputError(f"{flag}: expected NAME=LOW..HIGH, as in tax=0..2, got {text!r}.")
            if name in controls:
                raise InputError(f"{flag}: {name!r} is given twice. Give it once.")
            controls[name] = Control(ends[0], ends[1], each=flag == "--control-each")
    return controls


def _start(text: str | None) -> list[float] | None:
    if text is None:
        return None
    entries = [parse_number(entry) for entry in re.split(r"\s*,\s*", text.strip("[] "))]
    if None in entries:
        raise InputError(f"--start: expected numbers, as in 0.5 or 0.5,1, got {text!r}.")
    return [entry for entry in entries if entry is not None]
