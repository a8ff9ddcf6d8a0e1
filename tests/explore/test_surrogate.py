"""The Gaussian process, against scikit-learn's and against finite differences."""

import numpy as np
import pytest
from scipy.stats import multivariate_normal, norm
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern

from archsim.studies.explore import acquisition, surrogate

RNG = np.random.default_rng(0)
X, ASKED = RNG.random((25, 3)), RNG.random((40, 3))


def smooth(x):
    return np.sin(5 * x[:, 0]) + 2 * x[:, 1] ** 2


def test_with_the_same_covariance_it_predicts_as_scikit_learn_does(monkeypatch):
    own = surrogate._Kernel(np.array([2.0, 1.0, 0.5]), matern=0.7, parabolas=0.0, noise=0.01)
    monkeypatch.setattr(surrogate, "_fitted", lambda *_: own)
    kernel = ConstantKernel(1.0) + 0.7 * Matern([0.5, 1.0, 2.0], nu=2.5)
    theirs = GaussianProcessRegressor(kernel, alpha=0.01, optimizer=None, normalize_y=True).fit(X, smooth(X))
    assert np.allclose(surrogate.predict(X, smooth(X), ASKED)[:2], theirs.predict(ASKED, return_std=True))


def test_the_slopes_are_those_of_the_likelihood():
    def likelihood(logarithms):
        return multivariate_normal(cov=surrogate._Kernel.of(logarithms).among(X)).logpdf(smooth(X))

    at = np.array([0.3, -0.2, -1.0, -0.5, 0.1, -3.0])
    differences = [(likelihood(at + step) - likelihood(at - step)) / 2e-5 for step in 1e-5 * np.eye(6)]
    assert surrogate._Kernel.of(at).slopes(X, smooth(X)) == pytest.approx(differences, abs=1e-4)


def test_it_learns_a_smooth_function_and_knows_its_error():
    mean, deviation, _ = surrogate.predict(X, smooth(X), ASKED)
    errors = np.abs(mean - smooth(ASKED))
    assert np.median(errors) < 0.05 and np.mean(errors < 3 * deviation) > 0.9


def test_the_normal_distribution_is_close_to_the_exact_one():
    z = np.linspace(-6, 6, 121)
    assert acquisition.below(z) == pytest.approx(norm.cdf(z), abs=2e-4)
    assert acquisition.improvement(2 * z, 2.0) == pytest.approx(2 * (z * norm.cdf(z) + norm.pdf(z)), abs=2e-3)
