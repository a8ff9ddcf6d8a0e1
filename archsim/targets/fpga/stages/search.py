"""The models of the search and update stages. Times are in cycles after the stage's active cycle."""

from typing import NamedTuple

from archsim.arith import ceil_div, index_bits
from archsim.targets.circuit.structure.search import QUERY_SLOTS, Search, Update
from archsim.targets.fpga.cells import MUX_INPUTS, Cells, logic, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.stages.answer import answering
from archsim.targets.fpga.stages.model import MODELS, Delays, StageModel, load_decoder


class _Scoring(NamedTuple):
    """The cells of the scoring logic, and its times in cycles after the model's word arrives."""

    every_beat: Cells
    every_query: Cells
    keys_after: int
    summed_after: int
    scored_after: int


@MODELS.of(Search)
def search(stage: Search, cells: Mapper) -> StageModel:
    path, memories, delays = stage.path, stage.memories, Delays(cells)
    read_at = max(1, *map(cells.read_cycles, memories.values()))
    scoring = (_in_dsps if stage.accumulators == "dsp" else _in_luts)(stage, cells)
    best, best_after = answering(cells, path.classes, path.score_bits, stage.doubts)
    done_at = read_at + scoring.scored_after + cells.registered + stage.retrains + best_after

    slice_bits = stage.window * path.query_bits
    beat = cells.holder(stage.slices, slice_bits, wraps=False) + registers(slice_bits * (read_at - 1))
    beat += cells.counter(stage.slices) + cells.counter(stage.beats) + Cells(lut=5) + load_decoder(stage, cells)
    beat += scoring.every_beat + delays.read(memories["model"], "beat", read_at) + registers(stage.padding_flags)
    if path.compressed:
        beat += delays.read(memories["keys"], "beat", read_at + scoring.keys_after)
    delays.sum_ports(read_at + scoring.summed_after, path.classes, stage.beats > 1)
    beat += registers(cells.registered * path.classes * path.score_bits)
    delays.use("ends" if stage.beats > 1 else "fire", 1, done_at)
    delays.use("tag", stage.tag_bits, done_at)

    query = scoring.every_query + best
    if stage.retrains:
        query += (cells.as_adder(logic(path.score_bits)) + logic(1)) * path.classes + cells.memory(memories["margin"])
        beat += logic(1) + cells.counter(QUERY_SLOTS) + registers(index_bits(QUERY_SLOTS))
        delays.use("beat", index_bits(stage.beats), 1)
    sent = "verdicts" if stage.retrains else "results"
    return StageModel({stage.name: beat + delays.cells, sent: query}, latency=done_at + 1)


def _products(stage: Search, cells: Mapper) -> Cells:
    path = stage.path
    each, sizes = cells.multiplier(path.query_bits, path.model_bits + 1), (stage.window, path.vectors)
    merged = cells.merged_products(stage.memories["model"], path.model_bits, path.query_bits, *sizes, each, odd=True)
    return each * (stage.window * path.vectors) + merged


