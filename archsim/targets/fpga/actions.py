"""A design's counts of actions: what each of its components does in one phase.

Like the energy estimate, the counts come from the stages' models and the program's activity.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from archsim.schema.fabric import AsicFabric, Fabric
from archsim.targets.circuit.structure.pipeline import Channel, Dram, Input, Output, Stage
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.accesses import ACCESSES, Accesses
from archsim.targets.fpga.cells import Cells
from archsim.targets.fpga.costing import Design
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.operators import Listed, Lister, Operator
from archsim.targets.fpga.stages.model import MODELS

_Parts = list[tuple[Listed, int]]
"""Groups of components, each with its number of active cycles."""

_VERBS = {
    "adder": "add",
    "multiplier": "multiply",
    "comparator": "compare",
    "multiplexer": "select",
    "logic": "evaluate",
    "register": "write",
}


@dataclass(frozen=True)
class Component:
    """A group of identical parts in one stage. Each count in `actions` is a total over all of them."""

    stage: str
    name: str
    kind: str
    instances: int
    actions: dict[str, int]
    bits: int | None = None
    """The bit width of a word or an operand."""
    other_bits: int | None = None
    words: int | None = None


def components(design: Design) -> list[Component]:
    """Return the components of every stage. The counts do not include loading the memories."""
    pipeline, activity = design.pipeline, design.activity
    cells, found = Lister(mapper(pipeline.fabric)), list[Component]()
    for stage in pipeline.stages:
        channels = [channel for channel in pipeline.channels if channel.owner == stage.name]
        groups = [*MODELS[stage](stage, cells).parts.items(), *((each.name, cells.channel(each)) for each in channels)]
        parts = [(_listed(group), activity[name]) for name, group in groups]
        found += _outside(stage, activity)
        found += [_memory(stage, *named, pipeline.fabric) for named in _accesses(stage, parts, design).items()]
        found += [_queue(channel, activity) for channel in channels if channel.width]
        found += _operators(stage, parts)
    return found


def _listed(cells: Cells) -> Listed:
    return Listed() + cells


def _outside(stage: Stage, activity: Counter[str]) -> Iterator[Component]:
    match stage:
        case Input():
            yield Component(stage.name, "stream", "stream", 1, {"transfer": activity[stage.sends]}, stage.bits)
        case Output():
            yield Component(stage.name, "stream", "stream", 1, {"transfer": activity["results"]}, stage.bits)
        case Dram():
            yield Component(stage.name, "dram", "dram", 1, {"read": activity["words"]}, stage.bits, words=stage.words)


def _accesses(stage: Stage, parts: _Parts, design: Design) -> dict[str, Accesses]:
    """Return each memory's accesses. Numbered memories of one shape are merged, and unnamed ones are buffers."""
    beats: defaultdict[Ram, list[int]] = defaultdict(list)
    for part, own in parts:
        for unit, copies in part.units.items():
            if isinstance(unit, Ram):
                beats[unit] += [own] * copies
    special = count(stage, design.activity, design.trace) if (count := ACCESSES.get(stage)) else {}
    named: defaultdict[str, list[Accesses]] = defaultdict(list)
    for name, ram in stage.memories.items():
        own = beats[ram].pop(0) if beats[ram] else design.activity[stage.name]
        stem = name.rstrip("0123456789")
        alike = all(other == ram for each, other in stage.memories.items() if each.rstrip("0123456789") == stem)
        named[stem if alike else name].append(_in_each_beat(ram, own))
    for accesses in special.values():
        beats.pop(accesses.ram, None)
    for index, (ram, each) in enumerate(item for item in beats.items() if item[1]):
        named[f"buffer{index}"] = [_in_each_beat(ram, own) for own in each]
    return {name: _summed(each) for name, each in named.items()} | special


def _in_each_beat(ram: Ram, beats: int) -> Accesses:
    return Accesses(ram, 1, beats * ram.readers, beats * ram.written)


def _summed(each: list[Accesses]) -> Accesses:
    return Accesses(each[0].ram, len(each), sum(one.reads for one in each), sum(one.writes for one in each))


def _memory(stage: Stage, name: str, accesses: Accesses, fabric: Fabric) -> Component:
    ram, copies, reads, writes = accesses
    is_asic = isinstance(fabric, AsicFabric)
    kinds = {
        "registers": "flip_flops",
        "lutram": "distributed_ram" if fabric.lutram else "flip_flops",
        "bram": "sram" if is_asic else "block_ram",
        "constant": "constants",
    }
    actions = {"read": reads} | ({"write": writes} if ram.written else {})
    return Component(stage.name, name, kinds[ram.style(fabric)], copies, actions, ram.width, words=ram.depth)


def _queue(channel: Channel, activity: Counter[str]) -> Component:
    actions = dict.fromkeys(("read", "write"), activity[channel.name])
    return Component(channel.owner, f"{channel.name}_queue", "queue", 1, actions, channel.width, words=channel.depth)


def _operators(stage: Stage, parts: _Parts) -> Iterator[Component]:
    """Yield a stage's operators. A plug-in's multipliers have no known bit width."""
    instances: Counter[Operator] = Counter()
    counts: Counter[Operator] = Counter()
    for part, beats in parts:
        own = {unit: copies for unit, copies in part.units.items() if isinstance(unit, Operator)}
        own |= {Operator("multiplier", 0): part.dsp, Operator("logic", 1): round(part.lut)}
        for operator, copies in (own | {Operator("register", 1): part.ff}).items():
            instances[operator] += copies
            counts[operator] += copies * beats
    order = list(_VERBS)
    for operator in sorted(+instances, key=lambda each: (order.index(each.kind), each.bits, each.other_bits or 0)):
        kind, bits, other_bits = operator
        widths = "x".join(str(each) for each in (bits, other_bits) if each and kind not in ("logic", "register"))
        name, actions = f"{kind}_{widths}".rstrip("_"), {_VERBS[kind]: counts[operator]}
        yield Component(stage.name, name, kind, instances[operator], actions, bits or None, other_bits)
