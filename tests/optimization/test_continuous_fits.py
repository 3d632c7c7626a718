"""Weights and fits, against values worked by hand and against SciPy."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm

from pdgame.optimization.continuous.density import GaussianMixture, GaussianSum
from pdgame.optimization.continuous.gaussians import fit_gaussian, moments
from pdgame.optimization.continuous.immediate_sampling import SamplingRun
from pdgame.optimization.continuous.models import fit_model, stacking_shares
from pdgame.optimization.continuous.options import ContinuousOptions
from pdgame.optimization.continuous.samples import MOST_BATCHES, Archive, Samples, effective_size
from pdgame.optimization.continuous.surrogate import quadratic_form
from pdgame.optimization.continuous.validation import cross_validated_beta

LINE = np.array([[-1.0], [0.0], [1.0], [2.0]])
FOUR = Samples(LINE, LINE[:, 0] ** 2, np.log([0.1, 0.4, 0.4, 0.1]))
BOX_COVARIANCE = np.eye(2) * 100 / 12


def wells(centres, rng):
    points = rng.uniform(-5, 5, (1000, 2))
    costs = np.min([((points - centre) ** 2).sum(axis=1) for centre in centres], axis=0)
    return Samples(points, costs, np.zeros(1000))


def test_moments_and_effective_size_of_four_points():
    mean, variance = moments(LINE, FOUR.weights(1.0))
    found = mean.item(), variance.item(), effective_size(FOUR.weights(1.0))
    assert found == pytest.approx((-0.328605, 0.624150, 2.566066), abs=1e-6)


def test_the_previous_covariance_counts_as_two_points():
    fit = fit_gaussian(LINE, FOUR.weights(1.0), np.array([[3.0]]))
    assert fit.covariance.item() == pytest.approx((2.566066 * 0.624150 + 6) / 4.566066, abs=1e-6)


def test_the_largest_beta_inverts_the_effective_size():
    # Bisection leaves a bracket of one part in 32.
    assert 1 - 1 / 32 <= FOUR.largest_beta(2.566066) <= 1


def test_pooled_batches_give_the_boltzmann_gaussian_of_a_quadratic():
    rng, archive = np.random.default_rng(0), Archive(2)
    for points, source in (
        (rng.uniform(-5, 5, (2000, 2)), GaussianSum.uniform(2).times(1 / 100)),
        (rng.standard_normal((2000, 2)), GaussianMixture.gaussian(np.zeros(2), np.eye(2)).density),
    ):
        offsets = points - [1, -1]
        costs = (offsets @ [[2, 1], [1, 2]] * offsets).sum(axis=1) / 2
        archive.add(points, costs, source.times(2000))
    mean, covariance = moments(archive.samples.points, archive.samples.weights(2.0))
    assert mean == pytest.approx([1, -1], abs=0.12)
    assert covariance == pytest.approx(np.array([[2, -1], [-1, 2]]) / 6, abs=0.07)


def test_the_archive_is_bounded_and_covers_exactly_what_it_keeps():
    rng, archive = np.random.default_rng(0), Archive(1)
    means = rng.random(MOST_BATCHES + 7)
    for mean in means:
        source = GaussianMixture.gaussian(np.array([mean]), np.array([[0.04]]))
        archive.add(source.draw(2, rng), np.array([1.0, np.inf]), source.density.times(2))
    kept = means[MOST_BATCHES // 2 :]
    assert len(archive.samples.costs) == len(kept)
    cover = 2 * norm.pdf(archive.samples.points, kept, 0.2).sum(axis=1)
    assert np.exp(archive.samples.log_cover) == pytest.approx(cover)


def test_draws_outside_the_box_are_counted():
    # Then Σ 1/H estimates the volume under any function: here that of [0, 0.2].
    rng = np.random.default_rng(0)
    run = SamplingRun(1, ContinuousOptions(), rng, is_noisy=False, start=np.zeros(1))
    points, source = run.draw(20_000)
    assert np.exp(-source.log_at(points)) @ (points[:, 0] < 0.2) == pytest.approx(0.2, rel=0.03)


def test_a_mixture_has_scipys_density_and_draws_its_moments():
    means = np.array([[0.0, 1.0], [2.0, -1.0]])
    covariances = np.array([[[2, 1], [1, 1]], [[1, -0.5], [-0.5, 3]]])
    mixture = GaussianMixture(np.array([0.3, 0.7]), means, covariances)
    points = mixture.draw(50_000, np.random.default_rng(0))
    first, second = (multivariate_normal(means[k], covariances[k]).pdf(points[:9]) for k in (0, 1))
    assert np.exp(mixture.density.log_at(points[:9])) == pytest.approx(0.3 * first + 0.7 * second)
    assert np.cov(points.T) == pytest.approx(mixture.covariance, abs=0.06)


def test_cross_validation_counts_the_wells():
    def sizes(centres):
        options = ContinuousOptions(model="mixture")
        for rng in np.random.default_rng(0).spawn(20):
            samples = wells(centres, rng)
            _, previous = moments(samples.points, samples.weights(1.0))  # As in a settled run.
            yield len(fit_model(samples, 1.0, previous, options, rng).shares)

    assert min(sizes([2, -2])) >= 2
    assert list(sizes([2])).count(1) >= 18


@pytest.mark.parametrize("model", ["mixture", "stacking", "boosting"])
def test_richer_models_are_nearer_to_two_wells_than_one_gaussian_is(model):
    rng = np.random.default_rng(0)
    samples = wells([2, -2], rng)
    exact = rng.choice([-2, 2], (5000, 1)) + rng.normal(0, 0.5**0.5, (5000, 2))
    rich, plain = (
        fit_model(samples, 1.0, np.eye(2), ContinuousOptions(model=name), rng).density.log_at(exact)
        for name in (model, "gaussian")
    )
    assert rich.mean() > plain.mean()


def test_stacking_gives_disjoint_densities_the_weight_of_their_points():
    logs = np.array([[0.0, 0.0, -99.0], [-99.0, -99.0, 0.0]])
    assert stacking_shares(logs, np.array([0.5, 0.2, 0.3])) == pytest.approx([0.7, 0.3])


def test_cross_validated_beta_rises_on_a_bowl_but_keeps_enough_points():
    rng = np.random.default_rng(0)
    samples = wells([2], rng)
    assert cross_validated_beta(samples, 0.1, BOX_COVARIANCE, 3, rng) == pytest.approx(0.2)
    weights = np.exp(-cross_validated_beta(samples, 1e6, BOX_COVARIANCE, 3, rng) * samples.costs)
    assert weights.sum() ** 2 / (weights**2).sum() >= 3


def test_the_surrogate_recovers_a_quadratic_and_declines_noise():
    rng = np.random.default_rng(0)
    points = rng.standard_normal((24, 2))
    x, y = points.T
    costs = 2 * x - y + 3 * x * x + 4 * x * y + 5 * y * y
    form = quadratic_form(points, costs) * np.ptp(costs)
    assert form[np.triu_indices(3)][1:] == pytest.approx([2, -1, 3, 4, 5])
    assert quadratic_form(points, rng.standard_normal(24)) is None
