"""A bug in a plug-in's C or circuit is reported by the dimension that it changes."""

import re

import pytest

import archsim
from tests.firmware.cases import compiler

KEYS = {"algorithm.dim": 8, "algorithm.epochs": 0}
NARROW = {"hardware.window": 2, "hardware.encode_window": 2, "hardware.feature_lanes": 4}


def values(message):
    return [int(value) for value in re.findall(r"(-?\d+) in the", message)]


def test_in_the_circuit():
    keys = {"phases": ["inference"], "queries": 1, "simulator": "amaranth"}
    mismatch = archsim.verify(algorithm="miscopied", overrides=KEYS | NARROW, **keys).phases["inference"].first_mismatch
    found, wanted = values(mismatch.message)
    assert (mismatch.stage, abs(found - wanted)) == ("encode", 1)
    assert mismatch.message.startswith("dimension 5 of row 0's query")


@pytest.mark.slow
def test_the_command_leads_with_the_mismatch_of_inference(cli):
    keys = [f"--set={key}={value}" for key, value in (KEYS | NARROW).items()]
    ran = cli("verify", "-a", "miscopied", *keys, "--queries", 2, "--simulator", "amaranth")
    assert ran.status == 1 and "train: first mismatch" in ran.out
    assert ran.out.splitlines()[1].startswith("inference: first mismatch in stage encode")


@compiler
@pytest.mark.slow
def test_in_the_c():
    check = archsim.verify(algorithm="miscopied", platform="cortex-a53", overrides=KEYS, queries=2).phases["inference"]
    found, wanted = values(check.first_mismatch)
    assert "the query (row 0, dimension 5)" in check.first_mismatch and abs(found - wanted) == 1
