"""The input and output streams, and the stages that gather a row and step through it."""

from amaranth.hdl import Cat, Const

from archsim.targets.circuit.rtl.arithmetic import any_of
from archsim.targets.circuit.rtl.broadcast import sum_ports
from archsim.targets.circuit.rtl.circuit import CIRCUITS, Bits, Circuit, Timed, split, unit
from archsim.targets.circuit.rtl.control import Beats, counter, send
from archsim.targets.circuit.rtl.holding import enables, fill, hold, taken
from archsim.targets.circuit.rtl.memory import Memories
from archsim.targets.circuit.structure.pipeline import Dram, Input, Output
from archsim.targets.circuit.structure.rows import Fetch, Gather, Quantize, Walk


@CIRCUITS.of(Input)
def stream_in(c: Circuit, stage: Input) -> None:
    ready = c.input(f"{stage.sends}_credit")
    moved = c.wire(c.input("s_axis_tvalid") & ready)
    c.output("s_axis_tready", ready)
    c.output(f"{stage.sends}_claim", moved)
    send(
        c,
        stage.sends,
        moved,
        Cat(c.input("s_axis_tdata", _bytes(stage.bits))[: stage.bits], c.input("s_axis_tuser", stage.tag_bits)),
    )


@CIRCUITS.of(Output)
def stream_out(c: Circuit, stage: Output) -> None:
    valid = c.input("results_valid")
    c.output("m_axis_tvalid", valid)
    c.output("m_axis_tdata", Cat(c.input("results_data", stage.bits), Const(0, _bytes(stage.bits) - stage.bits)))
    c.output("results_free", valid & c.input("m_axis_tready"))


def _bytes(bits: int) -> int:
    """Round a bit width up to whole bytes, as AXI4-Stream requires."""
    return bits + -bits % 8


@CIRCUITS.of(Dram)
def dram_port(c: Circuit, stage: Dram) -> None:
    """Build the DRAM port.

    A request is transferred when `dram_arvalid` and `dram_arready` are both high. The memory answers in order.
    """
    asks = c.input("requests_valid")
    c.output("dram_arvalid", asks)
    c.output("dram_araddr", c.input("requests_data", stage.address_bits))
    c.output("requests_free", asks & c.input("dram_arready"))
    send(c, "words", c.input("dram_rvalid"), c.input("dram_rdata", stage.bits))


def _level(c: Circuit, bits: int, levels: int) -> None:
    """Build a unit that outputs a feature's level.

    The edges ascend, so the comparisons with them form a thermometer code, which is converted to binary.
    """
    value = c.register(c.input("value", bits))
    above = [c.register(value > edge) for edge in split(c.input("edges", (levels - 1) * bits), bits)]

    def at_least(level: int) -> Bits:
        return above[level - 1] if level < levels else Const(0, 1)

    steps = [1 << bit for bit in range((levels - 1).bit_length())]
    code = (any_of([at_least(low) & ~at_least(low + step) for low in range(step, levels, 2 * step)]) for step in steps)
    c.output("level", Cat(code), 2)


