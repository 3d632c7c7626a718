"""Fit β, and parameters of the games, to choices."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Unpack

import numpy as np
from scipy.special import chdtrc, fdtrc, xlogy

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.messages import located
from pdgame.core.seeds import checked_seed
from pdgame.equilibrium.stability import is_stable
from pdgame.estimation import remarks
from pdgame.estimation.choices import Choices
from pdgame.estimation.inference import uncertainty
from pdgame.estimation.inference.bootstrap import bootstrap
from pdgame.estimation.inference.resample import Resampler, percentile_interval, student_reach
from pdgame.estimation.options import Options, Settings
from pdgame.estimation.pooling import as_given, pooled
from pdgame.estimation.predictors.branch_segments import Atlas
from pdgame.estimation.predictors.empirical import check_all_observed
from pdgame.estimation.predictors.logit import Model
from pdgame.estimation.result import (
    NO_INTERVAL,
    Alternative,
    Bootstrap,
    EqualityTest,
    Estimate,
    Fit,
    Prediction,
    Status,
)
from pdgame.estimation.score import Score
from pdgame.estimation.search.beta_grid import Ascent, ascend
from pdgame.estimation.search.multistart import Summit, search
from pdgame.game.profile import Profile


def fit_choices(choices: Choices, **options: Unpack[Options]) -> Fit:
    """The β that best explains the choices."""
    settings = Settings(**options)
    return _fit(choices, settings, Atlas(settings.branch, settings.time_limit))


def fit_each(samples: Mapping[str, Choices], **options: Unpack[Options]) -> dict[str, Fit]:
    """Fit each sample on its own, with one seed. A game that they share is traced once."""
    settings = Settings(**options)
    settings = replace(settings, seed=checked_seed(settings.seed))
    atlas, fits = Atlas(settings.branch, settings.time_limit), {}
    for key, choices in samples.items():
        with located(f"the sample {key!r}"):
            fits[key] = _fit(choices, settings, atlas)
    return fits


def _fit(given: Choices, settings: Settings, atlas: Atlas) -> Fit:
    names = [settings.estimate] if isinstance(settings.estimate, str) else settings.estimate
    choices = given if settings.per_player else pooled(given, names)
    model = Model.of(choices, settings.method, settings.per_player, names)
    if model.is_empirical:
        check_all_observed(choices)
    if model.has_models and settings.branch == "all":
        raise InputError(
            "--branch all: other branches cannot be searched in a game with a model of a player. "
            "Leave it out."
        )

    def best(model: Model, hint: Floats | None = None) -> Summit | Ascent:
        if model.has_models:
            return ascend(model, atlas, hint)
        return search(model, atlas, others=True, hint=hint)

    shared, principal = replace(model, roles=()), None
    summit = common = best(shared)
    if model.roles:
        hint = np.concatenate([model.origin[: len(model.roles)], common.point.theta[1:]])
        summit = best(model, hint)
    if isinstance(summit, Summit) and not summit.peak.is_principal:
        principal = search(model, atlas, others=False)

    estimates, covariance, said = _assess(model, summit, atlas)
    resampler = Resampler(choices)
    drawn = _resample(model, summit, estimates, resampler, settings, atlas)
    freedom = [math.inf] * len(estimates)
    if drawn:
        freedom = list(map(resampler.degrees, uncertainty.information(model, summit.point)))
        for k in np.flatnonzero(list(map(_is_constant, drawn.values.T))):
            freedom[k] = math.inf
        estimates, covariance = _from_draws(model, estimates, drawn.values, freedom)
    else:
        said += remarks.on_curvature(model, estimates)
    local = estimates
    estimates, covariance = _reconciled(model, local, covariance, freedom)
    said += remarks.on_errors(local, estimates)
    if settings.draws:
        said += remarks.on_resampling(drawn and drawn.values, len(choices.groups), min(freedom))
    fitted = dict(zip(model.parameters, summit.point.theta[model.beta_count :], strict=True))
    pairs = zip(_predictions(model, summit), given.treatments, strict=True)
    treatments = tuple(as_given(prediction, own, fitted) for prediction, own in pairs)
    said += remarks.on_equilibria(treatments)
    if model.has_models:
        said += remarks.on_models(model, summit.point, common.curves)
    said += [atlas.notes[own.game] for own in choices.treatments if own.game in atlas.notes]

    counts, y, sizes = choices.counts, summit.point.y, np.diff(choices.first)
    test = None
    if model.roles:
        statistic = math.nan if model.score.is_squares else 2 * counts @ (y - common.point.y)
        statistic, degrees = float(np.maximum(statistic, 0.0)), len(model.roles) - 1
        wald = _wald(estimates, covariance, degrees, min(freedom)) if drawn else math.nan
        p_value = float(chdtrc(degrees, statistic))
        test = EqualityTest(_alternative(shared, common), statistic, degrees, p_value, wald)
    return Fit(
        method=settings.method,
        estimates=estimates,
        covariance=covariance,
        log_likelihood=model.score.log_likelihood(y),
        uniform_log_likelihood=-float(counts @ np.repeat(np.log(sizes), sizes)),
        saturated_log_likelihood=float(xlogy(counts, model.score.frequencies).sum()),
        squared_distance=-Score(counts, choices.first, True)(y) / len(treatments),
        choices=float(counts.sum()),
        groups=len(choices.groups),
        treatments=treatments,
        curves=tuple(common.curves),
        principal=principal and _alternative(model, principal),
        test=test,
        bootstrap=drawn,
        remarks=tuple(dict.fromkeys([*said, *choices.notes])),
    )


def _statuses(model: Model, summit: Summit | Ascent) -> tuple[list[Status], list[int]]:
    if isinstance(summit, Summit) and len(model.names) == 1:
        return [summit.peak.status], []
    return uncertainty.statuses(model, summit.point)


def _values(summit: Summit | Ascent, statuses: list[Status]) -> list[float]:
    theta = summit.point.theta.tolist()
    if isinstance(summit, Summit) and len(statuses) == 1:
        theta = [summit.peak.beta]
    return [
        {"infinite": math.copysign(math.inf, value), "not_identified": math.nan}.get(
            status, float(value)
        )
        for value, status in zip(theta, statuses, strict=True)
    ]


def _alternative(model: Model, summit: Summit | Ascent) -> Alternative:
    values = dict(zip(model.names, _values(summit, _statuses(model, summit)[0]), strict=True))
    return Alternative(values, model.score.log_likelihood(summit.point.y))


def _assess(
    model: Model, summit: Summit | Ascent, atlas: Atlas
) -> tuple[dict[str, Estimate], Floats, list[str]]:
    """The estimates and their covariance if choices are independent, and remarks on them."""
    statuses, tangled = _statuses(model, summit)
    covariance = np.full((len(statuses), len(statuses)), np.nan)
    if not model.score.is_squares:
        covariance = uncertainty.covariance(model, summit.point, statuses)
    estimates, has_gaps = {}, False
    for k, (name, value) in enumerate(zip(model.names, _values(summit, statuses), strict=True)):
        atlas.time_left()
        error = math.sqrt(covariance[k, k])
        if model.score.is_squares or statuses[k] == "not_identified":
            interval = NO_INTERVAL
        elif isinstance(summit, Summit) and len(statuses) == 1:
            interval, has_gaps = summit.scan.interval(summit.peak)
        else:
            interval = uncertainty.profile_interval(model, summit.point, k, error)
        estimates[name] = Estimate(value, statuses[k], error, interval, interval)
    said = [*remarks.on_estimates(model, estimates, tangled), *[remarks.GAPS] * has_gaps]
    return estimates, covariance, said


def _resample(
    model: Model,
    summit: Summit | Ascent,
    estimates: dict[str, Estimate],
    resampler: Resampler,
    settings: Settings,
    atlas: Atlas,
) -> Bootstrap | None:
    is_needed = resampler.over == "groups" or model.score.is_squares or model.is_empirical
    is_idle = all(own.status == "not_identified" for own in estimates.values())
    if not settings.draws or not is_needed or is_idle:
        return None

    def tick(done: int) -> None:
        atlas.time_left()
        if settings.progress:
            settings.progress(done, settings.draws)

    seed = checked_seed(settings.seed)
    tick(0)
    values = bootstrap(
        model, summit, resampler, draws=settings.draws, seed=seed, jobs=settings.jobs, tick=tick
    )
    return Bootstrap(resampler.over, seed, values)


def _from_draws(
    model: Model, estimates: dict[str, Estimate], values: Floats, freedom: list[float]
) -> tuple[dict[str, Estimate], Floats]:
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < 2:
        raise ConvergenceError("the draws of the bootstrap did not settle. Use --draws 0.")
    ordinary = np.array([own.status == "estimated" for own in estimates.values()])
    free = np.flatnonzero(ordinary & np.isfinite(values).all(axis=0))
    covariance = np.full((len(estimates), len(estimates)), np.nan)
    centred = values[:, free] - values[:, free].mean(axis=0)
    covariance[np.ix_(free, free)] = centred.T @ centred / (len(values) - 1)
    updated = {}
    for k, (name, own) in enumerate(estimates.items()):
        low, high = percentile_interval(values[:, k], freedom[k])
        interval = (max(low, 0.0) if k < model.beta_count else low, high)
        if own.status == "not_identified":
            interval = NO_INTERVAL
        elif own.status == "estimated":
            if _is_constant(values[:, k]):  # Groups that are all alike prove no certainty.
                interval = own.interval
            interval = (min(interval[0], own.value), max(interval[1], own.value))
        if own.status in ("zero", "infinite"):  # Every draw may be on the boundary too.
            limits = [own.value, *interval, *own.interval]
            low, high = float(np.nanmin(limits)), float(np.nanmax(limits))
            interval = (low, high) if low < high else NO_INTERVAL
        updated[name] = replace(own, std_error=math.sqrt(covariance[k, k]), interval=interval)
    return updated, covariance


def _is_constant(draws: Floats) -> bool:
    return bool(np.allclose(draws, draws[0], rtol=1e-6, atol=0))


def _reconciled(
    model: Model, estimates: dict[str, Estimate], covariance: Floats, freedom: list[float]
) -> tuple[dict[str, Estimate], Floats]:
    """Standard errors that agree with the intervals, and a covariance that agrees with both."""
    agreed = {
        name: uncertainty.reconciled(own, student_reach(freedom[k]), is_beta=k < model.beta_count)
        for k, (name, own) in enumerate(estimates.items())
    }
    old, new = (np.array([own.std_error for own in each.values()]) for each in (estimates, agreed))
    factors = new / np.where(old > 0, old, 1)
    covariance = covariance * np.outer(factors, factors)
    np.fill_diagonal(covariance, np.square(new))
    return agreed, covariance


def _wald(
    estimates: dict[str, Estimate], covariance: Floats, degrees: int, freedom: float
) -> float:
    """The p-value of equal βs. Over groups it is Hotelling's, as their covariance is estimated."""
    contrasts = np.diff(np.eye(degrees + 1), axis=0)
    gaps = np.diff([float(own.value) for own in estimates.values()][: degrees + 1])
    spread = contrasts @ covariance[: degrees + 1, : degrees + 1] @ contrasts.T
    if not np.isfinite(spread).all() or np.linalg.matrix_rank(spread) < degrees:
        return math.nan
    statistic = gaps @ np.linalg.solve(spread, gaps)
    if freedom == math.inf:
        return float(chdtrc(degrees, statistic))
    spare = freedom - degrees + 1
    return float(fdtrc(degrees, spare, statistic * spare / (degrees * freedom)))


def _predictions(model: Model, summit: Summit | Ascent) -> Iterator[Prediction]:
    choices, (theta, y, _) = model.choices, summit.point
    observed = np.where(model.score.totals > 0, model.score.frequencies, np.nan)
    rows = zip(choices.treatments, model.games(theta), choices.parts, strict=True)
    for k, (own, game, part) in enumerate(rows):
        q, stable = np.exp(y[part]), None
        if isinstance(summit, Summit):
            kind = summit.peak.arcs[k].kind
            if kind and summit.peak.status != "not_identified":
                stable = is_stable(game, q, model.betas(theta, game))
        else:
            result = model.solved(theta, game)
            kind, stable = result.branch, result.stable
        plays = (
            Profile(flat, game.payoffs.first) for flat in (choices.counts[part], observed[part])
        )
        counts, frequencies = plays
        predicted = Profile(q, game.payoffs.first)
        yield Prediction(own.name, game, counts, frequencies, predicted, kind, stable)
