"""Retraining's update of the master copy."""

from amaranth.hdl import Cat, Const, Mux, Signal, signed

from archsim.arith import index_bits
from archsim.learning.datapath import Datapath
from archsim.targets.circuit.rtl.arithmetic import function, select, skew
from archsim.targets.circuit.rtl.circuit import CIRCUITS, Bits, Circuit, fit, split, unit
from archsim.targets.circuit.rtl.control import Beats, counter, send
from archsim.targets.circuit.rtl.memory import Memories
from archsim.targets.circuit.rtl.search import live_lanes
from archsim.targets.circuit.structure.search import QUERY_SLOTS, Update


def _shifter(c: Circuit, bits: int, step_bits: int) -> None:
    """Build a unit that shifts a query element left. The upper bits of `shift` arrive one cycle after the lower two."""
    shift = c.input("shift", step_bits)
    fine = c.register(c.input("query", signed(bits)) << shift[:2])
    c.output("step", c.register(fine << Cat(Const(0, 2), shift[2:]), signed(bits + 2**step_bits - 1)), 2)


def _key_picker(c: Circuit, places: int) -> None:
    keys = list(c.input("keys", places))
    for name in ("gain", "loss"):
        c.output(name, *select(c, keys, c.input(f"{name}_place", index_bits(places))))


def _adder(c: Circuit, path: Datapath, step_bits: int) -> None:
    """Build a unit that adds or subtracts `step` for one element of the master copy, and saturates the result.

    The control flags arrive one cycle before `step`, and `master` arrives one cycle after it.
    """
    gain, loss = c.input("gain"), c.input("loss")
    gain_key, loss_key = (c.input(name) if path.compressed else Const(0, 1) for name in ("gain_key", "loss_key"))
    step, cancels = c.input("step", signed(step_bits)), gain & loss & (gain_key == loss_key)
    if path.compressed:
        # If both classes share this vector, equal keys cancel the change and different keys double the step.
        step = Mux(c.register(gain & loss), step << 1, step)
    moves, negate = c.register((gain | loss) & ~cancels), c.register(Mux(gain, gain_key, ~loss_key))
    change = c.register((step & moves.replicate(len(step))) ^ negate.replicate(len(step)), signed(len(step)))
    width = max(path.master_bits, len(change)) + 1
    master = c.input("master", signed(path.master_bits))
    total = c.register((Cat(1, fit(master, width)) + Cat(c.register(negate), fit(change, width)))[1 : width + 1])
    high = total[path.master_bits - 1 :]
    extreme = Cat((~total[-1]).replicate(path.master_bits - 1), total[-1])
    c.output("master_out", c.register(Mux(high.any() & ~high.all(), extreme, total[: path.master_bits])), 3)


@CIRCUITS.of(Update)
def update(c: Circuit, stage: Update) -> None:
    search, path, beats = stage.search, stage.search.path, Beats(c)
    verdict = c.input("verdicts_data", search.class_bits + search.tag_bits)
    winner, label = split(verdict[: 2 * search.class_bits], search.class_bits)
    shift, commits, wrong = verdict[2 * search.class_bits : -1], verdict[-1], c.wire(winner != label)
    busy = c.wire(wrong | commits)
    working = c.wire(beats.fire & busy)
    beat = counter(c, search.beats, working)
    done = c.wire(beats.fire & (beat.last | ~busy))
    beats.take("verdicts", frees=False)
    beats.claim("results", beat.first)
    beats.claim("pass", beat.first & busy)
    beats.close()
    c.output("verdicts_free", done)
    send(c, "results", beats.fire & beat.first, winner)

    memories = Memories(c, stage, working)
    ports = {
        "write": c.input("slice_valid"),
        "write_address": c.input("slice_address", stage.memories["queries"].address_bits),
    }
    query_at, address = memories.cycles("queries"), c.wire(Cat(counter(c, QUERY_SLOTS, done).value, beat.value))
    stored = memories.word(
        "queries", address, query_at, data=c.input("slice_data", stage.memories["queries"].width), **ports
    )

    bits = max(2, path.query_bits)
    shifter, picker = unit(_shifter, bits, path.step_bits), unit(_key_picker, path.per_vector)
    shifting = c.times(shifter)["step"]
    picking = c.times(picker)["gain"] if path.compressed else 0
    keys_at = max(1, memories.cycles("keys")) + picking if path.compressed else 0
    stepped_at = max(query_at + shifting, keys_at + 1, memories.cycles("master") - 1)
    adder = unit(_adder, path, bits + 2**path.step_bits - 1)
    written_at = stepped_at + c.times(adder)["master_out"]

    stored = c.delay(stored, stepped_at - shifting - query_at)
    queries = split(stored[: search.window * path.query_bits], path.query_bits)
    if path.query_bits == 1:
        queries = list(map(Cat, live_lanes(c, search, stored[search.window :]), queries))
    shift = c.delay(shift, stepped_at - shifting)
    shifts = Cat(shift[:2], c.delay(shift[2:], 1))
    steps = [c.place(shifter, query=query, shift=shifts)["step"].bits for query in queries]
    gains, losses = (c.delay(_vectors(c, path, which, wrong), stepped_at - 2) for which in (label, winner))
    keys: list[dict[str, Bits]] = [{}] * search.window
    if path.compressed:
        asked_at = stepped_at - 1 - picking
        places = {"gain_place": _place(c, path, label, asked_at), "loss_place": _place(c, path, winner, asked_at)}
        word = memories.word("keys", beat.value, asked_at)
        picks = [c.place(picker, keys=word[lane :: search.window], **places) for lane in range(search.window)]
        keys = [{f"{name}_key": timed.bits for name, timed in pick.items()} for pick in picks]

    changed = Signal(stage.memories["master"].width, name="changed")
    write = {"write": c.flag(working, written_at), "write_address": c.delay(beat.value, written_at)}
    masters = split(memories.word("master", beat.value, stepped_at + 1, data=changed, **write), path.master_bits)
    outputs = (
        c.place(adder, step=steps[lane], gain=gains[vector], loss=losses[vector], master=master, **keys[lane])
        for (vector, lane), master in ((divmod(index, search.window), master) for index, master in enumerate(masters))
    )
    c.drive(changed, Cat(output["master_out"].bits for output in outputs))

    committed = c.flag(c.wire(working & commits), written_at)
    c.output("commit_valid", committed)
    c.output("commit_address", write["write_address"])
    c.output("commit_data", changed)
    c.output("pass_free", c.flag(c.wire(working & beat.first), written_at))
    c.output("batch_free", c.flag(c.wire(done & commits), written_at))


def _vectors(c: Circuit, path: Datapath, label: Bits, wrong: Bits) -> Bits:
    """Return one bit per vector, a cycle later. It is set if the row is `wrong` and the vector holds class `label`."""
    held = function(label, [1 << index // path.per_vector for index in range(path.classes)])
    return c.register(held & wrong.replicate(path.vectors))


def _place(c: Circuit, path: Datapath, label: Bits, at: int) -> Bits:
    place = c.register(function(label, [index % path.per_vector for index in range(path.classes)]))
    return c.wire(skew(c, c.delay(place, at - 1)))
