"""The options of a run, and what else every method is given."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pdgame.core.deadline import Deadline
from pdgame.mean_field.problem import MeanFieldProblem

MAX_STEPS = 1_000_000
MAX_WORK = 5e11  # Numbers computed in one run: about a quarter of an hour.


class MeanFieldOptions(NamedTuple):
    """The sizes of a run. Steps that were chosen for it are given as they ended."""

    step: float | None = None  # h
    langevin_step: float | None = None  # τ
    particles: int | None = None
    chains: int | None = None
    inner_steps: int | None = None
    steps: int | None = None
    starts: int | None = None
    tolerance: float | None = None  # On the certificate.


@dataclass(frozen=True, eq=False)
class MeanFieldRun:
    """One call of `meanfield`, once it is checked."""

    problem: MeanFieldProblem
    beta: float
    method: str
    asked: MeanFieldOptions  # None where the method is to choose.
    seed: int
    rng: np.random.Generator
    deadline: Deadline
