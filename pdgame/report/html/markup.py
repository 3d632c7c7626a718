"""The tables and sentences of the terminal, as HTML."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from pdgame.report.layout.page import Page
from pdgame.report.layout.text import printable

TEMPLATES = Environment(
    loader=PackageLoader("pdgame.report.html"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True, slots=True)
class WebPage(Page):
    """Takes the place of a terminal in any view. A table is markup, and all else is plain text."""

    def paragraph(self, text: str) -> Iterator[str]:
        yield printable(text)

    def table(
        self, rows: Sequence[Sequence[str]], *, labels: int, headings: int = 1, squeeze: bool = True
    ) -> Iterator[str]:
        cells = [[printable(cell) for cell in row] for row in rows]
        template = TEMPLATES.get_template("table.html")
        yield Markup(template.render(head=cells[:headings], body=cells[headings:], labels=labels))


def joined(pieces: Iterable[str]) -> Markup:
    """What a view wrote on a `WebPage`, with each plain text escaped and made a paragraph."""
    return Markup("\n").join(
        piece if isinstance(piece, Markup) else Markup("<p>{}</p>").format(piece)
        for piece in pieces
        if piece
    )
