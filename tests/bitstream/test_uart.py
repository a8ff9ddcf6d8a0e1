"""The UART around a pipeline, in Amaranth's simulator, and the clocks that a board can make."""

import pytest
from amaranth.hdl import ClockDomain
from amaranth.sim import Simulator

from archsim import InputError
from archsim.bitstream.families import FAMILIES, clock
from archsim.bitstream.sources import Sources
from archsim.config import resolve
from archsim.cosim.checks import prepare
from archsim.hdl.circuit import Library, unit
from archsim.hdl.serial import serial
from benchmarks.validation.random_designs import write_rows

TINY = {"algorithm": {"dim": 64, "epochs": 0, "levels": 2, "fold_bits": 6}, "hardware.input_lanes": 2}


def test_a_model_and_rows_go_in_and_answers_come_out_even_after_a_row_was_cut_off(tmp_path):
    _, (case,) = prepare(
        resolve(workload=write_rows(tmp_path / "rows.npz", 4, 3, 1), platform="icebreaker", overrides=TINY),
        ["inference"],
        3,
    )
    sources = Sources.of(case, "archsim")
    link, answers = sources.link, []
    assert (sources.baud, link.bit_cycles, link.word_bytes, link.row_words) == (1_000_000, 12, 2, 2)
    # The memories start empty, so only the writes over the line can make the answers right.
    circuit = Library(case.pipeline.fabric).fresh(unit(serial, link))
    circuit.m.domains.sync = domain = ClockDomain("sync")
    rx, tx, broken = circuit.inputs["rx"], circuit.outputs["tx"].bits, circuit.outputs["broken"].bits
    circuit.m.d.comb += domain.rst.eq(broken)

    async def hold(ctx, levels):
        for level in levels:
            ctx.set(rx, level)
            await ctx.delay(12e-6)

    async def write(ctx, data):
        await hold(ctx, [bit for byte in data for bit in (0, *(byte >> place & 1 for place in range(8)), 1)])

    async def host(ctx):
        await hold(ctx, [1, 1])
        await write(ctx, sources.model() + b"Q\x07")
        await hold(ctx, [0] * 20 + [1] * 2)
        words = [word.to_bytes(2, "little") for word, _ in case.vectors.inputs]
        for row in range(3):
            await write(ctx, b"Q" + b"".join(words[2 * row : 2 * row + 2]))
            await ctx.tick().repeat(12 * 10 * (link.answer_bytes + 1))

    async def listener(ctx):
        while True:
            await ctx.negedge(tx)
            await ctx.tick().repeat(6)
            frame = []
            for _ in range(9):
                await ctx.tick().repeat(12)
                frame.append(ctx.get(tx))
            assert frame.pop() == 1
            answers.append(sum(bit << place for place, bit in enumerate(frame)))

    simulator = Simulator(circuit.m)
    simulator.add_clock(1e-6)
    simulator.add_testbench(host)
    simulator.add_testbench(listener, background=True)
    simulator.run()
    expected = case.vectors.expected["results"]
    assert bytes(answers) == b"".join(word.to_bytes(link.answer_bytes, "little") for word in expected)
    assert len(set(expected)) > 1


@pytest.mark.parametrize(
    ("family", "oscillator", "wanted", "made", "how"),
    [
        ("ice40", 12, 12, 12, 0),
        ("ice40", 12, 5, 3, 2),
        # As icepll and ecppll give them.
        ("ice40", 12, 48, 48, {"DIVR": 0, "DIVF": 63, "DIVQ": 4, "FILTER_RANGE": 1}),
        ("ice40", 12, 25, 24.75, {"DIVR": 0, "DIVF": 65, "DIVQ": 5, "FILTER_RANGE": 1}),
        ("ecp5", 25, 100, 100, {"CLKI_DIV": 1, "CLKFB_DIV": 4, "CLKOP_DIV": 6, "CLKOP_CPHASE": 3}),
        ("ecp5", 25, 85, 85, {"CLKI_DIV": 5, "CLKFB_DIV": 17, "CLKOP_DIV": 7, "CLKOP_CPHASE": 3}),
        ("ecp5", 25, 12.5, 12.5, 1),
    ],
)
def test_the_clock_is_never_above_the_one_wanted(family, oscillator, wanted, made, how):
    found = clock(FAMILIES[family], oscillator, wanted)
    assert (found.mhz, found.pll or found.halvings) == (pytest.approx(made), how)


def test_a_clock_that_is_too_slow_to_make_is_refused():
    with pytest.raises(InputError, match="as slow as"):
        clock(FAMILIES["ice40"], 12, 0.01)
