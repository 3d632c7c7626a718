"""What every method is asked for, and what it hands back to `solve` and `sweep`."""

from typing import Any, Literal, NamedTuple

from pdgame.arrays import Floats
from pdgame.equilibrium.result import Event, Modelled


class Point(NamedTuple):
    """A checked answer."""

    beta: float
    q: Floats
    residual: float
    events: tuple[Event, ...]
    branch: Literal["principal", "annealed"]
    limit: bool
    modelled: Modelled | None = None


class Stop(NamedTuple):
    """Why and where a method stopped short."""

    reason: Literal["time", "length", "lost", "unsettled"]
    message: str
    beta: float  # The largest on the way.
    q: Floats | None = None  # The last iterate: a start for another method, never an answer.
    events: tuple[Event, ...] = ()


class Run(NamedTuple):
    """The answers that a method reached, in order of β."""

    points: list[Point]
    stop: Stop | None = None
    effort: Any = None  # The tracer's last state, with its counts of steps and factorisations.


def out_of_time(beta: float) -> Stop:
    message = f"time ran out at β = {beta:.4g}. Raise the time limit, or ask for a smaller β."
    return Stop("time", message, beta)


def checkpoints(span: float) -> list[float]:
    """The values of β at which annealing tests for the Nash limit, as the tracer does."""
    return [10.0**k / span for k in range(2, 40)]
