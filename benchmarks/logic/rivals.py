"""What the two rivals share: their rows, the choice of a design within a budget, and the count of its LUTs."""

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
_TRIES = 4


class Candidate(NamedTuple):
    keys: dict
    size: float
    """Roughly in proportion to its LUTs, and quick to find."""
    predict: Callable
    """From rows in the data's own units to classes."""
    luts: Callable[[], int]
    """By Yosys, with the choice of the best class."""


@functools.lru_cache(maxsize=4)
def scaled(name, seed, bits):
    """The data set, and the scaler that archsim's own presets would give it."""
    dataset = record.dataset(name, seed)
    return dataset, fit_scaler(dataset.train.x, "feature", bits, clip=True)


def yosys_luts(text, top, before=""):
    """With the command that counts archsim's designs."""
    with tools.scratch() as folder:
        (folder / "design.v").write_text(text, encoding="utf-8")
        script = f"read_verilog -sv design.v; hierarchy -top {top}; {before} {_FABRIC.yosys.command} -top {top}; "
        tools.call([tools.require("yosys"), "-q", "-p", script + "flatten; tee -q -o cells.json stat -json"], folder)
        cells = json.loads((folder / "cells.json").read_text(encoding="utf-8"))["design"]["num_cells_by_type"]
    return synth.resources(Counter(cells), _FABRIC.yosys).lut


@functools.cache
def argmax_luts(classes, bits):
    """Neither rival picks the best class, so each is given archsim's circuit for that."""
    design = of_unit(unit(largest, classes, Shape(bits)), "", Library(_FABRIC, {}, "best"))
    return yosys_luts(design.text, design.top)


def accuracy(candidate, rows):
    return float(np.mean(candidate.predict(rows.x) == rows.y))


def measure(name, classifier, candidates, refit):
    """For each budget, the best of `candidates` on validation rows that Yosys finds to be within it.

    Each synthesis corrects the LUTs that a unit of `size` is taken to be. `refit(keys, seed)` trains for another seed.
    """
    validation = record.dataset(name, 0).validation
    ranked = sorted(candidates, key=lambda each: (-accuracy(each, validation), each.size))
    counted, ratio = {}, 1.0
    for budget in record.BUDGETS[name]:
        for _ in range(_TRIES):
            fitting = (at for at, each in enumerate(ranked) if counted.get(at, ratio * each.size) <= budget)
            at = next(fitting, min(range(len(ranked)), key=lambda at: ranked[at].size))
            if at in counted:
                break
            counted[at] = ranked[at].luts()
            ratio = counted[at] / ranked[at].size
        at = min((at for at in counted if counted[at] <= budget), default=min(counted, key=counted.get))
        seeded = [ranked[at], *(refit(ranked[at].keys, seed) for seed in record.SEEDS[1:])]
        pairs = [(each, record.dataset(name, seed)) for each, seed in zip(seeded, record.SEEDS, strict=True)]
        record.keep(
            name,
            classifier,
            budget,
            keys=" ".join(f"{key}={value}" for key, value in ranked[at].keys.items()),
            validation=[accuracy(each, dataset.validation) for each, dataset in pairs],
            test=[accuracy(each, dataset.test) for each, dataset in pairs],
            luts=counted[at],
            candidates=len(ranked),
        )
