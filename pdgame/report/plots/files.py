"""The kinds of file that a plot is saved as."""

import os

from pdgame.core.errors import InputError
from pdgame.formats.text.files import FilePath, source_name

FORMATS = ("png", "svg", "pdf")


def format_of(path: FilePath) -> str:
    """The format that a file's extension names.

    >>> format_of("figure.PDF")
    'pdf'
    """
    form = os.path.splitext(path)[1].lower().removeprefix(".")
    if form not in FORMATS:
        raise InputError(
            f"cannot tell which kind of picture to write to {source_name(path)}. "
            "End its name in .png, .svg or .pdf."
        )
    return form
