"""Judge where a method ended, and say what the user should know of it."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from pdgame.core.errors import ConvergenceError
from pdgame.core.messages import argument
from pdgame.steering.games.incentives import Incentives
from pdgame.steering.methods.projected_gradient import DEFAULT_ROUNDS, ReducedObjective, SteadyState
from pdgame.steering.models.model import Model
from pdgame.steering.options import SteeringOptions
from pdgame.steering.result import Steering, SteeringRun, Trajectory

STATIONARY = 2e-5  # What the slope of J may still promise, as a share of all that was at stake.
NEAR_FOLD = 0.05
SLOW = 0.98
UNSETTLED, UNSETTLED_SAMPLED = 1e-3, 0.25  # As shares of the largest entry of a state.


def judged(
    reduced: ReducedObjective, method: str, path: Trajectory, end: SteadyState, scale: float
) -> SteeringRun:
    """`scale` is a difference in J that matters."""
    model, (decision, value, state) = reduced.model, end
    gradient = reduced.gradient(end)
    gain = model.feasible.best_gain(decision, gradient)
    status: Literal["stationary", "not-stationary", "jump"] = "not-stationary"
    if path.is_jump:
        status = "jump"
    elif gain <= STATIONARY * scale + 1e-13 * abs(value):
        status = "stationary"
    # A short step, so that the norm is that of the gradient along the constraints that bind.
    length = 1e-6 * model.feasible.widths(len(decision)).min() / (np.abs(gradient).max() + 1e-200)
    allowed = (model.feasible.project(decision + length * gradient) - decision) / length
    distance = 0.0 if path.state is None else float(np.abs(path.state - state).max())
    return SteeringRun(
        method, decision, value, status, path.rounds, gradient, float(np.linalg.norm(allowed)),
        state, distance, model.stability(state, decision), model.figures(state, decision),
        path.mean_decision, path.iterates,
    )  # fmt: skip


def warnings_of(
    model: Model, options: SteeringOptions, runs: Sequence[SteeringRun], scale: float
) -> Iterator[str]:
    """Each run's standing, and then that of the steady state of the first."""
    for run in runs:
        if run.status == "jump":
            yield (
                "The decision is at a tipping point: a slightly different one sends play to "
                "another equilibrium, which is worse. Leave a margin. With several controls, a "
                "better decision may lie further along this edge."
            )
        elif run.status == "not-stationary":
            yield f"The {run.method} method has not reached a stationary point{_why(options, run)}"
    run, is_game = runs[0], isinstance(model, Incentives)
    radius, stable, fold_distance, _ = run.stability
    is_online = bool(options.step_of(run.method))
    if stable is False and is_game:
        yield (
            "The equilibrium is unstable: players who adjust gradually would leave it, and the "
            "objective would not be as shown. See the others with pdgame branches."
        )
    elif radius is not None and radius > SLOW and (is_online or not is_game):
        yield (
            f"The steady state {'is unstable' if radius >= 1 else 'barely attracts'}: the "
            f"spectral radius of a round is {radius:.4g}. Change the damping of the dynamics."
        )
    if is_game and fold_distance is not None and fold_distance < NEAR_FOLD:
        yield (
            f"The equilibrium is near a fold: an eigenvalue of the response is {fold_distance:.2g} "
            "from 1, so a small change of the decision or of β may move play far."
        )
    allowed = (UNSETTLED_SAMPLED if options.batch else UNSETTLED) * np.abs(run.state).max()
    if run.distance > allowed and not options.is_probing(run.method):
        judged_at = "equilibrium that solve gives" if is_game else "steady state"
        yield (
            f"The population ended {run.distance:.2g} away from the {judged_at}, at which the "
            "objective is judged. It has not settled, or is on another branch."
        )
    if is_game and not scale:
        yield "No other decision that was tried changes the objective."


def check_arrived(result: Steering) -> None:
    """Refuse to call a decision an answer while a better one is known to lie nearby."""
    if not (run := result.answer).has_arrived:
        why = ": it is at a jump, along which a better decision may lie. "
        why += f"Try another {argument('start')}."
        raise ConvergenceError(
            f"the {run.method} decision is not a stationary point"
            + (why if run.status == "jump" else _why(result.options, run))
        )


def _why(options: SteeringOptions, run: SteeringRun) -> str:
    if run.method == "vanilla":
        return ", as is usual: it ignores how the population responds."
    if run.method == "derivative-free" and options.step_of(run.method):
        return ": its probes are noisy, and see only the population's first step in response."
    if options.is_noisy(run.method):
        cause = "probes" if options.is_probing(run.method) else "samples"
        return f": its {cause} are noisy, so at best it hovers near one."
    if options.step_of(run.method):
        return ". Give it more rounds or, if it oscillates, a smaller step."
    if run.rounds < (options.rounds or DEFAULT_ROUNDS):
        return ", yet no step uphill gains. The objective may have a kink here."
    return ". Give it more rounds."
