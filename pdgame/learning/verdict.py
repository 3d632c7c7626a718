"""What kind of equilibrium the second half of a run is near, if any."""

from pdgame.core.arrays import Floats
from pdgame.learning.result import Verdict
from pdgame.learning.tally import CE_GAP, CORRELATION, NASH_GAP

MOST_ROUNDS = 0.8


def verdict_of(
    share_near_nash: float, share_near_logit: float | None, figures: Floats, limits: Floats
) -> Verdict:
    """Rounds are judged first: they may switch among equilibria, whose average is none.

    Averages can look like Nash when joint play is not even a correlated equilibrium, so they count
    only if it is one, and the players draw as if independently. They must meet half the limit of a
    single round, as averaging has removed the noise.
    """
    if share_near_logit is not None and share_near_logit >= MOST_ROUNDS:
        return "logit"
    if share_near_nash >= MOST_ROUNDS:
        return "nash"
    is_small = (figures / limits[:, None]).max(axis=0) <= 0.5
    if not is_small[CE_GAP]:
        return "cycling"
    return "nash-on-average" if is_small[NASH_GAP] and is_small[CORRELATION] else "correlated"
