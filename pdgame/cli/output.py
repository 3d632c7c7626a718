"""Where a command's result goes, and in which format."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TextIO

import click

from pdgame.cli.options import Callback
from pdgame.errors import InputError
from pdgame.formats.text import replacing
from pdgame.report.view import FORMATS, View, write


@dataclass(frozen=True, slots=True)
class Output:
    """The user's choice of `-o`, `--format` and `--no-header`."""

    path: str  # "-" is standard output.
    format: str
    header: bool

    @contextmanager
    def open(self, inputs: Iterable[str]) -> Iterator[TextIO]:
        """The stream for the result. Open it before solving, so that a bad path fails at once."""
        if self.path == "-":
            if sys.stdout is None:
                raise InputError("standard output is closed. Name a file with -o.")
            yield sys.stdout
            sys.stdout.flush()
            return
        if any(_same_file(self.path, source) for source in inputs):
            raise InputError(f"-o {self.path} would overwrite an input. Choose another name.")
        with replacing(self.path) as stream:
            yield stream

    def write(self, view: View, stream: TextIO) -> None:
        """Write a result to the stream that `open` gave."""
        write(view, self.format, stream, header=self.header)


def output_options(default: str) -> Callable[[Callback], Callback]:
    """Add the output options, which reach the command as one `output`."""

    def decorate(callback: Callback) -> Callback:
        @click.option(
            "--format",
            "chosen",
            type=click.Choice(FORMATS),
            help=f"Default: {default}, unless -o names a .json or .csv file.",
        )
        @click.option(
            "-o",
            "--output",
            "path",
            metavar="FILE",
            default="-",
            help="Write the result to this file.",
        )
        @click.option("--no-header", is_flag=True, help="Leave out the first row of CSV.")
        @functools.wraps(callback)
        def with_output(chosen: str | None, path: str, no_header: bool, **options: Any) -> None:
            implied = {".json": "json", ".csv": "csv"}.get(os.path.splitext(path)[1].lower())
            callback(output=Output(path, chosen or implied or default, not no_header), **options)

        return with_output

    return decorate


def _same_file(path: str, source: str) -> bool:
    try:
        return os.path.isfile(path) and os.path.samestat(
            os.stat(path), os.stat(0 if source == "-" else source)
        )
    except (OSError, ValueError):
        return False
