"""The circuit of ManiHD's projection."""

import numpy as np
from amaranth.hdl import Cat, Const, Mux, signed

from archsim.algorithms.manihd.stages import LIMB_BITS, Project, multiple_bits
from archsim.plugin.rtl import (
    CIRCUITS,
    LAYOUTS,
    Bits,
    Circuit,
    Contents,
    Memories,
    Timed,
    Walker,
    Words,
    accumulate,
    broadcast,
    cut,
    fit,
    mac,
    pack,
    select,
    signed_tree,
    skew,
    split,
    tree,
    unit,
)


def _multiples(c: Circuit, input_bits: int, weight_bits: int) -> None:
    """Build the odd multiples of a feature (1, 3, 5 and so on), from which every dimension selects by its weight."""
    value, width = c.input("value", input_bits), multiple_bits(input_bits, weight_bits)
    multiples = []
    for factor in range(1, 2**weight_bits, 2):
        shifts = [value << bit for bit in range(weight_bits) if factor >> bit & 1]
        # The factors 7 and 15 each take one subtraction.
        multiples.append((value << len(shifts)) - value if factor in (7, 15) else sum(shifts[1:], value))
    c.output("multiples", Cat(c.register(fit(multiple, width)) for multiple in multiples), 1)


def _in_luts(c: Circuit, stage: Project, weights: list[Bits]) -> tuple[Timed, int]:
    """Multiply and accumulate in LUTs. Weights are stored as sign and magnitude, with the sign on top."""
    width, choices = stage.multiple_bits, 2 ** (stage.layer.weight_bits - 1)
    features = split(c.input("features", stage.lanes * choices * width), choices * width)
    picks = [
        select(c, split(multiples, width), skew(c, weight[:-1]))
        for multiples, weight in zip(features, weights, strict=True)
    ]
    signs = [c.delay(weight[-1], picks[0].at) for weight in weights]
    terms = [Cat(pick.bits, 0).as_signed() for pick in picks]
    total, sign = signed_tree(c, terms, signs, stage.layer.sum_bits)
    summed_at = picks[0].at + total.at
    return Timed(accumulate(c, total.bits, signed(stage.layer.sum_bits), sign=sign), summed_at + 1), summed_at


def _in_dsps(c: Circuit, stage: Project, weights: list[Bits]) -> tuple[Timed, int]:
    """Multiply and accumulate in DSPs. A weight that is too wide for one DSP is split in two."""
    features = split(c.input("features", stage.lanes * stage.layer.input_bits), stage.layer.input_bits)
    odd = [Cat(1, weight).as_signed() for weight in weights]
    limbs = [odd] if stage.limbs == 1 else [[w[:LIMB_BITS] for w in odd], [w[LIMB_BITS:].as_signed() for w in odd]]
    sums = []
    for index, limb in enumerate(limbs):
        limit = stage.limb_sum_bits(index)
        width = min(stage.lane_sum_bits, limit)
        totals = [mac(c, weight, feature, width) for weight, feature in zip(limb, features, strict=True)]
        terms = [total.bits[:width].as_signed() for total in totals]
        sums.append(tree(c, terms, limit, c.input("summed") if stage.lanes > 1 else None))
    at = totals[0].at + sums[0].at
    if stage.limbs == 1:
        return Timed(sums[0].bits, at), totals[0].at - 1
    joined = c.register(sums[0].bits + (sums[1].bits << LIMB_BITS), signed(stage.layer.sum_bits))
    return Timed(joined, at + 1), totals[0].at - 1


def _lane(c: Circuit, stage: Project) -> None:
    """Build one output. The zero-width outputs give the cycles in which the later inputs are needed."""
    layer = stage.layer
    weights = split(c.input("weights", stage.lanes * layer.weight_bits), layer.weight_bits)
    total, accumulated_at = (_in_luts if stage.in_luts else _in_dsps)(c, stage, weights)
    top = (total.bits + c.input("bias", layer.sum_bits))[layer.shift : layer.sum_bits]
    at = total.at
    if not stage.wraps:
        top, at = c.register(top), at + 1
        large = top[layer.output_bits : -1].any()
        top = Mux(top[-1], 0, Mux(large, 2**layer.output_bits - 1, top[:-1]))
    c.output("value", c.register(Mux(c.input("clear"), 0, top), layer.output_bits), at + 1)
    for name, when in {"accumulated": accumulated_at, "biased": total.at, "cleared": at}.items():
        c.output(name, Const(0, 0), when)


@CIRCUITS.of(Project)
def project(c: Circuit, stage: Project) -> None:
    layer, walker, lane = stage.layer, Walker(c, stage), unit(_lane, stage)
    memories = Memories(c, stage, walker.beats.fire)
    spread = unit(_multiples, layer.input_bits, layer.weight_bits)
    spreading = c.times(spread)["multiples"] + c.fabric.registers_broadcasts if stage.in_luts else 0
    read_at = max(1 + spreading, *map(memories.cycles, stage.memories))
    times = {name: read_at + at for name, at in c.times(lane).items()}
    if stage.streamed:
        word, group, tag = walker.streamed(stage.matrix.width, stage.group_bits)
        weights = c.at(word, read_at)
    else:
        (group, tag), weights = walker.held(), memories.word("matrix", walker.beat(), read_at)
    if stage.in_luts:
        inputs = split(c.at(group, read_at - spreading), layer.input_bits)
        multiples = c.wire(Cat(c.place(spread, value=value)["multiples"].bits for value in inputs))
        group = Timed(multiples, read_at - c.fabric.registers_broadcasts)
    features = broadcast(c, group.bits, read_at - group.at, stage.window)

    flags = walker.accumulators(times["accumulated"], stage.window)
    summed = c.flag(walker.ends_window, times["accumulated"] + 1)
    biases = split(memories.word("bias", walker.window.value, times["biased"]), layer.sum_bits)
    live = layer.outputs - (stage.windows - 1) * stage.window
    values = [
        c.place(
            lane,
            features=features[index],
            weights=column,
            bias=bias,
            clear=0 if index < live else c.delay(walker.window.last, times["cleared"]),
            summed=summed,
            **flags[index],
        )
        for index, (column, bias) in enumerate(
            zip(split(weights, stage.lanes * layer.weight_bits), biases, strict=True)
        )
    ]
    walker.send(Cat(value["value"].bits for value in values), tag, times["value"])


@LAYOUTS.of(Project)
def _words(stage: Project, contents: Contents) -> Words:
    layer, index = stage.layer, -stage.wraps
    matrix = contents.encoder.matrices[index]
    if stage.in_luts:
        matrix = np.where(matrix < 0, ~matrix | 1 << layer.weight_bits - 1, matrix)
    beats = cut(cut(matrix, stage.window), stage.lanes, axis=0).transpose(2, 0, 3, 1)
    return {
        "matrix": pack(beats.reshape(stage.windows * stage.groups, -1), layer.weight_bits),
        "bias": pack(cut(contents.encoder.biases[index], stage.window), layer.sum_bits),
    }
