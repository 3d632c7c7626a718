"""The JSON fields of equilibria and of players."""

from pdgame.equilibrium.rationality import Report
from pdgame.equilibrium.result import Equilibrium
from pdgame.report.view import Record

MEASURES = ("payoff", "entropy", "regret", "rationality", "divergence", "best_response")


def equilibrium_record(result: Equilibrium) -> Record:
    """All that is known of one equilibrium."""
    return {
        "game": result.game.title,
        "parameters": result.game.parameters,
        "beta": result.beta,
        "limit": result.limit,
        "status": "converged",
        "branch": result.branch,
        "stable": result.stable,
        "residual": result.residual,
        "max_regret": result.max_regret,
        "players": player_records(result.report),
        "events": [event._asdict() for event in result.events],
    }


def player_records(report: Report) -> list[Record]:
    """Each player's play, and how good it is."""
    return [
        {
            "name": name,
            "actions": report.game.actions[i],
            "probabilities": report.profile[i],
            "action_values": report.action_values[i],
            **{measure: getattr(report, measure)[i] for measure in MEASURES},
        }
        for i, name in enumerate(report.game.players)
    ]
