"""The cycle and resource models of level encoding and of the folded table.

Times are counted from the active cycle (beat) in which a stage takes its input.
"""

from archsim.algorithms.levels.stages import Encode, Fold
from archsim.plugin.costs import (
    MODELS,
    Cells,
    Delays,
    Mapper,
    StageModel,
    accumulating,
    answering,
    beat_counter,
    held_row,
    load_decoder,
    logic,
    registers,
    sending,
    walk,
)
from archsim.plugin.values import HostStep, index_bits


@MODELS.of(Encode)
def encode(stage: Encode, cells: Mapper) -> StageModel:
    lookup, memories, delays = stage.lookup, stage.memories, Delays(cells)
    read_at = max(1, *(cells.read_cycles(ram) + (name == "table") for name, ram in memories.items()))
    signed_at = read_at + (cells.select_cycles(lookup.levels) if stage.source == "direct" else 0)
    terms = len(stage.tallies) if stage.source == "direct" else lookup.lanes
    summed_at = signed_at + 1 + index_bits(terms)
    counted_at = summed_at + (stage.groups > 1)

    lane, term_bits = _terms(stage, cells)
    limit = stage.query_bits - 1
    lane += cells.tree(terms, min(term_bits, limit), limit)
    count_bits = min(term_bits + index_bits(terms) + index_bits(stage.groups), limit)
    if stage.groups > 1:
        lane += cells.accumulator(count_bits)
        accumulating(stage, delays, summed_at, lookup.window)
    lane += cells.as_adder(Cells(lut=count_bits, ff=stage.query_bits))
    lane += cells.merged_bias(memories["bias"], count_bits, count_bits)

    beat = lane * lookup.window + walk(stage, cells) + _sources(stage, cells, delays, read_at)
    beat += load_decoder(stage, cells)
    if lookup.bound:
        address, counter = beat_counter(stage, cells)
        beat += delays.read(memories["positions"], address, signed_at) + counter
    biases = delays.read(memories["bias"], "window", counted_at)
    delays.use("last window", bool(lookup.dim % lookup.window), counted_at)
    sending(stage, delays, counted_at + 1)
    return StageModel({stage.name: beat + delays.cells + biases}, latency=counted_at + 2)


def _terms(stage: Encode, cells: Mapper) -> tuple[Cells, int]:
    """Return the cells that count one dimension's +1 terms, and the bit width of a count."""
    lookup = stage.lookup
    if stage.source != "direct":
        return cells.truth_table(2, lookup.lanes * lookup.element_bits), lookup.element_bits
    counts = cells.truth_table(stage.tallies[0] + lookup.bound, sum(size.bit_length() for size in stage.tallies))
    return cells.select(lookup.levels, lookup.lanes * lookup.chunk) + counts, stage.tallies[0].bit_length()


def _sources(stage: Encode, cells: Mapper, delays: Delays, read_at: int) -> Cells:
    """Return the cells that supply the terms: the DRAM's word, the table or the level vectors."""
    lookup, memories = stage.lookup, stage.memories
    if stage.streamed:
        return registers(lookup.table(1).width * read_at + stage.tag_bits)
    if stage.source == "bram":
        asked_at = read_at - cells.read_cycles(memories["table"])
        delays.use("window", index_bits(stage.windows), asked_at)
        delays.use("fire", cells.in_block_ram(memories["table"]), asked_at)
        row = held_row(stage, cells)
        return row + cells.memory(memories["table"]) + registers(stage.group_bits * (asked_at - 1))
    levels = memories["levels"]
    row = held_row(stage, cells) + cells.broadcast(stage.group_bits, read_at - 1, lookup.window)
    copies = cells.copies(stage.group_bits, lookup.window) if read_at > 1 else 1
    row += cells.skew(lookup.levels) * (lookup.lanes * lookup.chunk * copies)
    row += _merged_picks(stage, cells)
    if lookup.bound or stage.groups == 1:
        return row + delays.read(levels, "window", read_at)
    return row + delays.read(levels, "rotation", read_at) + logic(levels.address_bits) + Cells(lut=2)


def _merged_picks(stage: Encode, cells: Mapper) -> Cells:
    """Return the multiplexers that synthesis shares among a window's dimensions.

    A dimension changes its sign at one level at most. Its sign and that level therefore determine all of its inputs,
    and most of the first multiplexers, which each see only a few levels, depend on the sign alone.
    """
    lookup, levels, ways = stage.lookup, stage.memories["levels"], 1 << cells.fabric.select_bits
    firsts, features = lookup.levels // ways * (lookup.levels > ways), lookup.lanes * lookup.chunk
    first = cells.merged(levels, 1, lookup.window, cells.select(ways, 1), features * firsts)
    later = cells.select(firsts or lookup.levels, 1)
    return first + cells.merged(levels, 1 + lookup.level_bits, lookup.window, later, features)


@MODELS.of(Fold)
def fold(stage: Fold, cells: Mapper) -> StageModel:
    delays, read_at = Delays(cells), 1 + cells.read_cycles(stage.table)
    summed_at = read_at + index_bits(stage.lanes)
    best, best_after = answering(cells, stage.classes, stage.score_bits, stage.doubts)
    done_at = summed_at + 2 + cells.registered + best_after
    score = cells.tree(stage.lanes, stage.entry_bits, stage.score_bits)
    score += cells.accumulator(stage.score_bits) + cells.as_adder(logic(stage.score_bits))
    score += cells.merged_bias(stage.memories["bias"], stage.score_bits, stage.score_bits)
    if stage.groups == 1:
        score += cells.merged_accumulator(stage.score_bits)
    score += registers(cells.registered * stage.score_bits)
    beat = score * stage.classes + cells.pool(stage.table, stage.lanes) + cells.memory(stage.memories["bias"])
    beat += held_row(stage, cells) + walk(stage, cells) + load_decoder(stage, cells)
    beat += registers(index_bits(stage.groups))
    accumulating(stage, delays, summed_at, stage.classes)
    sending(stage, delays, done_at)
    return StageModel(
        {stage.name: beat + delays.cells, stage.sends: best},
        latency=done_at + 1,
        host_steps=(HostStep("fold", stage.host_flops),),
        note="a folded table cannot be retrained on the device; the host must fold the model after each change",
    )
