"""A job with all that is needed to do it, so that it has the same outcome wherever it is done."""

from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from pdgame.batch.jobs import Job, Outcome
from pdgame.compiled import repeatable
from pdgame.core.deadline import Progress
from pdgame.core.errors import ConvergenceError, InputError, PdgameError
from pdgame.equilibrium.dispatch import Update
from pdgame.equilibrium.solve import solve, sweep
from pdgame.game.game import Game


@dataclass(frozen=True, slots=True)
class Method:
    """What all the jobs of a batch share."""

    update: Update
    time_limit: float | None
    threads: int | None
    stability: bool
    batch_size: int
    compile_mode: str | None  # The client's PDGAME_COMPILE, which overrides a worker's.


@dataclass(frozen=True, slots=True)
class Task:
    """A job whose game has been built. It is plain data, and refers to no file."""

    job: Job
    game: Game
    method: Method

    def attempt(self, progress: Progress | None = None) -> Outcome:
        """Solve the game. No failure is raised, so that none ends the batch."""
        try:
            with repeatable(self.method.batch_size, self.method.compile_mode):
                outcome = self._solve(progress)
                for answer in filter(None, outcome.answers):
                    # These are computed on first use, which has to be here and not in the client.
                    _ = answer.report, self.method.stability and answer.stable
            return outcome
        except InputError as error:
            return Outcome(self.job, self.game, error=self.job.fault(error))
        except MemoryError:
            return self.failed("out of memory. Try fewer jobs at once, or fewer values of β.")
        except Exception as error:
            return self.failed(f"the solver broke down with {error!r}. Try this game with solve.")

    def failed(self, cause: str) -> Outcome:
        """The outcome when neither the input nor convergence is at fault."""
        return Outcome(self.job, self.game, error=PdgameError(f"{self.job.name}: {cause}"))

    def _solve(self, progress: Progress | None) -> Outcome:
        job, game, method = self.job, self.game, self.method
        try:
            if job.betas is None:
                limit = solve(
                    game, update=method.update, time_limit=method.time_limit,
                    threads=method.threads, progress=progress,
                )  # fmt: skip
                return Outcome(job, game, [limit])
            answers = sweep(
                game, job.betas, update=method.update, time_limit=method.time_limit,
                threads=method.threads, progress=progress,
            )  # fmt: skip
            return Outcome(job, game, answers)
        except ConvergenceError as error:
            partial = () if job.betas is None else error.answers
            return Outcome(job, game, partial, ConvergenceError(f"{job.name}: {error}"))


class Workers(Protocol):
    """Somewhere to call `perform`."""

    def width(self) -> int:
        """How many tasks can run at once."""

    def submit(self, parcel: bytes) -> Future[bytes | None]:
        """The reply of `perform`, or None if the task kills the workers that try it."""

    def close(self) -> None:
        """Abandon what is unfinished."""
