"""Seeded random models as logic, with awkward sizes, for the report and for the tests."""

import random
import tempfile
from pathlib import Path

from archsim.run import config, functional
from archsim.targets.cosim.case import case
from archsim.targets.search.fpga.selection import select
from benchmarks.validation.random_designs import broadcast_of, doubting, windows, write_rows

KINDS = ("lookhd-logic", "lookhd", "lookhd-logic", "linear", "hdc")
PLATFORMS = ("kc705", "icebreaker", "ulx3s-25f")


def _algorithm(rng, kind):
    pick = rng.choice
    keys = {"input_bits": pick([1, 3, 4, 6, 6, 8, 13]), "epochs": 1}
    if kind == "lookhd-logic":
        levels, chunk = pick([(2, 6), (2, 6), (2, 4), (2, 8), (2, 1), (3, 2), (4, 3), (4, 2), (5, 1), (16, 2)])
        keys |= {"levels": levels, "chunk": chunk, "class_chunks": pick([1, 2, 3, 5, 8]), "epoch_rows": 2000}
        return keys | {"table_bits": pick([1, 2, 2, 3, 4])}
    if kind == "linear":
        return keys | {"model_bits": pick([2, 3, 4, 8]), "epoch_rows": 0}
    keys |= {"dim": pick([17, 64]), "levels": pick([2, 3, 4, 8, 17]), "model_bits": pick([1, 4]), "decay_epochs": 1}
    keys |= pick([{"edges": "shared"}, {"edges": "feature", "quantizer": "equalized"}])
    return keys | pick([{}, {"fold_bits": 2}, {"fold_bits": 4}])


def trained(seed, platform=None, unknown_share=None):
    """Return a config and its model. The seeds cycle through the kinds and platforms; one in seven has a front end."""
    rng, kind = random.Random(seed), KINDS[seed % len(KINDS)]
    features, classes = rng.choice([1, 2, 5, 7, 11, 13, 23]), rng.choice([2, 3, 5, 7])
    overrides = {"algorithm": _algorithm(rng, kind) | {"seed": seed} | doubting(unknown_share), "usage.input": "none"}
    if (platform := platform or PLATFORMS[seed % len(PLATFORMS)]) in PLATFORMS:
        hardware = {"model": "constant", "fifo_depth": rng.choice([1, 2, 3, 32]), "broadcast": broadcast_of(seed)}
        overrides["hardware"] = hardware | {"input_lanes": rng.choice([1, 2, 5, 100, 100])}
        overrides["platform"] = {"stream_gb_s": rng.choice([100, 100, 0.3]), "budget": {"lut": 10**5, "ff": 10**5}}
    if seed % 7 == 6:
        overrides["workload.window"] = rng.choice([2, 8, 13])
    with tempfile.TemporaryDirectory() as folder:
        path = write_rows(Path(folder) / "rows.npz", features, classes, seed)
        resolved = config.resolve(workload=path, algorithm=kind, platform=platform, overrides=overrides)
        if window := resolved.workload.window:
            run = resolved.algorithm.train(windows(rng.choice([1, 2]), window, classes, seed))
        else:
            run = functional.run(resolved.workload, resolved.algorithm)
    return resolved, functional.to_cost(resolved, run)


def random_case(seed, unknown_share=None):
    (resolved, run), rng = trained(seed, unknown_share=unknown_share), random.Random(seed)
    return case(select(resolved, "inference", run.trace), run, rng.choice([1, 7, 24]), rng.choice([0, 0.1, 0.6]), seed)