def _in_luts(stage: Search, cells: Mapper) -> _Scoring:
    """Model scoring in LUTs, with an adder tree and an accumulator for each class."""
    path, terms, limit = stage.path, stage.window, stage.path.score_bits
    shared, signs, terms_after, keys_after = Cells(), True, 0, 0
    model, trees = stage.memories["model"], (path.classes, terms)
    if stage.shares_products:
        shared, signs = _products(stage, cells), path.compressed
        terms_after = keys_after = cells.dsp_cycles
        each = cells.tree(terms, path.product_bits, limit, signs)
        shared += cells.merged_trees(model, path.model_bits, *trees, path.product_bits, limit, signs, zeroes=False)
    elif path.query_bits > 1:
        # One-bit weights are only signs, which are combined with the keys.
        shared, terms_after = registers(terms * path.query_bits), 1
        each = cells.tree(terms, path.query_bits, limit, signs) + Cells(lut=terms * path.compressed, ff=terms)
        shared += cells.merged_trees(model, 1, *trees, path.query_bits, limit, signs, zeroes=False)
        shared += cells.merged(model, 1, terms * path.classes, registers(1))
    elif path.model_bits > 1:
        each = cells.tree(terms, path.model_bits + 1, limit, signs)
        shared = cells.merged_trees(model, path.model_bits, *trees, path.model_bits + 1, limit, signs, zeroes=False)
        shared += cells.merged_weights(model, path.model_bits, *trees)
    else:
        # Each LUT takes as many pairs of bits as it has inputs for, and gives one bit of the count of pairs that agree.
        pairs = cells.fabric.lut_inputs // 2
        counts = cells.truth_table(2 * pairs, terms // pairs * pairs.bit_length() + (terms % pairs).bit_length())
        terms, signs, terms_after = ceil_div(terms, pairs), False, 1
        each = counts + cells.tree(terms, pairs.bit_length(), limit - 1)
    summed_after = terms_after + index_bits(terms)
    if stage.beats == 1:
        each += cells.merged_accumulator(limit, signs)
    beat = shared + (each + cells.accumulator(limit, signs)) * path.classes
    return _Scoring(beat, Cells(), keys_after, summed_after, summed_after + 1)


def _in_dsps(stage: Search, cells: Mapper) -> _Scoring:
    """Model the paper's mapping, with an accumulating DSP per class and lane. The lanes are added once per query."""
    path, units = stage.path, stage.window * stage.path.classes
    if stage.shares_products:
        each, terms = cells.mac(path.product_bits, 2, stage.lane_sum_bits), stage.window * path.vectors
        beat = _products(stage, cells) + each * units
        beat += cells.merged_products(stage.memories["keys"], 1, path.product_bits, terms, path.per_vector, each, True)
        keys_after = operands_after = cells.dsp_cycles
    else:
        bits = path.model_bits, max(2, path.query_bits)
        each = cells.mac(bits[1], path.model_bits + 1, stage.lane_sum_bits)
        beat = each * units
        beat += cells.merged_products(stage.memories["model"], *bits, stage.window, path.classes, each, odd=True)
        keys_after, operands_after = 0, int(path.compressed)
        if path.compressed:
            beat += cells.truth_table(2, path.model_bits * units) + registers(stage.window * path.query_bits)
    lanes = cells.tree(stage.window, stage.lane_sum_bits, path.score_bits) * path.classes
    totals_after = operands_after + cells.dsp_cycles
    return _Scoring(beat, lanes, keys_after, totals_after - 1, totals_after + index_bits(stage.window))


@MODELS.of(Update)
def update(stage: Update, cells: Mapper) -> StageModel:
    """Model the update, which shifts the query by the step, applies each vector's sign, adds and saturates."""
    search, path, memories, delays = stage.search, stage.search.path, stage.memories, Delays(cells)
    picking, query_at = cells.select_cycles(path.per_vector), cells.read_cycles(memories["queries"])
    keys_at = max(1, cells.read_cycles(memories["keys"])) + picking if path.compressed else 0
    stepped_at = max(query_at + 2, keys_at + 1, cells.read_cycles(memories["master"]) - 1)
    written_at = stepped_at + 3

    query_bits = max(2, path.query_bits)
    step_bits = query_bits + 2**path.step_bits - 1
    change_bits = step_bits + path.compressed
    sum_bits = max(path.master_bits, change_bits) + 1
    element = cells.truth_table(MUX_INPUTS, 2 + path.compressed + change_bits)
    element += cells.as_adder(Cells(lut=sum_bits - 2, ff=sum_bits + 1))
    element += cells.truth_table(MUX_INPUTS, path.master_bits) + cells.gate(sum_bits - path.master_bits + 1)
    # A bit that is either one input or 0 needs no LUT, because the flip-flop's reset supplies the 0.
    shifter = Cells(lut=query_bits + step_bits - 3, ff=query_bits + 3 + step_bits)
    lane = shifter + cells.select(path.per_vector, 2) + element * path.vectors

    work = lane * search.window + delays.read(memories["master"], "beat", stepped_at + 1)
    work += registers(memories["queries"].width * (stepped_at - 2 - query_at))
    work += (logic(path.vectors) + registers(path.vectors * (stepped_at - 2))) * 2
    work += registers(path.step_bits * (stepped_at - 2) + path.step_bits - 2)
    if path.compressed:
        asked_at, place_bits = stepped_at - 1 - picking, index_bits(path.per_vector)
        work += delays.read(memories["keys"], "beat", asked_at)
        work += (Cells(lut=place_bits, ff=place_bits * asked_at) + cells.skew(path.per_vector)) * 2
    delays.use("beat", index_bits(search.beats), written_at)
    delays.use("fire", 4 if search.beats > 1 else 2, written_at)
    control = cells.counter(search.beats) + cells.counter(QUERY_SLOTS) + delays.cells + load_decoder(stage, cells)
    control += Cells(lut=search.class_bits + 8)
    parts = {stage.name: control, "updating": work, search.name: cells.memory(memories["queries"])}
    return StageModel(parts, latency=1, write_latency=written_at + 1)
