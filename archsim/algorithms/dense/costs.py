"""The cycle and resource models of the stages of `mlp` and `linear`.

Times are counted from the active cycle (beat) in which a stage takes its input.
"""

from archsim.algorithms.dense.stages import Decide, FlowingLayer, HeldLayer, Product
from archsim.plugin.costs import (
    MODELS,
    Cells,
    Delays,
    Mapper,
    StageModel,
    beat_counter,
    held_row,
    judging,
    load_decoder,
    logic,
    registers,
    two_best,
    walk,
)
from archsim.plugin.values import index_bits


@MODELS.of(HeldLayer)
def held_layer(stage: HeldLayer, cells: Mapper) -> StageModel:
    matrix, delays, read_at = stage.product.matrix, Delays(cells), _read_at(stage, cells)
    beat = walk(stage, cells)
    if stage.streamed:
        beat += registers(matrix.width * read_at + stage.group_bits)
    else:
        address, counter = beat_counter(stage, cells)
        beat += held_row(stage, cells) + delays.read(matrix, address, read_at) + counter
    return _layer(stage, cells, delays, beat)


@MODELS.of(FlowingLayer)
def flowing_layer(stage: FlowingLayer, cells: Mapper) -> StageModel:
    delays = Delays(cells)
    weights = delays.read(stage.product.matrix, "group", _read_at(stage, cells))
    return _layer(stage, cells, delays, _taking(stage, cells) + weights)


def _taking(stage: FlowingLayer | Decide, cells: Mapper) -> Cells:
    bits = stage.lanes * stage.input_bits
    return cells.counter(stage.beats) + Cells(lut=2) + registers(bits) + cells.enables(bits)


def _read_at(stage: HeldLayer | FlowingLayer, cells: Mapper) -> int:
    return max(1, *map(cells.read_cycles, stage.memories.values()))


def _layer(stage: HeldLayer | FlowingLayer, cells: Mapper, delays: Delays, operands: Cells) -> StageModel:
    """Return the model of a layer. `operands` are the cells that supply each active cycle's inputs and weights."""
    product, layer, read_at = stage.product, stage.product.layer, _read_at(stage, cells)
    each_beat, each_window, accumulated_after, summed_after = _summing(product, cells)
    each_window += cells.tree(2, layer.sum_bits, layer.sum_bits) + registers(-layer.shift)
    each_window += cells.merged_bias(product.bias, layer.sum_bits, layer.sum_bits - layer.shift)
    if product.hidden:
        each_window += cells.truth_table(3, layer.output_bits)
        each_window += cells.gate(layer.sum_bits - layer.shift - layer.output_bits - 1)
    done_at = read_at + summed_after + 1 + product.hidden

    beat = operands + each_beat * product.window + load_decoder(stage, cells)
    beat += cells.broadcast(product.lanes * layer.input_bits, read_at - 1, product.window)
    beat += _merged(product, cells)
    biases = delays.read(product.bias, "window", read_at + summed_after)
    if product.groups > 1:
        delays.sum_ports(read_at + accumulated_after, product.window)
    delays.use("ends window" if product.groups > 1 else "fire", 1, done_at)
    parts = {stage.name: beat + delays.cells + biases, stage.sends: each_window * product.window}
    return StageModel(parts, latency=done_at + 1)


def _summing(product: Product, cells: Mapper) -> tuple[Cells, Cells, int, int]:
    """Return one output's cells that work in every active cycle, its cells that work once per window, and two delays.

    The delays are the cycles from the weights' word until the terms are accumulated, and until the sum is ready.
    """
    layer, lanes = product.layer, product.lanes
    operands = layer.weight_bits, layer.input_bits + 1
    if product.sums_in(cells.fabric.dsp):
        macs = cells.mac(*operands, product.lane_sum_bits) * lanes
        added = cells.tree(lanes, product.lane_sum_bits, layer.sum_bits)
        return macs, added, cells.dsp_cycles - 1, cells.dsp_cycles + index_bits(lanes)
    if product.in_luts:
        beat, after = _in_luts(product, cells), 1 + index_bits(lanes) + index_bits(layer.weight_bits)
    else:
        beat = cells.multiplier(*operands) * lanes + cells.tree(lanes, product.product_bits, layer.sum_bits)
        after = cells.dsp_cycles + index_bits(lanes)
    accumulates = product.groups > 1
    return beat + cells.accumulator(layer.sum_bits) * accumulates, Cells(), after, after + accumulates


