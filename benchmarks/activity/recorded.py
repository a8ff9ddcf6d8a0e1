"""The recorded toggle counts of `designs`, with all that the fast model needs to estimate them without their data."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from archsim import files
from archsim.run import config, deployment
from archsim.schema.trace import Front, Layer, Trace
from archsim.schema.workload import Windowing
from archsim.targets.cosim import toggles
from archsim.targets.cosim.agreement import compare
from archsim.targets.search.fpga.selection import select
from benchmarks.activity.designs import drawn, workload
from benchmarks.keys import DIRECT, LEAST_ENERGY

PATH = Path(__file__).parent.parent / "measured" / "toggles.jsonl"
COMMIT = PATH.with_name("toggles_commit.txt")
"""The file that holds the commit at which the toggles were counted."""
FITTED, UNSEEN = range(26), range(26, 50)
"""The seeds of the designs that set the fast model's rates, and of those that test them."""

_ROWS, _FEWER_ROWS, _MOST_CYCLES = 16, 4, 30_000


def load():
    return {row["seed"]: row for row in map(json.loads, PATH.read_text(encoding="utf-8").splitlines())}


def save(row):
    rows = (load() if PATH.exists() else {}) | {row["seed"]: row}
    files.write(PATH, "".join(json.dumps(rows[seed]) + "\n" for seed in sorted(rows)))


def count(seed):
    given = drawn(seed)
    resolved = _resolved(given, workload(given["workload"]), LEAST_ENERGY | DIRECT | given["overrides"])
    (case,) = deployment.prepare(resolved, [given["phase"]], _ROWS)[1]
    if case.design.cycles > _MOST_CYCLES:
        (case,) = deployment.prepare(resolved, [given["phase"]], _FEWER_ROWS)[1]
    counted = toggles.run(case, toggles.netlist(case))
    if mismatch := compare(case, counted.log).first_mismatch:
        raise RuntimeError(f"the netlist of design {seed} is wrong: {mismatch.message}")
    return row(seed, case.design.point, case.design.trace, counted)


def row(seed, point, trace, counted):
    kept = {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in asdict(trace).items()}
    # Only the costs of retraining depend on the updates, and only those of the first pass on the counters' occupancy.
    phase = drawn(seed)["phase"]
    kept |= {"updates": kept["updates"] if phase == "retrain" else [[]], "host_steps": []}
    kept |= {} if phase == "train" else {"occupancy": None}
    return {
        "seed": seed,
        "hardware": dict(point),
        "cycles": counted.cycles,
        "unseen_share": round(counted.unseen_share, 4),
        "total": counted.total._asdict(),
        "toggles_by_stage": {name: stage.toggles for name, stage in counted.stages.items()},
        "trace": kept,
    }


def design(recorded):
    """Return the model of a recorded design."""
    given, kept = drawn(recorded["seed"]), recorded["trace"]
    keys = DIRECT | {key: value for key, value in given["overrides"].items() if not key.startswith("workload.")}
    keys |= {f"hardware.{given['phase']}.{key}": value for key, value in recorded["hardware"].items()}
    typed = {
        "class_rows": tuple(kept["class_rows"]),
        "updates": np.array(kept["updates"], bool),
        "occupancy": kept["occupancy"] and np.array(kept["occupancy"]),
        "host_steps": (),
        "layers": tuple(Layer(**layer) for layer in kept["layers"]),
        "front": kept["front"] and TypeAdapter(Front).validate_python(kept["front"]),
        "windowing": kept["windowing"] and Windowing(**kept["windowing"]),
    }
    return select(_resolved(given, None, keys), given["phase"], Trace(**kept | typed))


def _resolved(given, source, keys):
    return config.resolve(workload=source, algorithm=given["algorithm"], platform=given["platform"], overrides=keys)
