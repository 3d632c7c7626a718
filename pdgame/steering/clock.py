"""The time limit of a run, and its progress."""

import copy
from collections.abc import Callable

from pdgame.core.deadline import Deadline
from pdgame.core.errors import OutOfTimeError


class Clock:
    """Keeps the time limit, and tells `progress` what share of all the stages is done."""

    def __init__(
        self,
        time_limit: float | None = None,
        progress: Callable[[float], None] | None = None,
        stages: int = 1,
    ) -> None:
        self._deadline = Deadline(time_limit)
        self._progress, self._stages = progress, stages
        self._stage, self._activity, self._share, self._round = -1, "the first steady state", 0.0, 0

    def begin(self, activity: str) -> None:
        self._stage, self._activity, self._share, self._round = self._stage + 1, activity, 0.0, 0

    def quiet(self) -> "Clock":
        """The same limit, for preliminary work that is not to count as progress."""
        other = copy.copy(self)
        other._progress = None
        return other

    def tick(self, number: int, share: float) -> None:
        """Note that round `number` begins, with this share of the stage done."""
        self._round, self._share = number, max(self._share, share)
        if self._progress:
            self._progress((self._stage + min(self._share, 1.0)) / self._stages)
        self.left()

    def left(self) -> float | None:
        """The seconds that remain, if there is a limit. Raises once there are none."""
        if self._deadline.is_over:
            place = f"round {self._round:,} of " if self._round else ""
            raise OutOfTimeError(
                f"ran out of time in {place}{self._activity}. "
                "Allow more time, or ask for fewer rounds."
            )
        return self._deadline.seconds_left()
