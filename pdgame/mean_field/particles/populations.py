"""The three ways in which particles stand for the distribution, and one step of each."""

import math
from abc import ABC, abstractmethod

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import argument
from pdgame.mean_field.options import MeanFieldOptions, MeanFieldRun
from pdgame.mean_field.particles.langevin import (
    Boundary,
    MetropolisChains,
    PlainChains,
    plain_step,
    prior_draws,
)
from pdgame.mean_field.particles.response import Response, own_payoff
from pdgame.mean_field.particles.stiffness import curvatures, feedback, joint_curvature
from pdgame.mean_field.result import Snapshot

MAX_PARTICLES = 1_000_000
MAX_KERNEL_PARTICLES = 10_000
MAX_COORDINATES = 10_000_000  # Particles times variables.
LEAST_PARTICLES = 10

_SAMPLE = 4000  # Draws from the start, from which the first step is chosen.
_LONGEST_STEP = 0.1
_BIAS = 0.03  # τP, at which a plain Langevin step inflates a variance by 1.5%.
_CALL = 30_000  # The work of calling a function, however few its points.
_KERNEL_SAMPLE = 300  # Particles for the payoff along the way. The last one is from all.


class Population(ABC):
    x: Floats  # The particles.
    s: Floats
    step: float  # In relaxation times, by which a run's length is judged.
    size: float  # How many independent draws it is worth.
    work: float  # Of one step.

    def __init__(self, run: MeanFieldRun) -> None:
        self.run, self.problem = run, run.problem
        self.time = self.clock = self.feedback = 0.0
        self.acceptance: float | None = None
        self.response_variance: Floats | None = None  # The chains', averaged as m averages them.
        self._most = min(MAX_PARTICLES, MAX_COORDINATES // len(run.problem.variables))
        if run.problem.kernel:
            self._most = min(self._most, MAX_KERNEL_PARTICLES)
        if (asked := max(run.asked.particles or 0, run.asked.chains or 0)) > self._most:
            raise InputError(
                f"this problem is limited to {self._most:,} particles or chains, got {asked:,}."
            )

    @abstractmethod
    def advance(self) -> None: ...

    @abstractmethod
    def retune(self) -> None:
        """Measure the stiffness again, and choose the steps that the user did not."""

    @abstractmethod
    def settings(self) -> MeanFieldOptions: ...

    @property
    def movers(self) -> Floats:
        """The points that take Langevin steps."""
        return self.x

    def response(self) -> Response:
        return Response(self.problem, self.run.beta, self.problem.shared(self.s)[1], self.x)

    def snapshot(self, count: int, *, last: bool = False) -> Snapshot:
        """The last one is computed afresh, without the sums that were kept along the way."""
        problem, x, s = self.problem, self.x, self.s
        if last:
            s = problem.features.total(x) / x.shape[1]
        some = x[:, :_KERNEL_SAMPLE] if problem.kernel and not last else x
        payoff = own_payoff(problem, some) + problem.shared(s)[0]
        return Snapshot(count, self.time, payoff, x.mean(axis=1), x.var(axis=1), s)

    def _begin(self, count: int) -> None:
        """Draw the particles from the start, and check the problem on them."""
        problem, x = self.problem, prior_draws(self.run, max(count, _SAMPLE))
        if problem.start:
            weights = problem.start_weights(x)
            x = x[:, self.run.rng.choice(len(weights), len(weights), p=weights / weights.sum())]
            if not x.var(axis=1).min() > 1e-20 * np.mean(x**2, axis=1).min():
                raise InputError(
                    "the start is too far from the prior to be drawn. Bring it nearer."
                )
        problem.finite(problem.payoff, x)
        if not problem.network:
            problem.finite_features(x[:, :_SAMPLE])
        self._hold(x[:, :count].copy())
        problem.check_shared(self.s)

    def _hold(self, x: Floats) -> None:
        self.x, self.s = x, self.problem.features.total(x) / x.shape[1]

    def _work(self, movers: int, evaluations: int) -> float:
        problem = self.problem
        features, variables = len(problem.features.names), len(problem.variables)
        each = 20 * variables + (features * (1 + variables / 30) if problem.network else 0)
        calls = 2 if problem.network else 2 + features + variables // 3
        each += 0 if problem.network else features * (5 + variables)
        each += 5 * self.x.size if problem.kernel else 0
        return evaluations * (_CALL * calls + movers * each)


class _Fictitious(Population):
    """Chains sample the response, and a share h of the distribution gives way to them."""

    def __init__(self, run: MeanFieldRun) -> None:
        super().__init__(run)
        # A network takes so many short steps that its chains keep up with one move in each.
        tested = 1 if run.problem.network else 3
        self._inner = run.asked.inner_steps or (5 if run.asked.langevin_step else tested)
        self._longest = _LONGEST_STEP

    @property
    def movers(self) -> Floats:
        return self._chains.x

    def retune(self) -> None:
        self.feedback = feedback(self.run, self.movers, self.s)
        self.step = self._stable_step()

    def _first_step(self) -> float:
        self.feedback = feedback(self.run, self.x, self.s)
        return self._stable_step()

    def _stable_step(self) -> float:
        return self.run.asked.step or min(self._longest, 1 / (1 + abs(self.feedback)))

    def _launch(self, x: Floats, count: int) -> None:
        x = x[:, np.resize(np.arange(x.shape[1]), count)]
        step = self.run.asked.langevin_step
        self._chains = PlainChains(self.run, x, step) if step else MetropolisChains(self.run, x)
        self.work = self._work(count, self._inner + (1 if step else 3))

    def _sample(self) -> Floats:
        self._chains.advance(self.response(), self._inner)
        self.acceptance = self._chains.acceptance
        self.time = self.clock = self.time + self.step
        now, before = self._chains.x.var(axis=1, ddof=1), self.response_variance
        self.response_variance = now if before is None else before + self.step * (now - before)
        return self._chains.x

    def settings(self) -> MeanFieldOptions:
        tau = self.run.asked.langevin_step
        return MeanFieldOptions(self.step, tau, None, self.movers.shape[1], self._inner)


class Pool(_Fictitious):
    """Copies of the chains overwrite members of a pool."""

    def __init__(self, run: MeanFieldRun) -> None:
        super().__init__(run)
        asked = run.asked
        count = asked.particles or (1000 if run.problem.kernel else 10_000)
        few = asked.chains or (50 if len(run.problem.features.names) > 200 else 100)
        self._begin(count)
        self.step = self._first_step()
        if not asked.particles and not run.problem.kernel:
            # Enough for each step to use all of the chains.
            count = min(max(count, round(few / self.step)), 200_000, self._most)
            if count > self.x.shape[1]:
                self._begin(count)
        needed = math.ceil(self.step * count - 1e-9)
        chains = asked.chains or max(needed, LEAST_PARTICLES if asked.step else few)
        if asked.step and chains < needed:
            raise InputError(
                f"a step of {asked.step:g} replaces {needed:,} of the {count:,} particles, and "
                f"needs as many chains, got {chains:,}. Leave {argument('chains')} out."
            )
        self.size, self._longest = count, min(_LONGEST_STEP, chains / count)
        self.step = self._stable_step()
        self._launch(self.x, chains)

    def retune(self) -> None:
        """If the stiffness has eased, more chains allow a longer step."""
        super().retune()
        count, asked = self.x.shape[1], self.run.asked
        longest = min(_LONGEST_STEP, 1 / (1 + abs(self.feedback)))
        if not (asked.step or asked.chains) and longest > 3 * self._longest:
            self._longest *= 2
            self._launch(self.movers, math.ceil(self._longest * count))

    def advance(self) -> None:
        drawn, rng, count = self._sample(), self.run.rng, self.x.shape[1]
        # Rounding at random replaces the right share on average.
        swaps = min(int(self.step * count + rng.random()), drawn.shape[1])
        if swaps:
            places = rng.choice(count, swaps, replace=False)
            new, total = (
                drawn[:, rng.permutation(drawn.shape[1])[:swaps]],
                self.problem.features.total,
            )
            self.s = self.s + (total(new) - total(self.x[:, places])) / count
            self.x[:, places] = new

    def settings(self) -> MeanFieldOptions:
        return super().settings()._replace(particles=self.x.shape[1])


class Averages(_Fictitious):
    """Without a pool, only running averages over the chains are kept."""

    def __init__(self, run: MeanFieldRun) -> None:
        super().__init__(run)
        if run.problem.kernel:
            raise InputError(f"a kernel needs the pool. Use {argument('method', 'particles')}.")
        self._begin(_SAMPLE)
        self.step, self._kept = self._first_step(), super().snapshot(0)
        self._own = own_payoff(self.problem, self.x)
        self._launch(self.x, run.asked.chains or (200 if run.problem.network else 1000))
        self.size = self.movers.shape[1] / self.step

    def advance(self) -> None:
        x, h, kept = self._sample(), self.step, self._kept
        self.x, self.size = x, x.shape[1] / h
        self.s = self.s + h * (self.problem.features.total(x) / x.shape[1] - self.s)
        self._own += h * (own_payoff(self.problem, x) - self._own)
        shift = x.mean(axis=1) - kept.mean
        variance = (1 - h) * (kept.variance + h * shift**2) + h * x.var(axis=1)
        self._kept = kept._replace(mean=kept.mean + h * shift, variance=variance)

    def snapshot(self, count: int, *, last: bool = False) -> Snapshot:
        payoff = self._own + self.problem.shared(self.s)[0]
        return self._kept._replace(step=count, time=self.time, payoff=payoff, features=self.s)


class Langevin(Population):
    """Mean-field Langevin: every particle moves at every step, in response to all of them."""

    def __init__(self, run: MeanFieldRun) -> None:
        super().__init__(run)
        problem = run.problem
        count = run.asked.particles or (300 if problem.kernel else 500 if problem.network else 4000)
        self._begin(count)
        self.size, self.work, self._boundary = count, self._work(count, 2), Boundary(problem)
        self.retune()

    def advance(self) -> None:
        drift = self.response()(self.x)[1]
        self._hold(plain_step(self.x, drift, self._taus, self._boundary, self.run.rng))
        self.time += self._tau
        self.clock += self.step

    def retune(self) -> None:
        run, x = self.run, self.x
        self.feedback = feedback(run, x, self.s)
        variance = x.var(axis=1, keepdims=True)
        if tau := run.asked.langevin_step:
            self._taus, self.step = np.full_like(variance, tau), tau / float(variance.max())
        else:
            spread = np.sqrt(variance)
            own = float((curvatures(run, self.response(), x, 0.2 * spread) * variance[:, 0]).max())
            joint = joint_curvature(run, x, spread)
            self.step = min(_BIAS / max(own, 1), 0.5 / max(joint, 1))
            self._taus = self.step * variance
        self._tau = float(self._taus.min())

    def settings(self) -> MeanFieldOptions:
        return MeanFieldOptions(langevin_step=self._tau, particles=self.x.shape[1])
