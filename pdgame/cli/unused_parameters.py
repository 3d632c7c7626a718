"""Warn of a parameter that `--set` changes, and that its file declares but never uses.

The test is whether a formula names it, since one that is named may matter only at some values.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress

from pdgame.cli import remark
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.formats.text.files import decode, watching_reads
from pdgame.formats.text.yaml_nodes import Node, parse_yaml

_LABELS = ("title", "name", "actions")  # Keys whose text is no formula.
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")


def warning_of_unused(
    settings: Iterable[str], formulas: Iterable[str]
) -> AbstractContextManager[None]:
    """Check each file that is read in the block. `formulas` are those on the command line."""
    names = [name.strip() for name in re.findall(r"([^,=]+)=", ",".join(settings))]
    further = list(formulas)

    def check(source: str, data: bytes) -> None:
        if b"parameters" in data.replace(b"\0", b"").lower():
            with suppress(InputError):  # The file's own reader says what is wrong with it.
                for name in _unused(parse_yaml(decode(data)), names, further):
                    remark(
                        f"Warning: {source}: no formula uses the parameter {quoted(name)}, so "
                        "--set changes nothing. Write its name where its value belongs."
                    )

    return watching_reads(check)


def _unused(root: Node, names: list[str], further: list[str]) -> list[str]:
    keys = dict(root.keywords("the file", ""))
    if "parameters" not in keys or "model" in keys:  # A built-in model has formulas of its own.
        return []
    declared = keys.pop("parameters").mapping("'parameters'", "")
    keys.pop("players", None)
    text = " ".join([*_formulas(Node(0, keys)), *further])
    mentions = {name: rf"(?<![^\W\d]){re.escape(name)}(?!\w)" for name in names if name in declared}
    return [name for name, mention in mentions.items() if not re.search(mention, text)]


def _formulas(node: Node) -> Iterator[str]:
    if isinstance(node.value, str):
        yield _QUOTED.sub("", node.value)
    elif isinstance(node.value, list):
        for item in node.value:
            yield from _formulas(item)
    else:
        for key, item in node.value.items():
            if key not in _LABELS:
                yield from _formulas(item)
