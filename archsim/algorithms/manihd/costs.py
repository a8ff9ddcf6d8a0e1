"""The cycle and resource model of ManiHD's projection.

Times are counted from the active cycle (beat) in which a stage takes its input.
"""

from archsim.algorithms.manihd.stages import LIMB_BITS, Project
from archsim.plugin.costs import (
    MODELS,
    Cells,
    Delays,
    Mapper,
    StageModel,
    accumulating,
    beat_counter,
    held_row,
    load_decoder,
    logic,
    registers,
    sending,
    walk,
)
from archsim.plugin.values import index_bits


@MODELS.of(Project)
def project(stage: Project, cells: Mapper) -> StageModel:
    layer, delays = stage.layer, Delays(cells)
    spreading = 1 + cells.registered if stage.in_luts else 0
    read_at = max(1 + spreading, *map(cells.read_cycles, stage.memories.values()))
    lane, per_window, accumulated_after, summed_after = (_in_luts if stage.in_luts else _in_dsps)(stage, cells)
    cleared_at = read_at + summed_after + (not stage.wraps)
    per_window += cells.as_adder(Cells(lut=layer.sum_bits, ff=layer.output_bits))
    per_window += cells.merged_bias(stage.memories["bias"], layer.sum_bits, layer.sum_bits - layer.shift)
    if not stage.wraps:
        per_window += registers(layer.sum_bits - layer.shift) + Cells(lut=layer.output_bits + 2)

    beat = lane * stage.window + walk(stage, cells) + load_decoder(stage, cells)
    beat += _merged(stage, cells)
    if stage.in_luts:
        multiples = _multiples(stage) * stage.lanes
        beat += registers(stage.group_bits * (read_at - 1 - spreading)) + multiples
        beat += cells.broadcast(multiples.ff, cells.registered, stage.window)
    else:
        beat += cells.broadcast(stage.group_bits, read_at - 1, stage.window)
    if stage.streamed:
        beat += registers(stage.matrix.width * read_at + stage.group_bits + stage.tag_bits)
    else:
        address, counter = beat_counter(stage, cells)
        beat += held_row(stage, cells) + delays.read(stage.matrix, address, read_at) + counter
    biases = delays.read(stage.memories["bias"], "window", read_at + summed_after)
    delays.use("last window", bool(layer.outputs % stage.window), cleared_at)
    accumulating(stage, delays, read_at + accumulated_after, stage.window)
    sending(stage, delays, cleared_at + 1)
    parts = {stage.name: beat + delays.cells + biases, stage.sends: per_window * stage.window}
    return StageModel(parts, latency=cleared_at + 2)


def _merged(stage: Project, cells: Mapper) -> Cells:
    """Return the cells that synthesis shares among a window's outputs."""
    layer, matrix, lanes = stage.layer, stage.matrix, stage.lanes
    if not stage.in_luts:
        each = cells.mac(layer.input_bits + 1, layer.weight_bits + 1, min(stage.lane_sum_bits, layer.sum_bits))
        return cells.merged_products(matrix, layer.weight_bits, layer.input_bits + 1, lanes, stage.window, each, True)
    choices, bits = 2 ** (layer.weight_bits - 1), min(stage.multiple_bits, layer.sum_bits)
    merged = cells.merged(matrix, layer.weight_bits - 1, stage.window, cells.select(choices, bits), lanes)
    merged += cells.merged(matrix, 1, stage.window * lanes, registers(cells.select_cycles(choices)))
    terms = lanes, min(bits + 1, layer.sum_bits), layer.sum_bits
    return merged + cells.merged_trees(matrix, layer.weight_bits, stage.window, *terms, signs=True, zeroes=False)


def _multiples(stage: Project) -> Cells:
    """Return the cells that compute one feature's odd multiples, which all dimensions share."""
    bits, count = stage.layer.input_bits, 2 ** (stage.layer.weight_bits - 1)
    widths = [((2**bits - 1) * factor).bit_length() for factor in range(1, 2 * count, 2)]
    return Cells(lut=(count - 1) * (bits + 1) * (1.3 if count > 4 else 1), ff=sum(widths) - (count - 1))


def _in_luts(stage: Project, cells: Mapper) -> tuple[Cells, Cells, int, int]:
    """Return one output's cells that work in every active cycle, its cells that work once per window, and two delays.

    The delays are the cycles from the matrix's word until the terms are accumulated, and until the sum is ready.
    """
    layer, choices = stage.layer, 2 ** (stage.layer.weight_bits - 1)
    picking, bits = cells.select_cycles(choices), min(stage.multiple_bits, layer.sum_bits)
    pick = cells.select(choices, bits) + cells.skew(choices) + registers(picking)
    lane = pick * stage.lanes + cells.tree(stage.lanes, min(bits + 1, layer.sum_bits), layer.sum_bits, signs=True)
    if stage.groups == 1:
        lane += cells.merged_accumulator(layer.sum_bits, signs=True)
    summed_after = picking + index_bits(stage.lanes)
    return lane + cells.accumulator(layer.sum_bits, signs=True), Cells(), summed_after, summed_after + 1


def _in_dsps(stage: Project, cells: Mapper) -> tuple[Cells, Cells, int, int]:
    layer = stage.layer
    limits = [stage.limb_sum_bits(limb) for limb in range(stage.limbs)]
    low = (layer.weight_bits if stage.limbs == 1 else LIMB_BITS) + 1
    widths = [low] if stage.limbs == 1 else [low, layer.weight_bits + 1 - LIMB_BITS]
    macs = (
        cells.mac(layer.input_bits + 1, bits, min(stage.lane_sum_bits, limit))
        for bits, limit in zip(widths, limits, strict=True)
    )
    products = sum(macs, Cells()) * stage.lanes
    trees = sum((cells.tree(stage.lanes, min(stage.lane_sum_bits, limit), limit) for limit in limits), Cells())
    if stage.limbs > 1:
        trees += logic(stage.limb_sum_bits(1)) + registers(LIMB_BITS)
    return products, trees, cells.dsp_cycles - 1, cells.dsp_cycles + index_bits(stage.lanes) + stage.limbs - 1
