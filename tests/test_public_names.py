import inspect
import re
from pathlib import Path

import pytest

import pdgame

DOCS = Path(__file__).parents[1] / "docs"
MANUAL = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("*.md"))


@pytest.mark.parametrize("name", pdgame.__all__)
def test_a_public_name_is_in_the_manual_and_says_what_it_takes_and_gives(name):
    assert re.search(rf"[`.]{name}\b", MANUAL)
    named = getattr(pdgame, name)
    assert named.__doc__
    if inspect.isfunction(named):
        assert all(part in named.__doc__ for part in ("Args:", "Returns:", "Raises:"))
        for parameter in inspect.signature(named).parameters:
            assert re.search(rf"\b{parameter}\b", named.__doc__), parameter
