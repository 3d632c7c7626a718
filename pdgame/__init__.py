"""Equilibria of games played by boundedly rational players.

>>> import pdgame
>>> game = pdgame.Game.from_arrays([[7, 0], [10, 2]], [[7, 10], [0, 2]])
>>> pdgame.solve(game, beta=1.0).profile[0].round(3)
array([0.108, 0.892])
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pdgame.batch.jobs import Outcome as Outcome
    from pdgame.batch.run import sweep_many as sweep_many
    from pdgame.collectives.continuous.minimize import minimize as minimize
    from pdgame.collectives.continuous.optimizer import Optimizer as Optimizer
    from pdgame.collectives.continuous.options import ContinuousOptions as ContinuousOptions
    from pdgame.collectives.optimize import optimize as optimize
    from pdgame.collectives.optimum import Interrupted as Interrupted
    from pdgame.collectives.optimum import Optimum as Optimum
    from pdgame.collectives.program import Program as Program
    from pdgame.collectives.sampling.result import Sample as Sample
    from pdgame.collectives.sampling.run import sample as sample
    from pdgame.equilibrium.branches import Diagram as Diagram
    from pdgame.equilibrium.branches import branches as branches
    from pdgame.equilibrium.brouwer import Brouwer as Brouwer
    from pdgame.equilibrium.many import solve_many as solve_many
    from pdgame.equilibrium.rationality import Report as Report
    from pdgame.equilibrium.rationality import rationality as rationality
    from pdgame.equilibrium.result import Equilibrium as Equilibrium
    from pdgame.equilibrium.result import Event as Event
    from pdgame.equilibrium.solve import anneal as anneal
    from pdgame.equilibrium.solve import solve as solve
    from pdgame.equilibrium.solve import sweep as sweep
    from pdgame.errors import ConvergenceError as ConvergenceError
    from pdgame.errors import InputError as InputError
    from pdgame.errors import PdgameError as PdgameError
    from pdgame.estimation.fit import fit_each as fit_each
    from pdgame.estimation.result import Fit as Fit
    from pdgame.estimation.simulate import simulate as simulate
    from pdgame.formats.choices import read_choices as read_choices
    from pdgame.formats.choices import read_samples as read_samples
    from pdgame.formats.convert import convert as convert
    from pdgame.formats.examples import example as example
    from pdgame.formats.files import load as load
    from pdgame.formats.files import save as save
    from pdgame.formats.fitting import fit as fit
    from pdgame.formats.fitting import log_likelihood as log_likelihood
    from pdgame.formats.problems import load_problem as load_problem
    from pdgame.formats.steering_files import load_steering as load_steering
    from pdgame.formats.with_models import with_models as with_models
    from pdgame.formats.yaml_meanfield import load_meanfield as load_meanfield
    from pdgame.gambit.compare import compare as compare
    from pdgame.gambit.exchange import from_gambit as from_gambit
    from pdgame.gambit.exchange import to_gambit as to_gambit
    from pdgame.game.game import Game as Game
    from pdgame.game.generate import generate as generate
    from pdgame.game.representation import represent as represent
    from pdgame.learning.forecasts.forecaster import Forecaster as Forecaster
    from pdgame.learning.learn import learn as learn
    from pdgame.learning.result import Learning as Learning
    from pdgame.learning.rounds import Learner as Learner
    from pdgame.learning.rounds import Round as Round
    from pdgame.learning.rules.calibration import Calibration as Calibration
    from pdgame.learning.rules.fictitious import FictitiousPlay as FictitiousPlay
    from pdgame.learning.rules.fictitious import SmoothFictitiousPlay as SmoothFictitiousPlay
    from pdgame.learning.rules.regret import RegretMatching as RegretMatching
    from pdgame.learning.rules.testing import RegretTesting as RegretTesting
    from pdgame.population.meanfield.network import network_problem as network_problem
    from pdgame.population.meanfield.problem import MeanFieldProblem as MeanFieldProblem
    from pdgame.population.meanfield.problem import meanfield_problem as meanfield_problem
    from pdgame.population.meanfield.result import MeanField as MeanField
    from pdgame.population.meanfield.run import meanfield as meanfield
    from pdgame.population.steering.controls import Control as Control
    from pdgame.population.steering.dynamics import Dynamics as Dynamics
    from pdgame.population.steering.feasible import Ball as Ball
    from pdgame.population.steering.feasible import Box as Box
    from pdgame.population.steering.feasible import Budget as Budget
    from pdgame.population.steering.incentives import Incentives as Incentives
    from pdgame.population.steering.polarised import Polarised as Polarised
    from pdgame.population.steering.recommender import Recommender as Recommender
    from pdgame.population.steering.result import Steering as Steering
    from pdgame.population.steering.steer import steer as steer
    from pdgame.population.steering.toll import Toll as Toll
    from pdgame.report.html.document import html_report as html_report
    from pdgame.report.plots import plot as plot

__version__ = "0.1.0"

# Each name is imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "Ball": "population.steering.feasible",
    "Box": "population.steering.feasible",
    "Brouwer": "equilibrium.brouwer",
    "Budget": "population.steering.feasible",
    "Calibration": "learning.rules.calibration",
    "ContinuousOptions": "collectives.continuous.options",
    "Control": "population.steering.controls",
    "ConvergenceError": "errors",
    "Diagram": "equilibrium.branches",
    "Dynamics": "population.steering.dynamics",
    "Equilibrium": "equilibrium.result",
    "Event": "equilibrium.result",
    "FictitiousPlay": "learning.rules.fictitious",
    "Fit": "estimation.result",
    "Forecaster": "learning.forecasts.forecaster",
    "Game": "game.game",
    "Incentives": "population.steering.incentives",
    "InputError": "errors",
    "Interrupted": "collectives.optimum",
    "Learner": "learning.rounds",
    "Learning": "learning.result",
    "MeanField": "population.meanfield.result",
    "MeanFieldProblem": "population.meanfield.problem",
    "Optimizer": "collectives.continuous.optimizer",
    "Optimum": "collectives.optimum",
    "Outcome": "batch.jobs",
    "PdgameError": "errors",
    "Polarised": "population.steering.polarised",
    "Program": "collectives.program",
    "Recommender": "population.steering.recommender",
    "RegretMatching": "learning.rules.regret",
    "RegretTesting": "learning.rules.testing",
    "Report": "equilibrium.rationality",
    "Round": "learning.rounds",
    "Sample": "collectives.sampling.result",
    "SmoothFictitiousPlay": "learning.rules.fictitious",
    "Steering": "population.steering.result",
    "Toll": "population.steering.toll",
    "anneal": "equilibrium.solve",
    "branches": "equilibrium.branches",
    "compare": "gambit.compare",
    "convert": "formats.convert",
    "example": "formats.examples",
    "fit": "formats.fitting",
    "fit_each": "estimation.fit",
    "from_gambit": "gambit.exchange",
    "generate": "game.generate",
    "html_report": "report.html.document",
    "learn": "learning.learn",
    "load": "formats.files",
    "load_meanfield": "formats.yaml_meanfield",
    "load_problem": "formats.problems",
    "load_steering": "formats.steering_files",
    "log_likelihood": "formats.fitting",
    "meanfield": "population.meanfield.run",
    "meanfield_problem": "population.meanfield.problem",
    "minimize": "collectives.continuous.minimize",
    "network_problem": "population.meanfield.network",
    "optimize": "collectives.optimize",
    "plot": "report.plots",
    "rationality": "equilibrium.rationality",
    "read_choices": "formats.choices",
    "read_samples": "formats.choices",
    "represent": "game.representation",
    "sample": "collectives.sampling.run",
    "save": "formats.files",
    "simulate": "estimation.simulate",
    "solve": "equilibrium.solve",
    "solve_many": "equilibrium.many",
    "steer": "population.steering.steer",
    "sweep": "equilibrium.solve",
    "sweep_many": "batch.run",
    "to_gambit": "gambit.exchange",
    "with_models": "formats.with_models",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'pdgame' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"pdgame.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return sorted({*globals(), *_HOMES})
