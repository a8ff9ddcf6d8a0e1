"""Training with counters: counting each chunk's patterns, and weighing the table by the counts."""

from amaranth.hdl import Cat, Const, Mux, Signal, unsigned

from archsim.algorithms.levels.stages import Count, Weigh
from archsim.plugin.pipelines import TRAIN_TAG_BITS
from archsim.plugin.rtl import (
    CIRCUITS,
    Beats,
    Bits,
    Circuit,
    Memories,
    Timed,
    Walker,
    accumulate,
    counter,
    largest,
    mac,
    place_ram,
    read_cycles,
    send,
    split,
    tree,
    unit,
)
from archsim.plugin.values import index_bits


def _counters(c: Circuit, stage: Count) -> None:
    """Build one lane of counters. Counting drives `pattern` with `counts`, and weighing drives `entry` with `weighs`.

    `wipes` sets the counter at `place` to 0. The times of `address` and `count` are counted from `weighs`, and the time
    of `written` from `counts`.
    """
    counts, weighs, counters = c.input("counts"), c.input("weighs"), stage.counters
    reading = read_cycles(c, counters)
    asked_at = read_cycles(c, stage.touched) if stage.sparse else 0
    c.wake(weighs, asked_at + reading)
    entry = c.input("entry", (stage.touched if stage.sparse else counters).address_bits)
    listed = Signal(counters.address_bits, name="listed")
    wipes, place = c.input("wipes"), c.input("place", counters.address_bits)
    address = c.register(Mux(counts, c.input("pattern", counters.address_bits), Mux(wipes, place, listed)))

    clears = c.flag(c.wire(c.flag(c.input("clears"), asked_at) | wipes), 1 + reading)
    write_address = c.delay(address, reading + 1)
    after, counted = c.state(stage.count_bits, reset=False), c.flag(counts, 1 + reading)
    ports = {"write": c.register(counted | clears, reset=True), "write_address": write_address, "data": after}
    if counters.style(c.fabric) == "bram":
        ports["read"] = c.register(counts | c.flag(weighs, asked_at))
    (count,) = place_ram(c, counters, [address], **ports)
    c.set(after, Mux(clears, 0, count + 1))

    if stage.sparse:
        length, appends = c.state(range(stage.touched.depth + 1)), c.register(counted & (count == 0), reset=True)
        c.set(length, length + 1, appends)
        c.set(length, 0, c.input("ends"))
        ports = {"write": appends, "write_address": length, "data": write_address, "read": weighs}
        c.drive(listed, place_ram(c, stage.touched, [entry], **ports)[0])
        count = Mux(c.delay(entry < length, asked_at + 1 + reading), count, 0)
        c.output("length", length)
    else:
        c.drive(listed, entry)
    c.output("address", address, asked_at + 1)
    c.output("count", count, asked_at + 1 + reading)
    c.output("written", Const(0, 0), reading + 2)


def _wiping(c: Circuit, stage: Count, counts: Bits) -> tuple[Bits, dict[str, Bits]]:
    """Return whether the counters are being cleared after a reset, and the lanes' ports for clearing them.

    A reset may leave counts behind, so every reset that follows any counting clears them. On an FPGA they are 0 at
    power-up. On an ASIC they are not, so every reset clears them. The last steps write nothing: they let the last 0
    reach the memory before it is read.
    """
    used, stale, bits = c.state(1, reset=False), c.state(1, 1), stage.counters.address_bits
    wiping, steps = c.wire(stale if c.is_asic else used & stale), (1 << bits) + read_cycles(c, stage.counters)
    c.start_cycles = steps if c.is_asic else 0
    step = counter(c, steps, wiping)
    c.set(used, 1, counts)
    c.set(stale, wiping & ~step.last)
    return wiping, {"wipes": c.wire(wiping & ~step.value[bits:].any()), "place": step.value[:bits]}


@CIRCUITS.of(Count)
def count(c: Circuit, stage: Count) -> None:
    walker, lane = Walker(c, stage), unit(_counters, stage)
    beats, (group, tag) = walker.beats, walker.held()
    beats.claim("writes")
    beats.claim("counted", walker.starts_row & c.input("rows_tag", TRAIN_TAG_BITS)[0])
    wiping, wipe = _wiping(c, stage, beats.later(group.at))
    beats.close(~wiping)

    entry_bits = (stage.touched if stage.sparse else stage.counters).address_bits
    shared = {name: c.input(f"weigh_{name}") for name in ("weighs", "clears", "ends")}
    shared |= {"entry": c.input("weigh_entry", entry_bits), "counts": beats.later(group.at), **wipe}
    index = c.delay(walker.group.value, group.at)
    lanes = [
        c.place(lane, pattern=Cat(pattern, index), **shared) for pattern in split(group.bits, stage.lookup.pattern_bits)
    ]
    for name in ("address", "count"):
        c.output(f"counter_{name}", Cat(outputs[name].bits for outputs in lanes), lanes[0][name].at)

    written_at = settled_at = group.at + lanes[0]["written"].at
    if stage.sparse:
        lengths = [outputs["length"].bits for outputs in lanes]
        longest = c.place(unit(largest, len(lanes), lengths[0].shape()), values=Cat(lengths), valid=1)["value"]
        c.output("counter_entries", longest.bits)
        settled_at += longest.at
    c.output("writes_free", beats.later(written_at))
    c.output("counted_send", c.flag(c.wire(c.flag(walker.ends_window, tag.at) & tag.bits[1]), settled_at - tag.at))


