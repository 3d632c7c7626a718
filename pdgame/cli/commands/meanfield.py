"""`pdgame meanfield`."""

from typing import Any

import click

from pdgame.cli import options, remark
from pdgame.cli.output import Output, draw, output_options, plot_option
from pdgame.cli.progress import progress_bar
from pdgame.cli.values import one_setting, shared_beta
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.messages import located
from pdgame.formats.populations.mean_field import load_meanfield
from pdgame.formats.text.files import source_name
from pdgame.mean_field.solve import METHODS, meanfield
from pdgame.report.layout.view import write_rows
from pdgame.report.views.meanfield import MeanFieldView, distribution_rows, method_text


@click.command("meanfield")
@click.argument("source", metavar="PROBLEM", type=options.PATH)
@options.beta_option("The inverse temperature. Default: that of the file.")
@options.parameter_option
@click.option(
    "--method",
    type=click.Choice(list(METHODS)),
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}. Default: grid if the problem fits one, else particles.",
)
@click.option("--start", metavar="FORMULA", help="Start at the prior times this, as in 'x > 0'.")
@click.option(
    "--starts", type=int, metavar="N", help="Starts on a grid. Default: 9 if not concave, else 1."
)
@click.option(
    "--step", type=float, metavar="H", help="The share that a step replaces. Default: a stable one."
)
@click.option("--steps", type=int, metavar="N", help="Stop after so many. Default: when settled.")
@click.option(
    "--tolerance", type=float, metavar="C", help="Stop at this certificate. Default: 1e-12."
)
@click.option("--particles", type=int, metavar="N", help="The size of the population.")
@click.option("--chains", type=int, metavar="N", help="How many chains sample the response.")
@click.option(
    "--langevin-step",
    type=float,
    metavar="TAU",
    help="Take plain Langevin steps of this size. Default: tuned ones.",
)
@click.option("--inner-steps", type=int, metavar="N", help="Moves of each chain in one step.")
@options.seed_option
@output_options(default="table")
@click.option(
    "--save-distribution",
    "saved",
    metavar="FILE",
    type=options.PATH,
    help="Also write the grid or particles, as CSV.",
)
@plot_option
@options.time_limit_option("Give up after this long.")
def command(
    source: str,
    beta: str | None,
    settings: tuple[str, ...],
    output: Output,
    saved: str | None,
    plot: str | None,
    **how: Any,
) -> None:
    """Find the distribution m that maximises a payoff G(m), less KL(m, prior) / β, by entropic
    fictitious play. PROBLEM states G, or the data for a one-layer network to learn.

    \b
      pdgame example gaussian > gaussian.yaml
      pdgame meanfield gaussian.yaml --plot gaussian.png
      pdgame meanfield gaussian.yaml --method particles
      pdgame example cosine | pdgame meanfield -
    """
    asked = shared_beta(beta)
    if saved and how["method"] == "no-pool":
        raise InputError("--save-distribution: no-pool keeps none. Use --method particles.")
    with progress_bar() as bar:
        bar.begin("Reading")
        problem = load_meanfield(source, **one_setting(settings))
        inputs = [source, *problem.sources]
        with (
            output.open(inputs) as stream,
            output.open_beside("--save-distribution", saved, inputs, plot) as file,
        ):
            bar.begin("Training" if problem.network else "Playing")
            with located(source_name(source)):
                result = meanfield(problem, asked, progress=bar.cover, **how)
            if file:
                bar.begin("Saving the distribution")
                write_rows(distribution_rows(result), file)
            output.write(MeanFieldView(result), stream)
        if output.format == "csv":
            remark(method_text(result))
        output.pass_on_warnings(result.warnings)
        draw(result, plot, bar)
    if result.status != "converged":
        raise ConvergenceError("the steps ran out before play settled. Raise --steps, or omit it.")
