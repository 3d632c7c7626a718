"""The tutorial's commands run, and print what it says."""

import doctest
import re

from test_docs import ROOT, blocks, shell

PAGE = "docs/fitting-tutorial.md"


def test_the_tutorial_reaches_its_estimates(tmp_path):
    (tmp_path / "volunteers.csv").write_text(blocks(PAGE, "csv")[0])
    output = shell("".join(blocks(PAGE, "sh")), tmp_path)
    assert re.search(r"β +5\.22.*\ncost +0\.372.* 0\.329\d to 0\.424", output)
    assert "bootstrap over groups" in output
    command, _, shown = blocks(PAGE, "console")[0].removeprefix("$ ").partition("\n")
    assert shell(command, tmp_path) == shown


def test_the_python_examples_of_the_reference():
    results = doctest.testfile(str(ROOT / "docs/fitting.md"), module_relative=False)
    assert (results.failed, results.attempted > 0) == (0, True)
