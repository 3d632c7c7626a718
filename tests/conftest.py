import os

import pytest
from hypothesis import settings

# Before NumPy loads: the two test processes have a core each.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from pdgame.compiled import entry

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


class PinnedMode:
    """Runs a test as one job of a batch, so that no clock, cache or earlier test picks its mode.

    An entry is compiled once the test has asked it for 0.3 s of estimated work, unless
    PDGAME_COMPILE says `always` or `never`.
    """

    def __init__(self, job):
        self.job, self.set, self.reset, self.asked = job, job.set, job.reset, {}

    def get(self):
        return self.job.get() or (10, os.environ.get("PDGAME_COMPILE"), self.asked)


entry._job = PinnedMode(entry._job)


@pytest.fixture(autouse=True)
def _no_work_so_far():
    entry._job.asked.clear()
    yield
    if entry.failures:  # The answer came from the interpreter, which would hide the fault.
        raise entry.failures.pop()
