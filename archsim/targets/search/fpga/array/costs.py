"""The multiply-add array's primitives, and its program for the engine. It has no RTL to check them against."""

from collections.abc import Iterator
from dataclasses import dataclass

from archsim.arith import ceil_div, index_bits
from archsim.schema.trace import Layer
from archsim.targets.circuit.structure.front_end import Rescale
from archsim.targets.circuit.structure.pipeline import READS_IN_FLIGHT, Dram, Input, Output
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.circuit.timing.program import CREDIT, Node, Step, block
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.schedule import claim, free
from archsim.targets.fpga.stages.model import MODELS, StageModel
from archsim.targets.search.fpga.array.stages import STATE_BITS, TRAINING_BITS, MacArray

_GRADIENT_SUM_BITS = 40
_UPDATE_BEATS = 2
_SOFTMAX_BEATS = 3
_EXPONENTIALS = 64


@MODELS.of(MacArray)
def model(array: MacArray, cells: Mapper) -> StageModel:
    last, across, down = array.layers[-1], array.feature_lanes, array.component_lanes
    a_bits, b_bits, sum_bits = TRAINING_BITS, TRAINING_BITS, _GRADIENT_SUM_BITS
    if array.multipliers == "dsp":
        # A column's DSPs add along their cascade, so each input is delayed by its place in the column.
        skew = cells.shift_register(across, a_bits) * (across - 1)
        column, depth = cells.cascaded(a_bits, b_bits, sum_bits) * across, across
    else:
        # Each partial product bit takes a LUT. The intermediate sums and the product are registered.
        multiplier, skew = Cells(lut=a_bits * b_bits, ff=2 * (a_bits + b_bits)), Cells()
        column, depth = multiplier * across + cells.tree(across, a_bits + b_bits, sum_bits), index_bits(across)
    rows = Ram(2 * array.batch * array.row_beats, across * last.input_bits, loaded=False, written=True)
    weights = Ram(array.all_tiles * array.parts, array.word_bits, written=True)
    held = registers(2 * array.lanes * STATE_BITS * (array.parts > 1))
    beat = (column + logic(sum_bits)) * down + skew + cells.memory(rows) + cells.counter(array.all_tiles) * 2
    parts = {
        "beats": beat + _activations(array, cells, a_bits, sum_bits),
        "tiles": held + (Cells() if array.streamed else cells.memory(weights)),
        "columns": _finishing(array, cells, a_bits, sum_bits),
    }
    return StageModel(parts, latency=cells.read_cycles(rows) + cells.dsp_cycles + depth + 2)


def _activations(array: MacArray, cells: Mapper, bits: int, sum_bits: int) -> Cells:
    """Return the cells that store a batch's activations, its errors and its partial sums."""
    width = max(array.feature_lanes, array.component_lanes)
    words = 2 * array.batch * sum(ceil_div(layer.outputs, width) for layer in array.layers)
    store = cells.memory(Ram(words, width * bits, loaded=False, written=True))
    store += cells.select(ceil_div(width, array.feature_lanes), array.feature_lanes * bits)
    if array.batch > 1:
        store += cells.memory(Ram(array.batch, array.component_lanes * sum_bits, loaded=False, written=True))
    return store


def _finishing(array: MacArray, cells: Mapper, bits: int, sum_bits: int) -> Cells:
    """Return the cells that a finished column of sums passes through: the bias, the ReLU and the softmax."""
    down, classes = array.component_lanes, array.layers[-1].outputs
    biases = Ram(sum(ceil_div(layer.outputs, down) for layer in array.layers), down * sum_bits, written=True)
    common = cells.memory(biases) + logic(bits * down * (len(array.layers) > 1))
    return common + (cells.lutram(_EXPONENTIALS, bits) + logic(3 * bits)) * min(down, classes)


