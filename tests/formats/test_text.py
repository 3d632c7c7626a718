import os
import resource
import signal
import subprocess
import sys

import pytest

from pdgame.core.errors import InputError
from pdgame.formats.text import files as text
from pdgame.formats.text.files import read_text, replacing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_are_read(tmp_path, encoding):
    (tmp_path / "f").write_bytes("title: café £5\r\n".encode(encoding))
    assert read_text(tmp_path / "f") == "title: café £5\n"


def test_a_euro_sign_in_utf_8_is_read(tmp_path):
    (tmp_path / "f").write_bytes("title: café €5\r\n".encode())
    assert read_text(tmp_path / "f") == "title: café €5\n"


def test_what_cannot_be_read_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 20)
    (tmp_path / "long").write_text("x" * 21)
    (tmp_path / "book").write_bytes(b"PK\x03\x04\0\0\0\0\0")
    causes = {"long": "limit", "book": "not a text file", "none": "no such file", "": "directory"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_text(tmp_path / name)


def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "f"
    path.write_text("old")

    def interrupted():
        with replacing(path) as stream:
            stream.write("new")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["f"])


def test_a_link_and_a_mode_are_kept(tmp_path):
    path, link = tmp_path / "f", tmp_path / "link"
    path.touch(mode=0o600)
    link.symlink_to(path)
    with replacing(link) as stream:
        stream.write("β")
    assert link.is_symlink()
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == ("β".encode(), 0o600)


def test_a_pipe_is_written_in_place(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        with replacing(tmp_path / "pipe") as stream:
            stream.write("through")
        assert reader.read() == "through"


def test_standard_output_that_appends_to_a_file_keeps_its_start(tmp_path):
    code = (
        "from pdgame.formats.text.files import *\nwith replacing('/dev/stdout') as s: s.write('b')"
    )
    (tmp_path / "log").write_text("a")
    with open(tmp_path / "log", "a") as log:
        subprocess.run([sys.executable, "-c", code], stdout=log, check=True)
    assert (tmp_path / "log").read_text() == "ab"


@pytest.mark.parametrize("name", ["", "missing/f", "missing/"])
def test_a_path_that_cannot_be_written_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"), replacing(f"{tmp_path}/{name}"):
        pass


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_end_leaves_the_old_file_and_nothing_else(tmp_path, request, number):
    before = signal.signal(number, signal.SIG_DFL)
    request.addfinalizer(lambda: signal.signal(number, before))
    (tmp_path / "f").write_text("old")

    def ended():
        with replacing(tmp_path / "f") as stream:
            stream.write("new")
            assert callable(signal.getsignal(number))  # Else the signal would end the tests.
            signal.raise_signal(number)

    with pytest.raises(SystemExit, match=str(128 + number)):
        ended()
    assert ((tmp_path / "f").read_text(), os.listdir(tmp_path)) == ("old", ["f"])
    assert signal.getsignal(number) == signal.SIG_DFL


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "f").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def overflowing():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
        try:
            with replacing(tmp_path / "f") as stream:
                stream.write("new" * 1000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    with pytest.raises(InputError, match="cannot write this file: file too large"):
        overflowing()
    assert ((tmp_path / "f").read_text(), os.listdir(tmp_path)) == ("old", ["f"])
