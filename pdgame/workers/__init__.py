"""Work done in other processes. A parcel is a pickled task, with a `game` and an `attempt()`."""

import pickle

from pdgame.game.terms import frozen


def perform(parcel: bytes) -> bytes:
    """The pickled outcome of a parcel."""
    task = pickle.loads(parcel)
    frozen(task.game.terms)
    return pickle.dumps(task.attempt(), pickle.HIGHEST_PROTOCOL)
