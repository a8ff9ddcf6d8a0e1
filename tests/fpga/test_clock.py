"""The highest clock and the Lattice fabrics, by hand and against what nextpnr was recorded to find."""

from statistics import median

import pytest

from archsim.schema.fabric import Timing
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.fpga import clock
from archsim.targets.fpga.cells import Cells
from archsim.targets.fpga.mapper import mapper
from benchmarks.routing import designs, large, large_errors, record

INFERENCE = {"phases": ("inference",)}
SMALL = {"algorithm.dim": 64, "window": 2, "chunk_lanes": 1, "encoder": "direct", "accumulators": "lut"}


@pytest.mark.parametrize(
    ("cells", "part", "ns"),
    [
        (Cells(widest_add=10), "slow", 2 * 2),
        (Cells(widest_add=10, widest_choice=10), "slow", 2 * 5),
        (Cells(widest_add=50, widest_choice=10), "FAST-1", 6),
        (Cells(dsp=1, bram=1), "slow", 2 * 7),
        (Cells(bram=1), "slow", 2 * 4),
    ],
)
def test_the_slowest_kind_of_path_sets_the_clock(cells, part, ns):
    delays = {"add_ns": 1, "add_ns_per_bit": 0.1, "choose_ns": 3, "choose_ns_per_bit": 0.2, "dsp_ns": 7, "ram_ns": 4}
    fabric = fabrics()["7series"].model_copy(
        update={"timing": Timing(**delays, routing_factor=2, speeds={"fast": 0.5})}
    )
    assert clock.fmax_mhz(cells, fabric, part) == pytest.approx(1000 / ns)


def test_paths_are_the_widest_of_their_parts():
    cells = mapper(fabrics()["ecp5"])
    whole = cells.tree(4, 8, 12) * 3 + cells.best(2, 7) + cells.accumulator(40) * 0
    assert (whole.widest_add, whole.widest_choice) == (10, 7)


@pytest.mark.parametrize(("algorithm", "keys"), [("lookhd", SMALL), ("linear", {})])
def test_a_clock_that_cannot_be_reached_is_a_violation_with_a_remedy(shaped, algorithm, keys):
    result = shaped(keys | {"clock_mhz": 1000}, algorithm=algorithm, platform="arty-a7-35")
    assert {(each.phase, each.resource) for each in result.violations} == {
        (phase, "clock_mhz") for phase in result.phases
    }
    remedies = {key: value for each in result.violations for key, value in each.remedy.items()}
    assert shaped(keys | remedies, algorithm=algorithm, platform="arty-a7-35").fits


@pytest.mark.parametrize(("algorithm", "keys"), [("lookhd", SMALL), ("linear", {})])
def test_a_clock_that_is_left_out_is_lowered_to_what_the_design_reaches(shaped, algorithm, keys):
    result = shaped(keys | {"platform.clock_mhz": 900}, algorithm=algorithm, platform="ulx3s-25f")
    margin = fabrics()["ecp5"].timing.margin
    assert result.fits
    assert all(0 <= margin * phase.fmax_mhz - phase.hardware["clock_mhz"] < 5 for phase in result.phases.values())
    assert any("cannot reliably reach 900" in note for note in result.notes)


@pytest.mark.parametrize(
    ("part", "fabric"),
    [("iCE40HX8K-CT256", "ice40"), ("LFE5UM5G-85F", "ecp5"), ("LCMXO2-7000HE", "ecp5"), ("LIFCL-40", "ecp5")],
)
def test_a_users_lattice_part_is_never_costed_as_a_xilinx_one(shaped, part, fabric):
    guessed, named = (
        shaped(SMALL | {"platform.part": part} | keys, **INFERENCE) for keys in ({}, {"platform.fabric": fabric})
    )
    assert guessed.phases == named.phases != shaped(SMALL, **INFERENCE).phases
    assert any("no known family" in note for note in guessed.notes) == part.startswith(("LC", "LI"))


def test_designs_that_set_no_coefficient_are_as_nextpnr_found_them():
    errors, luts = [], []
    for number, found in record.recorded().items():
        if number in record.HELD_OUT:
            design, true = designs.built(found["drawn"])[0], found["resources"]
            assert (design.on_board.dsp, design.on_board.bram36) == (true["dsp"], true["bram36"]), number
            luts.append(abs(record.modelled_luts(design, found) / true["lut"] - 1))
            assert design.fits, number
            assert found["fmax_mhz"] >= design.ports.clock_mhz, number
            errors.append(abs(design.fmax_mhz / found["fmax_mhz"] - 1))
    assert (len(luts), sum(error <= 0.1 for error in luts), round(max(luts), 3)) == (24, 23, 0.108)
    assert median(errors) < 0.15


def test_large_designs_that_set_no_coefficient_are_as_nextpnr_found_them():
    routed = large_errors.routed(large.HELD_OUT)
    sizes, errors = (
        sorted(each.found["resources"]["lut"] for each in routed),
        [abs(each.clock_error) for each in routed],
    )
    assert len(sizes) >= 6 and sizes[0] > 10_000 and sizes[-2] > 40_000
    assert median(errors) <= 0.15 and max(errors) <= 0.25
    for each in routed:
        assert abs(each.error("lut")) <= 0.1
        assert each.error("bram36") == 0 and each.design.on_board.dsp == each.found["resources"]["dsp"]
        assert each.found["fmax_mhz"] >= each.found["clock_mhz"] == each.design.ports.clock_mhz
        low, high = clock.range_mhz(each.design.fmax_mhz, each.design.pipeline.fabric)
        assert low <= each.found["fmax_mhz"] <= high
