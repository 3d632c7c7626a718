"""Find the decision that is best once the population has responded to it."""

import copy
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.seeds import checked_seed
from pdgame.steering.clock import Clock
from pdgame.steering.feasible import Feasible
from pdgame.steering.games.incentives import Incentives
from pdgame.steering.methods import baselines as settled
from pdgame.steering.methods.multistart import search
from pdgame.steering.methods.online import steer_online
from pdgame.steering.methods.projected_gradient import DEFAULT_ROUNDS, Landscape, Point, climb
from pdgame.steering.methods.verdict import judged, warnings_of
from pdgame.steering.models.model import Model, checked_array
from pdgame.steering.options import FINISHED, Plan
from pdgame.steering.result import Benchmark, Steering, Walk


def steer(
    model: Model,
    *,
    method: str | None = None,
    feasible: Feasible | None = None,
    start: ArrayLike | None = None,
    rounds: int | None = None,
    step: float | None = None,
    probe: float | None = None,
    batch: int | None = None,
    sensitivity: str | None = None,
    seed: int | None = None,
    time_limit: float | None = None,
    progress: Callable[[float], None] | None = None,
) -> Steering:
    """Steer `Incentives`, `Dynamics`, a built-in model, or one from `load_steering`.

    `method` is "composite", "vanilla", "derivative-free" or "all". With a `step` the run is online:
    the population takes one step a round, and `batch` of it are observed (0 for everyone). The
    `sensitivity` is then "adjoint", "recursion", or "estimated" from responses to probes of the
    length `probe`. Without a step, the population settles after each decision. What is not given
    is the model's own. `progress` is told the share of the work that is done.
    """
    if not isinstance(model, Model):
        raise InputError(
            f"expected a model to steer, got {type(model).__name__}. "
            "For a game, use Incentives(game, beta, controls)."
        )
    plan = model.plan.but(method=method, rounds=rounds, probe=probe, sensitivity=sensitivity)
    plan = plan.but(**{"free_step" if plan.method == "derivative-free" else "step": step})
    plan = plan.with_batch(batch)
    is_online = any(plan.step_of(name) for name in plan.methods)
    _check_plan(plan)
    if not isinstance(feasible, Feasible | None):
        raise InputError(f"feasible must be a Box, a Ball or a Budget, got {feasible!r:.60}.")
    if feasible is not None and isinstance(model, Incentives):
        raise InputError("a game's decision is bounded by its controls and budget. Give those.")
    model = copy.copy(model)
    model.feasible = (feasible or model.feasible).sized(len(model.names))
    seed, start = checked_seed(seed), model.start if start is None else start
    clock = Clock(time_limit, progress, len(plan.methods) + is_online)
    land = Landscape(model, clock)

    def new_rng(stream: int) -> np.random.Generator:  # A method runs alike alone and in company.
        return np.random.default_rng([seed, 2 + stream])

    uniform = None

    def best_from(here: Point, rounds: int) -> Walk:
        nonlocal uniform
        if isinstance(model, Incentives) and start is None:
            walk, uniform = search(model, here.decision, rounds, new_rng(1), clock)
            return walk
        return climb(land, here, rounds)

    with np.errstate(all="ignore"):  # Whatever is not finite is caught, and named, further on.
        first = land.at(model.first_decision(new_rng(0)) if start is None else _start(model, start))
        walks, limit = [], plan.rounds or DEFAULT_ROUNDS
        for name in plan.methods:
            clock.begin(f"the {name} method")
            if plan.step_of(name):
                walks.append(steer_online(model, name, plan, first.decision, new_rng(1), clock))
            elif name == "composite":
                walks.append(best_from(first, limit))
            elif name == "vanilla":
                walks.append(settled.vanilla(land, first, limit))
            else:
                walks.append(settled.derivative_free(land, first, limit, plan.probe, new_rng(1)))
        ends, optimum = [land.at(walk.decision) for walk in walks], None
        names = list(plan.methods)
        # Noise keeps an online decision hovering, so the steady state is needed to finish it.
        is_finished = names[0] == "composite" and plan.is_noisy("composite")
        if is_finished:
            walks.insert(0, climb(Landscape(model, clock.quiet()), ends[0]))
            ends.insert(0, land.at(walks[0].decision))
            names.insert(0, FINISHED)
        if is_online:
            clock.begin("the search for the offline optimum")
            peak, ahead = best_from(first, DEFAULT_ROUNDS), max(ends, key=lambda end: end.value)
            if ahead.value > peak.value:
                peak = climb(land, ahead)
            optimum = Benchmark(peak.decision, peak.value)
        values = [first.value, *(end.value for end in ends), *(optimum[1:] if optimum else ())]
        scale = max(float(np.ptp(values)), _promise(land, first))
        each = zip(names, walks, ends, strict=True)
        runs = tuple(judged(land, name, walk, end, scale) for name, walk, end in each)
    equilibrium = model.equilibrium(runs[0].decision) if isinstance(model, Incentives) else None
    warnings = tuple(warnings_of(model, plan, runs, scale))
    begun = Benchmark(first.decision, first.value)
    finish, runs = (runs[0], runs[1:]) if is_finished else (None, runs)
    return Steering(model, plan, runs, begun, optimum, uniform, equilibrium, warnings, seed, finish)


def _check_plan(plan: Plan) -> None:
    if not all(map(plan.step_of, plan.methods)) and (plan.batch or plan.sensitivity != "adjoint"):
        what = "a batch" if plan.batch else f"the sensitivity {plan.sensitivity!r}"
        raise InputError(f"{what} is for an online run. Give a step as well, or leave it out.")


def _promise(land: Landscape, point: Point) -> float:
    """What the slope of J offers here, if it has one."""
    try:
        return land.feasible.best_gain(point.decision, land.gradient(point))
    except ConvergenceError:
        return 0.0


def _start(model: Model, given: ArrayLike) -> Floats:
    start, size = checked_array(given, "the start").ravel(), len(model.names)
    if len(start) not in (1, size):
        raise InputError(f"the start has {len(start):,} entries, and the decision has {size:,}.")
    start = np.broadcast_to(start, size)
    inside = model.feasible.project(start)
    if (np.abs(inside - start) > 1e-4 * model.feasible.widths(size)).any():
        raise InputError("the start is outside the range, the radius or the budget. Move it in.")
    return inside
