"""Work done in other processes. A parcel is a pickled task, with an `attempt()`."""

import pickle


def perform(parcel: bytes) -> bytes:
    """The pickled outcome of a parcel."""
    return pickle.dumps(pickle.loads(parcel).attempt(), pickle.HIGHEST_PROTOCOL)
