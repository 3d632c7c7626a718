"""Many games, at many settings of their parameters, as independent jobs.

Jobs and outcomes can be pickled, and a job that fails does not stop the others.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.solve import Beta, Update, solve, sweep
from pdgame.errors import ConvergenceError, InputError, PdgameError
from pdgame.formats.files import load
from pdgame.formats.text import source_name
from pdgame.game.game import Game


@dataclass(frozen=True, slots=True)
class Job:
    """One game file at one setting of its parameters, to be solved at every β."""

    source: str
    parameters: Mapping[str, float]
    betas: Sequence[Beta] | None  # None asks for the Nash limit.
    update: Update = "newton"
    time_limit: float | None = None

    @property
    def name(self) -> str:
        """The file and the parameters, for messages and headings."""
        setting = ", ".join(f"{name}={value:.12g}" for name, value in self.parameters.items())
        return source_name(self.source) + (f" ({setting})" if setting else "")


@dataclass(frozen=True, slots=True)
class Outcome:
    """What came of a job. A solver that gave up may still have answered at some β."""

    job: Job
    game: Game | None  # None if it could not be built.
    answers: Sequence[Equilibrium | None] = ()
    error: PdgameError | None = None  # Its message names the job.

    def points(self) -> Iterator[tuple[Beta | None, Equilibrium | None]]:
        """Each β asked, with its equilibrium if one was found."""
        asked = [None] if self.job.betas is None else self.job.betas
        return itertools.zip_longest(asked, self.answers)


def jobs(
    sources: Iterable[str],
    betas: Sequence[Beta] | None,
    grid: Mapping[str, Sequence[float]],
    *,
    update: Update = "newton",
    time_limit: float | None = None,
) -> Iterator[Job]:
    """A job for each file and each point of the grid, whose last parameter varies fastest."""
    for source in sources:
        for values in itertools.product(*grid.values()):
            yield Job(source, dict(zip(grid, values, strict=True)), betas, update, time_limit)


def run(queue: Iterable[Job]) -> Iterator[Outcome]:
    """The outcome of each job, in order, as it finishes. A run of jobs reads its file once."""
    for source, group in itertools.groupby(queue, key=lambda job: job.source):
        family = _load(source)
        for job in group:
            yield _attempt(job, family)


def _load(source: str) -> Game | InputError:
    try:
        return load(source)
    except InputError as error:
        return error


def _attempt(job: Job, family: Game | InputError) -> Outcome:
    if isinstance(family, InputError):
        return Outcome(job, None, error=family)
    game = None
    try:
        # The formulas stay behind, so that the outcome is plain data.
        game = replace(family.at(**job.parameters), family=None)
        if job.betas is None:
            answers = [solve(game, update=job.update, time_limit=job.time_limit)]
        else:
            answers = sweep(game, job.betas, update=job.update, time_limit=job.time_limit)
    except ConvergenceError as error:
        partial = () if job.betas is None else error.answers
        return Outcome(job, game, partial, ConvergenceError(f"{job.name}: {error}"))
    except InputError as error:
        cause = str(error).removeprefix(source_name(job.source)).lstrip(":, ")
        return Outcome(job, game, error=InputError(f"{job.name}: {cause}"))
    return Outcome(job, game, answers)
