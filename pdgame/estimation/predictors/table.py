"""The models of play, by name."""

from pdgame.estimation.predictors.empirical import EmpiricalResponse
from pdgame.estimation.predictors.logit import LogitEquilibrium
from pdgame.estimation.predictors.predictor import Predictor

PREDICTORS: dict[str, type[Predictor]] = {
    "qre": LogitEquilibrium,
    "empirical": EmpiricalResponse,
}
