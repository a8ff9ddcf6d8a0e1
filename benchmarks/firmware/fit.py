"""Fitting the cost of each part of the generated code on a core, one C function at a time."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import tomli_w
from scipy.optimize import nnls

from archsim import files
from archsim.targets.firmware import checks
from archsim.targets.firmware.library import Library
from archsim.targets.processor.code import cores
from archsim.targets.processor.routine import HELPERS

_LEARNER = """#include "model.h"
int learn(const model_input_t *inputs);
int learn(const model_input_t *inputs)
{
    static model_learner learner;
    model_learner_start(&learner);
    learner.batch = 2;
    return model_learn(&learner, inputs, (model_learner_classify(&learner, inputs) + 1) % MODEL_CLASSES);
}
"""
"""C that runs a learner, which publishes its model once as it starts, and then makes one update."""


@dataclass(frozen=True)
class Sample:
    """The model's count of each part of the code, and the measured cost of each C function."""

    counts: dict[str, float]
    measured: dict[str, float]


def fitted(counts, measured, scales=None):
    """Return a non-negative cost for each name in `counts`, by least squares of the errors relative to `scales`."""
    names = sorted({name for row in counts for name in row})
    weights = 1 / np.array(measured if scales is None else scales, float)
    matrix = np.array([[row.get(name, 0) for name in names] for row in counts], float) * weights[:, None]
    lengths = np.linalg.norm(matrix, axis=0)
    costs = nnls(matrix / lengths, np.array(measured) * weights, maxiter=100 * len(names))[0] / lengths
    return {name: float(f"{cost:.4g}") for name, cost in zip(names, costs, strict=True)}


def by_function(samples):
    rows = defaultdict(list)
    for sample in samples:
        for function, amount in sample.measured.items():
            if own := {name: count for name, count in sample.counts.items() if name.startswith(f"{function}.")}:
                rows[function].append((own, amount))
    return {
        name: cost for function in sorted(rows) for name, cost in fitted(*zip(*rows[function], strict=True)).items()
    }


def turns(routines):
    return sum((Counter(routine.turns) for routine in routines), Counter())


def without_helpers(routines):
    """Return the counts of the code's parts without `HELPERS`, for a core that calls no helper routines."""
    return Counter({name: count for name, count in turns(routines).items() if name not in HELPERS})


def samples(routines, found):
    """Return a sample of the cycles and a sample of the bytes.

    The entry function's bytes include the padding, and any change that the compiler made to the tables.
    """
    sizes = grouped(found.function_bytes)
    sizes["entry"] += found.flash_bytes - sum(routine.table_bytes for routine in routines) - sizes.total()
    sizes["entry"] = max(sizes["entry"], grouped(found.function_bytes)["entry"])
    return Sample(turns(routines), grouped(found.by_function)), Sample(cores.pieces(routines), sizes)


def learning_samples(library: Library, folder):
    from archsim.targets.firmware.emulator import Machine

    routines = library.config.algorithm.programs().learning(library.run.trace, library.hardware)
    checks.write(library, folder)
    (folder / "learn.c").write_text(_LEARNER)
    machine, inputs = Machine(folder, ["model.c", "learn.c"], "learn", core=library.microcontroller), library.inputs
    profile = machine.profile(inputs.cells(library.rows(1)[0]).astype(f"<u{inputs.item_bytes}").tobytes())
    return Sample(turns(routines), profile.by_function), Sample(cores.pieces(routines), machine.function_bytes)


def save(core, source, tables):
    head = (
        "# What each stretch of the generated C takes on this core, compiled by Zig's Clang at -Os.\n"
        f"# `python -m benchmarks.firmware` fits it to {source}. No silicon was timed.\n\n"
    )
    files.write(Path(cores.__file__).with_name(f"{core}.toml"), head + tomli_w.dumps(tables))
    cores.core.cache_clear()


def grouped(amounts):
    grouped = Counter()
    for function, amount in amounts.items():
        grouped["entry" if function.endswith("_classify_scaled") else re.sub(r"^layer\d+", "layer", function)] += amount
    return grouped
