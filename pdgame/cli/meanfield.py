"""`pdgame meanfield`."""

import os
from contextlib import nullcontext
from typing import Any

import click

from pdgame.cli import options, remark
from pdgame.cli.output import Output, output_options, same_file
from pdgame.cli.progress import progress_bar
from pdgame.cli.values import one_beta, one_setting
from pdgame.errors import InputError
from pdgame.formats.text import replacing, source_name
from pdgame.formats.yaml_meanfield import load_meanfield
from pdgame.messages import located
from pdgame.population.meanfield.run import METHODS, meanfield
from pdgame.report.columns import csv_pieces
from pdgame.report.meanfield import MeanFieldView, distribution_rows, method_text


@click.command("meanfield", short_help="Find the equilibrium of a continuum of agents.")
@click.argument("source", metavar="PROBLEM")
@options.beta_option("The inverse temperature. Default: that of the file.")
@options.set_option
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
    "--save-distribution", "saved", metavar="FILE", help="Also write the grid or particles, as CSV."
)
@options.plot_option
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
    asked = one_beta(beta)
    if asked is not None and not isinstance(asked, float):
        raise InputError(f"--beta: all agents share one β, got {beta!r}. Give one number.")
    with progress_bar() as bar:
        bar.begin("Reading")
        problem = load_meanfield(source, **one_setting(settings))
        inputs = [source, *problem.sources]
        if plot and any(same_file(plot, path) for path in inputs):
            raise InputError(f"--plot {plot} would overwrite an input. Choose another name.")
        if saved:
            _check_saved(saved, how["method"], inputs, [output.path, plot])
        with output.open(inputs) as stream, replacing(saved) if saved else nullcontext() as file:
            bar.begin("Training" if problem.network else "Playing")
            with located(source_name(source)):
                result = meanfield(problem, asked, progress=bar.cover, **how)
            if file:
                bar.begin("Saving the distribution")
                file.writelines(csv_pieces(distribution_rows(result)))
            output.write(MeanFieldView(result), stream)
        if output.format == "csv":
            remark(method_text(result))
        if output.format != "table" or output.path != "-":
            for warning in result.warnings:
                remark(f"Warning: {warning}")
        if plot is not None:
            from pdgame.report import plots

            bar.begin("Drawing")
            plots.plot(result, plot)


def _check_saved(
    path: str, method: str | None, inputs: list[str], outputs: list[str | None]
) -> None:
    if method == "no-pool":
        raise InputError("--save-distribution: no-pool keeps none. Use --method particles.")
    if path == "-":
        raise InputError("--save-distribution: standard output is for the result. Name a file.")
    taken = [os.path.realpath(other) for other in outputs if other]
    if any(same_file(path, source) for source in inputs) or os.path.realpath(path) in taken:
        raise InputError(
            f"--save-distribution {path} would overwrite an input or another output. "
            "Choose another name."
        )
