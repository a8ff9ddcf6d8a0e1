"""Encoding by levels: from a table, or directly from the level vectors."""

from amaranth.hdl import Cat, Const, Mux, signed, unsigned

from archsim.algorithms.levels.stages import Encode
from archsim.plugin.rtl import (
    CIRCUITS,
    Bits,
    Circuit,
    Memories,
    Timed,
    Walker,
    accumulate,
    broadcast,
    function,
    select,
    skew,
    split,
    tree,
    unit,
)
from archsim.plugin.values import index_bits


def _table_terms(c: Circuit, stage: Encode) -> tuple[list[Bits], int]:
    """Return the terms from the table. Inverting an element negates it, up to a constant that the bias removes."""
    lookup = stage.lookup
    elements = split(c.input("elements", lookup.lanes * lookup.element_bits), lookup.element_bits)
    signs = c.input("signs", lookup.lanes)
    return [
        c.register(element ^ sign.replicate(len(element))) for element, sign in zip(elements, signs, strict=True)
    ], 1


def _direct_terms(c: Circuit, stage: Encode) -> tuple[list[Bits], int]:
    lookup, run = stage.lookup, stage.reach + 1
    rotations = split(c.input("rotations", run * lookup.levels), lookup.levels)[::-1]
    levels = split(c.input("levels", lookup.lanes * lookup.pattern_bits), lookup.level_bits)
    picks = [select(c, list(rotations[feature % run]), level) for feature, level in enumerate(levels)]
    signs, terms, start = c.input("signs", lookup.lanes * lookup.bound), [], 0
    for size in stage.tallies:
        counts = [pattern.bit_count() for pattern in range(2**size)]
        bits = Cat(pick.bits for pick in picks[start : start + size])
        if lookup.bound:
            bits, counts = Cat(bits, signs[start // run]), counts + [size - count for count in counts]
        terms.append(c.register(function(c.wire(bits), counts)))
        start += size
    return terms, picks[0].at + 1


def _lane(c: Circuit, stage: Encode) -> None:
    """Build one dimension. The zero-width outputs give the cycles in which the later inputs are needed."""
    terms, terms_at = (_direct_terms if stage.source == "direct" else _table_terms)(c, stage)
    limit = stage.query_bits - 1
    count, levels = tree(c, terms, limit)
    summed_at = counted_at = terms_at + levels
    if stage.groups > 1:
        count = accumulate(c, count, unsigned(min(len(count) + index_bits(stage.groups), limit)))
        counted_at += 1
    query = Mux(c.input("clear"), 0, c.input("bias", stage.query_bits) + Cat(0, count))
    c.output("query", c.register(query, signed(stage.query_bits)), counted_at + 1)
    for name, at in {"signed": terms_at - 1, "summed": summed_at, "counted": counted_at}.items():
        c.output(name, Const(0, 0), at)


@CIRCUITS.of(Encode)
def encode(c: Circuit, stage: Encode) -> None:
    lookup, walker, lane = stage.lookup, Walker(c, stage), unit(_lane, stage)
    memories = Memories(c, stage, walker.beats.fire)
    # The table's address is known only once the row is held. The other addresses are known in the active cycle.
    read_at = max(1, *(memories.cycles(name) + (name == "table") for name in stage.memories))
    times = {name: read_at + at for name, at in c.times(lane).items()}
    lanes, tag = (_direct if stage.source == "direct" else _looked_up)(c, stage, walker, memories, read_at)

    if lookup.bound:
        signs = split(memories.word("positions", walker.beat(), times["signed"]), lookup.lanes)
        lanes = [ports | {"signs": bits} for ports, bits in zip(lanes, signs, strict=True)]
    if stage.groups > 1:
        flags = walker.accumulators(times["summed"], lookup.window)
        lanes = [ports | own for ports, own in zip(lanes, flags, strict=True)]
    biases = split(memories.word("bias", walker.window.value, times["counted"]), stage.query_bits)
    live = lookup.dim - (stage.windows - 1) * lookup.window
    queries = [
        c.place(
            lane,
            bias=bias,
            clear=0 if index < live else c.delay(walker.window.last, times["counted"]),
            **ports,
        )
        for index, (ports, bias) in enumerate(zip(lanes, biases, strict=True))
    ]
    walker.send(Cat(query["query"].bits for query in queries), tag, times["query"])


Lanes = tuple[list[dict[str, Bits]], Timed]
"""Each dimension's inputs, and the row's tag."""


def _looked_up(c: Circuit, stage: Encode, walker: Walker, memories: Memories, read_at: int) -> Lanes:
    lookup = stage.lookup
    if stage.streamed:
        word, _, tag = walker.streamed(lookup.table(1).width, 0)
        words = [c.at(word, read_at)]
    else:
        group, tag = walker.held()
        asked_at = memories.asked_at("table", read_at)
        patterns, window = split(c.at(group, asked_at), lookup.pattern_bits), c.delay(walker.window.value, asked_at)
        words = memories.read("table", [Cat(pattern, window) for pattern in patterns], read_at)
    columns = zip(*(split(word, lookup.element_bits) for word in words), strict=True)
    return [{"elements": Cat(elements)} for elements in columns], tag


def _direct(c: Circuit, stage: Encode, walker: Walker, memories: Memories, read_at: int) -> Lanes:
    lookup = stage.lookup
    group, tag = walker.held()
    groups = broadcast(c, group.bits, read_at - group.at, lookup.window)
    distinct = {id(bits): bits for bits in groups}
    levels = {
        key: c.wire(Cat(skew(c, level) for level in split(bits, lookup.level_bits))) for key, bits in distinct.items()
    }
    word = memories.word("levels", walker.window.value if lookup.bound else _rotation(c, stage, walker), read_at)
    starts, span = range(0, lookup.window * lookup.levels, lookup.levels), (stage.reach + 1) * lookup.levels
    lanes = zip(starts, groups, strict=True)
    return [{"rotations": word[start : start + span], "levels": levels[id(bits)]} for start, bits in lanes], tag


def _rotation(c: Circuit, stage: Encode, walker: Walker) -> Bits:
    """Return the address of baseline HDC's level memory.

    It moves back by one group per cycle, and forward by one window after the last group.
    """
    if stage.groups == 1:
        return walker.window.value
    per_window, per_group = stage.strides
    start = (stage.groups - 1) * per_group
    address = c.state(range(stage.memories["levels"].depth), start)
    moved = address + Mux(walker.group.last, per_window + start, -per_group)
    c.set(address, Mux(walker.group.last & walker.window.last, start, moved), walker.beats.fire)
    return address
