"""The model against the RTL, and that the check can fail."""

import dataclasses
import shutil

import pytest

from archsim.cosim import run
from archsim.design.encode import Encode
from archsim.design.search import Search
from archsim.fpga import schedule
from benchmarks.random_designs import random_case

needs_verilator = pytest.mark.skipif(not shutil.which("verilator"), reason="Verilator is not on the PATH")

LEVELS = ("lookhd", "lookhd", "lookhd", "hdc")
QUICK = [(LEVELS, seed) for seed in (0, 2, 6, 15, 18, 26, 28, 34, 40, 57, 58)] + [
    (("manihd",), seed) for seed in (2, 10, 15, 19, 23, 42)
]


@pytest.mark.parametrize(("families", "seed"), QUICK)
def test_amaranths_simulator_agrees(families, seed, tmp_path):
    checked = run.check(random_case(seed, tmp_path, families), "amaranth")
    assert checked.first_mismatch is None
    assert checked.rtl_cycles == checked.model_cycles
    assert min(checked.transfers, checked.values) > 0


@needs_verilator
@pytest.mark.parametrize(("families", "seed"), [(LEVELS, 16), (("manihd",), 0)])
def test_verilator_agrees(families, seed, tmp_path):
    assert run.check(random_case(seed, tmp_path, families), "verilator").ok


@pytest.mark.parametrize("kind", [Encode, Search])
@pytest.mark.parametrize("cycles", [1, -1])
def test_one_cycle_more_or_less_in_a_modelled_stage_is_caught(kind, cycles, tmp_path, monkeypatch):
    model_of = schedule.model_of

    def mutated(stage, cells):
        model = model_of(stage, cells)
        return dataclasses.replace(model, latency=model.latency + cycles) if type(stage) is kind else model

    monkeypatch.setattr(schedule, "model_of", mutated)
    checked = run.check(random_case(26, tmp_path), "amaranth")
    assert not checked.ok
    assert (checked.first_mismatch.stage, checked.value_mismatches) == (kind.name, 0)


def test_one_flipped_bit_of_the_model_is_caught(tmp_path):
    # No element of a ManiHD query is 0, so every bit of the model counts.
    case = random_case(23, tmp_path, ("manihd",))
    case.images["search", "model"][0] ^= 1
    checked = run.check(case, "amaranth")
    assert not checked.ok
    assert (checked.first_mismatch.stage, checked.cycle_mismatches) == ("search", 0)
