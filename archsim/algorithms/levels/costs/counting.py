"""The cycle and resource models of training with counters.

Times are counted from the active cycle (beat) in which a stage takes its input.
"""

from archsim.algorithms.levels.stages import Count, Weigh
from archsim.plugin.costs import MODELS, Cells, Mapper, StageModel, held_row, load_decoder, logic, registers
from archsim.plugin.pipelines import Input, Quantize
from archsim.plugin.values import index_bits


def _listed_at(stage: Count, cells: Mapper) -> int:
    """Return the cycle in which the weighing stage knows which counter it visits."""
    return cells.read_cycles(stage.touched) if stage.sparse else 0


@MODELS.of(Count)
def count(stage: Count, cells: Mapper) -> StageModel:
    """Return the model of counting: the row's pattern addresses a counter, which is read, incremented and written."""
    counters, reading, listed_at = stage.counters, cells.read_cycles(stage.counters), _listed_at(stage, cells)
    latency = write_latency = reading + 4
    lane = cells.memory(counters) + logic(counters.address_bits + stage.count_bits + 1)
    lane += registers((counters.address_bits + 2) * (reading + 1) + listed_at)
    if cells.in_block_ram(counters):
        lane += logic(1) + registers(listed_at)
    beat = held_row(stage, cells) + cells.counter(stage.groups) + Cells(lut=5)
    # These cells clear the counters after a reset.
    beat += cells.counter(1 << counters.address_bits) + registers(3)
    lane += Cells(lut=(cells.gate(5).lut - 1) * counters.address_bits)
    if stage.sparse:
        length_bits = stage.touched.depth.bit_length()
        lane += cells.memory(stage.touched) + registers(length_bits + listed_at + reading + 2)
        lane += cells.gate(stage.count_bits) + cells.comparator(length_bits) + Cells(lut=stage.count_bits)
        beat += cells.best(stage.lookup.lanes, length_bits)
        latency += index_bits(stage.lookup.lanes)
    beat += lane * stage.lookup.lanes + registers(index_bits(stage.groups) + write_latency + latency - 3)
    return StageModel({stage.name: beat}, latency, write_latency)


def _mac_in_luts(stage: Weigh, cells: Mapper) -> Cells:
    """Return the cells of a multiply-add in LUTs: a copy of the count for each bit of the element, and their adders."""
    bits, places = stage.count.count_bits, stage.count.lookup.element_bits
    total = registers(bits * places) + cells.accumulator(stage.lane_sum_bits)
    for place in range(1, places):
        total += cells.tree(2, bits, bits + 1) + registers(place + bits * (place - 1))
    return total


@MODELS.of(Weigh)
def weigh(stage: Weigh, cells: Mapper) -> StageModel:
    count, lookup, table = stage.count, stage.count.lookup, stage.memories["table"]
    address_at = _listed_at(count, cells) + 1
    count_at = address_at + cells.read_cycles(count.counters)
    read_at = max(count_at, address_at + max(map(cells.read_cycles, (table, stage.positions))))
    summed_at = read_at + (lookup.element_bits + 1 if stage.in_luts else cells.dsp_cycles)
    done_at = summed_at + 1 + index_bits(lookup.lanes)
    table_at, positions_at = (read_at - cells.read_cycles(ram) for ram in (table, stage.positions))

    in_dsps = cells.mac(count.count_bits + 1, lookup.element_bits + 1, stage.lane_sum_bits)
    unit = cells.truth_table(2, lookup.element_bits) + (_mac_in_luts(stage, cells) if stage.in_luts else in_dsps)
    lane = unit * lookup.window + cells.memory(stage.positions)
    lane += registers(
        count.count_bits * (read_at + 1 - count_at) + index_bits(lookup.groups) * (positions_at - address_at)
    )
    # The counters belong to the counting stage, but reading and clearing them here takes energy too.
    lane += cells.access(count.counters)
    entries = count.touched.depth if count.sparse else count.counters.depth
    control = cells.counter(entries) + cells.counter(lookup.windows) + load_decoder(stage, cells)
    control += Cells(lut=index_bits(entries) + 6, ff=2 * summed_at + done_at + count_at + 2)
    control += registers(index_bits(lookup.windows) * max(table_at, positions_at))
    control += registers(lookup.pattern_bits * table.readers * (table_at - address_at))
    parts = {
        stage.name: lane * lookup.lanes + cells.memory(table) + control,
        "results": cells.tree(lookup.lanes, stage.lane_sum_bits, stage.sum_bits) * lookup.window,
    }
    return StageModel(
        parts, latency=done_at + 1, write_latency=count_at + 2, waits_for=(count.name, Quantize.name, Input.name)
    )
