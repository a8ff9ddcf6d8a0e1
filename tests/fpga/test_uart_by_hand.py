"""The time and the energy of queries over a bitstream's UART, worked out by hand from its protocol.

At 12 MHz and 1,000,000 baud, a byte of ten bits takes 120 cycles. A row is a command byte, its words in whole bytes,
and two bytes of CRC. An answer has 7 bits of the result in each byte, and one more byte that counts the answers.
"""

from functools import partial

import pytest

from archsim.run.config import resolve
from archsim.targets.fpga.board import Uart
from archsim.targets.fpga.terms import Terms
from tests.fpga.designs_by_hand import QUERIES, deciding, linear

near = partial(pytest.approx, rel=1e-9, abs=0)
BYTE, HERTZ, PJ_PER_BIT = 120, 12e6, 90
ICEBREAKER = resolve(platform="icebreaker", overrides={"platform.inputs.uart.pj_per_bit": PJ_PER_BIT}).platform
TERMS = Terms("chip", ICEBREAKER.inputs["uart"], row_bits=48, uart=Uart("ice40", 12, 1_000_000))


@pytest.mark.parametrize("fast", [True, False])
def test_rows_that_follow_each_other_without_padding(fast):
    # A row is 1 + 4 x 2 + 2 bytes, and its answer of 14 bits is 2 + 1. The last word is sent in the last cycle of the
    # row's last byte, and the pipeline needs 4 cycles more.
    design = deciding(ICEBREAKER, TERMS, clock_mhz=12)
    result = design.result(fast)
    assert design.row_gap == 3 * BYTE
    assert (result.cycles, result.bottleneck) == (QUERIES * 11 * BYTE + 4, "input")
    assert result.stages[0].busy == QUERIES * 11 * BYTE
    assert result.latency_s == near((11 * BYTE + 4 + 3 * BYTE) / HERTZ)


def test_the_link_carries_the_command_the_crc_and_the_answer():
    design, joules = deciding(ICEBREAKER, TERMS, clock_mhz=12), QUERIES * (11 + 3) * 8 * PJ_PER_BIT * 1e-12
    assert design.result().energy_breakdown_j["input"] == near(joules)
    assert design.tallied(design.cycles).by_kind_j["input"] == near(joules)


def test_the_host_pads_each_row_until_a_slow_pipeline_has_answered():
    # A row is 1 + 4 + 2 bytes, and its answer of 9 + 20 bits is 5 + 1. Gathering the last word takes a cycle, and the
    # layer 4 x 300. From its last active cycle, it takes 2 to read, 3 to multiply, 1 to accumulate, 1 for the bias and
    # 1 for the FIFO. Deciding takes 3, and the output 1.
    work = 1 + 4 * 300 - 1 + (2 + 3 + 1 + 1 + 1) + 3 + 1
    # That is a little more than 10 bytes, so the host sends 11 for each row.
    design = linear(ICEBREAKER, TERMS, features=4, classes=300, clock_mhz=12)
    result = design.result()
    assert design.row_gap == (11 - 4) * BYTE
    assert result.cycles == QUERIES * 11 * BYTE + work
    # The padding follows the row, so it does not delay the answer.
    assert result.latency_s == near((7 * BYTE + work + 6 * BYTE) / HERTZ)
    assert result.energy_breakdown_j["input"] == near(QUERIES * (11 + 6) * 8 * PJ_PER_BIT * 1e-12)
    # The line is busier than the layer, but only because it waits for the layer.
    assert result.bottleneck == "layer1"


def test_another_link_carries_only_the_rows():
    # At 0.75 MB/s, a word of 12 bits takes 2 us, or 24 cycles.
    link = ICEBREAKER.inputs["spi"].model_copy(update={"bandwidth_gb_s": 0.00075, "pj_per_bit": 330})
    design = deciding(ICEBREAKER, Terms("chip", link, row_bits=48), clock_mhz=12)
    result = design.result()
    assert (design.row_gap, result.cycles) == (0, QUERIES * 4 * 24 + 4)
    assert result.latency_s == near((4 * 24 + 4) / HERTZ)
    assert result.energy_breakdown_j["input"] == near(QUERIES * 48 * 330e-12)
