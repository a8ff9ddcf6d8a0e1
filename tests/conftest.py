import gc
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from archsim.cli import main
from archsim.schema.workload import Rows

settings.register_profile("archsim", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("archsim")
# pytest's workers inherit these. There is one for each core, so further threads would only fight over the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")


def pytest_collection_finish():
    """The modules and the tests stay to the end, so the garbage collector need not scan them again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def data():
    """Finds a file of the real data sets, or skips the test."""

    def find(name):
        path = Path(os.environ.get("ARCHSIM_DATA", "")) / name
        if not os.environ.get("ARCHSIM_DATA") or not path.exists():
            pytest.skip(f"{name} is not in the folder that ARCHSIM_DATA names")
        return path

    return find


@dataclass
class Ran:
    status: int
    out: str
    err: str

    def refused(self, *words):
        """Bad input gets status 2, no output, and one line that holds each of `words`."""
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self
        assert all(word in self.err for word in words), self.err


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def blobs():
    """Makes training and validation rows about one random centre a class."""

    def make(features, classes, rows=60, seed=0, spread=0.3):
        rng = np.random.default_rng(seed)
        centres, y = rng.normal(size=(classes, features)), np.arange(rows) % classes
        return [Rows(centres[y] + spread * rng.normal(size=(rows, features)), y) for _ in range(2)]

    return make
