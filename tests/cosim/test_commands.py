"""`archsim verify` and `archsim rtl`, as a user runs them."""

import contextlib
import json
import re
import shutil
import subprocess
import sys
from unittest.mock import Mock

import pytest
from amaranth.hdl import Module
from amaranth.lib.memory import Memory

from archsim import InputError
from archsim.config import parse_settings, resolve
from archsim.cosim import checks as run
from archsim.cosim import duration, pysim, tools
from archsim.fpga import schedule

SMALL = ["--queries", 3]
for setting in ("algorithm.dim=24", "hardware.window=4", "hardware.chunk_lanes=2", "hardware.encoder=direct"):
    SMALL += ["--set", setting]


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"{tool} is not on the PATH")


def test_verify_needs_no_tools_and_writes_waveforms(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "find", lambda _: None)
    monkeypatch.setattr(duration, "_SLOW_S", 0)
    ran = cli("verify", *SMALL, "--stalls", 0.2, "--vcd", "-o", tmp_path, "--json")
    outcome = json.loads(ran.out)
    assert (ran.status, outcome["ok"], outcome["simulator"]) == (0, True, "amaranth")
    assert "will take about" in ran.err
    assert outcome == json.loads((tmp_path / "verify.json").read_text())
    for name, phase in outcome["phases"].items():
        assert phase["model_cycles"] == phase["rtl_cycles"] > 0 == phase["value_mismatches"]
        assert "s_axis_tvalid" in (tmp_path / f"{name}.vcd").read_text()
    cli("verify", "--synth").refused("yosys is not on the PATH", "conda-forge")


@pytest.mark.parametrize("algorithm", ["lookhd", "manihd"])
def test_the_advice_for_a_slow_run_can_be_followed(algorithm, monkeypatch):
    monkeypatch.setattr(duration, "_SLOW_S", 0)

    def advised(keys):
        said, resolved = [], resolve(algorithm=algorithm, overrides={"algorithm.dim": 64} | keys)
        duration.warn_if_slow(run.prepare(resolved, ["inference"], 1)[1], "verilator", said.append)
        assert "--phase" not in said[0]
        return parse_settings(re.findall(r"--set (\S+)", said[0]))

    assert (keys := advised({}))
    assert not advised(keys)


def test_amaranth_takes_a_very_wide_memory_or_says_that_it_cannot(monkeypatch):
    module = Module()
    module.submodules.memory = memory = Memory(shape=4000, depth=2, init=[])
    memory.write_port()
    with contextlib.suppress(InputError) if sys.version_info >= (3, 12) else contextlib.nullcontext():
        pysim.compiled(module)
    monkeypatch.setattr(pysim, "Simulator", Mock(side_effect=RecursionError))
    with pytest.raises(InputError, match="install Verilator"):
        pysim.compiled(module)


def test_a_mismatch_gives_status_one_and_names_stage_and_cycle(cli, monkeypatch):
    monkeypatch.setattr(schedule, "free", lambda channel, delay=1: ((channel + schedule.CREDIT, delay + 1),))
    ran = cli("verify", *SMALL, "--phase", "inference", "--simulator", "amaranth")
    assert ran.status == 1
    assert "first mismatch in stage quantize at cycle 1" in ran.out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--queries", 0], "queries"),
        (["--stalls", 2], "0 to 1"),
        (["--phase", "infer"], "did you mean inference"),
        (["--simulator", "icarus"], "unknown simulator"),
        (["--vcd"], "-o"),
        (["-w", "face"], "real rows"),
        (["-p", "gtx1080"], "no FPGA"),
        (["-a", "mlp", "--phase", "train"], "no RTL for train: mlp has RTL for inference alone"),
        (
            ["--phase", "inference", "--set", "hardware.window=2000", "--set", "hardware.accumulators=dsp"],
            "times the size",
        ),
    ],
)
def test_bad_requests_are_refused(cli, arguments, words):
    cli("verify", *arguments).refused(words)


@needs("yosys")
def test_synthesis_counts_what_the_model_counts(cli):
    arguments = ["--phase", "inference", "--simulator", "amaranth", "--set", "hardware.accumulators=lut"]
    phase = json.loads(cli("verify", *SMALL, *arguments, "--synth", "--json").out)["phases"]["inference"]
    model, synth = phase["model_resources"], phase["synth_resources"]
    assert (model["dsp"], model["bram36"], model["lutram"]) == (synth["dsp"], synth["bram36"], synth["lutram"])
    assert model["ff"] == pytest.approx(synth["ff"], rel=0.02)
    assert model["lut"] == pytest.approx(synth["lut"], rel=0.05)
    assert sum(stage["synth"]["lut"] for stage in phase["stage_resources"].values()) == synth["lut"]
    assert 0 < phase["logic_delay_s"] < 3e-9


@needs("verilator")
def test_the_exported_folder_lints_and_its_bench_passes_and_can_fail(cli, tmp_path):
    assert cli("rtl", *SMALL, "--phase", "inference", "-o", tmp_path).status == 0
    folder = tmp_path / "inference"

    def shell(command):
        return subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)

    lint = shell("verilator --lint-only archsim_inference.v")
    assert (lint.returncode, lint.stderr) == (0, "")
    (command,) = re.findall(r"```sh\n(.*)\n```", (folder / "README.md").read_text())
    assert "PASS: 3 results" in shell(command).stdout

    expected = folder / "expected_results.hex"
    expected.write_text("0\n" + expected.read_text().split("\n", 1)[1])
    failed = shell("obj_dir/Vbench")
    assert failed.returncode
    assert "FAIL: 1 wrong words" in failed.stdout + failed.stderr

    astray = shell("cd .. && inference/obj_dir/Vbench")
    assert astray.returncode
    assert "FAIL: there is no load.hex" in astray.stdout + astray.stderr
