"""Run particles until they settle, and judge whether they have."""

from collections.abc import Iterator, Sequence

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.messages import argument, counted, quoted
from pdgame.mean_field.options import MAX_STEPS, MAX_WORK, MeanFieldRun
from pdgame.mean_field.particles.populations import Averages, Langevin, Pool, Population
from pdgame.mean_field.particles.stiffness import curvatures, has_jump, joint_curvature
from pdgame.mean_field.result import Frame, Marginal, MeanField, Snapshot, ThinnedHistory

POPULATIONS: dict[str, type[Pool | Averages | Langevin]] = {
    "particles": Pool,
    "no-pool": Averages,
    "langevin": Langevin,
}

# Relaxation times to run for. A network's output settles sooner than its weights do.
_HORIZON, _NETWORK_HORIZON, _LANGEVIN_NETWORK_HORIZON = 10.0, 4.0, 1.0
_DOUBLINGS = 4  # Of the horizon, while the particles still drift.
_LEAST_STEPS = 150
_RETUNE = 50  # Steps between measurements of the stiffness, after the first few.
_RUNAWAY = 1e12  # Times the first spread.
_BINS = 50


def play_with_particles(run: MeanFieldRun) -> MeanField:
    population, record = POPULATIONS[run.method](run), ThinnedHistory(300)
    count = _take_steps(run, population, record)
    last = population.snapshot(count, last=True)
    history, frames = record.closed(last, _frame(population))
    if not np.isfinite(last.payoff):
        raise _diverged(run, count)
    drift, swing = _drift_and_swing(population, history)
    if swing > 1 or (drift > 1 and not run.asked.steps):
        verb = "swing" if swing > 1 else "drift"
        raise ConvergenceError(f"the particles still {verb} after {count:,} steps. {_remedy(run)}")
    warnings = list(_plain_step_warnings(run, population, count))
    kappa, settings = 1 + max(population.feedback, 0.0), population.settings()
    if run.asked.step and run.asked.step > 2 / kappa:
        warnings.append(
            f"the step {run.asked.step:g} is above 2/κ = {2 / kappa:.2g}, and is stable only "
            f"because the chains lag. A smaller {argument('step')} is safer."
        )
    stopped = drift > 1 or population.clock < 0.5 * _horizon(run)
    if not stopped:
        _check_is_response(run, population, last)
    else:
        warnings.append(
            "the run was too short to show that the particles had settled. "
            f"Raise {argument('steps')}, or leave it out."
        )
    warnings += _shape_warnings(run, population)
    size, kept = population.x.shape[1], run.method != "no-pool"
    return MeanField(
        run.problem, run.beta, run.method, run.seed, settings._replace(steps=count),
        "stopped" if stopped else "converged", history, frames,
        population.x.T if kept else None, np.full(size, 1 / size) if kept else None,
        tuple(warnings), stiffness=kappa, acceptance=population.acceptance,
    )  # fmt: skip


def _horizon(run: MeanFieldRun) -> float:
    if not run.problem.network:
        return _HORIZON
    return _LANGEVIN_NETWORK_HORIZON if run.method == "langevin" else _NETWORK_HORIZON


def _take_steps(run: MeanFieldRun, population: Population, record: ThinnedHistory) -> int:
    """Take the steps, and return how many."""
    steps, horizon, least = run.asked.steps, _horizon(run), _LEAST_STEPS
    first, most = horizon, _most_steps(run, population)
    bound = _RUNAWAY * (1 + np.abs(population.x).max())
    for count in range(most + 1):
        if not (np.abs(population.movers).max() < bound and np.isfinite(population.s).all()):
            raise _diverged(run, count)
        if record.wants_snapshot(count):
            record.add(population.snapshot(count))
        if record.wants_frame(count):
            record.frames.append(_frame(population))
        if count and (count % _RETUNE == 0 or record.wants_frame(count)):
            population.retune()
        share = count / steps if steps else min(population.clock / horizon, count / least)
        if share >= 1:
            is_last = steps or least >= _LEAST_STEPS << _DOUBLINGS
            drift, swing = _drift_and_swing(population, record.snapshots)
            is_given = run.asked.step or run.asked.langevin_step
            if is_last or max(drift, swing) <= 1 or (swing > 1 and is_given and horizon > first):
                return count
            horizon, least, share = 2 * horizon, 2 * least, 0.5
        run.deadline.check(f"{share:.0%} of the way", share, "try a lower β or fewer particles")
        population.advance()
    raise ConvergenceError(
        f"the particles had not settled after the limit of {most:,} steps. {_remedy(run)}"
    )


def _most_steps(run: MeanFieldRun, population: Population) -> int:
    most = min(int(MAX_WORK / population.work), MAX_STEPS)
    needed = run.asked.steps or max(_horizon(run) / population.step, _LEAST_STEPS)
    if needed > most:
        smaller = "rows" if run.problem.network else argument("particles")
        remedy = (
            f"Ask for fewer {argument('steps')}"
            if run.asked.steps
            else "Lower β, raise any step you gave"
        )
        raise InputError(
            f"this run needs about {needed:,.0f} steps, and the limit at its size is {most:,}. "
            f"{remedy}, or use fewer {smaller}."
        )
    return most


