"""The bundled games and problems. The first line of each file is a comment that describes it."""

from importlib.resources import files

from pdgame.core.errors import InputError
from pdgame.core.messages import quoted, suggestion


def example_text(name: str) -> str:
    """The file of a bundled game, named with or without ".yaml"."""
    texts, stem = _texts(), name.removesuffix(".yaml")
    if stem not in texts:
        raise InputError(f"there is no example {quoted(name)}. {suggestion(stem, texts)}")
    return texts[stem]


def examples() -> dict[str, str]:
    """The name of each bundled game, with a line about it."""
    return {name: text.partition("\n")[0].removeprefix("# ") for name, text in _texts().items()}


def _texts() -> dict[str, str]:
    games = files("pdgame.games")
    return {
        file.name.removesuffix(".yaml"): file.read_text(encoding="utf-8")
        for folder in (games, games / "problems", games / "populations")
        for file in sorted(folder.iterdir(), key=lambda file: file.name)
        if file.name.endswith(".yaml")
    }
