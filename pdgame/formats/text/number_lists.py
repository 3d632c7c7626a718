"""Long lists of numbers in YAML, read by the far quicker JSON parser. Each is on one line."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

_RUN = re.compile(r"\[[][0-9eE+., -]{100,}+")


class NumberList(NamedTuple):
    items: list[Any]
    values: int  # Its numbers and its lists, with itself.
    characters: int  # Of its numbers.
    depth: int  # At most.


def set_aside(
    text: str, node: Callable[[int, Any], object], max_depth: int
) -> tuple[str, dict[str, NumberList]]:
    """The text with a tagged, empty list in place of each, and the lists by their tags.

    `node` makes an item from its line and its value. Numbers stay as they were typed.
    """
    lists: dict[str, NumberList] = {}
    line, position = 1, 0

    def nested(items: list[Any]) -> list[Any]:
        if list not in map(type, items):
            return items
        return [node(line, nested(item)) if type(item) is list else item for item in items]

    def tagged(match: re.Match[str]) -> str:
        nonlocal line, position
        run = match[0]
        line, position = line + text.count("\n", position, match.start()), match.start()
        signs = np.frombuffer(run.encode(), np.uint8)
        depths = np.cumsum((signs == ord("[")).astype(np.int32) - (signs == ord("]")))
        if (depth := int(depths.max())) > max_depth or re.search(r"\[ *+\]", run):
            return run
        # Brackets at the start that close on a later line are left to YAML.
        leading = len(run) - len(run.lstrip("["))
        start = min(max(int(depths[leading:].min(initial=leading)), 0), leading - 1)
        decoder = json.JSONDecoder(parse_int=partial(node, line), parse_float=partial(node, line))
        try:
            items, end = decoder.raw_decode(run, start)
        except ValueError:
            return run
        written, tag = run[start:end], f"!numbers{len(lists)}"
        values = 1 + written.count(",") + written.count("[")
        characters = len(written) - sum(map(written.count, "[], "))
        lists[tag] = NumberList(nested(items), values, characters, depth)
        return f"{run[:start]}{tag} []{run[end:]}"

    return _RUN.sub(tagged, text), lists
