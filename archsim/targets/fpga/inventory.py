"""A design's primitives, counted by stage and compared with the part's budget."""

from archsim.schema.fabric import FpgaFabric
from archsim.schema.result import Resources
from archsim.targets.circuit.structure.pipeline import Dram, Pipeline
from archsim.targets.fpga import dram_controller
from archsim.targets.fpga.cells import Cells
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.stages import model_of

Parts = list[tuple[str, str, Cells]]
"""Groups of primitives. Each is a tuple of its stage, the activity in which it works, and its cells."""

_RESOURCES = tuple(Resources.model_fields)


def parts(pipeline: Pipeline) -> Parts:
    cells = mapper(pipeline.fabric)
    own = [(stage.name, *part) for stage in pipeline.stages for part in model_of(stage, cells).parts.items()]
    return own + [(channel.owner, channel.name, cells.channel(channel)) for channel in pipeline.channels]


def by_stage(pipeline: Pipeline) -> dict[str, Resources]:
    """Return the resources of each stage on the chip."""
    every = parts(pipeline)
    owned = {stage.name: [part for part in every if part[0] == stage.name] for stage in pipeline.stages}
    return {name: total(own, pipeline.family) for name, own in owned.items() if own}


def total(groups: Parts, fabric: FpgaFabric) -> Resources:
    """Add up the resources. LUTs are rounded per stage, so that the stages add up to the total."""
    logic: dict[str, float] = {}
    lutram = ff = dsp = 0
    bram = 0.0
    for stage, _, group in groups:
        logic[stage] = logic.get(stage, 0) + group.lut + fabric.unpaired_share * (group.ff - group.paired)
        lutram += group.lutram
        ff += group.ff
        dsp += group.dsp
        bram += group.bram
    return Resources(lut=sum(map(round, logic.values())) + lutram, lutram=lutram, ff=ff, dsp=dsp, bram36=bram)


def demands(pipeline: Pipeline, used: Resources, ports: Ports) -> dict[str, tuple[float, float]]:
    """Return the needed and the available amount of each resource, including any DRAM controller."""
    platform = ports.fpga
    controller = dram_controller.needed(pipeline, platform)
    counts = {key: getattr(used, key) + (getattr(controller, key) if controller else 0) for key in _RESOURCES}
    needs = {key: (count, getattr(platform.budget, key)) for key, count in counts.items()}
    needs["lut"] = counts["lut"], int(platform.budget.lut * pipeline.family.routable_share)
    if dram := pipeline.find(Dram):
        needs["dram_bytes"] = dram.words * ports.burst_bytes(dram.bits), ports.dram.capacity_bytes
    return needs
