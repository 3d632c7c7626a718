"""Fuzz one parser, guided by coverage. It needs `pip install atheris`.

    python scripts/fuzz.py TARGET SECONDS FOLDER

SECONDS are of CPU time. Each input that raises anything but a PdgameError, warns, or takes over ten
seconds or 2 GB is saved in FOLDER, once for each place in the code.
"""

import os
import random
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

import atheris

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "PDGAME_COMPILE": "never"}
with atheris.instrument_imports(include=["pdgame"]):
    from fuzz_targets import TARGETS, mutated

    from pdgame import PdgameError

    name, seconds, folder = sys.argv[1], float(sys.argv[2]), Path(sys.argv[3]).resolve()
    target, valid = TARGETS[name]
    os.chdir(tempfile.mkdtemp())
    os.mkdir("corpus")
    for number, data in enumerate(valid):  # Running them imports the parser, for instrumenting.
        target(data)
        Path("corpus", str(number)).write_bytes(data)
found, runs = set(), 0


def too_slow(*_):
    raise RuntimeError("over ten seconds")


def attempt(data):
    global runs
    runs += 1
    signal.setitimer(signal.ITIMER_VIRTUAL, 10)
    try:
        target(data)
    except PdgameError:
        pass
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if "pdgame" in f.filename]
        place = (
            f"{name}-{type(error).__name__}-{Path(frames[-1].filename).stem}-{frames[-1].lineno}"
        )
        if place not in found:
            found.add(place)
            (folder / place).write_bytes(data)
            print(f"{place}: {error!r:.200}", flush=True)
    if time.process_time() > seconds:
        print(f"{name}: {runs:,} inputs, {len(found)} faults", flush=True)
        os._exit(bool(found))


def mutate(data, size, seed):
    rng = random.Random(seed)
    return atheris.Mutate(data, size) if rng.random() < 0.4 else mutated(data, rng, valid)[:size]


folder.mkdir(exist_ok=True)
warnings.simplefilter("error")
signal.signal(signal.SIGVTALRM, too_slow)
resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))
options = ["-max_len=4000", "-verbosity=0", "-rss_limit_mb=0", "-malloc_limit_mb=100000", "corpus"]
atheris.Setup([sys.argv[0], *options], attempt, custom_mutator=mutate)
atheris.Fuzz()
