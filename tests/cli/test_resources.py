"""A machine that lacks something gives one line that names the cause, or works anyway."""

import os
import subprocess
import sys
import tempfile
from importlib.metadata import version

import pytest

from archsim.compiled import compiled
from archsim.targets.cosim import tools

SMALL = ["--set", "algorithm.dim=16", "--set", "algorithm.epochs=0"]
NARROW = ["--set", "hardware.window=4", "--set", "hardware.chunk_lanes=1", "--queries", 1, "--phase", "inference"]

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's shell, limits and /dev/full")


def shell(line, folder):
    archsim = f"'{sys.executable}' -m archsim"
    done = subprocess.run(["bash", "-c", line.format(archsim)], cwd=folder, capture_output=True, text=True)
    return done.returncode, [line for line in done.stderr.splitlines() if " of " not in line or "archsim" in line]


@linux
@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{} list > /dev/full", "No space left"),
        ("{} --help > /dev/full", "No space left"),
        ("{} list >&-", "it is closed"),
        ("ulimit -f 20; {} explore --trials 1 -o out", "study.db"),
    ],
)
@pytest.mark.slow
def test_output_that_cannot_be_written(tmp_path, line, cause):
    status, (message,) = shell(line, tmp_path)
    assert (status, cause in message) == (2, True)


@linux
@pytest.mark.slow
def test_a_pipe_that_its_reader_has_closed_ends_the_command_quietly(tmp_path):
    assert shell("exec > >(:); wait $!; {} list", tmp_path) == (141, [])


def test_lack_of_memory(cli, monkeypatch):
    import numpy as np

    monkeypatch.setattr("archsim.api.simulate.train", lambda *_, **__: np.zeros(2**58, np.int8))
    cli("simulate").refused("out of memory", "256. PiB", "algorithm.dim")


def test_kernels_compile_where_no_cache_can_be_written(monkeypatch):
    from numba.core import caching

    monkeypatch.setattr(caching.CacheImpl, "_locator_classes", [])
    assert compiled(lambda x: x + 1)(1) == 2


def test_verilator_without_make(cli, monkeypatch):
    monkeypatch.setattr(tools, "find", lambda tool: None if tool == "make" else tool)
    cli("verify", "--simulator", "verilator").refused("needs make", "--simulator amaranth")
    assert "(amaranth)" in cli("verify", *SMALL, *NARROW).out


@pytest.mark.skipif(not tools.find("verilator"), reason="Verilator is not installed")
def test_a_space_in_the_temporary_folder(cli, tmp_path, monkeypatch):
    (spaced := tmp_path / "my temp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", os.fspath(spaced))
    assert "(verilator)" in cli("verify", *SMALL, *NARROW).out


def test_the_version(cli):
    assert cli("--version").out == f"archsim {version('archsim')}\n"
