"""Energy from given activity, and cycles from given programs, worked out by hand."""

from collections import Counter
from functools import partial

import pytest

from archsim.config import resolve
from archsim.duty import energy_range_j
from archsim.fpga import engine, forward
from archsim.fpga.cells import Cells
from archsim.fpga.energy import always_w, energy
from archsim.fpga.ports import Ports
from archsim.fpga.program import CREDIT, Block, Order, Step, block
from archsim.pipeline.fabrics import fabrics
from archsim.pipeline.structure import Dram, Input, Output, Pipeline

near = partial(pytest.approx, rel=1e-9, abs=0)

RATES = {"lut_pj": 2, "ff_pj": 3, "dsp_pj": 100, "dsp_fixed_share": 0.25, "bram36_pj": 50, "dram_pj_per_bit": 7}
WATTS = {"static_w": 0.5, "clock_manager_w": 0.2, "dram_interface_w": 4, "board_w": 9}
UNCERTAINTY = {"fabric": 2, "static": 4, "dram": 5, "board": 10}
OVERRIDES = {"platform": {"energy": RATES | WATTS, "uncertainty": UNCERTAINTY}}
PORTS = Ports(resolve(platform="kc705", overrides=OVERRIDES).platform, clock_mhz=250)


def test_the_power_that_is_always_drawn():
    assert (always_w(PORTS, "chip"), always_w(PORTS, "board")) == near((0.7, 9.7))


@pytest.mark.parametrize(("phase", "row_bits", "result_bits"), [("inference", 0, 0), ("retrain", 15 * 24, 3 * 10)])
def test_energy_by_kind_and_by_stage(phase, row_bits, result_bits):
    pipeline = Pipeline(phase, (Input(24), Dram(100, 600), Output(10)), (), fabrics()["7series"])
    parts = [
        ("a", "often", Cells(lut=10, lutram=4, ff=6, dsp=3, dsp_fill=1, bram=9, bram_ports=2)),
        ("a", "seldom", Cells(lut=5, ff=1, dsp=1, dsp_fill=1, bram_ports=1)),
        ("output", "seldom", Cells(lut=1, ff=2)),
    ]
    activity = Counter(often=20, seldom=2, words=6, features=11, stored=4, results=3)
    spent = energy(pipeline, parts, PORTS, activity, cycles=50, boundary="board")

    # 50 cycles are 200 ns, in which a watt is 200,000 pJ. Each of the DRAM's words takes two bursts of 512 bits.
    picojoules = {
        "static": 100_000,
        "clock": 40_000 + (10 + 1 + 2) * 50 * 3,
        "logic": (14 * 20 + 5 * 2 + 1 * 2) * 2,
        "dsp": (3 * 25 + 75) * 20 + 100 * 2,
        "bram": (2 * 20 + 1 * 2) * 50,
        "dram": 800_000 + (6 * 1024 + row_bits + result_bits) * 7,
        "board": 1_800_000,
    } | ({"input": 0} if phase == "inference" else {})
    assert {kind: joules * 1e12 for kind, joules in spent.by_kind_j.items()} == near(picojoules)
    stages = {"a": 1650 + 580 + 3200 + 2100, "output": 300 + 4 + result_bits * 7, "dram": 6 * 1024 * 7}
    stages |= {"input": row_bits * 7} if row_bits else {}
    assert {stage: joules * 1e12 for stage, joules in spent.by_stage_j.items()} == near(stages)

    fabric, dram = sum(picojoules[kind] for kind in ("clock", "logic", "dsp", "bram")), picojoules["dram"]
    low, high = 25_000 + fabric / 2 + dram / 5 + 180_000, 400_000 + fabric * 2 + dram * 5 + 18_000_000
    assert energy_range_j(spent.by_kind_j, PORTS.platform.factors()) == near((low * 1e-12, high * 1e-12))


def passing(cycles):
    """`a` sends a word that arrives after 2 cycles. `b` then works on it for `cycles`, and only then frees its slot."""
    return block(Step("a", 1, ("x" + CREDIT,), (("x", 2),)), Step("b", cycles, ("x",), (("x" + CREDIT, cycles),)))


@pytest.mark.parametrize("run", [engine.run, forward.run])
def test_replaying_an_order_of_short_and_long_steps(run):
    # With one slot nothing overlaps: each word takes 2 cycles and b's. All but one of them, `a` is blocked.
    program = Block((passing(1), passing(5)), order=Order([0, 1, 1, 0, 0, 1] * 7))
    state = engine.State.empty(program, {"x": 1})
    run(program, state)
    end = 21 * 3 + 21 * 7
    assert (state.clocks, +state.blocked) == ({"a": end - 7 + 1, "b": end}, {"a": end - 7 - 41})


@pytest.mark.parametrize("run", [engine.run, forward.run])
@pytest.mark.parametrize("words", range(7, 14))
def test_a_loop_that_repeats_only_after_several_rounds(run, words):
    # Three slots come back 2 + 8 cycles after they were claimed, so words leave at 0, 1, 2, 10, 11, 12 and so on.
    steps = Step("a", 1, ("x" + CREDIT,), (("x", 2),)), Step("b", 1, ("x",), (("x" + CREDIT, 8),))
    state = engine.State.empty(program := block(*steps, repeat=words), {"x": 3})
    run(program, state)
    laps, place = divmod(words - 1, 3)
    assert (state.clocks["b"], state.blocked["a"]) == (10 * laps + place + 3, 7 * laps)
