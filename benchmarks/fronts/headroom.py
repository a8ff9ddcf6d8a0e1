"""What further ideas could save, from a design's own inventory. None of them is built; no test row is read."""

from dataclasses import dataclass, replace

import numpy as np

from archsim.algorithms.levels.encoder import quantize
from archsim.algorithms.levels.stages import Encode, Fold
from archsim.algorithms.manihd.stages import Project, Reduce
from archsim.arith import signed_bits
from archsim.config import override
from archsim.evaluate import functional
from archsim.fpga.cells import logic, mapper
from archsim.fpga.energy import energy
from archsim.fpga.selection import select
from archsim.hdc.datapath import Datapath
from archsim.pipeline.search import Search
from archsim.schema.units import si
from benchmarks import sections


@dataclass(frozen=True)
class Narrowed(Datapath):
    score_bits: int = 0


def joules(design):
    return design.energy(design.cycles).total_j / design.trace.queries


def chosen(config):
    run = functional.run(config.workload, config.algorithm)
    return run, select(config, "inference", run.trace)


def shares(parts, total):
    ranked = sorted(parts.items(), key=lambda part: -part[1])
    return ", ".join(f"{name} {part / total:.0%}" for name, part in ranked if part >= 0.01 * total)


def random_memories(config, design):
    """Each memory that holds only random bits, after its stage. A folded table has none."""
    for stage in design.pipeline.stages:
        if isinstance(stage, Encode | Search):
            names = ("positions", "levels", "keys")
            yield from ((stage.name, ram) for name, ram in stage.memories.items() if name in names)
        elif type(stage) is Project and (config.algorithm.factored or config.algorithm.projection == "none"):
            yield stage.name, stage.matrix


def regenerating(config, design):
    """The share that those memories take, and what the least generator would: a LUT and a flip-flop a bit."""

    def share(primitives):
        parts = [(stage, stage, primitives(ram)) for stage, ram in random_memories(config, design)]
        spent = energy(design.pipeline, parts, design.ports, design.activity, design.cycles, design.terms.boundary)
        return sum(spent.by_stage_j.values()) / design.energy(design.cycles).total_j

    stored = share(mapper(design.pipeline.fabric).memory)
    return f"{stored:.0%}, less {share(lambda ram: logic(ram.width)):.0%} to generate" if stored else "none stored"


def narrowing(run, design):
    """The same design with sums only as wide as the training rows' scores, and a first matrix's as its output."""
    model, x = run.trained.model, run.dataset.train.x
    x = run.preparation(x) if run.preparation else x
    scores = (
        model.folded.scores(levels(model, x)) if design.pipeline.find(Fold) else model.memory.scores(model.queries(x))
    )
    bits, widths = signed_bits(int(np.abs(scores).max())), []

    def narrowed(stage):
        if isinstance(stage, Fold):
            widths.append(stage.score_bits)
            return replace(stage, score_bits=bits)
        if isinstance(stage, Search):
            widths.append(stage.path.score_bits)
            return replace(stage, path=Narrowed(**vars(stage.path), score_bits=bits))
        if isinstance(stage, Reduce):
            return replace(stage, layer=replace(stage.layer, sum_bits=stage.layer.shift + stage.layer.output_bits))
        return stage

    pipeline = replace(design.pipeline, stages=tuple(map(narrowed, design.pipeline.stages)))
    return f"{1 - joules(replace(design, pipeline=pipeline)) / joules(design):.0%} ({widths[0]} to {bits} bits)"


def levels(model, x):
    return quantize(model.edges, model.scaler(x))


def compression(config):
    (packed, small), (plain, large) = chosen(config), chosen(override(config, {"algorithm.classes_per_vector": 1}))
    return (
        f"Compressed, `lookhd` takes {si(joules(small), 'J')} for {packed.accuracy.validation:.1%} on validation rows; "
        f"uncompressed, {si(joules(large), 'J')} for {plain.accuracy.validation:.1%}. So a compression of this form "
        f"that lost no accuracy would save {1 - joules(small) / joules(large):.0%}."
    )


def section(preset, folded, factored):
    """The configs are of `lookhd`, and of a folded and a factored design with their hardware left open."""
    columns = []
    for config in (preset, folded, factored):
        run, design = chosen(config)
        spent = design.energy(design.cycles)
        breakdowns = [shares(parts, spent.total_j) for parts in (spent.by_stage_j, spent.by_kind_j)]
        figures = [si(joules(design), "J"), f"{100 * run.accuracy.validation:.1f}", *breakdowns]
        columns.append([*figures, regenerating(config, design), narrowing(run, design)])
    names = ["Energy", "Validation", "By stage", "By part", "Regenerating saves", "Narrower sums save"]
    table = sections.table(["", "`lookhd`", "Folded", "Factored"], zip(names, *columns, strict=True), left=4)
    return "\n\n".join([table, compression(preset)])
