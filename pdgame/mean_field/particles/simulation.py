"""Run particles until they settle, and judge whether they have."""

from collections.abc import Iterator, Sequence

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.messages import counted, quoted
from pdgame.mean_field.options import MAX_STEPS, MAX_WORK, Job
from pdgame.mean_field.particles.populations import Averages, Langevin, Pool, Population
from pdgame.mean_field.particles.stiffness import curvatures, has_jump, joint_curvature
from pdgame.mean_field.result import Diary, Frame, Marginal, MeanField, Moment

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


def play_with_particles(job: Job) -> MeanField:
    population, diary = POPULATIONS[job.method](job), Diary(300)
    count = _run(job, population, diary)
    last = population.moment(count, last=True)
    history, frames = diary.closed(last, _frame(population))
    if not np.isfinite(last.payoff):
        raise _diverged(job, count)
    drift, swing = _unrest(population, history)
    if swing > 1 or (drift > 1 and not job.asked.steps):
        verb = "swing" if swing > 1 else "drift"
        raise ConvergenceError(f"the particles still {verb} after {count:,} steps. {_remedy(job)}")
    warnings = list(_plain_step_warnings(job, population, count))
    kappa, settings = 1 + max(population.feedback, 0.0), population.settings()
    if job.asked.step and job.asked.step > 2 / kappa:
        warnings.append(
            f"the step {job.asked.step:g} is above 2/κ = {2 / kappa:.2g}, and is stable only "
            "because the chains lag. A smaller --step is safer."
        )
    stopped = drift > 1 or population.clock < 0.5 * _horizon(job)
    if not stopped:
        _check_is_response(job, population, last)
    else:
        warnings.append(
            "the run was too short to show that the particles had settled. Raise --steps, or "
            "leave it out."
        )
    warnings += _shape_warnings(job, population)
    size, kept = population.x.shape[1], job.method != "no-pool"
    return MeanField(
        job.problem, job.beta, job.method, job.seed, settings._replace(steps=count),
        "stopped" if stopped else "converged", history, frames,
        population.x.T if kept else None, np.full(size, 1 / size) if kept else None,
        tuple(warnings), stiffness=kappa, acceptance=population.acceptance,
    )  # fmt: skip


def _horizon(job: Job) -> float:
    if not job.problem.network:
        return _HORIZON
    return _LANGEVIN_NETWORK_HORIZON if job.method == "langevin" else _NETWORK_HORIZON


def _run(job: Job, population: Population, diary: Diary) -> int:
    """Take the steps, and return how many."""
    steps, horizon, least = job.asked.steps, _horizon(job), _LEAST_STEPS
    first, most = horizon, _most_steps(job, population)
    bound = _RUNAWAY * (1 + np.abs(population.x).max())
    for count in range(most + 1):
        if not (np.abs(population.movers).max() < bound and np.isfinite(population.s).all()):
            raise _diverged(job, count)
        if diary.wants_moment(count):
            diary.add(population.moment(count))
        if diary.wants_frame(count):
            diary.frames.append(_frame(population))
        if count and (count % _RETUNE == 0 or diary.wants_frame(count)):
            population.retune()
        share = count / steps if steps else min(population.clock / horizon, count / least)
        if share >= 1:
            is_last = steps or least >= _LEAST_STEPS << _DOUBLINGS
            drift, swing = _unrest(population, diary.moments)
            is_given = job.asked.step or job.asked.langevin_step
            if is_last or max(drift, swing) <= 1 or (swing > 1 and is_given and horizon > first):
                return count
            horizon, least, share = 2 * horizon, 2 * least, 0.5
        job.tick(share)
        population.advance()
    raise ConvergenceError(
        f"the particles had not settled after the limit of {most:,} steps. {_remedy(job)}"
    )


