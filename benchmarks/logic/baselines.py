"""What the two baselines share: their rows, the choice of a design within a budget, and the count of its LUTs."""

import functools
import json
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from amaranth.hdl import Shape

from archsim.learning.scaling import fit_scaler
from archsim.targets.circuit.rtl.arithmetic import largest
from archsim.targets.circuit.rtl.circuit import Library, unit
from archsim.targets.circuit.rtl.verilog import of_unit
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.cosim import synth, tools
from benchmarks.logic import record

_FABRIC = fabrics()["7series"]
_TRIES, _FEW = 4, 6


class Candidate(NamedTuple):
    keys: dict
    size: float
    """A quick estimate that is roughly proportional to the design's LUTs."""
    predict: Callable
    """A function that maps rows, in the data's own units, to classes."""
    luts: Callable[[], int]
    """A function that counts the design's LUTs with Yosys, including the argmax."""


@functools.lru_cache(maxsize=4)
def scaled(name, seed, bits):
    """Return the data set, and the scaler that archsim's own presets would give it."""
    dataset = record.dataset(name, seed)
    return dataset, fit_scaler(dataset.train.x, "feature", bits, clip=True)


def yosys_luts(text, top, before=""):
    """Return the LUTs that Yosys counts, with the same command as for archsim's designs."""
    with tools.scratch() as folder:
        (folder / "design.v").write_text(text, encoding="utf-8")
        script = f"read_verilog -sv design.v; hierarchy -top {top}; {before} {_FABRIC.yosys.command} -top {top}; "
        tools.call([tools.require("yosys"), "-q", "-p", script + "flatten; tee -q -o cells.json stat -json"], folder)
        cells = json.loads((folder / "cells.json").read_text(encoding="utf-8"))["design"]["num_cells_by_type"]
    return synth.resources(Counter(cells), _FABRIC.yosys).lut


@functools.cache
def argmax_luts(classes, bits):
    """Return the LUTs of archsim's argmax circuit. Neither baseline has one of its own."""
    design = of_unit(unit(largest, classes, Shape(bits)), "", Library(_FABRIC, {}, "best"))
    return yosys_luts(design.text, design.top)


def accuracy(candidate, rows):
    return float(np.mean(candidate.predict(rows.x) == rows.y))


def measure(name, classifier, candidates, refit):
    """For each budget, record the candidate that is best on validation rows and that Yosys finds to fit the budget.

    The candidates are trained with the first seed. The best few are then trained with the other seeds, by
    `refit(keys, seed)`, and judged on the mean. Each synthesis corrects the assumed LUTs per unit of `size`.
    """
    datasets = [record.dataset(name, seed) for seed in record.SEEDS]
    ranked = sorted(candidates, key=lambda each: (-accuracy(each, datasets[0].validation), each.size))
    smallest, counted, ratio = min(range(len(ranked)), key=lambda at: ranked[at].size), {}, 1.0

    @functools.cache
    def seeded(at):
        return [ranked[at], *(refit(ranked[at].keys, seed) for seed in record.SEEDS[1:])]

    @functools.cache
    def scores(at, part="validation"):
        return [accuracy(each, getattr(dataset, part)) for each, dataset in zip(seeded(at), datasets, strict=True)]

    def best(places):
        return max(places, key=lambda at: sum(scores(at)), default=smallest)

    for budget in record.BUDGETS[name]:
        for _ in range(_TRIES):
            at = best([at for at, each in enumerate(ranked) if counted.get(at, ratio * each.size) <= budget][:_FEW])
            if at in counted:
                break
            counted[at] = ranked[at].luts()
            ratio = counted[at] / ranked[at].size
        at = best([at for at in counted if counted[at] <= budget])
        keys = " ".join(f"{key}={value}" for key, value in ranked[at].keys.items())
        found = {"validation": scores(at), "test": scores(at, "test"), "luts": counted.get(at) or ranked[at].luts()}
        record.keep(name, classifier, budget, keys=keys, **found, candidates=len(ranked))
