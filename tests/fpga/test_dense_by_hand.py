"""The multiply-add array that trains has no RTL, so its primitives and cycles are counted by hand.

Building blocks come from the mapper, which test_cells_by_hand.py checks.
"""

from dataclasses import astuple, replace

import pytest

from archsim.run.config import resolve
from archsim.schema.trace import Layer
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.circuit.timing import engine
from archsim.targets.circuit.timing.program import activity, block
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.ports import Ports
from archsim.targets.search.fpga.array import costs
from archsim.targets.search.fpga.array.stages import MacArray

CELLS = mapper(fabrics()["7series"])
KC705 = resolve(platform="kc705").platform

# 14 features, 11 hidden values and 7 classes, on 3 x 5 multipliers: 5 x 3 tiles, and then 4 x 2.
LAYERS = Layer(14, 11, 8, 6, 19, 0, 8), Layer(11, 7, 8, 6, 18, 0, 18)
TRAINS = MacArray(LAYERS, 3, 5, "dsp", streamed=False, batch=4)


def buffer(words, bits):
    return CELLS.memory(Ram(words, bits, loaded=False, written=True))


def check(array, latency, **parts):
    model = costs.model(array, CELLS)
    assert model.latency == latency
    assert {name: astuple(cells) for name, cells in model.parts.items()} == {
        name: pytest.approx(astuple(cells)) for name, cells in parts.items()
    }


def test_the_primitives_of_one_streamed_layer_in_luts():
    # All 7 classes at once, in 4 tiles, a row at a time. There is no ReLU, and there are no weights on the chip.
    array = replace(TRAINS, layers=LAYERS[1:], component_lanes=7, multipliers="lut", streamed=True, batch=1)
    beats = Cells(lut=256, ff=2 * 32) * 21 + (CELLS.tree(3, 32, 40) + logic(40)) * 7
    beats += buffer(2 * 4, 3 * 8) + CELLS.counter(4) * 2 + buffer(2, 7 * 16) + CELLS.select(3, 3 * 16)
    columns = CELLS.memory(Ram(1, 7 * 40, written=True)) + (Cells(lutram=6 * 4) + logic(3 * 16)) * 7
    check(array, 1 + 3 + 2 + 2, beats=beats, tiles=Cells(), columns=columns)


@pytest.mark.parametrize(("batch", "weights_a_word"), [(2, 8), (4, 4)])
def test_the_primitives_of_training(batch, weights_a_word):
    # Operands have 16 bits and sums 40. Each row keeps 3 + 2 words of values, as many of errors, and a partial sum.
    beats = Cells(dsp=15, dsp_fill=15 * 256 / 450) + logic(5 * 40) + Cells(lutram=16, ff=16) * 2 + CELLS.counter(23) * 2
    beats += buffer(2 * batch * 5, 3 * 8) + buffer(2 * batch * 5, 5 * 16) + CELLS.select(2, 3 * 16)
    beats += buffer(batch, 5 * 40)
    # A weight and its velocity are 48 bits. One tile is in use while the next arrives, a word for each row.
    tiles = registers(2 * 15 * 48) + CELLS.memory(Ram(23 * batch, weights_a_word * 48, written=True))
    softmax = Cells(lutram=6 * 4) + logic(3 * 16)  # with a table of 64 exponentials
    columns = CELLS.memory(Ram(5, 5 * 40, written=True)) + logic(5 * 16) + softmax * 5
    check(replace(TRAINS, batch=batch), 9, beats=beats, tiles=tiles, columns=columns)


def steps(array, stream_gb_s=12.8, dram_gb_s=12.8):
    dram = KC705.dram.model_copy(update={"bandwidth_gb_s": dram_gb_s})
    ports = Ports(KC705.model_copy(update={"stream_gb_s": stream_gb_s, "dram": dram}), 200)
    return costs.Steps(array, ports, latency=9)


def clocks(program, **depths):
    state = engine.State.empty(program, {"rows": 2, "results": 16} | depths)
    engine.run(program, state)
    return state.clocks


def counts(program, *names):
    return tuple(activity(program)[name] for name in names)


def test_the_cycles_of_a_batch_of_training():
    # 4 rows go forward through 23 tiles and back through 8. Gradients take the 4 rows and 2 beats more a tile. The
    # softmax takes 3 beats for each row's 2 words of scores. Each of the five passes ends with a drain.
    batch, beats, softmax = steps(TRAINS).descent(4), 4 * 23 + 4 * 8 + 6 * 23, 3 * 4 * 2
    done = 4 * 5 + beats + softmax + 5 * 9
    assert clocks(batch)["array"] == done
    assert clocks(block(batch, repeat=3))["input"] == done + 4 * 5
    # At a byte a cycle, each word of a row takes 3.
    assert clocks(steps(TRAINS, stream_gb_s=0.2).descent(4))["array"] == done + 2 * 4 * 5
    # The weights leave in 3 cycles.
    assert clocks(block(batch, steps(TRAINS).trained(3 * 512)))["output"] == done + 3
    assert counts(batch, "features", "beats", "columns") == (4 * 5, beats, 4 * (3 + 2 + 2) + softmax)


def test_errors_go_back_through_every_layer_but_the_first():
    deep = replace(TRAINS, layers=(LAYERS[0], replace(LAYERS[1], outputs=11), LAYERS[1]))
    assert counts(steps(deep).descent(4), "beats") == ((4 + 6) * (15 + 12 + 8) + 4 * (12 + 8),)


def test_streamed_weights_arrive_at_the_drams_pace():
    # A tile is two bursts of 4 cycles, and its word comes 30 later. A row takes 77 tiles, with room for all here.
    streaming = steps(replace(TRAINS, streamed=True, batch=1), dram_gb_s=3.2)
    assert clocks(streaming.descent(1), words=77)["dram"] == 77 * 8
    # With room for one, each read starts a cycle after the word before it came. The last ends before its wait.
    assert clocks(streaming.descent(1), words=1)["dram"] == 76 * (8 + 30 + 1) + 8
    assert costs.reads_in_flight(streaming.array, streaming.ports) == 30 // 8 + 3


def test_streamed_training_reads_each_tile_in_every_pass_and_writes_it_once():
    # A tile is 4 words, even for a last batch of one row.
    for rows in (4, 1):
        batch = steps(replace(TRAINS, streamed=True)).descent(rows)
        assert counts(batch, "words", "tiles") == (4 * (23 + 8 + 2 * 23),) * 2
        assert counts(batch, "beats") == (rows * (23 + 8) + (rows + 2) * 23,)
