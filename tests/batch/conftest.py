import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Sixty files in the working directory. The eighth is broken."""
    rng = np.random.default_rng(0)
    names = [f"{number:02}.yaml" for number in range(60)]
    for name in names:
        payoffs = rng.integers(0, 9, (2, 3, 2)).tolist()
        game = {"players": {"A": ["u", "d"], "B": ["l", "c", "r"]}, "payoffs": payoffs}
        (tmp_path / name).write_text(json.dumps(game))
    (tmp_path / names[7]).write_text("players: [")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PDGAME_COMPILE", "never")
    return names


@pytest.fixture
def start():
    """Start a Python module as a process, which is ended with the test."""
    children = []

    def restore_ctrl_c():  # A shell has its background jobs ignore it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    def launch(*arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, "-m", *arguments]
        children.append(
            subprocess.Popen(command, text=True, preexec_fn=restore_ctrl_c, **pipes | options)
        )
        return children[-1]

    yield launch
    for child in children:
        child.kill()
        child.communicate()


@pytest.fixture
def until():
    """Wait for a function to return something true."""

    def wait(condition):
        deadline = time.monotonic() + 120
        while not (value := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return value

    return wait