def reads_in_flight(array: MacArray, ports: Ports) -> int:
    """Return the number of outstanding reads that hides the DRAM's latency."""
    return min(READS_IN_FLIGHT, 3 + ports.dram_latency // ports.dram_interval(array.word_bits))


@dataclass(frozen=True)
class Feed:
    """A front end that feeds the array: the program that measures a window, and the stage that scales the result."""

    measured: Node
    rescale: Rescale
    latency: int

    def fed(self, rows: int) -> tuple[Node, ...]:
        name, takes = self.rescale.name, self.rescale.takes
        row = block(self.measured, Step(name, self.rescale.windows, (takes,), free(takes)))
        return Step(name, 0, claim("rows")), block(row, repeat=rows), Step(name, 0, puts=(("rows", self.latency),))


@dataclass(frozen=True)
class Steps:
    """Builds the pieces of an array's program."""

    array: MacArray
    ports: Ports
    latency: int
    front: "Feed | None" = None

    def descent(self, rows: int) -> Node:
        """Return one batch of gradient descent: the forward pass, the backward pass, and the weight updates."""
        layers = self.array.layers
        softmax = _SOFTMAX_BEATS * rows * ceil_div(layers[-1].outputs, self.array.component_lanes)
        return block(
            *self._fed(rows),
            *(piece for layer in layers for piece in self._pass(layer, rows)),
            Step(MacArray.name, softmax, work=("columns",)),
            *(piece for layer in layers[:0:-1] for piece in self._pass(layer, rows)),
            *(piece for layer in layers for piece in self._pass(layer, rows, writes=True)),
            Step(MacArray.name, 0, puts=(("rows" + CREDIT, 0),)),
        )

    def trained(self, bits: int) -> Node:
        cycles = self.ports.stream_interval(bits)
        output = Step(Output.name, cycles, ("results",), (("results" + CREDIT, cycles),))
        return block(Step(MacArray.name, 0, ("results" + CREDIT,), (("results", 0),)), output)

    def _fed(self, rows: int) -> tuple[Node, ...]:
        """Return the steps that feed `rows` to the array. They fill one half of a buffer while it reads the other."""
        if self.front:
            return *self.front.fed(rows), Step(MacArray.name, 0, ("rows",))
        beats = rows * self.array.row_beats
        interval = self.ports.input_interval(self.array.feature_lanes * self.array.layers[0].input_bits)
        return (
            Step(Input.name, beats, ("rows" + CREDIT,), work=("features",)),
            Step(Input.name, 0, puts=(("rows", 0),), lead=beats * (interval - 1)),
            Step(MacArray.name, 0, ("rows",)),
        )

    def _pass(self, layer: Layer, rows: int, *, writes: bool = False) -> Iterator[Node]:
        """Yield the steps for all of a layer's tiles, and then wait for the array to drain."""
        array, name, tiles = self.array, MacArray.name, self.array.tiles(layer)
        beats = tiles * (rows + _UPDATE_BEATS * writes)
        words = tiles * array.parts * (1 + writes)
        # A step counts its activities in each of its cycles, so cycles with extra activities need separate steps.
        fetching = min(beats, words)
        finishing = 0 if writes else min(fetching, rows * ceil_div(layer.outputs, array.component_lanes))
        for count, work in ((fetching - finishing, ("beats", "tiles")), (finishing, ("beats", "tiles", "columns"))):
            yield self._fetched(count, work)
        if array.streamed:
            yield self._fetched(words - fetching, ("tiles",))
        yield Step(name, beats - fetching, work=("beats",))
        yield block(Step(name, 0, puts=(("drained", self.latency),)), Step(name, 0, ("drained",)))

    def _fetched(self, count: int, work: tuple[str, ...]) -> Node:
        if not self.array.streamed or not count:
            return Step(MacArray.name, count, work=work)
        interval = self.ports.dram_interval(self.array.word_bits)
        read = Step(Dram.name, interval, ("words" + CREDIT,), (("words", interval + self.ports.dram_latency),))
        return block(read, Step(MacArray.name, 1, ("words",), (("words" + CREDIT, 1),), work=work), repeat=count)
