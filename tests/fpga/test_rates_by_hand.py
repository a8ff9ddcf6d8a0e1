"""A design at a query rate: whether it keeps up, and what it draws between queries, worked out by hand.

The design takes a word in every cycle, so its 10 queries of 4 words take 44 cycles. At 100 MHz, that is 44 ns each.
"""

from functools import partial

import pytest

import archsim.targets.asic.chip  # noqa: F401 (this registers the chip of an ASIC)
from archsim.run.config import resolve
from archsim.schema.device import InputLink
from archsim.targets.circuit.structure.standard_cells import fabric_of
from archsim.targets.fpga.terms import Terms
from tests.fpga.designs_by_hand import QUERIES, deciding

near = partial(pytest.approx, rel=1e-9, abs=0)
CYCLES, INTERVAL_S = 44, 44e-9

ENERGY = dict.fromkeys(("lut_pj", "ff_pj", "clock_pj"), 0) | {"static_w": 0.5, "clock_manager_w": 0.2, "board_w": 9}
KC705 = resolve(platform="kc705", overrides={"platform": {"energy": ENERGY}}).platform
LINK = InputLink(bandwidth_gb_s=1, pj_per_bit=5, standing_w=0.25)


def test_the_times_of_the_result():
    result = deciding(KC705, Terms("chip")).result()
    assert (result.time_s, result.latency_s, result.throughput_per_s) == near((440e-9, 80e-9, 1 / INTERVAL_S))
    # The input works from cycle 0 and `decide` from cycle 1. The output ends last.
    assert [(stage.busy, stage.starved, stage.blocked, stage.idle) for stage in result.stages] == [
        (40, 0, 0, 4),
        (40, 1, 0, 3),
        (10, 34, 0, 0),
    ]


@pytest.mark.parametrize(("rate", "is_met"), [(None, True), (22e6, True), (1 / INTERVAL_S, True), (23e6, False)])
def test_a_design_keeps_up_with_one_query_per_interval(rate, is_met):
    design = deciding(KC705, Terms("chip", queries_per_s=rate))
    assert (design.keeps_up(rate), design.too_slow(CYCLES) == 0) == (is_met, is_met)


def test_designs_that_are_too_slow_rank_by_their_cycles_and_behind_any_energy():
    design = deciding(KC705, Terms("chip", queries_per_s=23e6))
    assert design.too_slow(2 * CYCLES) == near(2 * design.too_slow(CYCLES))
    assert design.too_slow(CYCLES) > 1e20


@pytest.mark.parametrize(("boundary", "board"), [("chip", {}), ("board", {"board": 9})])
def test_the_link_and_the_board_draw_their_power_during_and_between_queries(boundary, board):
    load = deciding(KC705, Terms(boundary, LINK, row_bits=48)).costed().load
    assert (load.interval_s, load.latency_s) == near((INTERVAL_S, 80e-9))
    assert (load.awake_w, load.always_w) == ({"static": 0.5, "clock": 0.2}, {"input": 0.25} | board)
    joules = {kind: watts * INTERVAL_S for kind, watts in ({"static": 0.5, "clock": 0.2} | board).items()}
    joules["input"] = 0.25 * INTERVAL_S + 48 * 5e-12
    assert {kind: spent for kind, spent in load.energy_j.items() if spent} == near(joules)


@pytest.mark.parametrize(("rate", "idle_s"), [(None, 0), (1e7, 100e-9 - INTERVAL_S), (1e8, 0)])
def test_an_asic_leaks_until_the_next_query(rate, idle_s):
    sky130 = resolve(platform="sky130").platform
    fabric = fabric_of(sky130.library, "smallest", learns=False)
    design = deciding(sky130, Terms("chip", idle="stopped", rate_per_s=rate), fabric=fabric)
    result = design.result()
    assert design.waiting_j(INTERVAL_S) == near(result.leakage_w * idle_s)
    in_use_j = design.in_use_j(CYCLES, design.energy(CYCLES))
    assert in_use_j == near(result.energy_j + QUERIES * result.leakage_w * idle_s)
