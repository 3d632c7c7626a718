"""A real scheduler and workers, each a process that listens on 127.0.0.1 alone."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from pdgame import Game, InputError, sweep_many
from pdgame.batch import cluster

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def address_in(path):
    try:
        return json.loads(path.read_text())["address"]
    except (OSError, ValueError):
        return None


def test_a_cluster_gives_the_same_rows_though_it_loses_a_worker(files, tmp_path, start, until):
    away = tmp_path / "away"  # The cluster cannot see the games from here.
    away.mkdir()
    scheduler = start(
        "distributed.cli.dask_scheduler", *LOOPBACK, "--port", "0", "--scheduler-file", "s.json",
        cwd=away, **QUIET,
    )  # fmt: skip
    sweep = ["pdgame", "sweep", *files * 2, "--beta", "0.5,3"]
    expected = start(*sweep).communicate()[0]
    address = until(lambda: address_in(away / "s.json"))

    def add_worker():
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", str(away)]
        return start("distributed.cli.dask_worker", address, *LOOPBACK, *options, cwd=away, **QUIET)

    # The first worker is alone until it dies, so it certainly dies with work in hand.
    doomed, client = add_worker(), start(*sweep, "--scheduler", address)
    head = "".join(client.stdout.readline() for _ in range(30))
    doomed.kill()
    add_worker()
    assert head + client.stdout.read() == expected
    assert (client.wait(), f"Error: {files[7]}" in client.stderr.read()) == (2, True)

    client = start(*sweep, *files * 100, "--scheduler", address, "-o", "all.csv")
    assert files[7] in client.stderr.readline()
    scheduler.terminate()
    errors = client.stderr.read()
    assert (client.wait(), "Traceback" in errors) == (2, False)
    assert "scheduler is running" in errors
    assert Path("all.csv").read_text().splitlines()[:17] == expected.splitlines()[:17]


def test_a_scheduler_that_cannot_be_reached_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:  # Bound, but not listening.
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"cannot reach .*{address}"):
            list(sweep_many([Game.from_arrays([0, 1])], scheduler=address))


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"dask\[distributed\]"):
        list(sweep_many([Game.from_arrays([0, 1])], scheduler="unused"))
