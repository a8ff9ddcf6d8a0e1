"""Feature extraction: the statistics of a window of samples, and their scaling to features."""

import numpy as np
from amaranth.hdl import Cat, Const, Mux, unsigned

from archsim.arith import index_bits
from archsim.learning.frontend.window_stats import GAIN_BITS, RANGE_BITS, log_fraction_bits
from archsim.targets.circuit.rtl.arithmetic import accumulate, multiply
from archsim.targets.circuit.rtl.circuit import CIRCUITS, Bits, Circuit, Timed, fit, split, unit
from archsim.targets.circuit.rtl.control import Beats, counter
from archsim.targets.circuit.rtl.holding import hold
from archsim.targets.circuit.rtl.images import LAYOUTS, Contents, Words, cut, pack
from archsim.targets.circuit.rtl.memory import Memories
from archsim.targets.circuit.rtl.rows import Walker
from archsim.targets.circuit.structure.front_end import Measure, Rescale


def _mean(c: Circuit, bits: int, sum_bits: int) -> None:
    c.output("value", accumulate(c, c.input("sample", bits), unsigned(sum_bits)), 1)


def _extreme(c: Circuit, bits: int, largest: bool) -> None:
    sample, kept = c.input("sample", bits), c.state(bits, reset=False)
    c.set(kept, sample, c.input("valid") & (c.input("first") | (sample > kept if largest else sample < kept)))
    c.output("value", kept, 1)


def _change(c: Circuit, bits: int, sum_bits: int) -> None:
    """Build a unit that sums the absolute differences between each sample and an earlier one.

    `counts` arrives one cycle after the samples. It is clear while the earlier sample lies before the window.
    """
    difference = c.register(c.input("sample", bits) - c.input("earlier", bits))
    magnitude = c.register(Mux(c.input("counts"), abs(difference)[:bits], 0), bits)
    c.output("value", accumulate(c, magnitude, unsigned(sum_bits)), 3)


@CIRCUITS.of(Measure)
def measure(c: Circuit, stage: Measure) -> None:
    front, bits, beats = stage.front, stage.input_bits, Beats(c)
    beat, memories = counter(c, stage.beats, beats.fire), Memories(c, stage, beats.fire)
    word = beats.take(stage.takes, stage.lanes * bits + stage.tag_bits)
    beats.claim(stage.sends, beat.first)
    beats.close()

    samples = dict(zip(front.channels, split(word[: stage.lanes * bits], bits), strict=True))
    change = unit(_change, bits, front.sum_bits)
    read_at = max([1, *map(memories.cycles, stage.memories)])
    ready = read_at + c.times(change)["value"] - 1
    earlier, counts = {}, {}
    for lag, channels in stage.lagged.items():
        # A ring's oldest word is read in the cycle in which the new one replaces it.
        place, cycles = counter(c, lag, beats.fire).value, memories.cycles(f"lag{lag}")
        newest = Cat(samples[channel] for channel in channels)
        # An SRAM macro cannot read the word that it is writing, so on an ASIC the write is one cycle later.
        late = int(c.is_asic and stage.memories[f"lag{lag}"].style(c.fabric) == "bram")
        write = {"write": beats.later(late), "write_address": c.delay(place, late), "data": c.delay(newest, late)}
        oldest = memories.word(f"lag{lag}", place, cycles, **write)
        earlier[lag] = dict(zip(channels, split(c.delay(oldest, read_at - cycles), bits), strict=True))
        counts[lag] = c.delay(c.wire(beat.value >= lag), read_at + 1)

    shared, values = {"valid": beats.later(ready), "first": c.delay(beat.first, ready)}, []
    starts = {lag: c.delay(c.wire(beat.value == lag), ready) for lag in stage.late_starts}
    for statistic in front.statistics:
        sample, lag = samples[statistic.channel], statistic.lag
        if statistic.kind == "change":
            which, ports = change, {"earlier": earlier[lag][statistic.channel], "counts": counts[lag]}
        else:
            summed = statistic.kind == "mean"
            which, ports = (
                unit(_mean, bits, front.sum_bits) if summed else unit(_extreme, bits, statistic.kind == "max"),
                {"first": starts[lag]} if lag else {},
            )
        sample = c.delay(sample, read_at if statistic.kind == "change" else ready)
        value = c.place(which, sample=sample, **(shared | ports))["value"].bits
        values.append(fit(value[max(0, len(value) - front.value_bits) :], front.value_bits))
    c.output(f"{stage.sends}_row", Cat(values))
    c.output(f"{stage.sends}_tag", c.register(c.delay(word[stage.lanes * bits :], ready), enable=shared["valid"]))
    c.output(f"{stage.sends}_send", c.flag(beats.only(beat.last), ready))


