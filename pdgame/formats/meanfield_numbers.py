"""Numbers in a mean-field file, which may be formulas of its parameters."""

import math
from collections.abc import Mapping

from pdgame.formats.nodes import Node
from pdgame.game.formula import Formula
from pdgame.messages import quoted


def read_number(node: Node, what: str, parameters: Mapping[str, float]) -> float:
    if isinstance(node.value, str) and node.value:
        with node.located(what):
            number = float(Formula(node.value).evaluate(parameters))
        if math.isfinite(number):
            return number
    raise node.error(f"{what} must be a finite number. Found {node.describe()}.")


def read_range(node: Node, name: str, parameters: Mapping[str, float]) -> tuple[float, float]:
    what = f"the range of {quoted(name)}"
    if not isinstance(node.value, list) or len(node.value) != 2:
        raise node.error(f"{what} must be two numbers, as in [-5, 5]. Found {node.describe()}.")
    low, high = (read_number(end, what, parameters) for end in node.value)
    if not 0 < high - low < math.inf:
        raise node.error(f"{what} must be finite and run upwards. Found [{low:g}, {high:g}].")
    return low, high
