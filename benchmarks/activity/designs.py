"""Seeded small designs on real data, across the fabrics, the algorithms and the phases."""

import os
import random
from pathlib import Path

PLATFORMS = ("icebreaker", "ulx3s-25f", "kc705")
KINDS = (
    ("lookhd", "inference", "direct"),
    ("lookhd", "inference", "folded"),
    ("manihd", "inference", "lut"),
    ("linear", "inference", "dsp"),
    ("lookhd", "retrain", "direct"),
    ("mlp", "inference", "dsp"),
    ("lookhd", "inference", "table"),
    ("hdc", "inference", "direct"),
    ("manihd", "inference", "dsp"),
    ("lookhd", "train", "counters"),
    ("linear", "inference", "lut"),
    ("manihd", "train", "lut"),
    ("lookhd", "inference", "folded"),
)
"""The kinds of design. Their number is coprime with that of the platforms, so every kind meets every platform."""
WORKLOADS = ("digits", "isolet", "ucihar", "gas_drift", "mnist", "steel_energy", "watch")


def workload(name):
    return Path(os.environ["ARCHSIM_DATA"]) / "sensors" / "watch.csv.gz" if name == "watch" else name


def drawn(seed):
    """Return the workload, algorithm, platform, phase and keys of the design with this seed."""
    rng = random.Random(seed)
    (algorithm, phase, way), platform = KINDS[seed % len(KINDS)], PLATFORMS[seed % len(PLATFORMS)]
    name = rng.choice(WORKLOADS)
    if algorithm in ("linear", "mlp"):
        keys, hardware = _dense(rng, algorithm, way)
    else:
        keys, hardware = _manihd(rng, way) if algorithm == "manihd" else _levels(rng, algorithm, phase, way)
        keys["dim"] = rng.choice([128, 256, 384])
        if phase != "train" and way != "folded":
            keys["model_bits"] = rng.choice([1, 2, 4, 8])
            hardware |= {"window": rng.choice([1, 2, 4]), "accumulators": rng.choice(["lut", "lut", "dsp"])}
        if way != "folded":
            hardware["encode_window"] = rng.choice([2, 4, 8])
    # Some designs take whole MNIST images, which are mostly blank and so have the least switching activity.
    whole = name == "mnist" and algorithm in ("lookhd", "linear") and phase == "inference"
    if name in ("isolet", "ucihar", "mnist") and not whole:
        keys["features"] = rng.choice([32, 64, 160])
    overrides = {f"algorithm.{key}": value for key, value in (keys | {"epochs": 2}).items()}
    overrides |= {f"hardware.{phase}.{key}": value for key, value in hardware.items()}
    # The test is of the fabric, so a small part's budget must not reject the design.
    overrides |= {f"platform.budget.{key}": 10**5 for key in ("lut", "ff", "dsp", "bram36")}
    overrides |= {"usage.input": "none"} | ({"workload.window": 100} if name == "watch" else {})
    platform = "zcu104" if platform == "kc705" and seed % 4 == 3 else platform
    return {"workload": name, "algorithm": algorithm, "platform": platform, "phase": phase, "overrides": overrides}


def _dense(rng, algorithm, multipliers):
    keys = {"model_bits": rng.choice([4, 6, 8]), "input_bits": rng.choice([4, 8, 8])}
    keys |= {"hidden": [rng.choice([8, 16, 32])]} if algorithm == "mlp" else {}
    lanes = {"feature_lanes": rng.choice([1, 2, 4]), "component_lanes": rng.choice([1, 2, 3])}
    return keys, lanes | {"multipliers": multipliers}


def _manihd(rng, multipliers):
    keys = {"projection": "pca", "factored": rng.random() < 0.4, "projection_bits": rng.choice([2, 3, 4])}
    hardware = {"multipliers": multipliers, "feature_lanes": rng.choice([1, 2, 4])}
    return keys, hardware | ({"component_lanes": rng.choice([1, 2])} if keys["factored"] else {})


def _levels(rng, algorithm, phase, way):
    keys, hardware = {"levels": rng.choice([2, 4, 4, 8])}, {"chunk_lanes": rng.choice([1, 2, 4])}
    if algorithm == "lookhd":
        keys |= {"chunk": rng.choice([2, 3]), "classes_per_vector": rng.choice([1, 1, 4])}
    if way == "folded":
        keys |= {"fold_bits": rng.choice([4, 6, 8]), "classes_per_vector": 1}
    return keys, hardware | {"trainer" if phase == "train" else "encoder": way}
