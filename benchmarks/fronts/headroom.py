"""What further ideas could save, from a design's own inventory. None of them is built; no test row is read."""

from dataclasses import dataclass, replace

import numpy as np

from archsim.algorithms.levels.encoder import quantize
from archsim.algorithms.levels.fold import Folded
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

KEPT_SHARES = (0.75, 0.5, 0.25)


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
    model, x = run.classifier, run.dataset.train.x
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


def level_counts(config):
    """Every feature at two levels bounds any mixture. A feature at one level is one that is dropped."""
    run, design = chosen(config)
    model, rows = run.classifier, run.dataset
    table, bias = model.folded.table, model.folded.bias
    usage = np.stack([(levels(model, rows.train.x) == level).mean(axis=0) for level in range(table.shape[1])], axis=1)
    means = np.einsum("fl,flc->fc", usage, table)
    order = np.argsort(-np.einsum("fl,flc->f", usage, (table - means[:, None]) ** 2))
    coarse = override(config, {"algorithm.levels": 2})
    found = {f"All at {table.shape[1]} levels": (joules(design), run.accuracy.validation)}
    found["All at 2 levels"] = joules(chosen(coarse)[1]), chosen(coarse)[0].accuracy.validation
    for share in KEPT_SHARES:
        kept, dropped = np.split(order, [round(share * len(order))])
        pruned = Folded(table[kept], bias + np.rint(means[dropped].sum(axis=0)).astype(np.int64))
        right = pruned.scores(levels(model, rows.validation.x)[:, kept]).argmax(axis=1) == rows.validation.y
        smaller = select(config, "inference", replace(run.trace, features=len(kept)))
        found[f"{share:.0%} of the features kept"] = joules(smaller), right.mean()
    lines = [
        [name, si(spent, "J"), f"{1 - spent / joules(design):.0%}", f"{100 * accuracy:.1f}"]
        for name, (spent, accuracy) in found.items()
    ]
    return sections.table(["Folded design", "Energy", "Saved", "Validation"], lines)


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
    return "\n\n".join([table, level_counts(folded), compression(preset)])