def _logarithm(c: Circuit, value: Bits, wanted: Bits) -> Timed:
    """Return the logarithm of `value` if the flag `wanted` is set, and otherwise `value` itself."""
    bits, top = len(value), Const(0, index_bits(len(value)))
    for place in range(1, bits):
        top = Mux(value[place], Const(place, index_bits(bits)), top)
    top, value, wanted = c.register(top), c.register(value), c.register(wanted)
    fraction_bits = log_fraction_bits(bits)
    fraction = Cat(Const(0, fraction_bits), value).bit_select(top, fraction_bits)
    return Timed(c.register(Mux(wanted, Cat(fraction, top), value), bits), 2)


def _feature(c: Circuit, stage: Rescale) -> None:
    front, bits = stage.front, stage.front.value_bits
    word, value = c.input("range", stage.range_bits), Timed(c.input("value", bits), 0)
    low, gain = word[:bits], word[bits : bits + GAIN_BITS]
    if stage.has_logarithms:
        value = _logarithm(c, value.bits, word[-1])
    offset = c.register(value.bits - c.delay(low, value.at))
    product = multiply(c, c.delay(gain, value.at + 1), offset, bits + GAIN_BITS + 1)
    wide = fit(product.bits, max(len(product.bits), RANGE_BITS + 1))
    kept, large = wide[RANGE_BITS - front.feature_bits : RANGE_BITS], wide[RANGE_BITS:-1].any()
    feature = c.register(Mux(wide[-1], 0, Mux(large, 2**front.feature_bits - 1, kept)), front.feature_bits)
    c.output("feature", feature, value.at + 1 + product.at + 1)


@CIRCUITS.of(Rescale)
def rescale(c: Circuit, stage: Rescale) -> None:
    walker, lane, bits = Walker(c, stage), unit(_feature, stage), stage.front.value_bits
    fire = walker.beats.fire
    memories, load = Memories(c, stage, fire), c.wire(fire & walker.starts_row)
    walker.beats.take(stage.takes, when=walker.starts_row)
    tag = Timed(c.register(c.input(f"{stage.takes}_tag", stage.tag_bits), enable=load), 1)
    row = c.input(f"{stage.takes}_row", stage.row_bits)
    values = hold(
        c, stage.takes, row, stage.windows, stage.lanes * bits, fire, walker.starts_row, walker.ends_row, wraps=False
    )
    read_at = max(values.at, memories.cycles("ranges"))
    ranges = split(memories.word("ranges", walker.window.value, read_at), stage.range_bits)
    pairs = zip(split(c.at(values, read_at), bits), ranges, strict=True)
    features = [c.place(lane, value=value, range=word)["feature"] for value, word in pairs]
    walker.send(Cat(feature.bits for feature in features), tag, read_at + features[0].at)


@LAYOUTS.of(Rescale)
def _ranges(stage: Rescale, contents: Contents) -> Words:
    """Return the words of the `ranges` memory. A padding lane has a gain of 0, so its feature is 0."""
    learned, bits = contents.front_end, stage.front.value_bits
    assert learned is not None
    logarithms = np.array([statistic.kind == "change" for statistic in stage.front.statistics], np.int64)
    words = learned.lows | learned.gains << bits | logarithms << bits + GAIN_BITS
    return {"ranges": pack(cut(words, stage.lanes), stage.range_bits)}
