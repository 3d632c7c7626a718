"""Load something to steer: a model file, or a game with the principal's side given apart."""

import os
import re
from collections.abc import Mapping

from numpy.typing import ArrayLike

from pdgame.equilibrium.betas import Beta
from pdgame.formats.files import parse_game, suggest_example
from pdgame.formats.nodes import Node, parse_yaml
from pdgame.formats.text import FilePath, decode, read_bytes, source_name
from pdgame.formats.yaml_steering import Overrides, incentives, read_model
from pdgame.messages import located
from pdgame.population.steering.controls import GivenControls
from pdgame.population.steering.model import Model

_MARK = re.compile(rb"""(?:^[ \t]*|[{,]\s*)["']?(?:model|game|controls)["']? *:""", re.M)


def load_steering(
    path: FilePath,
    /,
    parameters: Mapping[str, ArrayLike] | None = None,
    *,
    beta: Beta | None = None,
    controls: GivenControls | None = None,
    objective: str | None = None,
    budget: float | None = None,
    total: float | None = None,
) -> Model:
    """Read a model file or a game, or standard input for "-". What is given overrides the file.

    A game file needs `beta` and `controls`.
    """
    path = os.fspath(path)
    if path != "-" and not os.path.exists(path):
        suggest_example(path)
    data, name = read_bytes(path), source_name(path)
    given = Overrides(parameters or {}, beta, controls or {}, objective, budget, total)
    with located(name):
        if (root := _model_in(data, path)) is not None:
            return read_model(root, os.path.dirname(path) or os.curdir, given)
    game = parse_game(data, path, **given.parameters)
    return incentives(game, given)


def _model_in(data: bytes, path: str) -> Node | None:
    is_yaml = path.lower().endswith((".yaml", ".yml", ".json"))
    if not _MARK.search(data) and not (is_yaml and b"\0" in data):  # UTF-16 hides the mark.
        return None
    root = parse_yaml(decode(data))
    is_model = isinstance(root.value, dict) and root.value.keys() & {"model", "game", "controls"}
    return root if is_model else None
