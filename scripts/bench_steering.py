"""The figures of docs/steering.md: the published cases, and what a gradient costs on a network."""

from timing import duration, hardware, header, row, timed  # isort: skip

from pathlib import Path

import numpy as np

from pdgame import solve
from pdgame.formats.populations.steering import load_steering
from pdgame.steering.steer import steer

EXAMPLES = Path(__file__).parents[1] / "games" / "populations"


def published():
    header("Shortfalls", "case", "optimum", "composite", "vanilla", "derivative-free", "time")
    cases = [("polarised", {"population": seed}, seed) for seed in range(5)]
    for name, parameters, seed in [*cases, ("recommender", {}, 0)]:
        result, seconds = timed(
            steer, load_steering(EXAMPLES / f"{name}.yaml", parameters), seed=seed
        )
        shortfalls = (f"{result.shortfall(run):.3%}" for run in result.runs)
        row(f"{name}, seed {seed}", f"{result.best:.7f}", *shortfalls, duration(seconds))


def subsidies():
    header(
        "Subsidies for 10,000 players", "objective", "uniform", "targeted", "run", "solve",
        "gradient", "ratio",
    )  # fmt: skip
    for objective in ("welfare", "adopt"):
        model = load_steering(EXAMPLES / "subsidy.yaml", objective=objective)
        result, run = timed(steer, model, seed=0)
        game = model.controls.at(result.decision)
        found, solving = timed(solve, game, model.beta, threads=1, budget=2)
        gradient, adjoint = timed(model.gradient, found.profile.flat, result.decision, budget=2)
        assert np.allclose(gradient, result.runs[0].gradient)
        values = f"{result.uniform.objective:.4g}", f"{result.objective:.4g}"
        row(objective, *values, *map(duration, (run, solving, adjoint)), f"{adjoint / solving:.2f}")


if __name__ == "__main__":
    print(hardware())
    subsidies()
    published()
