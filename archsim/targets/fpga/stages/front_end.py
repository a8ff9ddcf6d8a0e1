"""The models of the feature extraction stages. Times are in cycles after the stage's active cycle."""

from archsim.arith import index_bits
from archsim.learning.frontend.window_stats import GAIN_BITS, RANGE_BITS, log_fraction_bits
from archsim.targets.circuit.structure.front_end import Measure, Rescale
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.stages import rows
from archsim.targets.fpga.stages.model import MODELS, Delays, StageModel, load_decoder


@MODELS.of(Measure)
def measure(stage: Measure, cells: Mapper) -> StageModel:
    """Model the statistics. A change takes three cycles (subtract, magnitude, sum), and the others wait for it."""
    front, bits, rings = stage.front, stage.input_bits, stage.memories.values()
    read_at = max([1, *map(cells.read_cycles, rings)])
    ready = read_at + 2
    each = {
        "mean": cells.accumulator(front.sum_bits),
        "min": cells.comparator(bits, chooses=True) + registers(bits) + Cells(lut=1),
        "change": cells.subtractor(bits + 1)
        + cells.subtractor(bits)
        + Cells(lut=bits - 1)
        + cells.accumulator(front.sum_bits),
    }
    beat = sum((each["min" if one.kind == "max" else one.kind] for one in front.statistics), Cells())
    waiting = {statistic.channel for statistic in front.statistics if statistic.kind != "change"}
    beat += registers(bits * (stage.lanes * read_at + 2 * len(waiting)))
    for ring in rings:
        beat += (
            cells.memory(ring) + cells.counter(ring.depth) + registers(ring.width * (read_at - cells.read_cycles(ring)))
        )
        beat += cells.gate(index_bits(stage.beats)) + registers(read_at + 1)
    beat += (cells.gate(index_bits(stage.beats)) + registers(ready)) * len(stage.late_starts)
    beat += cells.counter(stage.beats) + Cells(lut=2) + registers(3 * ready + (ready + 1) * stage.tag_bits)
    return StageModel({stage.name: beat}, latency=ready + 1)


@MODELS.of(Rescale)
def rescale(stage: Rescale, cells: Mapper) -> StageModel:
    front, ranges, delays = stage.front, stage.memories["ranges"], Delays(cells)
    bits, logarithm_cycles = front.value_bits, 2 * stage.has_logarithms
    read_at = max(1, cells.read_cycles(ranges))
    done_at = read_at + logarithm_cycles + 1 + cells.dsp_cycles + 1

    lane = registers(bits * (read_at - 1)) + cells.subtractor(bits + 1) + registers(GAIN_BITS)
    lane += cells.multiplier(GAIN_BITS + 1, bits + 1) + logic(front.feature_bits)
    lane += cells.gate(bits + GAIN_BITS - RANGE_BITS)
    if stage.has_logarithms:
        # The logarithm finds the top set bit and shifts the bits below it into place. A multiplexer then selects either
        # the logarithm or the original value.
        lane += Cells(lut=bits) + registers(index_bits(bits) + bits + 1) + logic(bits)
        lane += cells.gate(bits) * log_fraction_bits(bits) + registers(logarithm_cycles * (bits + GAIN_BITS))
    beat = lane * stage.lanes + cells.holder(stage.windows, stage.lanes * bits, wraps=False) + registers(stage.tag_bits)
    beat += rows.walk(stage, cells) + load_decoder(stage, cells) + delays.read(ranges, "window", read_at)
    rows.sending(stage, delays, done_at)
    return StageModel({stage.name: beat + delays.cells}, latency=done_at + 1)
