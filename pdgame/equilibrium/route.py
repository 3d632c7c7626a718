"""Choose the method for a game, so that the user need not."""

import numpy as np

from pdgame.arrays import Floats
from pdgame.equilibrium.brouwer import Brouwer, relax
from pdgame.equilibrium.principal import trace
from pdgame.equilibrium.result import Event
from pdgame.equilibrium.run import Run
from pdgame.game.terms import Terms


def find(terms: Terms, shares: Floats, betas: Floats, *, to_limit: bool, deadline: float) -> Run:
    """The equilibria at the rising `betas`, and with `to_limit` the Nash limit."""
    if not to_limit:
        return trace(terms, shares, betas, to_limit=False, deadline=deadline)
    # Random games take about a step for each action. The traveller's dilemma with 121 claims
    # winds through more folds than can be followed, though best responses end it at once.
    patience = 2000 + 10 * int(terms.first[-1])
    run = trace(terms, shares, betas, to_limit=True, deadline=deadline, most_steps=patience)
    if run.stop is None or run.stop.reason != "length":
        return run
    rule = Brouwer("serial", schedule="constant", damping=1.0, max_sweeps=patience // 4)
    start = (run.stop.beta, run.stop.q)
    jumped = relax(terms, shares, np.empty(0), rule, to_limit=True, deadline=deadline, start=start)
    if jumped.stop:
        return trace(terms, shares, betas, to_limit=True, deadline=deadline)
    events = (*run.stop.events, Event("jump", run.stop.beta))
    return Run([*run.points, jumped.points[0]._replace(events=events)])