def _drift_and_swing(population: Population, history: Sequence[Snapshot]) -> tuple[float, float]:
    """How far the second half of a run drifts, and how far it swings. Noise stays below 1.

    Both look at the variables' means and spreads, and at the features' means.
    """
    late = history[len(history) // 2 :]
    if len(late) < 8:
        return np.inf, 0.0
    spreads = np.sqrt(np.mean([snapshot.variance for snapshot in late], axis=0))
    sample = population.x[:, : 300 if population.problem.network else 10_000]
    features = population.problem.features.values(sample)
    scales = np.concatenate([spreads, spreads, features.std(axis=1)])
    series = np.array([[*m.mean, *np.sqrt(m.variance), *m.features] for m in late])
    usable = scales > 0  # A feature that is constant on the sample has no scale to be judged by.
    scales = np.maximum(scales, 1e-9 * np.abs(series).max(axis=0))
    if population.problem.network:
        usable[: 2 * len(spreads)] = False  # Weights may wander without changing the output.
    series = series[:, usable] / scales[usable]
    earlier, later = np.array_split(series, 2)
    drift = np.abs(later.mean(axis=0) - earlier.mean(axis=0)).max(initial=0)
    # What is left about a parabola, so that a slow approach is not taken for a swing.
    basis = np.vander(np.linspace(-1, 1, len(series)), 3)
    swing = (series - basis @ np.linalg.lstsq(basis, series)[0]).std(axis=0).max(initial=0)
    noise = population.size**-0.5
    return float(drift / (0.01 + 4 * noise)), float(swing / (0.02 + 5 * noise))


def _check_is_response(run: MeanFieldRun, population: Population, last: Snapshot) -> None:
    """A response that darts about leaves a steady blur, wider than it ever is itself."""
    own = population.response_variance
    if own is not None and (last.variance > (1.3 + 5 * population.size**-0.5) * own).any():
        is_given = run.asked.step or run.asked.langevin_step or run.problem.network
        smooth = f"Smooth any kink in the interaction, or raise {argument('particles')}."
        raise ConvergenceError(
            "the particles are more spread out than the response to them, which keeps swinging. "
            + (_remedy(run) if is_given else smooth)
        )


def _plain_step_warnings(run: MeanFieldRun, population: Population, count: int) -> Iterator[str]:
    """Without a Metropolis test, the chains know the response only by its gradient."""
    if population.acceptance is not None:
        if population.acceptance < 0.05:
            raise ConvergenceError(f"the chains refuse nearly every move. {_remedy(run)}")
        return
    x, response, tau = population.movers[:, :1000], population.response(), run.asked.langevin_step
    if tau:
        spread = np.full((len(x), 1), (2 * tau) ** 0.5)
        bias = tau * float(curvatures(run, response, x, spread).max())
        # Instability can feed on itself until the joint curvature is just under its limit of 2/τ.
        joint = joint_curvature(run, population.x, spread) / 2 if run.method == "langevin" else 0
        if bias > 1.5 or joint > 1.8:
            raise _diverged(run, count)
        if bias > 0.2:
            yield (
                f"the Langevin step {tau:g} inflates variances by up to {bias / (2 - bias):.0%}. "
                f"Reduce {argument('langevin_step')}, or leave it out."
            )
    if not run.problem.network and has_jump(response, x):
        raise InputError(
            "the payoff or the prior jumps, and plain Langevin steps cannot see a jump. Use "
            f"{argument('method', 'particles')} without {argument('langevin_step')}, or the grid."
        )


def _shape_warnings(run: MeanFieldRun, population: Population) -> Iterator[str]:
    if population.feedback < -1e-6:
        yield (
            "the payoff is not concave, so this is one stationary point and may not be the best. "
            f"Try other seeds and {argument('start')}."
        )
    for variable, row in zip(run.problem.variables, population.x, strict=True):
        if variable.has_range and not variable.bounded:
            near = np.minimum(row - variable.low, variable.high - row) < 0.1 * row.std()
            if near.mean() > 0.005:
                yield (
                    f"{near.mean():.1%} of the particles are at the edge of the range of "
                    f"{quoted(variable.name)}. Widen it, or mark it with bounded: true."
                )


def _diverged(run: MeanFieldRun, count: int) -> ConvergenceError:
    return ConvergenceError(
        f"the particles diverged within {counted(count, 'step')}. {_remedy(run)}"
    )


def _remedy(run: MeanFieldRun) -> str:
    steps = {"step": run.asked.step, "langevin_step": run.asked.langevin_step}
    if given := [f"{argument(name)} from {size:g}" for name, size in steps.items() if size]:
        return f"Reduce {' or '.join(given)}. A step that is left out is chosen to be stable."
    if run.problem.network:
        return "Lower β, or the prior_sd."
    return (
        "Check that the payoff is finite wherever they can go, and that the prior_potential "
        "outgrows β times it. Otherwise lower β."
    )


def _frame(population: Population) -> Frame:
    return Frame(population.time, [_histogram(row) for row in population.x])


def _histogram(row: Floats) -> Marginal:
    margin = 1e-9 * (np.abs(row).max() or 1)  # Bins need a width, even if the points coincide.
    counts, edges = np.histogram(row, _BINS, (row.min() - margin, row.max() + margin))
    return Marginal((edges[1:] + edges[:-1]) / 2, counts / len(row))
