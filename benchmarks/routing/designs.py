"""Seeded random designs that the model predicts to fit a Lattice board, of every algorithm and encoder."""

import itertools
import random
import tempfile
from pathlib import Path

from archsim.run import config, functional
from archsim.targets.search.fpga.selection import select
from benchmarks.keys import LEAST_ENERGY
from benchmarks.validation.random_designs import windows, write_rows

BOARDS = ("icebreaker", "ulx3s-25f")
KINDS = ("folded", "direct", "linear", "fused", "table", "mlp", "hdc", "factored")
_PRESETS = dict.fromkeys(("folded", "direct", "table"), "lookhd") | dict.fromkeys(("fused", "factored"), "manihd")
_MOST_LUTS = 7000
"""Larger designs take too long to route."""


def draw(number):
    """Return the first design drawn for `number` that fits. The numbers cycle through the boards and the kinds."""
    board, kind = BOARDS[number % 2], KINDS[number // 2 % len(KINDS)]
    for attempt in itertools.count():
        drawn = _drawn(random.Random(1000 * number + attempt), kind) | {"board": board, "kind": kind, "seed": number}
        design, _ = built(drawn)
        if design.fits and design.resources.lut < _MOST_LUTS:
            return pinned(drawn, design)
    raise AssertionError


def pinned(drawn, design):
    """Return the drawn design with its chosen hardware keys fixed. The clock is left to the model."""
    pins = {f"hardware.{key}": value for key, value in design.point.items() if key != "clock_mhz"}
    return drawn | {"keys": drawn["keys"] | pins}


def _drawn(rng, kind):
    pick = rng.choice
    algorithm = {"epochs": 0, "input_bits": pick([4, 6, 8]), "model_bits": pick([4, 8])}
    hardware = {"fifo_depth": pick([1, 2, 4, 8]), "input_lanes": pick([1, 2, 4])}
    if kind in ("linear", "mlp"):
        algorithm |= {"epoch_rows": 0} | ({"hidden": pick([8, 16, 32])} if kind == "mlp" else {})
        hardware |= {"feature_lanes": pick([1, 2, 4]), "component_lanes": pick([1, 2, 3, 5])}
        hardware["multipliers"] = pick(["dsp", "dsp", "lut"])
    else:
        algorithm |= {"dim": pick([64, 250, 500, 1000]), "model_bits": pick([1, 2, 4, 8])}
        hardware |= {"window": pick([1, 2, 4, 8]), "accumulators": pick(["lut", "lut", "dsp"])}
    if kind in ("fused", "factored"):
        algorithm |= {"projection": "pca", "factored": kind == "factored", "projection_bits": pick([1, 2, 3, 4, 8])}
        hardware |= {"feature_lanes": pick([1, 2, 4])}
        hardware |= {"component_lanes": pick([1, 2])} if kind == "factored" else {}
    elif kind not in ("linear", "mlp"):
        algorithm |= {"levels": pick([2, 4, 8]), "edges": pick(["shared", "feature"]), "quantizer": "equalized"}
        hardware["chunk_lanes"] = pick([1, 2, 3, 4])
        if kind != "hdc":
            algorithm |= {"chunk": pick([2, 3]), "classes_per_vector": pick([1, 12])}
            hardware["encoder"] = kind
        if kind == "folded":
            algorithm["fold_bits"] = pick([4, 6, 8])
            del hardware["window"], hardware["accumulators"]
    keys = {f"algorithm.{key}": value for key, value in algorithm.items()}
    keys |= {f"hardware.{key}": value for key, value in hardware.items()}
    if rng.random() < 0.3:
        keys |= {"workload.window": pick([16, 50, 100]), "hardware.input_lanes": 1}
    return {
        "features": pick([12, 24, 40, 64]),
        "channels": pick([1, 2, 3]),
        "classes": pick([3, 5, 7, 10]),
        "keys": keys,
    }


def _resolved(drawn, *tables, **workload):
    preset, keys = _PRESETS.get(drawn["kind"], drawn["kind"]), LEAST_ENERGY | drawn["keys"]
    return config.resolve(*tables, **workload, algorithm=preset, platform=drawn["board"], overrides=keys)


def shaped(drawn):
    """Return the design of a draw without a front end, estimated from its shape alone."""
    shape = {"features": drawn["features"], "classes": drawn["classes"], "train_rows": 14 * drawn["classes"]}
    resolved = _resolved(drawn, {"workload": {"name": "drawn", "test_rows": 1} | shape})
    return select(resolved, "inference", functional.run(resolved.workload, resolved.algorithm).trace)


def built(drawn):
    """Return the design of a draw, and its model trained on synthetic rows."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_rows(Path(folder) / "rows.npz", drawn["features"], drawn["classes"], drawn["seed"])
        resolved = _resolved(drawn, workload=path)
        if window := resolved.workload.window:
            run = resolved.algorithm.train(windows(drawn["channels"], window, drawn["classes"], drawn["seed"]))
        else:
            run = functional.run(resolved.workload, resolved.algorithm)
    return select(resolved, "inference", run.trace), run
