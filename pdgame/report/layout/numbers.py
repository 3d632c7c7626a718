"""Numbers rounded for a reader."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np

from pdgame.core.arrays import Floats

SAMPLE = 2000  # Payoffs looked at to judge their size.


def brief(value: float, digits: int = 4) -> str:
    """A number on its own.

    >>> brief(0.5), brief(20000.0), brief(2e-9), brief(1.23456e12)
    ('0.5', '20000', '2e-9', '1.235e12')
    """
    if math.isnan(value):
        return "n/a"
    rounded = float(f"{value:.{digits}g}") + 0.0
    text = f"{rounded:.0f}" if 10**digits <= abs(rounded) < 1e6 else f"{rounded:.{digits}g}"
    return re.sub(r"e\+?(-?)0*", r"e\1", text)


def column(values: Iterable[float], scale: float = math.inf) -> list[str]:
    """Numbers with the same decimals, except for any that those would not do justice.

    Large numbers get few decimals, unless differences as small as `scale` matter.

    >>> column([2.8678, 0.0, -10.5, 3e-7])
    ['2.868', '0.000', '-10.500', '3e-7']
    >>> column([2e9 + 1, 5e8])
    ['2,000,000,001', '500,000,000']
    """
    numbers = [value + 0.0 for value in values]
    largest = max((abs(value) for value in numbers if math.isfinite(value)), default=0.0)
    if not 0.01 <= largest < 1e12:
        return [brief(value) for value in numbers]
    decimals = min(max(4 - math.floor(math.log10(min(largest, 10 * scale))), 0), 3)
    return [
        f"{value:,.{decimals}f}"
        if value == 0 or 10.0 ** (1 - decimals) <= abs(value) < math.inf
        else brief(value, 3)
        for value in numbers
    ]


def beta_text(beta: float | Mapping[str, float], digits: int = 6) -> str:
    """One β, or each player's."""
    if isinstance(beta, Mapping):
        return ", ".join(f"{brief(value, digits)} for {name}" for name, value in beta.items())
    return brief(beta, digits)


def payoff_column(values: Iterable[float], scales: Floats) -> list[str]:
    """Payoffs or regrets, each to a millionth of its scale, which hides a solver's last digits.

    >>> payoff_column([2e9 + 16, 3.0], np.array([3e9, 3e9]))
    ['2,000,000,000', '0']
    >>> payoff_column([1e9 + 0.25], np.array([3.0]))
    ['1,000,000,000.250']
    """
    rounded = [
        round(float(value), 6 - math.ceil(math.log10(scale))) if scale else value
        for value, scale in zip(values, scales, strict=True)
    ]
    return column(rounded, scales.max(initial=0) or math.inf)


def typical_gap(payoffs: Floats) -> float:
    """The median distance of payoffs from their median, which one worth -1e9 does not upset.

    >>> typical_gap(np.array([-1e9, 0, 2, 2, 3]))
    2.0
    """
    cells = np.sort(payoffs.flat[:: (payoffs.size // SAMPLE) | 1])
    gaps = np.abs(cells - cells[len(cells) // 2]) if len(cells) else cells
    gaps = np.sort(gaps[gaps > 0])
    return float(gaps[(len(gaps) - 1) // 2]) if len(gaps) else 0.0
