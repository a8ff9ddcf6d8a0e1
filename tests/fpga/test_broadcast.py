"""Which designs register their broadcasts, and what that adds, worked out by hand."""

import pytest

from archsim.run import functional
from archsim.run.config import resolve
from archsim.targets.circuit.structure.broadcast import registered
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.mapper import mapper
from archsim.targets.search.fpga import selection

DIRECT, REGISTERED = (mapper(fabric) for fabric in (fabrics()["ecp5"], registered(fabrics()["ecp5"])))
KEYS = {"encoder": "direct", "accumulators": "lut", "chunk_lanes": 8, "input_lanes": 1, "fifo_depth": 8}
INFERENCE = {"features": 64, "classes": 10, "rows": 100, "phases": ("inference",)}


def test_a_memorys_ports_are_copied_for_every_six_tiles():
    ram = Ram(512, 8 * 36)
    load_bus = 1 + 3 + 9 + 36  # its enable, bank, address and word
    group = 9 + 9 + 36 + 1  # both addresses, the word, and the read's enable
    added = load_bus + 2 * group + 8 + 8 * 36  # with each tile's write enable, and its second output register
    assert REGISTERED.memory(ram).ff - DIRECT.memory(ram).ff == added
    assert [cells.read_cycles(ram) for cells in (DIRECT, REGISTERED)] == [2, 4]
    assert [REGISTERED.read_cycles(Ram(depth, 8)) for depth in (1, 16)] == [0, 2]


@pytest.mark.parametrize(("bits", "cycles", "lanes", "flip_flops"), [(10, 3, 16, 30), (10, 3, 17, 40), (1, 1, 9, 3)])
def test_only_the_last_register_of_a_delay_is_copied(bits, cycles, lanes, flip_flops):
    assert REGISTERED.broadcast(bits, cycles, lanes).ff == flip_flops
    assert DIRECT.broadcast(bits, cycles, lanes).ff == bits * cycles


def test_a_large_design_registers_its_broadcasts_unless_told_not_to(shaped):
    small, large, pinned = (
        shaped(KEYS | keys, **INFERENCE)
        for keys in ({"window": 4}, {"window": 40}, {"window": 40, "broadcast": "direct"})
    )
    phases = [result.phases["inference"] for result in (small, large, pinned)]
    assert [phase.hardware.get("broadcast") for phase in phases] == [None, "registered", "direct"]
    assert [phase.resources.lut > 8000 for phase in phases] == [False, True, True]
    assert 0 < phases[1].cycles - phases[2].cycles < 10
    assert phases[1].resources.ff > phases[2].resources.ff
    assert [any("direct broadcasts" in note for note in each.notes) for each in (small, large, pinned)] == [0, 0, 1]


@pytest.mark.parametrize(("window", "outside"), [(40, False), (400, True)])
def test_a_design_larger_than_any_that_was_checked_says_so(shaped, window, outside):
    result = shaped(KEYS | {"window": window}, **INFERENCE)
    assert (result.phases["inference"].resources.lut > 80_000) == outside
    assert any("designs of up to 80,000" in note for note in result.notes) == outside


@pytest.mark.parametrize("platform", ["kc705", "ulx3s-85f", "icebreaker"])
@pytest.mark.parametrize(("algorithm", "phase"), [("lookhd", "retrain"), ("manihd", "inference"), ("mlp", "inference")])
def test_guessing_that_a_design_is_large_changes_nothing(platform, algorithm, phase):
    keys = {"hardware.broadcast": "direct"} | ({} if algorithm == "mlp" else {"algorithm.dim": 128})
    config = resolve(algorithm=algorithm, platform=platform, overrides=keys)
    space = selection.space(config, phase, functional.assumed(config.workload, config.algorithm).trace.sample(1))
    points = [point for variant in space.variants for point in space.grid(variant)]
    designs = list(filter(None, map(space.design, points[:: len(points) // 60 + 1])))
    sized = [design.for_its_size().point for design in designs]
    assert [design.for_its_size(likely_large=True).point for design in designs] == sized
    assert "registered" in {point["broadcast"] for point in sized}