def _merged(product: Product, cells: Mapper) -> Cells:
    """Return the cells that synthesis shares among a window's outputs."""
    layer, lanes, matrix = product.layer, product.lanes, product.matrix
    if product.in_luts:
        planes = product.window * layer.weight_bits
        kept = cells.merged(matrix, 1, planes, cells.cleared(layer.input_bits), lanes)
        return kept + cells.merged_trees(matrix, 1, planes, lanes, layer.input_bits, layer.sum_bits, False, zeroes=True)
    operands, sizes = (layer.weight_bits, layer.input_bits + 1), (product.window, lanes)
    products = cells.merged_products(matrix, *operands, lanes, product.window, cells.multiplier(*operands))
    sums = product.product_bits, layer.sum_bits
    return products + cells.merged_trees(matrix, layer.weight_bits, *sizes, *sums, signs=False, zeroes=True)


def _in_luts(product: Product, cells: Mapper) -> Cells:
    """Return the cells of products in LUTs: registers and a tree per weight bit, then adders of the shifted sums."""
    layer, lanes = product.layer, product.lanes
    plane = cells.cleared(lanes * layer.input_bits) + cells.tree(lanes, layer.input_bits, layer.sum_bits)
    # The top bit's sum is subtracted.
    inverter = Cells(lut=cells.fabric.carry.operand_luts_per_bit * product.shifted_bits(0, 1))
    total = plane * layer.weight_bits + inverter
    for shift in (1 << level for level in range(index_bits(layer.weight_bits))):
        for first in range(0, layer.weight_bits, 2 * shift):
            bits = min(product.shifted_bits(first, 2 * shift), layer.sum_bits)
            if first + shift < layer.weight_bits:
                # The bits below the shift only pass through.
                total += cells.tree(2, bits - shift - 1, bits - shift) + registers(shift)
            else:
                total += registers(bits)
    return total


@MODELS.of(Decide)
def decide(stage: Decide, cells: Mapper) -> StageModel:
    bits, keeps = stage.input_bits, stage.beats > 1
    best, best_after = cells.best(stage.lanes, bits), index_bits(stage.lanes)
    if stage.doubts and stage.lanes > 1:
        best, best_after = two_best(cells, stage.lanes, bits)
    best_at = 1 + best_after
    beat = _taking(stage, cells) + best + registers(best_at + keeps)
    if keeps:
        beat += cells.comparator(bits, chooses=True) + Cells(lut=1) + registers(bits + 2 * best_at)
        if stage.lanes.bit_count() > 1:
            beat += cells.accumulator(stage.class_bits) + logic(stage.class_bits)
        else:
            beat += cells.accumulator(index_bits(stage.beats)) + registers(stage.class_bits)
    if not stage.doubts:
        return StageModel({stage.name: beat}, latency=best_at + keeps + 1)
    judge, judged_after = judging(cells, stage.features, bits)
    waits = keeps * (1 + (stage.lanes > 1))
    beat += load_decoder(stage, cells) + registers(waits + judged_after)
    if keeps:
        # These cells keep the runner-up: the largest of each cycle's loser, its second best and the runner-up so far.
        choice = cells.comparator(bits, chooses=True)
        beat += logic(bits) + (choice + logic(bits) + registers(bits)) * (stage.lanes > 1)
        beat += choice + Cells(lut=1) + registers(bits + waits * (bits + stage.class_bits + 2))
    return StageModel({stage.name: beat, stage.sends: judge}, latency=best_at + keeps + waits + judged_after + 1)
