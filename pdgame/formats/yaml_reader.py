"""Games from YAML or JSON."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pdgame.formats.nodes import parse_yaml
from pdgame.formats.parameters import check_lengths, read_parameters, seen_by
from pdgame.formats.payoffs import Payoffs, read_payoffs
from pdgame.formats.players import Player, read_players
from pdgame.game.game import Game, Parameters, check_table_size
from pdgame.game.terms import pack_normal_form


def read_yaml(text: str) -> Game:
    """The game that a YAML or JSON text describes."""
    fields = parse_yaml(text).fields("the game", ("players", "payoffs"), ("title", "parameters"))
    title = fields["title"].text("the title").strip() if "title" in fields else ""
    players = read_players(fields["players"])
    with fields["players"].located("players"):
        check_table_size([len(player.actions) for player in players])
    parameters = read_parameters(fields.get("parameters"), [player.name for player in players])
    return _NormalForm(title, players, read_payoffs(fields["payoffs"], players))(parameters)


@dataclass(frozen=True, eq=False)
class _NormalForm:
    """A family of games: call it with parameters to get one."""

    title: str
    players: Sequence[Player]
    payoffs: Sequence[Payoffs]

    def __call__(self, parameters: Parameters) -> Game:
        check_lengths(parameters, len(self.players))
        names = tuple(player.name for player in self.players)
        actions = tuple(player.actions for player in self.players)
        tables = np.empty((len(names), *map(len, actions)))
        for i, payoffs in enumerate(self.payoffs):
            tables[i] = payoffs.table(seen_by(i, parameters))
        family = self if parameters else None
        return Game(names, actions, pack_normal_form(tables), self.title, parameters, family)
