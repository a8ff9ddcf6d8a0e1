"""Seeded designs whose hardware keys archsim chooses itself.

The hardware search favours wide designs with shallow tables, and any design whose cost the model underestimates.
Randomly drawn keys seldom give such designs.
"""

import random

FIT, HELD_OUT = (*range(100, 114), *range(200, 214)), range(300, 314)
_KINDS = ("lookhd", "linear", "manihd", "folded", "hdc", "mlp", "learning")


def drawn(seed):
    rng, kind = random.Random(seed), _KINDS[seed % len(_KINDS)]
    keys = {"features": rng.choice([12, 16, 24]), "epochs": 2, "input_bits": rng.choice([4, 6])}
    if kind in ("linear", "mlp"):
        keys |= {"model_bits": rng.choice([3, 4])} | ({"hidden": [8]} if kind == "mlp" else {})
    else:
        keys |= {"dim": rng.choice([32, 48, 64]), "model_bits": rng.choice([1, 2, 4])}
    if kind == "manihd":
        keys |= {"projection": "pca", "projection_bits": rng.choice([1, 2]), "features": 12}
    if kind == "folded":
        keys |= {"fold_bits": rng.choice([3, 4, 6]), "classes_per_vector": 1, "features": rng.choice([32, 64])}
    overrides = {f"algorithm.{key}": value for key, value in keys.items()}
    overrides["hardware.objective"] = rng.choice(["balanced", "balanced", "energy"])
    overrides["usage.learning"] = "device" if kind == "learning" else "host"
    algorithm = "lookhd" if kind in ("folded", "learning") else kind
    platform = ("sky130", "asap7")[seed % 2]
    design = {"seed": seed, "algorithm": algorithm, "platform": platform, "phase": "inference"}
    return design | {"overrides": overrides, "rows": 12}


LARGE = {400: ("linear", "sky130"), 401: ("linear", "asap7"), 402: ("lookhd", "sky130")}


def default(seed):
    """Describe the design that `archsim simulate` gives for `digits` when no key is set."""
    algorithm, platform = LARGE[seed]
    return {
        "seed": seed,
        "algorithm": algorithm,
        "platform": platform,
        "phase": "inference",
        "overrides": {},
        "rows": 4,
    }
