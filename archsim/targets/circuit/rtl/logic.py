"""The RTL of a model compiled into logic: its netlist's registered gates and adders, then the best class."""

import numpy as np
from amaranth.hdl import Cat, Const, Shape
from numpy.typing import NDArray

from archsim.targets.circuit.rtl.answer import answer
from archsim.targets.circuit.rtl.circuit import CIRCUITS, Bits, Circuit, Timed, fit, split, unit
from archsim.targets.circuit.rtl.control import Beats, counter, send
from archsim.targets.circuit.rtl.expected import SCORES
from archsim.targets.circuit.rtl.holding import enables, fill
from archsim.targets.circuit.rtl.images import Array, Contents, Weights
from archsim.targets.circuit.structure.broadcast import BITS_PER_COPY
from archsim.targets.circuit.structure.logic.netlist import ONE, Adder, Gate, Netlist
from archsim.targets.circuit.structure.logic.stage import Logic


class _Signals:
    """The netlist's signals, delayed to any later cycle. Registers that read the row wait until it is complete."""

    def __init__(self, c: Circuit, netlist: Netlist, row: Bits, whole: Bits, delayed: bool) -> None:
        self._c, self._whole, self._delayed = c, whole, delayed
        self._chains = {bit: [Timed(row[place], 0)] for place, bit in enumerate(netlist.row)}
        self._enable: Bits = whole
        self._enabled = 0

    def ready_at(self, bits: tuple[int, ...]) -> int:
        return max((self._chains[bit & ~1][0].at for bit in bits if bit > ONE), default=0)

    def at(self, bit: int, cycle: int) -> Bits:
        if bit <= ONE:
            return Const(bit, 1)
        chain = self._chains[bit & ~1]
        while chain[-1].at < cycle:
            chain.append(Timed(self._register(*chain[-1]), chain[-1].at + 1))
        value = chain[cycle - chain[0].at].bits
        return ~value if bit & 1 else value

    def add(self, node: Gate | Adder) -> None:
        cycle = self.ready_at(node.inputs)
        inputs = [self.at(bit, cycle) for bit in node.inputs]
        if isinstance(node, Gate):
            value = Const(node.table, 2 ** len(inputs)).bit_select(Cat(inputs), 1)
        else:
            value = Cat(inputs[1::2]) + Cat(inputs[2::2])
            value = (value + inputs[0] if node.inputs[0] else value)[: len(node.outputs)]
        register = self._register(value, cycle)
        self._chains |= {bit: [Timed(register[place], cycle + 1)] for place, bit in enumerate(node.outputs)}

    def _register(self, value: Bits, cycle: int) -> Bits:
        if cycle or self._whole is None:
            return self._c.register(value)
        if self._delayed and self._enabled % BITS_PER_COPY == 0:
            (self._enable,) = enables(self._c, self._whole, 1)
        self._enabled += 1
        return self._c.register(value, enable=self._enable)


def _model(c: Circuit, stage: Logic) -> None:
    """Build the scoring logic. With registered broadcasts, `whole` arrives one cycle before the row."""
    netlist, row = stage.netlist(c.fabric), c.input("row", stage.features * stage.input_bits)
    signals = _Signals(c, netlist, row, c.input("whole") if stage.beats > 1 else None, c.fabric.registers_broadcasts)
    for node in netlist.nodes:
        signals.add(node)
    cycle = max(1, *map(signals.ready_at, netlist.scores))
    for number, score in enumerate(netlist.scores):
        c.output(f"score{number}", Cat(signals.at(bit, cycle) for bit in score), cycle)


def _row(c: Circuit, stage: Logic, word: Bits, fire: Bits) -> Timed:
    """Return the whole row. The last word is read from the FIFO, and the earlier words from a shift register."""
    if stage.beats == 1:
        return Timed(word, 0)
    delay = int(c.fabric.registers_broadcasts)
    word, earlier = c.delay(word, delay), c.state((stage.beats - 1) * len(word), reset=False)
    row = Cat(earlier, word)
    fill(c, earlier, row[len(word) :], enables(c, fire, len(earlier)) if delay else [fire])
    return Timed(row, delay)


@CIRCUITS.of(Logic)
def logic(c: Circuit, stage: Logic) -> None:
    beats = Beats(c)
    beat = counter(c, stage.beats, beats.fire)
    word = beats.take(stage.takes, stage.lanes * stage.input_bits)
    beats.claim(stage.sends, beat.first)
    beats.close()

    row, ends, shape = _row(c, stage, word, beats.fire), beats.only(beat.last), Shape(stage.sum_bits, stage.is_signed)
    scores = c.place(unit(_model, stage), label="model", row=row.bits, whole=beat.last).values()
    values, scored_at = Cat(score.bits for score in scores), row.at + max(score.at for score in scores)
    scored = c.flag(ends, scored_at)
    c.output("scores_valid", scored)
    c.output("scores_data", Cat(fit(score, stage.score_bits) for score in split(values, stage.sum_bits)))
    threshold = None if stage.threshold is None else Const(stage.threshold, stage.sum_bits)
    word, after = answer(c, values, shape, scored, threshold, stage.score_bits)
    send(c, stage.sends, c.flag(ends, scored_at + after), word)


@SCORES.of(Logic)
def _scores(stage: Logic, _contents: Contents | Weights, inputs: NDArray[np.uint16]) -> tuple[Array, int]:
    return stage.constants.scores(inputs), stage.score_bits
