"""The search stage, which scores each slice of a query against the model and then picks the best class."""

from collections.abc import Callable
from typing import NamedTuple

from amaranth.hdl import Cat, Const, signed

from archsim.targets.circuit.rtl import score
from archsim.targets.circuit.rtl.answer import answer, threshold_of
from archsim.targets.circuit.rtl.arithmetic import largest
from archsim.targets.circuit.rtl.broadcast import sum_ports
from archsim.targets.circuit.rtl.circuit import CIRCUITS, Bits, Circuit, Timed, Unit, fit, split, unit
from archsim.targets.circuit.rtl.control import Beats, Counter, counter, send
from archsim.targets.circuit.rtl.holding import hold
from archsim.targets.circuit.rtl.memory import Memories
from archsim.targets.circuit.structure.search import QUERY_SLOTS, Search


class Operands(NamedTuple):
    query: Timed
    """A slice of the query. Its top bits are any flags that say which lanes are padding."""
    vectors: list[Bits]
    at: int
    """The cycle in which the model's `vectors` arrive."""
    keys: Callable[[int], list[Bits]]
    """A function that returns the bits of each class key, timed to arrive in the given cycle."""


Plan = tuple[Unit, list[dict[str, Bits]], int]
"""A scoring unit, its inputs for each class, and when they arrive."""


@CIRCUITS.of(Search)
def search(c: Circuit, stage: Search) -> None:
    path, beats = stage.path, Beats(c)
    memories = Memories(c, stage, beats.fire)
    beat = counter(c, stage.beats, beats.fire)
    piece = counter(c, stage.slices, beats.fire, beat.last)
    window_bits, ends = stage.encode_window * path.query_bits, beats.only(beat.last)
    word, load = beats.take("windows", window_bits + stage.tag_bits, piece.first), beats.only(piece.first)
    place = beats.fire, piece.first, piece.last | beat.last
    query = hold(c, "windows", word[:window_bits], stage.slices, stage.window * path.query_bits, *place, wraps=False)
    if stage.padding_flags:
        query = Timed(c.wire(Cat(query.bits, c.delay(piece.last, query.at), c.delay(beat.last, query.at))), query.at)
    tag = Timed(c.register(word[window_bits:], enable=load), 1)

    read_at = max(1, *map(memories.cycles, stage.memories))
    model = memories.word("model", beat.value, read_at, **(_commit_port(c, stage) if stage.retrains else {}))
    vectors = split(model, stage.window * path.model_bits)
    operands = Operands(query, vectors, read_at, lambda at: split(memories.word("keys", beat.value, at), stage.window))
    scorer, inputs, given_at = (_in_dsps if stage.accumulators == "dsp" else _in_luts)(c, stage, operands)
    summed_at, scored_at = (given_at + c.times(scorer)[name] for name in ("summed", "score"))
    flags, through = sum_ports(c, beats.fire, beat.first, summed_at, path.classes), c.flag(ends, summed_at + 1)
    scorers = (c.place(scorer, through=through, **ports, **own) for ports, own in zip(inputs, flags, strict=True))
    scores = [fit(each["score"].bits, path.score_bits) for each in scorers]
    if c.fabric.registers_broadcasts:
        # The classes' sums lie far apart, and a comparison leaves no time for a long wire.
        scores, scored_at = [c.register(bits) for bits in scores], scored_at + 1
    c.output("scores_valid", c.flag(ends, scored_at))
    c.output("scores_data", Cat(scores))

    if stage.retrains:
        label, margin = c.at(tag, scored_at - 1)[: stage.class_bits], memories.constant("margin")
        lower = unit(_lowered, path.score_bits)
        lowered = [
            c.place(lower, score=bits, margin=margin, mine=label == index)["lowered"]
            for index, bits in enumerate(scores)
        ]
        scores, scored_at = [timed.bits for timed in lowered], scored_at + lowered[0].at
    values, shape, scored = Cat(scores), signed(path.score_bits), c.flag(ends, scored_at)
    if stage.retrains:
        winner, after = c.place(unit(largest, path.classes, shape), values=values, valid=scored)["index"]
        _keep_query(c, beats, beat, query, tag)
        send(c, "verdicts", c.flag(ends, scored_at + after), Cat(winner, c.at(tag, scored_at + after)))
    else:
        word, after = answer(c, values, shape, scored, threshold_of(memories, stage), path.score_bits)
        beats.claim("results", beat.last)
        send(c, "results", c.flag(ends, scored_at + after), word)
    beats.close()


def _lowered(c: Circuit, bits: int) -> None:
    """Build a unit that subtracts the margin from a score if `mine` is set. `mine` arrives one cycle early."""
    margin = c.input("margin", bits - 1) & c.register(c.input("mine")).replicate(bits - 1)
    c.output("lowered", c.register(c.input("score", bits) - margin, bits), 1)


