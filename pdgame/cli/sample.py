"""`pdgame sample`."""

import os
from contextlib import nullcontext

import click

from pdgame.cli import options, remark
from pdgame.cli.output import Output, output_options, same_file
from pdgame.cli.progress import progress_bar
from pdgame.cli.values import one_beta, one_setting
from pdgame.collectives.program import Program
from pdgame.collectives.sampling.run import METHODS, sample
from pdgame.errors import InputError
from pdgame.formats.problems import load_problem
from pdgame.formats.text import replacing
from pdgame.report.columns import csv_pieces
from pdgame.report.sample import SampleView, draw_rows


@click.command("sample", short_help="Sample the Boltzmann distribution of a problem.")
@click.argument("source", metavar="PROBLEM")
@options.beta_option("The inverse temperature. Default: 1.")
@click.option(
    "--method",
    type=click.Choice(METHODS),
    metavar="NAME",
    help=f"One of {', '.join(METHODS)}. Default: exact if the problem is small, importance if "
    "its weights are even enough, and else metropolis.",
)
@click.option("--draws", type=int, metavar="N", help="Default: 20,000, or fewer if large.")
@click.option(
    "--block", type=int, metavar="N", help="How many variables a chain redraws in one move."
)
@options.seed_option
@options.set_option
@output_options(default="table")
@click.option("--save-draws", metavar="FILE", help="Also write the draws, as CSV.")
@options.plot_option
@options.time_limit_option("Give up after this long.")
@click.option(
    "--command",
    "program",
    metavar="PROGRAM",
    help="Run this for the energy of each point, as optimize does.",
)
@click.option("--jobs", type=int, default=1, metavar="N", help="Runs of the program at once.")
def command(
    source: str,
    beta: str | None,
    method: str | None,
    draws: int | None,
    block: int | None,
    seed: int | None,
    settings: tuple[str, ...],
    output: Output,
    save_draws: str | None,
    plot: str | None,
    time_limit: float | None,
    program: str | None,
    jobs: int,
) -> None:
    """Estimate ln Z, the mean energy and each variable's probabilities under
    p(x) = exp(-β × energy(x)) / Z. The energy is what PROBLEM minimises.

    \b
      pdgame example ising > ising.yaml
      pdgame sample ising.yaml --beta 0.6
      pdgame sample ising.yaml --method metropolis --save-draws draws.csv
    """
    asked = one_beta(beta or "1")
    if not isinstance(asked, float):
        raise InputError(f"--beta: all variables share one β, got {beta!r}. Give one number.")
    if jobs != 1 and program is None:
        raise InputError("--jobs is for a program. Add --command, or leave it out.")
    if save_draws:
        _check_draws_file(save_draws, source, output.path, plot)
    with (
        progress_bar() as bar,
        output.open([source]) as stream,
        replacing(save_draws) if save_draws else nullcontext() as saved,
    ):

        def progress(stage: str, share: float) -> None:
            bar.activity, bar.share = stage, share

        bar.begin("Reading")
        problem = load_problem(source, **one_setting(settings))
        result = sample(
            problem if program is None else Program(program), asked,
            over=None if program is None else problem, jobs=jobs, method=method, draws=draws,
            block=block, seed=seed, keep_draws=bool(saved), time_limit=time_limit,
            progress=progress,
        )  # fmt: skip
        if saved and result.kept:
            progress("Saving the draws", 0.0)
            saved.writelines(csv_pieces(draw_rows(result, result.kept)))
        output.write(SampleView(result), stream)
    if output.format == "csv":
        for note in problem.notes:
            remark(f"Note: {note}")
        remark(f"Sampled with --method {result.method} --seed {result.seed}.")
    if output.format != "table" or output.path != "-":
        for warning in result.warnings:
            remark(f"Warning: {warning}")
    if plot:
        from pdgame.report.plots import plot as draw

        draw(result, plot)


def _check_draws_file(path: str, source: str, *outputs: str | None) -> None:
    if path == "-":
        raise InputError("--save-draws: standard output is for the result. Name a file.")
    taken = [os.path.realpath(other) for other in outputs if other]
    if same_file(path, source) or os.path.realpath(path) in taken:
        raise InputError(
            f"--save-draws {path} would overwrite an input or another output. Choose another name."
        )