def _most_steps(job: Job, population: Population) -> int:
    most = min(int(MAX_WORK / population.work), MAX_STEPS)
    needed = job.asked.steps or max(_horizon(job) / population.step, _LEAST_STEPS)
    if needed > most:
        smaller = "rows" if job.problem.network else "--particles"
        remedy = "Ask for fewer --steps" if job.asked.steps else "Lower β, raise any step you gave"
        raise InputError(
            f"this run needs about {needed:,.0f} steps, and the limit at its size is {most:,}. "
            f"{remedy}, or use fewer {smaller}."
        )
    return most


def _unrest(population: Population, history: Sequence[Moment]) -> tuple[float, float]:
    """How far the second half of a run drifts, and how far it swings. Noise stays below 1.

    Both look at the variables' means and spreads, and at the features' means.
    """
    late = history[len(history) // 2 :]
    if len(late) < 8:
        return np.inf, 0.0
    spreads = np.sqrt(np.mean([moment.variance for moment in late], axis=0))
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


def _check_is_response(job: Job, population: Population, last: Moment) -> None:
    """A response that darts about leaves a steady blur, wider than it ever is itself."""
    own = population.response_variance
    if own is not None and (last.variance > (1.3 + 5 * population.size**-0.5) * own).any():
        is_given = job.asked.step or job.asked.langevin_step or job.problem.network
        smooth = "Smooth any kink in the interaction, or raise --particles."
        raise ConvergenceError(
            "the particles are more spread out than the response to them, which keeps swinging. "
            + (_remedy(job) if is_given else smooth)
        )


def _plain_step_warnings(job: Job, population: Population, count: int) -> Iterator[str]:
    """Without a Metropolis test, the chains know the response only by its gradient."""
    if population.acceptance is not None:
        if population.acceptance < 0.05:
            raise ConvergenceError(f"the chains refuse nearly every move. {_remedy(job)}")
        return
    x, response, tau = population.movers[:, :1000], population.response(), job.asked.langevin_step
    if tau:
        spread = np.full((len(x), 1), (2 * tau) ** 0.5)
        bias = tau * float(curvatures(job, response, x, spread).max())
        # Instability can feed on itself until the joint curvature is just under its limit of 2/τ.
        joint = joint_curvature(job, population.x, spread) / 2 if job.method == "langevin" else 0
        if bias > 1.5 or joint > 1.8:
            raise _diverged(job, count)
        if bias > 0.2:
            yield (
                f"the Langevin step {tau:g} inflates variances by up to {bias / (2 - bias):.0%}. "
                "Reduce --langevin-step, or leave it out."
            )
    if not job.problem.network and has_jump(response, x):
        raise InputError(
            "the payoff or the prior jumps, and plain Langevin steps cannot see a jump. Use "
            "--method particles without --langevin-step, or the grid."
        )


def _shape_warnings(job: Job, population: Population) -> Iterator[str]:
    if population.feedback < -1e-6:
        yield (
            "the payoff is not concave, so this is one stationary point and may not be the best. "
            "Try other seeds and --start."
        )
    for variable, row in zip(job.problem.variables, population.x, strict=True):
        if variable.has_range and not variable.bounded:
            near = np.minimum(row - variable.low, variable.high - row) < 0.1 * row.std()
            if near.mean() > 0.005:
                yield (
                    f"{near.mean():.1%} of the particles are at the edge of the range of "
                    f"{quoted(variable.name)}. Widen it, or mark it with bounded: true."
                )


def _diverged(job: Job, count: int) -> ConvergenceError:
    return ConvergenceError(
        f"the particles diverged within {counted(count, 'step')}. {_remedy(job)}"
    )


def _remedy(job: Job) -> str:
    steps = {"--step": job.asked.step, "--langevin-step": job.asked.langevin_step}
    if given := [f"{flag} from {size:g}" for flag, size in steps.items() if size]:
        return f"Reduce {' or '.join(given)}. A step that is left out is chosen to be stable."
    if job.problem.network:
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