def _commit_port(c: Circuit, stage: Search) -> dict[str, Bits]:
    path = stage.path
    masters = split(c.input("commit_data", stage.window * path.vectors * path.master_bits), path.master_bits)
    return {
        "write": c.input("commit_valid"),
        "write_address": c.input("commit_address", range(stage.beats)),
        "data": Cat(master[-path.model_bits :] for master in masters),
    }


def _keep_query(c: Circuit, beats: Beats, beat: Counter, query: Timed, tag: Timed) -> None:
    """Store the query in a free slot. After a row that ended a batch, wait for the batch's updates."""
    beats.claim("verdicts", beat.first)
    started = c.register(1, 1, beats.fire, reset=True)
    beats.claim("batch", beat.first & (tag.bits[-1] | ~started))
    slot = counter(c, QUERY_SLOTS, beats.only(beat.last))
    c.output("slice_valid", beats.later(query.at))
    c.output("slice_address", Cat(c.delay(slot.value, query.at), c.delay(beat.value, query.at)))
    c.output("slice_data", query.bits)


def live_lanes(c: Circuit, stage: Search, flags: Bits) -> list[Bits]:
    """Return which lanes are not padding. One-bit elements cannot be 0, so two flags mark a short slice."""
    if not len(flags):
        return [Const(1, 1)] * stage.window
    kinds = [(lane >= stage.short_lanes) | (lane >= stage.last_lanes) << 1 for lane in range(stage.window)]
    live = {kind: c.wire(~(flags & kind).any()) for kind in set(kinds)}
    return [live[kind] for kind in kinds]


def _in_luts(c: Circuit, stage: Search, operands: Operands) -> Plan:
    path, lanes, at = stage.path, stage.window, operands.at
    places = [divmod(label, path.per_vector) for label in range(path.classes)]
    query = c.delay(operands.query.bits[: lanes * path.query_bits], at - operands.query.at)
    if path.query_bits == 1:
        # Padding is +1 in both the query and the model, so the sum starts lower to cancel what the padding adds.
        padding = stage.beats * lanes - path.dim
        if path.model_bits == 1:
            scorer = unit(score.hamming, lanes, path.score_bits, -path.dim - 2 * padding)
            return scorer, [{"terms": vector, "signs": query} for vector in operands.vectors], at
        weights = [Cat(map(score.weight, split(vector, path.model_bits))) for vector in operands.vectors]
        scorer = unit(score.added, lanes, path.model_bits + 1, path.score_bits, True, -padding)
        return scorer, [{"terms": terms, "signs": query} for terms in weights], at
    if path.model_bits == 1:
        keys = operands.keys(at) if path.compressed else [0]
        signs = [c.register(operands.vectors[vector] ^ keys[key]) for vector, key in places]
        scorer, terms = unit(score.added, lanes, path.query_bits, path.score_bits, True, 0), c.register(query)
        return scorer, [{"terms": terms, "signs": bits} for bits in signs], at + 1
    products, at = _products(c, stage, query, operands)
    keys = operands.keys(at) if path.compressed else [0]
    scorer = unit(score.added, lanes, path.product_bits, path.score_bits, path.compressed, 0)
    return scorer, [{"terms": products[vector], "signs": keys[key]} for vector, key in places], at


def _in_dsps(c: Circuit, stage: Search, operands: Operands) -> Plan:
    path, at, width = stage.path, operands.at, stage.window * stage.path.query_bits
    places = [divmod(label, path.per_vector) for label in range(path.classes)]
    flagged = c.at(operands.query, at)
    query, bits = flagged[:width], path.query_bits
    if stage.shares_products:
        products, at = _products(c, stage, query, operands)
        keys = operands.keys(at)
        inputs = [{"terms": products[vector], "factors": keys[key]} for vector, key in places]
        return unit(score.in_dsps, stage, path.product_bits, 1), inputs, at
    if bits == 1:
        query, bits = c.wire(Cat(map(Cat, live_lanes(c, stage, flagged[width:]), query))), 2
    factors = operands.vectors
    if path.compressed:
        masks = [Cat(bit.replicate(path.model_bits) for bit in key) for key in operands.keys(at)]
        factors = [c.register(operands.vectors[vector] ^ masks[key]) for vector, key in places]
        query, at = c.register(query), at + 1
    return unit(score.in_dsps, stage, bits, path.model_bits), [{"terms": query, "factors": f} for f in factors], at


def _products(c: Circuit, stage: Search, query: Bits, operands: Operands) -> tuple[list[Bits], int]:
    results = [c.place(unit(score.products, stage), query=query, stored=vector)["terms"] for vector in operands.vectors]
    return [result.bits for result in results], operands.at + results[0].at
