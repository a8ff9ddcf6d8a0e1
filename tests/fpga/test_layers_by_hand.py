"""The layers of `mlp` and `linear`, against the flip-flops, DSPs and latencies of their RTL."""

import pytest

from archsim.algorithms.dense.stages import FlowingLayer, HeldLayer, Product
from archsim.schema.trace import Layer
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.stages import model_of
from tests.fpga.circuits_by_hand import (
    ICE40,
    REGISTERED,
    XILINX,
    built,
    circuit_of,
    modelled,
    simulated_latency,
)


def product(inputs, outputs, lanes, window, weight_bits=4, hidden=False, in_luts=False):
    """Inputs have 4 bits and sums 14. A hidden layer drops 3 bits of its sums, and clips them to 5."""
    layer = Layer(inputs, outputs, 4, weight_bits, 14, *((3, 5) if hidden else (0, 14)))
    return Product(layer, 1, hidden, lanes, window, in_luts)


def check_resources(stage, fabric):
    cells, counts = modelled(stage, fabric), built(circuit_of(stage), fabric)
    assert (cells.ff, cells.dsp) == (counts["ff"], counts["dsp"])


@pytest.mark.parametrize(
    ("work", "fabric"),
    [
        pytest.param(product(6, 2, 2, 2, hidden=True), XILINX, id="sums in DSPs"),
        pytest.param(product(3, 1, 3, 1), XILINX, id="one group"),
        pytest.param(product(4, 1, 2, 1, weight_bits=3, in_luts=True), XILINX, id="in LUTs"),
        pytest.param(product(4, 1, 4, 1, weight_bits=5, hidden=True, in_luts=True), XILINX, id="one group in LUTs"),
        pytest.param(product(4, 1, 2, 1), ICE40, id="sums beside DSPs"),
    ],
)
def test_a_layer_that_takes_its_inputs_as_they_come(work, fabric):
    stage = FlowingLayer(work.layer.inputs, work.lanes, 4, 0, "features", work)
    check_resources(stage, fabric)
    assert model_of(stage, mapper(fabric)).latency == simulated_latency(stage, fabric)


@pytest.mark.parametrize(
    ("work", "streamed", "fabric"),
    [
        pytest.param(product(6, 10, 2, 5, hidden=True), False, REGISTERED, id="copied flags"),
        pytest.param(product(2, 70, 2, 1), False, XILINX, id="one group, and biases in block RAM"),
        pytest.param(product(4, 4, 2, 2, weight_bits=3, in_luts=True), True, XILINX, id="streamed"),
    ],
)
def test_a_layer_that_holds_its_row(work, streamed, fabric):
    check_resources(HeldLayer(0, work.layer.inputs * 4, work.lanes * 4, work.windows, streamed, work), fabric)
