"""The ASIC model against what Yosys and OpenSTA measured for designs that did not set its factors."""

import json

import pytest

from archsim.targets.asic.factors import CHECKED_FF, FITTED
from benchmarks.asic import accuracy, answers, errors, record


@pytest.fixture(scope="module")
def held_out():
    """The inference designs only, as the cycles of retraining depend on rounding in the training that precedes it."""
    found = [design for name in accuracy.HELD_OUT for design in record.recorded(name)]
    return [errors.rebuilt(design) for design in found if design["phase"] == "inference"]


def test_area_clock_and_energy_are_near_the_tools(held_out):
    assert len(held_out) >= 24
    assert {design.found["platform"] for design in held_out} == {"sky130", "asap7"}
    assert {design.found["algorithm"] for design in held_out} == {
        *("hdc", "lookhd", "lookhd-logic", "manihd", "linear", "mlp")
    }
    found = errors.summary(held_out)
    assert found["area"][0] < 0.15
    assert found["clock"][0] < 0.20
    assert found["energy"][0] < 0.30


def test_no_area_is_more_than_30_percent_off(held_out):
    def outliers(factors):
        return [design.found["seed"] for design in held_out if abs(design.errors(factors)["area"]) > 0.30]

    assert not outliers(FITTED)
    assert len(outliers(FITTED._replace(area=FITTED.area._replace(adder=3 * FITTED.area.adder)))) > 10


def test_the_default_designs_are_near_the_tools_and_as_large_as_the_note_says():
    large = errors.measured("large")
    assert all(abs(error) < 0.25 for design in large for error in design.errors().values())
    assert max(design.found["yosys"]["ff"] for design in large) == pytest.approx(CHECKED_FF, rel=0.02)


def test_no_held_out_design_was_used_for_fitting():
    fitting, held_out = (
        {design["seed"] for name in names for design in record.recorded(name)}
        for names in (accuracy.FITTING, (*accuracy.HELD_OUT, "large"))
    )
    assert fitting
    assert not fitting & held_out


def test_the_recorded_gates_answered_as_predict_does():
    designs = json.loads(answers.RECORDED.read_text())
    assert len(designs) >= 6
    for design in designs:
        assert design["same"] == design["rows"]
        assert design["exact"]
        assert design["clock_gates"] > 0
        assert design["same_with_wrong_cells"] < design["rows"]
