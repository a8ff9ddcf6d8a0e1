"""The models of stages that gather a row or step through one. Times are in cycles after the active cycle."""

from archsim.arith import index_bits
from archsim.targets.circuit.structure.rows import Fetch, Gather, Quantize, Walk
from archsim.targets.fpga.cells import Cells, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.stages.model import MODELS, Delays, StageModel


@MODELS.of(Gather)
def gather(stage: Gather, cells: Mapper) -> StageModel:
    """Model a stage that gathers a row.

    A quantizer also registers its features and their comparisons with the level edges. If the edges take more than one
    cycle to read, the features are delayed.
    """
    row_bits = stage.beats * stage.lanes * stage.value_bits
    beat = Cells(lut=2, ff=row_bits, shifting=row_bits) + cells.counter(stage.beats)
    # One copy of the row's enable is also the last register of the enable's delay, so it is counted only once.
    beat += cells.enables(row_bits) + registers(-cells.registered)
    ready = cells.registered
    if isinstance(stage, Quantize):
        ram = stage.memories["edges"]
        edges, read_at = stage.levels - 1, max(1, cells.read_cycles(ram))
        ready = read_at + 1
        comparing = cells.gate if cells.is_wired(ram) else cells.comparator
        lane = registers(stage.input_bits * read_at + edges) + comparing(stage.input_bits) * edges
        lane = sum((cells.gate(edges >> bit) for bit in range(stage.value_bits)), lane)
        beat += lane * stage.lanes + cells.memory(ram)
    elif cells.registered:
        beat += registers(stage.lanes * stage.input_bits) + cells.enables(stage.lanes * stage.input_bits)
    beat += registers(ready * (1 + (stage.beats > 1)) + (ready + 1) * stage.tag_bits)
    return StageModel({stage.name: beat}, latency=ready + 1)


def held_row(stage: Walk, cells: Mapper) -> Cells:
    """Return the cells of the register that holds a row, so that the previous stage can start the next row."""
    row = cells.holder(stage.groups, stage.group_bits, wraps=True)
    return row + Cells(ff=stage.tag_bits, shifting=round(row.lut) + row.ff)


def walk(stage: Walk, cells: Mapper) -> Cells:
    """Return the cells of a `Walk`'s counters and control."""
    return cells.counter(stage.groups) + cells.counter(stage.windows) + Cells(lut=4)


def beat_counter(stage: Walk, cells: Mapper) -> tuple[str, Cells]:
    """Return the name of the signal that gives the position in the row, and the cells it needs beyond `walk`."""
    if stage.groups == 1 or stage.windows == 1:
        return "window" if stage.groups == 1 else "group", Cells()
    return "beat", cells.counter(stage.groups * stage.windows)


def sending(stage: Walk, delays: Delays, at: int) -> None:
    """Add the delays that send a window, which is complete `at` cycles after its last active cycle."""
    delays.use("fire" if stage.groups == 1 else "ends window", 1, at)
    delays.use("tag", stage.tag_bits, at - 1)


def accumulating(stage: Walk, delays: Delays, at: int, lanes: int = 1) -> None:
    """Add the delays of the accumulators' flags, for terms that arrive `at` cycles after the active cycle."""
    delays.sum_ports(at, lanes, stage.groups > 1)


@MODELS.of(Fetch)
def fetch(stage: Fetch, cells: Mapper) -> StageModel:
    reader = stage.reader
    beat = held_row(reader, cells) + walk(reader, cells) + registers(1)
    if reader.addressed_by_group:
        beat += registers(index_bits(reader.windows))
    else:
        beat += beat_counter(reader, cells)[1] + registers(index_bits(reader.groups * reader.windows))
    return StageModel({stage.name: beat}, latency=2)