def _quantized(c: Circuit, stage: Quantize, values: Bits, beat: Bits, fire: Bits) -> Timed:
    """Return each lane's level. A lane registers its value, so it needs its edges one cycle after the value."""
    memories, lane = Memories(c, stage, fire), unit(_level, stage.input_bits, stage.levels)
    wait = max(0, memories.cycles("edges") - 1)
    word = memories.word("edges", beat, wait + 1) if stage.memories["edges"].depth > 1 else memories.constant("edges")
    edges = split(word, len(word) // stage.lanes) if stage.own_edges else [word] * stage.lanes
    pairs = zip(split(c.delay(values, wait), stage.input_bits), edges, strict=True)
    levels = [c.place(lane, value=value, edges=own)["level"] for value, own in pairs]
    return Timed(Cat(level.bits for level in levels), wait + levels[0].at)


@CIRCUITS.of(Gather)
def gather(c: Circuit, stage: Gather) -> None:
    beats, width = Beats(c), stage.lanes * stage.input_bits
    beat = counter(c, stage.beats, beats.fire)
    word = beats.take(stage.takes, width + stage.tag_bits)
    beats.claim(stage.sends, beat.first)
    beats.close()

    values, ready = word[:width], 0
    if isinstance(stage, Quantize):
        values, ready = _quantized(c, stage, values, beat.value, beats.fire)
    elif c.fabric.registers_broadcasts:
        values, ready = taken(c, stage.takes, values, beats.fire)
    row = c.state(stage.beats * len(values), reset=False)
    shifts = enables(c, beats.later(ready - 1), len(row)) if c.fabric.registers_broadcasts else [beats.later(ready)]
    fill(c, row, Cat(row[len(values) :], values), shifts)
    c.output(f"{stage.sends}_row", row[: stage.features * stage.value_bits])
    c.output(f"{stage.sends}_tag", c.register(c.delay(word[width:], ready), enable=beats.later(ready)))
    c.output(f"{stage.sends}_send", c.flag(beats.only(beat.last), ready))


class Walker:
    """The control of a `Walk`, which steps through the groups of each window of a row.

    The current group and the row's tag are available one cycle after the active cycle.
    """

    def __init__(self, c: Circuit, stage: Walk) -> None:
        self._c, self._stage = c, stage
        self.beats = Beats(c)
        self.group = counter(c, stage.groups, self.beats.fire)
        self.ends_window = self.beats.only(self.group.last)
        self.window = counter(c, stage.windows, self.ends_window)
        self.starts_row = self.group.first & self.window.first
        self.ends_row = self.group.last & self.window.last

    def beat(self) -> Bits:
        """Return the index of the current active cycle within the row."""
        if self._stage.groups == 1 or self._stage.windows == 1:
            return self.window.value if self._stage.groups == 1 else self.group.value
        return counter(self._c, self._stage.groups * self._stage.windows, self.beats.fire).value

    def held(self) -> tuple[Timed, Timed]:
        """Copy the gathered row, so that the previous stage can start the next row. Return its group and its tag."""
        c, stage, fire = self._c, self._stage, self.beats.fire
        self.beats.take(stage.takes, when=self.starts_row)
        row, load = c.input(f"{stage.takes}_row", stage.row_bits), c.wire(fire & self.starts_row)
        tag = c.register(c.input(f"{stage.takes}_tag", stage.tag_bits), enable=load)
        place = fire, self.starts_row, self.ends_row
        return hold(c, stage.takes, row, stage.groups, stage.group_bits, *place, wraps=True), Timed(tag, 1)

    def streamed(self, word_bits: int, group_bits: int) -> tuple[Timed, Timed, Timed]:
        """Return the word from DRAM, with the group and the tag that were queued while it was being read."""
        word, pending_bits = self.beats.take("words", word_bits), group_bits + self._stage.tag_bits
        pending = self.beats.take("pending", pending_bits) if pending_bits else Const(0, 0)
        c, fire = self._c, self.beats.fire
        group, tag = (taken(c, "pending", bits, fire) for bits in (pending[:group_bits], pending[group_bits:]))
        return taken(c, "words", word, fire), group, tag

    def accumulating(self, at: int) -> dict[str, Bits]:
        """Return the flags of an accumulator whose term arrives `at` cycles after the active cycle."""
        return {"valid": self.beats.later(at), "first": self._c.delay(self.group.first, at)}

    def accumulators(self, at: int, lanes: int) -> list[dict[str, Bits]]:
        """Return the flags of `accumulating` for each of many lanes, as a `broadcast`."""
        return sum_ports(self._c, self.beats.fire, self.group.first, at, lanes)

    def send(self, word: Bits, tag: Timed, at: int) -> None:
        """Send the window that is complete `at` cycles after its last active cycle."""
        self.beats.claim(self._stage.sends, self.group.last)
        self.beats.close()
        send(self._c, self._stage.sends, self._c.flag(self.ends_window, at), Cat(word, self._c.at(tag, at)))


@CIRCUITS.of(Fetch)
def fetch(c: Circuit, stage: Fetch) -> None:
    walker = Walker(c, stage.reader)
    group, tag = walker.held()
    sent = walker.beats.later(group.at)
    if stage.reader.addressed_by_group:
        address, pending = Cat(group.bits, c.delay(walker.window.value, group.at)), tag.bits
    else:
        address, pending = c.delay(walker.beat(), group.at), Cat(group.bits, tag.bits)
    send(c, "requests", sent, address)
    if len(pending):
        send(c, "pending", sent, pending)
    for channel in ("requests", "words", *["pending"] * bool(len(pending))):
        walker.beats.claim(channel)
    walker.beats.close()
