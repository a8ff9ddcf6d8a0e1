"""The circuits of the stages of `mlp` and `linear`."""

import numpy as np
from amaranth.hdl import Cat, Const, Mux, Shape, signed
from numpy.typing import NDArray

from archsim.algorithms.dense.stages import Decide, FlowingLayer, HeldLayer, Product
from archsim.plugin.rtl import (
    CIRCUITS,
    LAYOUTS,
    SCORES,
    Array,
    Beats,
    Bits,
    Circuit,
    Counter,
    Memories,
    Timed,
    Walker,
    Weights,
    Words,
    accumulate,
    broadcast,
    counter,
    cut,
    fit,
    judged,
    largest,
    mac,
    multiply,
    pack,
    send,
    split,
    sum_ports,
    taken,
    threshold_of,
    threshold_words,
    tree,
    two_largest,
    unit,
)
from archsim.plugin.values import index_bits


def _in_luts(c: Circuit, product: Product, features: list[Bits], weights: list[Bits]) -> Timed:
    """Multiply in LUTs: for each weight bit, a tree adds the selected features; then the sums are shifted and added.

    The weights are stored inverted, so that a bit clears its register with no logic between them.
    """
    layer = product.layer
    planes = [
        tree(c, [c.register(Mux(w[bit], 0, x)) for x, w in zip(features, weights, strict=True)], layer.sum_bits)
        for bit in range(layer.weight_bits)
    ]
    sums, shift, at = [plane.bits for plane in planes], 1, 1 + planes[0].at
    # The top bit of a weight has a negative value, so its sum is subtracted when it is first combined with another.
    negative = True
    while len(sums) > 1:
        joined = []
        for pair, (low, high) in enumerate(zip(sums[::2], sums[1::2], strict=False)):
            top = high is sums[-1]
            upper = low[shift:] - high if top and negative else low[shift:] + high
            width = min(product.shifted_bits(2 * shift * pair, 2 * shift), layer.sum_bits)
            joined.append(c.register(Cat(low[:shift], fit(upper, width - shift)), Shape(width, top)))
        negative &= len(sums) % 2 == 1
        sums, shift, at = joined + [c.register(odd) for odd in sums[2 * len(joined) :]], 2 * shift, at + 1
    return Timed(sums[0], at)


def _summed(c: Circuit, product: Product) -> tuple[Timed, int]:
    """Return one output's sum over a window, and the cycle in which its accumulators need their control inputs."""
    layer = product.layer
    features = split(c.input("features", product.lanes * layer.input_bits), layer.input_bits)
    weights = split(c.input("weights", product.lanes * layer.weight_bits), layer.weight_bits)
    pairs = [(weight.as_signed(), feature) for weight, feature in zip(weights, features, strict=True)]
    if product.sums_in(c.fabric.dsp):
        totals = [mac(c, *pair, product.lane_sum_bits) for pair in pairs]
        terms = [total.bits[: product.lane_sum_bits].as_signed() for total in totals]
        total, at = tree(c, terms, layer.sum_bits, c.input("summed") if product.lanes > 1 else None)
        return Timed(total, totals[0].at + at), totals[0].at - 1
    if product.in_luts:
        total, at = _in_luts(c, product, features, weights)
    else:
        products = [multiply(c, *pair, product.product_bits) for pair in pairs]
        total, at = tree(c, [each.bits for each in products], layer.sum_bits)
        at += products[0].at
    if product.groups == 1:
        return Timed(total, at), at
    return Timed(accumulate(c, total, signed(layer.sum_bits)), at + 1), at


def _neuron(c: Circuit, product: Product) -> None:
    """Build one output. The zero-width outputs give the cycles in which the later inputs are needed."""
    layer, (total, accumulated_at) = product.layer, _summed(c, product)
    value = c.register((total.bits + c.input("bias", layer.sum_bits))[layer.shift : layer.sum_bits])
    if product.hidden:
        large = value[layer.output_bits : -1].any()
        value = c.register(Mux(value[-1], 0, Mux(large, 2**layer.output_bits - 1, value[:-1])), layer.output_bits)
    c.output("value", value, total.at + 1 + product.hidden)
    c.output("accumulated", Const(0, 0), accumulated_at)
    c.output("biased", Const(0, 0), total.at)


def _read_at(memories: Memories, stage: HeldLayer | FlowingLayer) -> int:
    return max(1, *map(memories.cycles, stage.memories))


def _outputs(
    c: Circuit,
    product: Product,
    memories: Memories,
    beats: Beats,
    group: Counter,
    ends: Bits,
    window: Bits,
    features: Timed,
    weights: Timed,
) -> Timed:
    """Build a window's outputs. `ends` marks its last active cycle, and `window` is its index."""
    neuron = unit(_neuron, product)
    times = {name: weights.at + at for name, at in c.times(neuron).items()}
    inputs = broadcast(c, features.bits, weights.at - features.at, product.window)
    lanes = [{"features": bits} for bits in inputs]
    if product.groups > 1:
        flags = sum_ports(c, beats.fire, group.first, times["accumulated"], product.window)
        summed = c.flag(ends, times["accumulated"] + 1)
        lanes = [ports | own | {"summed": summed} for ports, own in zip(lanes, flags, strict=True)]
    biases = split(memories.word("bias", window, times["biased"]), product.layer.sum_bits)
    columns = split(weights.bits, product.lanes * product.layer.weight_bits)
    placed = (
        c.place(neuron, weights=own, bias=bias, **ports)
        for own, bias, ports in zip(columns, biases, lanes, strict=True)
    )
    return Timed(Cat(each["value"].bits for each in placed), times["value"])


