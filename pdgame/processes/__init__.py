"""Work done in other processes. A parcel is a pickled task, with an `attempt()`."""

import pickle

from pdgame.core.messages import flags


def perform(parcel: bytes, client_flags: dict[str, str]) -> bytes:
    """The pickled outcome of a parcel. Its messages name arguments as the client's would."""
    if flags != client_flags:  # Other threads of a Dask worker may be reading them.
        flags.clear()
        flags.update(client_flags)
    return pickle.dumps(pickle.loads(parcel).attempt(), pickle.HIGHEST_PROTOCOL)
