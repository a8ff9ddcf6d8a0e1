"""Random configurations on random data, for every algorithm, encoder and width."""

from dataclasses import replace

import numpy as np

from archsim.algorithms.imported.record import ImportedRecord, KeyedLevels
from archsim.algorithms.imported.sinusoid import ImportedSinusoid, Waves
from archsim.run.config import resolve
from archsim.schema.workload import Dataset, Rows, Windowing
from archsim.targets.firmware.library import Library

KINDS = ("hdc", "direct", "table", "folded", "narrow", "manihd", "factored", "mlp", "linear")
OWN_KINDS = ("logic", "record", "sinusoid")
FITTED, HELD_OUT, CHECKED = range(450), range(1000, 1180), range(2000, 2216)
"""The seeds of the cases that fit the costs, test them and check the values. The ranges do not overlap."""


def dataset(rng, features, classes, windowing=None):
    """Return overlapping classes, in columns of many scales. Some columns hold whole numbers, and some never vary."""
    channels = windowing.channels if windowing else features
    scales = np.tile(10.0 ** rng.integers(-3, 5, channels), features // channels)
    offsets = np.tile(rng.normal(0, 3, channels), features // channels)
    kinds, centres = np.tile(rng.random(channels), features // channels), rng.normal(0, 0.7, (classes, features))

    def rows(count):
        y = np.arange(count) % classes
        x = (centres[y] + rng.normal(size=(count, features)) + offsets) * scales
        return Rows(np.where(kinds < 0.05, 7.0, np.where((kinds > 0.7) & (scales > 1), np.rint(x), x)), y)

    names = tuple(f"class {label}" for label in range(classes))
    return Dataset(rows(4 * classes + 24), rows(classes), rows(12), names, "random", windowing=windowing)


def _draws(rng):
    def pick(*values):
        return values[rng.integers(len(values))]

    def size(low, high):
        return int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))

    return pick, size


def case(seed: int, *, large: bool = False, platform: str = "stm32l4r5") -> Library:
    """Return a random library. The seed selects its kind from `KINDS`.

    `large` gives realistic sizes. Without it, the sizes are small and awkward.
    """
    rng, kind = np.random.default_rng([seed, large]), KINDS[seed % len(KINDS)]
    pick, size = _draws(rng)
    features, classes, dim = (
        (size(6, 640), size(2, 30), size(64, 2000)) if large else (size(1, 300), size(2, 40), size(1, 300))
    )
    keys = {"input_bits": pick(8, 8, 8, 4, 12, 16, size(1, 16)), "epochs": pick(0, 1, 2), "batch": pick(1, 3, 32)}
    keys |= {"model_bits": pick(8, 8, 8, 4, 2, 16, size(2, 16)), "seed": seed}
    windowing, hardware = None, {}
    if rng.random() < 0.25:
        window = size(16, 128) if large else size(2, 40)
        windowing = Windowing(size(1, 6), window, size(1, 2 * window))
        features = window * windowing.channels
        keys["statistics"] = pick("basic", "bands", "changes", "raw")
        if keys["statistics"] != "raw":
            keys["sample_bits"] = pick(12, 8, size(2, 12))
    if not (windowing and keys["statistics"] != "raw"):
        keys["scaling"] = pick("feature", "feature", "global", "standard")
    if rng.random() < 0.2:
        keys["features"] = size(1, features)
    if kind in ("mlp", "linear"):
        preset = kind
        keys |= {"epoch_rows": 0} | (
            {"hidden": [size(1, 200) for _ in range(pick(1, 1, 2, 3))]} if kind == "mlp" else {}
        )
    else:
        keys |= {"dim": dim, "margin": pick(0.0, 0.25, 1.0), "learning_rate": pick(0.06, 1.0)}
        keys["model_bits"] = pick(1, *[keys["model_bits"]] * 5)
    if kind in ("manihd", "factored"):
        preset = "manihd"
        keys |= {"projection": pick("none", "pca"), "projection_bits": pick(1, 2, 3, 4, 8, 12, 16, 32)}
        if kind == "factored":
            keys |= {"factored": True, "components": size(1, 64), "embedding_bits": pick(8, 8, 16, size(1, 16))}
    elif kind not in ("mlp", "linear"):
        preset = "hdc" if kind == "hdc" else pick("lookhd", "hdc") if kind in ("folded", "narrow") else "lookhd"
        keys |= {"levels": size(2, 4 if kind == "table" else 64), "centre": pick(True, False)}
        keys |= {"quantizer": (quantizer := pick("linear", "equalized", "equalized"))}
        keys["edges"] = pick("shared", "feature") if quantizer == "equalized" else "shared"
        if preset == "lookhd":
            chunk = size(1, 32) if kind != "table" else size(1, 9 if keys["levels"] == 2 else 5)
            keys |= {"chunk": chunk, "classes_per_vector": pick(1, 12, size(1, 40))}
        if kind == "narrow":
            keys["fold_bits"] = pick(8, 8, 4, 6, 16, size(2, 34))
        hardware = {"encoder": {"hdc": "direct", "narrow": "folded"}.get(kind, kind)}
    config = resolve(algorithm=preset, platform=platform)
    algorithm = type(config.algorithm).model_validate(config.algorithm.model_dump() | keys)
    run = algorithm.train(dataset(rng, features, classes, windowing))
    return Library("model", replace(config, algorithm=algorithm), run, hardware)


def sized(seed, platform="stm32l4r5"):
    """Return a `case`, with realistic sizes for three seeds in four."""
    return case(seed, large=seed % 4 > 0, platform=platform)


class _Record(ImportedRecord):
    """A record encoder whose random tables stand in for imported ones."""

    def fit_encoder(self, inputs, labels, rng):
        levels, keys = (rng.choice(np.int8([-1, 1]), (rows, self.dim)) for rows in (self.levels, inputs.shape[1]))
        return KeyedLevels(np.arange(1, self.levels) * 2**self.input_bits // self.levels, levels, keys, self.tie)


class _Sinusoid(ImportedSinusoid):
    def fit_encoder(self, inputs, labels, rng):
        top = 2 ** (self.projection_bits - 1)
        weights = rng.integers(-top, top, (inputs.shape[1], self.dim))
        biases, offsets = (rng.integers(0, 2**bits, self.dim) for bits in (self.phase_bits, self.offset_bits - 1))
        return Waves(weights, biases, offsets, self.phase_bits, self.wave_bits)


def own_case(seed, platform):
    """Return a library whose code has one cycle count for a Cortex-M4, as a plug-in's has, and no named parts."""
    rng, kind = np.random.default_rng(seed), OWN_KINDS[seed % len(OWN_KINDS)]
    pick, size = _draws(rng)
    config, data = resolve(algorithm="lookhd-logic", platform=platform), dataset(rng, size(6, 100), size(2, 20))
    keys = {"input_bits": pick(8, 8, 12), "seed": seed, "epochs": 1}
    if kind == "logic":
        levels = pick(2, 2, 4, 3)
        keys |= {"levels": levels, "chunk": size(2, 8 if levels == 2 else 4), "class_chunks": size(2, 32)}
        algorithm = config.algorithm.model_copy(update=keys | {"table_bits": pick(1, 2, 4, 8), "epoch_rows": 0})
    elif kind == "record":
        algorithm = _Record(name=kind, dim=size(64, 500), levels=size(2, 100), tie=pick(None, 1, -1), **keys)
    else:
        keys |= {"projection_bits": pick(4, 8, 12), "wave_bits": pick(None, 4, 8)}
        algorithm = _Sinusoid(name=kind, dim=size(64, 500), **keys)
    return Library("model", replace(config, algorithm=algorithm), algorithm.train(data), {})
