import io
import sys
import threading

from pdgame.cli import progress


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.drawn = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "1 of 3, β = 2.5, 1,200 unsettled" in text:
            self.drawn.set()
        return super().write(text)


def test_a_terminal_gets_a_bar_that_is_cleared_before_other_text(monkeypatch):
    terminal = Terminal()
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress_bar(3) as bar:
        bar.finish_job(failed=False)
        bar.reach(2.5, 1200)
        assert terminal.drawn.wait(60)
        print("a remark", file=sys.stderr)
    assert "\x1b[2Ka remark" in terminal.getvalue()  # The code that erases a line.
    assert sys.stderr is terminal


def test_a_pipe_gets_no_bar(run, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(progress, "FRAME_SECONDS", 0)
    assert run("sweep dilemma.yaml pennies.yaml --long --threads 2").stderr == ""
