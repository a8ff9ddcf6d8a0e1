import numpy as np
import pytest

import archsim


@pytest.fixture(scope="session")
def rows():
    """Four classes that overlap, in six features between 0 and 1: (x_train, y_train, x_test, y_test)."""
    rng = np.random.default_rng(0)
    y = np.tile(np.arange(4), 200)
    x = 1 / (1 + np.exp(-rng.normal(size=(4, 6))[y] - 0.7 * rng.normal(size=(len(y), 6))))
    return x[:500], y[:500], x[500:], y[500:]


@pytest.fixture(scope="session")
def imported():
    """Imports on a processor, whose design is the quickest to choose. Other keywords are `algorithm` keys."""

    def run(model, workload, overrides=None, out=None, **keys):
        overrides = (overrides or {}) | {f"algorithm.{key}": value for key, value in keys.items()}
        return archsim.simulate(algorithm=model, workload=workload, platform="cortex-a53", overrides=overrides, out=out)

    return run


@pytest.fixture(scope="session")
def agreement():
    """The share of rows that a result's model answers as `wanted` says, measured through `archsim.predict`."""

    def share(result, x, wanted):
        return float(np.mean(np.array(archsim.predict(result, x).predictions) == np.asarray(wanted).astype(str)))

    return share
