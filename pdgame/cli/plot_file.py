"""Checks on the file that `--plot` names, made before anything is solved."""

import os

import click

from pdgame.cli.earlier import would_be_lost
from pdgame.cli.output import not_a_result, same_file
from pdgame.errors import InputError
from pdgame.report.plots.files import format_of


def check_plot_file(plot: str) -> None:
    """Refuse an unknown format, a place that cannot be written, or another file of the command."""
    format_of(plot)
    folder = os.path.dirname(os.path.realpath(plot))
    if os.path.isdir(plot) or not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise InputError(
            f"--plot {plot}: cannot write a file there. Choose a folder that you can write to."
        )
    given = dict(click.get_current_context().params)
    del given["plot"]
    if os.path.realpath(given.pop("path", "-")) == os.path.realpath(plot):
        raise InputError(f"--plot and -o both name {plot}. Give each its own file.")
    for value in given.values():
        words = value if isinstance(value, tuple) else [value]
        if any(isinstance(word, str) and same_file(plot, word) for word in words):
            raise InputError(f"--plot {plot} would overwrite an input. Choose another name.")
    if would_be_lost(plot):
        raise not_a_result("--plot", plot)