@CIRCUITS.of(HeldLayer)
def held_layer(c: Circuit, stage: HeldLayer) -> None:
    product, walker = stage.product, Walker(c, stage)
    memories = Memories(c, stage, walker.beats.fire)
    read_at = _read_at(memories, stage)
    if stage.streamed:
        word, features, tag = walker.streamed(product.matrix.width, stage.group_bits)
        weights = c.at(word, read_at)
    else:
        (features, tag), weights = walker.held(), memories.word("matrix", walker.beat(), read_at)
    place = walker.group, walker.ends_window, walker.window.value
    values = _outputs(c, product, memories, walker.beats, *place, features, Timed(weights, read_at))
    walker.send(values.bits, tag, values.at)


def _taking(c: Circuit, stage: FlowingLayer | Decide) -> tuple[Beats, Counter, Bits, Timed]:
    """Return the handshake, the position in the row, the flag of the row's last cycle, and each cycle's word."""
    beats = Beats(c)
    beat = counter(c, stage.beats, beats.fire)
    word = beats.take(stage.takes, stage.lanes * stage.input_bits)
    beats.claim(stage.sends, beat.first)
    beats.close()
    return beats, beat, beats.only(beat.last), taken(c, stage.takes, word, beats.fire)


@CIRCUITS.of(FlowingLayer)
def flowing_layer(c: Circuit, stage: FlowingLayer) -> None:
    beats, beat, ends, features = _taking(c, stage)
    memories = Memories(c, stage, beats.fire)
    read_at = _read_at(memories, stage)
    weights = Timed(memories.word("matrix", beat.value, read_at), read_at)
    values = _outputs(c, stage.product, memories, beats, beat, ends, Const(0, 0), features, weights)
    send(c, stage.sends, c.flag(ends, values.at), values.bits)


@CIRCUITS.of(Decide)
def decide(c: Circuit, stage: Decide) -> None:
    beats, beat, ends, scores = _taking(c, stage)
    shape = signed(stage.input_bits)
    c.output("scores_valid", beats.later(scores.at))
    c.output("scores_data", scores.bits)
    ranking = two_largest if stage.doubts and stage.lanes > 1 else largest
    best = c.place(unit(ranking, stage.lanes, shape), values=scores.bits, valid=beats.later(scores.at))
    index, value, at = best["index"].bits, best["value"].bits, scores.at + best["value"].at
    second = Timed(best["second"].bits, at) if "second" in best else None
    if stage.beats > 1:
        valid, passed, kept = beats.later(at), c.state(stage.class_bits), c.state(shape, reset=False)
        c.set(passed, Mux(c.flag(ends, at), 0, passed + stage.lanes), valid)
        better = c.wire(valid & (c.delay(beat.first, at) | (value > kept)))
        c.set(kept, value, better)
        if stage.doubts:
            second = _running_second(c, beats, beat, Timed(Mux(better, kept, value), at), second)
        # If the number of lanes is a power of two, the low bits of the count of passed classes are always 0.
        low = index_bits(stage.lanes)
        index = Cat(fit(index, low), passed[low:]) if stage.lanes == 1 << low else passed + index
        index, value, at = c.register(index, stage.class_bits, better), kept, at + 1
    word = Cat(fit(index, stage.class_bits), value)
    if second:
        index, value = (c.delay(bits, second.at - at) for bits in (fit(index, stage.class_bits), value))
        word, after = judged(c, index, value, second.bits, threshold_of(Memories(c, stage), stage), stage.input_bits)
        at = second.at + after
    send(c, stage.sends, c.flag(ends, at), word)


def _running_second(c: Circuit, beats: Beats, beat: Counter, loser: Timed, own: Timed | None) -> Timed:
    """Return the second-best score so far: the largest of each cycle's `own` second best and each cycle's `loser`.

    The loser is the lower of that cycle's best and the best so far.
    """
    shape = loser.bits.shape()
    lowest = Const(-(1 << shape.width - 1), shape)
    rival, at = c.register(Mux(c.delay(beat.first, loser.at), lowest, loser.bits)), loser.at + 1
    if own:
        other = c.at(own, at)
        rival, at = c.register(Mux(other > rival, other, rival)), at + 1
    kept = c.state(shape, reset=False)
    c.set(kept, rival, beats.later(at) & (c.delay(beat.first, at) | (rival > kept)))
    return Timed(kept, at + 1)


def _padded(scores: Array, size: int, bits: int) -> Array:
    """Pad the scores to whole windows of classes. The padding has the lowest score, so it never wins."""
    return np.pad(scores, [(0, 0), (0, -scores.shape[1] % size)], constant_values=-(1 << bits - 1))


@LAYOUTS.of(HeldLayer, FlowingLayer)
def _words(stage: HeldLayer | FlowingLayer, contents: Weights) -> Words:
    product, layer, network = stage.product, stage.product.layer, contents.classifier.network
    matrix, biases = network.weights[product.number - 1], network.biases[product.number - 1]
    beats = cut(cut(matrix, product.window), product.lanes, axis=0).transpose(2, 0, 3, 1)
    return {
        "matrix": pack((~beats if product.in_luts else beats).reshape(product.matrix.depth, -1), layer.weight_bits),
        "bias": pack(_padded(biases[None], product.window, layer.sum_bits).reshape(-1, product.window), layer.sum_bits),
    }


LAYOUTS.of(Decide)(threshold_words)


@SCORES.of(Decide)
def _scores(stage: Decide, contents: Weights, inputs: NDArray[np.uint16]) -> tuple[Array, int]:
    return _padded(contents.classifier.network.scores(inputs), stage.lanes, stage.input_bits), stage.input_bits