def _mac_in_luts(c: Circuit, times: Bits, element: Bits, width: int) -> Timed:
    """Multiply and accumulate in LUTs: each element bit gates a copy of the count, and the copies are added."""
    copies = [c.register(Mux(bit, times, 0)) for bit in element]
    product = copies[0]
    for place, copy in enumerate(copies[1:], 1):
        product = c.register(Cat(product[:place], product[place:] + c.delay(copy, place - 1)))
    return Timed(accumulate(c, product, unsigned(width)), len(copies) + 1)


def _weighed(c: Circuit, stage: Weigh) -> None:
    """Build one dimension. Inverting an element negates it, up to a constant that the host removes."""
    lookup, count_bits = stage.count.lookup, stage.count.count_bits
    elements = split(c.input("elements", lookup.lanes * lookup.element_bits), lookup.element_bits)
    counts = split(c.input("counts", lookup.lanes * count_bits), count_bits)
    signed = [
        c.register(e ^ sign.replicate(len(e))) for e, sign in zip(elements, c.input("signs", lookup.lanes), strict=True)
    ]
    add_up = _mac_in_luts if stage.in_luts else mac
    totals = [add_up(c, times, element, stage.lane_sum_bits) for times, element in zip(counts, signed, strict=True)]
    through = c.input("through") if lookup.lanes > 1 else None
    total = tree(c, [total.bits[: stage.lane_sum_bits] for total in totals], stage.sum_bits, through)
    c.output("sum", total.bits, 1 + totals[0].at + total.at)
    c.output("summed", Const(0, 0), totals[0].at)


@CIRCUITS.of(Weigh)
def weigh(c: Circuit, stage: Weigh) -> None:
    counting, lookup, beats = stage.count, stage.count.lookup, Beats(c)
    entry = c.state(unsigned((counting.touched if counting.sparse else counting.counters).address_bits))
    entries = (
        c.input("counter_entries", counting.touched.depth.bit_length()) if counting.sparse else counting.counters.depth
    )
    first, last = c.wire(entry == 0), c.wire(entry + 1 == entries)
    c.set(entry, Mux(last, 0, entry + 1), beats.fire)
    ends_window = beats.only(last)
    window = counter(c, lookup.windows, ends_window)
    # The counters are released only once they are cleared. Until then they must not be read as the next class's counts.
    ends, clearing = c.wire(ends_window & window.last), c.state(1)
    beats.take("counted", when=first & window.first, frees=False)
    beats.claim("results", last)
    beats.close(~clearing)
    for name, bits in {"weighs": beats.fire, "entry": entry, "clears": beats.fire & window.last, "ends": ends}.items():
        c.output(f"weigh_{name}", bits)

    given, memories = c.times(unit(count, counting)), Memories(c, stage, beats.fire)
    address_at, count_at = given["counter_address"], given["counter_count"]
    read_at = max(count_at, address_at + max(memories.cycles("table"), memories.cycles("positions0")))
    width = counting.counters.address_bits
    addresses = split(c.input("counter_address", lookup.lanes * width), width)

    def address(name: str, field: Bits) -> Bits:
        asked_at = memories.asked_at(name, read_at)
        return Cat(c.delay(field, asked_at - address_at), c.delay(window.value, asked_at))

    # Without sparse lists, all lanes are at the same counter, so one word of the table serves them all.
    patterns = [bits[: lookup.pattern_bits] for bits in addresses[: stage.memories["table"].readers]]
    words = memories.read("table", [address("table", bits) for bits in patterns], read_at)
    elements = [split(words[lane % len(words)], lookup.element_bits) for lane in range(lookup.lanes)]
    groups = (bits[lookup.pattern_bits :][: index_bits(lookup.groups)] for bits in addresses)
    signs = [
        memories.read(f"positions{lane}", [address("positions0", bits)], read_at)[0] for lane, bits in enumerate(groups)
    ]

    lane = unit(_weighed, stage)
    summed_at, done_at = (read_at + c.times(lane)[name] for name in ("summed", "sum"))
    shared = {
        "valid": beats.later(summed_at),
        "first": c.delay(first, summed_at),
        "through": c.flag(ends_window, summed_at + 1),
    }
    shared["counts"] = c.delay(c.input("counter_count", lookup.lanes * counting.count_bits), read_at + 1 - count_at)
    sums = [
        c.place(lane, elements=Cat(row[dim] for row in elements), signs=Cat(row[dim] for row in signs), **shared)[
            "sum"
        ].bits
        for dim in range(lookup.window)
    ]
    send(c, "results", c.flag(ends_window, done_at), Cat(sums))
    cleared = c.flag(ends, count_at + 1)
    c.set(clearing, ends, ends | cleared)
    c.output("counted_free", cleared)
