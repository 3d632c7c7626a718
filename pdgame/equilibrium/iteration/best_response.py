"""Leave a path that is too long, by letting players take turns to respond best."""

import numpy as np

from pdgame.core.arrays import Ints
from pdgame.equilibrium.iteration.brouwer import Brouwer, iterate
from pdgame.equilibrium.pure import best_actions
from pdgame.equilibrium.request import Request, Solution, Stop
from pdgame.equilibrium.result import Event
from pdgame.game.payoffs import Payoffs
from pdgame.game.profile import Profile

_EARLY_STARTS = 16
_JUMP_RATIO = 100.0


def jump_to_limit(request: Request, stop: Stop, is_early: bool = False) -> Solution | None:
    """The limit that best responses reach from where the path was left, if they reach one.

    An early jump, off a path whose steps are costly, also needs them to reach it from all over.
    """
    assert stop.q is not None
    payoffs = request.payoffs
    end = _best_response_end(
        payoffs, np.array([q.argmax() for q in Profile(stop.q, payoffs.first)])
    )
    if end is None:
        return None
    for share in np.linspace(0, 1, _EARLY_STARTS if is_early else 0):
        other = _best_response_end(payoffs, (share * (payoffs.sizes - 1)).astype(np.int64))
        if other is None or (other != end).any():
            return None
    rule = Brouwer("serial", schedule="constant", damping=1.0, max_sweeps=20)
    alone = request._replace(betas=np.empty(0))
    jumped = iterate(alone, rule, payoffs.pure_play(end), stop.beta * _JUMP_RATIO)
    events = (*stop.events, Event("jump", stop.beta))
    return None if jumped.stop else jumped.points[0]._replace(events=events)


def _best_response_end(payoffs: Payoffs, start: Ints) -> Ints | None:
    """The equilibrium that players reach by taking turns to respond best, unless they cycle."""
    profile, seen = start[None].copy(), set()
    while (before := profile.tobytes()) not in seen:
        seen.add(before)
        moved = False
        for i in range(profile.shape[1]):
            best = best_actions(payoffs.pure_values(i, profile))[0]
            if not best[profile[0, i]]:
                profile[0, i], moved = best.argmax(), True
        if not moved:
            return np.asarray(profile[0])
    return None
