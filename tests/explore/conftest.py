from contextlib import nullcontext

import numpy as np
import pytest
from optuna.storages import InMemoryStorage

import archsim
from archsim.algorithms.levels.algorithm import LookHD
from archsim.studies.explore import database, exploration

TINY = """
platforms = ["cortex-a53"]
seeds = 1
[space]
algorithm.dim = [16, 32, 64]
algorithm.levels = [2, 4]
algorithm.model_bits = [2, 8]
algorithm.epochs = 1
hardware.encoder = "direct"
hardware.trainer = "bundle"
hardware.encodings = "recompute"
hardware.batch = 1
"""


def _write_rows(path, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(160) % 4
    np.savez(path, x=rng.normal(size=(4, 6))[y] + 0.7 * rng.normal(size=(160, 6)), y=y)
    return path


@pytest.fixture(scope="session")
def write_rows():
    return _write_rows


@pytest.fixture
def study(tmp_path):
    """A study of twelve settings that trains and costs in milliseconds."""
    _write_rows(tmp_path / "blobs.npz")
    (tmp_path / "tiny.toml").write_text('workload = "blobs.npz"' + TINY)
    return tmp_path / "tiny.toml"


@pytest.fixture
def storage(monkeypatch):
    """What the URL `kept:` opens. Making a SQLite storage takes as long as a dozen of these trials."""
    kept, real = InMemoryStorage(), database._database
    monkeypatch.setattr(
        database, "_database", lambda url, name: nullcontext(kept) if url == "kept:" else real(url, name)
    )
    return kept


@pytest.fixture
def explore(study, storage):
    """Explores `study`, resuming from call to call unless `storage` is None."""
    return lambda **options: archsim.explore(study, **{"storage": "kept:", **options})


@pytest.fixture
def trained(monkeypatch):
    """The algorithm of every training in this process, apart from the closing simulation of the recommended design."""
    calls, train, simulated = [], LookHD.train, exploration._simulated

    def uncounted(*arguments):
        before = len(calls)
        run = simulated(*arguments)
        del calls[before:]
        return run

    monkeypatch.setattr(exploration, "_simulated", uncounted)
    monkeypatch.setattr(LookHD, "train", lambda self, dataset: calls.append(self) or train(self, dataset))
    return calls
