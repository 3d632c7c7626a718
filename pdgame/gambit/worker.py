"""The child process that runs Gambit's solvers. `pdgame.gambit.process` is the other end.

It reads a pickled payoff table from standard input, then requests `(solver, beta, time_limit)`.
It replies with pairs: `("ready", version)` once, and for each request `("found", profile)` any
number of times, then `("done", seconds)`. A solver that raises ends in `("failed", message)`.
"""

import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

import pygambit

from pdgame.gambit.convert import flat_profile, gambit_table

GRACE = 2.0  # Seconds past its time limit at which a solver ends itself.
LIAP_REGRET = 1e-8  # As for logit. Its default of 1e-4 would not pass our check.


def serve() -> None:
    """Answer requests until the parent hangs up."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a solver prints stays out of the replies.

    def reply(kind: str, content: object) -> None:
        pickle.dump((kind, content), replies)
        replies.flush()

    game = gambit_table(pickle.load(sys.stdin.buffer))
    reply("ready", pygambit.__version__)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        solver, beta, time_limit = pickle.load(sys.stdin.buffer)
        _end_after(time_limit + GRACE)
        start = time.perf_counter()
        try:
            _solve(game, solver, beta, lambda profile: reply("found", flat_profile(profile)))
        except Exception as error:  # Gambit's failures are results, whatever their type.
            reply("failed", str(error) or type(error).__name__)
        else:
            reply("done", time.perf_counter() - start)
        _end_after(0)


def _solve(game: Any, solver: str, beta: float | None, found: Callable[[Any], None]) -> None:
    """Report each answer as it appears, so that a solver that hangs later still gets credit."""
    nash = pygambit.nash
    if beta is not None:
        for point in pygambit.qre.logit_solve_lambda(game, [beta]):
            found(point.profile)
    elif solver == "logit":
        if (profile := nash.logit_solve(game).equilibrium) is not None:
            found(profile)
    elif solver == "simpdiv":
        nash.simpdiv_solve(game.mixed_strategy_profile(rational=True), nash_callback=found)
    elif solver == "liap":
        nash.liap_solve(game.mixed_strategy_profile(), maxregret=LIAP_REGRET, nash_callback=found)
    else:
        getattr(nash, f"{solver}_solve")(game, nash_callback=found)


def _end_after(seconds: float) -> None:
    """Have the system end a solver that hangs, in case the parent was killed and cannot."""
    if sys.platform != "win32":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, seconds)


if __name__ == "__main__":
    serve()
