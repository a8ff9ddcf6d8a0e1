"""Seeded random designs of 10,000 to 70,000 LUTs for the ECP5-85F. Each number has its kind and its size."""

import itertools
import random

from benchmarks.routing import designs

BOARD = "ulx3s-85f"
FITTED = {
    100: ("direct", 43_000),
    101: ("folded", 14_000),
    102: ("linear", 20_000),
    103: ("fused", 12_000),
}
"""The designs that guided the RTL's registers and fitted the size term, each with its kind and approximate LUTs."""
HELD_OUT = {
    200: ("direct", 43_000),
    201: ("fused", 43_000),
    202: ("mlp", 12_000),
    203: ("table", 12_000),
    204: ("folded", 12_000),
    205: ("hdc", 18_000),
    206: ("direct", 68_000),
}
"""The held-out designs that test the model."""
LARGEST = 206
_WIDE_DIGITS = {
    "features": 64,
    "classes": 10,
    "keys": {"algorithm.epochs": 0, "algorithm.class_keys": "random", "algorithm.quantizer": "equalized"}
    | {"hardware.encoder": "direct", "hardware.chunk_lanes": 13, "hardware.input_lanes": 1, "hardware.fifo_depth": 1}
    | {"hardware.window": 50, "hardware.encode_window": 50, "hardware.accumulators": "lut"},
}
"""The first design is not random: it is `lookhd` in the shape of `digits`, at 50 dimensions a cycle."""
_NEAR = 0.05
_MOST_BLOCKS = 120
"""Yosys takes a second or two for each block RAM."""


def draw(number):
    """Return the first design drawn for `number` that fits and has about the wanted number of LUTs."""
    kind, luts = (FITTED | HELD_OUT)[number]
    for attempt in itertools.count():
        keys = _WIDE_DIGITS if number == min(FITTED) else _drawn(random.Random(1000 * number + attempt), kind)
        drawn = keys | {"board": BOARD, "kind": kind, "seed": number}
        design = designs.shaped(drawn)
        used = design.resources
        if design.fits and abs(used.lut / luts - 1) < _NEAR and used.bram36 <= _MOST_BLOCKS:
            return designs.pinned(drawn, design)
    raise AssertionError


def _drawn(rng, kind):
    pick, between = rng.choice, rng.randint
    algorithm = {"epochs": 0, "model_bits": pick([4, 8])}
    hardware = {"fifo_depth": pick([1, 2, 8]), "input_lanes": 1}
    if kind in ("linear", "mlp"):
        algorithm |= {"epoch_rows": 0} | ({"hidden": pick([32, 64, 128])} if kind == "mlp" else {})
        lanes = between(4, 32)
        hardware |= {"feature_lanes": lanes, "input_lanes": lanes, "component_lanes": between(4, 26)}
        hardware["multipliers"] = pick(["dsp", "lut"])
    else:
        window = between(4, 120)
        algorithm |= {"dim": pick([500, 1000, 2000]), "model_bits": pick([1, 2, 4, 8])}
        hardware |= {"encode_window": window, "window": -(-window // pick([1, 2, 4])), "accumulators": "lut"}
    if kind == "fused":
        algorithm |= {"projection": "pca", "projection_bits": pick([1, 2, 3, 8])}
        hardware["feature_lanes"] = between(2, 32)
    elif kind not in ("linear", "mlp"):
        algorithm |= {"levels": pick([4, 8]), "edges": pick(["shared", "feature"]), "quantizer": "equalized"}
        hardware["chunk_lanes"] = between(2, 64 if kind == "hdc" else 20)
        if kind != "hdc":
            algorithm |= {"chunk": pick([2, 3, 5]), "class_keys": "random"}
            hardware["encoder"] = kind
        if kind == "folded":
            algorithm["fold_bits"] = pick([4, 6, 8])
            hardware = {key: hardware[key] for key in ("encoder", "fifo_depth", "input_lanes", "chunk_lanes")}
    keys = {f"algorithm.{key}": value for key, value in algorithm.items()}
    keys |= {f"hardware.{key}": value for key, value in hardware.items()}
    return {"features": pick([64, 128, 256]), "classes": pick([6, 10, 26]), "keys": keys}
