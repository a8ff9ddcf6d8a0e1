"""Whether two commits give the same results, on configurations of every algorithm, encoder and kind of platform."""

import itertools
import json
import math
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.releases.checkout import python

_SIMULATE = """
import json, sys, archsim
for arguments in json.load(sys.stdin):
    # In a file of the release's format, a name stands for the preset as it then was.
    with open("config.toml", "w") as file:
        print(f"format_version = 2\\nalgorithm = {arguments.pop('algorithm', 'lookhd')!r}", file=file)
    try:
        print(archsim.simulate("config.toml", **arguments).model_dump_json())
    except archsim.InputError as error:
        print(json.dumps({"refused": str(error)}))
"""
_NOT_FIGURES = ("format_version", "config", "notes", "data.notes")

_SMALL = {"algorithm.dim": 256, "algorithm.epochs": 2}
ALGORITHMS = [
    ("hdc", _SMALL),
    ("lookhd", _SMALL),
    ("lookhd", _SMALL | {"algorithm.classes_per_vector": 1, "algorithm.fold_bits": 8}),
    ("lookhd", _SMALL | {"algorithm.features": 24, "algorithm.model_bits": 2}),
    ("lookhd-paper", _SMALL),
    ("lookhd-parallel", _SMALL),
    ("manihd", _SMALL),
    ("manihd", _SMALL | {"algorithm.projection": "lda", "algorithm.bit_error_rate": 0.01}),
    ("manihd-paper", _SMALL),
    ("linear", {"algorithm.epochs": 2}),
    ("mlp", {"algorithm.epochs": 2, "algorithm.hidden": 16}),
    ("record", _SMALL),
]
_AT_A_RATE = {"usage.queries_per_s": 20, "usage.learning": "host"}
PLATFORMS = [
    ("kc705", {}),
    ("arty-a7-35", {"simulation.energy_boundary": "board"}),
    ("icebreaker", _AT_A_RATE),
    ("cortex-a53", {}),
    ("stm32l4r5", _AT_A_RATE),
    ("gtx1080", {}),
]


def configurations(recording):
    found = [
        {"algorithm": algorithm, "platform": platform, "overrides": keys | more}
        for (algorithm, keys), (platform, more) in itertools.product(ALGORITHMS, PLATFORMS)
    ]
    for encoder, platform in itertools.product(("table", "direct"), ("zcu104", "ulx3s-85f", "cortex-a72", "h100")):
        found.append({"algorithm": "lookhd", "platform": platform, "overrides": _SMALL | {"hardware.encoder": encoder}})
    windows = {"workload.window": 20, "usage.learning": "host"}
    for algorithm, platform in itertools.product(("lookhd", "manihd", "linear", "auto"), ("pynq-z2", "nrf52840")):
        found.append({"workload": str(recording), "algorithm": algorithm, "platform": platform, "overrides": windows})
    folds = _SMALL | {"workload.folds": 3}
    return [*found, {"platform": "jetson-nano", "overrides": folds}, {"workload": "face", "overrides": _SMALL}]


def _recording(path):
    rng, rows = np.random.default_rng(0), np.arange(3000)
    speed = rows // 100 % 3
    swing = np.sin(rows * (0.2 + 0.3 * speed))
    channels = {"ax": swing + rng.normal(size=3000), "ay": swing * speed + rng.normal(size=3000)}
    pd.DataFrame({"subject": rows // 600, **channels, "label": speed}).to_csv(path, index=False)
    return path


def _leaves(value, path=""):
    if path in _NOT_FIGURES:
        return
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}.{key}" if path else key)
    else:
        yield path, value


def _is_same(one, other):
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=1e-12)
    return one == other


def differences(before, after):
    """The number of configurations, of those refused, and of figures, and for each top-level field how many differ."""
    with tempfile.TemporaryDirectory() as folder:
        asked = configurations(_recording(Path(folder, "recording.csv")))
        printed = [python(source, ["-c", _SIMULATE], folder, json.dumps(asked)) for source in (before, after)]
    differing, figures, refused = Counter(), 0, 0
    for lines in zip(*(text.splitlines() for text in printed), strict=True):
        old, new = (dict(_leaves(json.loads(line))) for line in lines)
        figures, refused = figures + len(old), refused + ("refused" in old)
        changed = [path for path, value in old.items() if not _is_same(value, new.get(path))]
        differing.update(sorted({path.partition(".")[0] for path in changed}))
    return len(asked), refused, figures, differing
