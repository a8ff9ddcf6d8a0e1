"""How long `verify` takes, against the time that it predicts."""

import resource
import sys
import time

from archsim.run import config, deployment
from archsim.targets.cosim import checks, duration
from benchmarks import sections
from benchmarks.keys import LEAST_ENERGY

# Simulator, workload, algorithm, phase, rows and keys. A key that starts with a dot is the algorithm's.
FITTED = [
    ("verilator", "digits", "lookhd", "inference", 16, ".dim=500"),
    ("verilator", "digits", "manihd", "retrain", 16, ".dim=250"),
    ("verilator", "isolet", "lookhd", "inference", 16, ".fold_bits=4 .features=256"),
    ("verilator", "isolet", "lookhd-paper", "inference", 60, ""),
    ("verilator", "isolet", "linear", "inference", 16, ""),
    ("verilator", "digits", "hdc", "train", 16, ".dim=1000"),
    ("amaranth", "digits", "lookhd", "inference", 8, ".dim=128"),
    ("amaranth", "digits", "lookhd", "retrain", 16, ".dim=250 window=4 chunk_lanes=4"),
    ("amaranth", "digits", "manihd", "inference", 8, ".dim=64"),
    ("amaranth", "digits", "mlp", "inference", 16, "feature_lanes=4 component_lanes=4"),
    ("amaranth", "digits", "hdc", "train", 16, ".dim=250"),
    ("amaranth", "digits", "lookhd", "inference", 16, ".fold_bits=4"),
]
"""The designs from which the constants in archsim/targets/cosim/duration.py were read."""
HELD_OUT = [
    ("verilator", "digits", "lookhd", "inference", 16, ""),
    ("verilator", "ucihar", "manihd", "inference", 16, ".dim=500 .projection=lda .factored=true"),
    ("verilator", "digits", "mlp", "inference", 16, ""),
    ("verilator", "ucihar", "lookhd-parallel", "retrain", 40, ""),
    ("amaranth", "digits", "lookhd", "train", 16, ".dim=500"),
    ("amaranth", "digits", "manihd", "retrain", 16, ".dim=128 window=8 feature_lanes=16"),
    ("amaranth", "ucihar", "linear", "inference", 16, ""),
    ("amaranth", "ucihar", "lookhd", "inference", 16, ".dim=250 window=8 chunk_lanes=16"),
]


def _cpu_s():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(simulator, workload, algorithm, phase, rows, keys):
    """Return the case, and the CPU seconds of its check."""
    words = (f"algorithm{word}" if word[0] == "." else f"hardware.{phase}.{word}" for word in keys.split())
    overrides = LEAST_ENERGY | config.parse_settings(words)
    resolved = config.resolve(workload=workload, algorithm=algorithm, overrides=overrides)
    _, (case,) = deployment.prepare(resolved, [phase], rows)
    start = _cpu_s()
    assert checks.check(case, simulator).ok
    return case, _cpu_s() - start


def section():
    rows, ratios = [], []
    for simulator, workload, algorithm, phase, *rest in HELD_OUT:
        case, seconds = timed(simulator, workload, algorithm, phase, *rest)
        ratios.append((predicted := duration.seconds(case, simulator)) / seconds)
        rows.append(
            [simulator, f"{algorithm} {phase}, {workload}", f"{predicted:.0f}", f"{seconds:.0f}", f"{ratios[-1]:.2f}"]
        )
        print(rows[-1], file=sys.stderr, flush=True)
    within = sum(0.5 <= ratio <= 2 for ratio in ratios)
    return f"""Before a slow run, `archsim verify` predicts how long it will take. The prediction is within a factor of
2 for {within} of these {len(rows)} held-out designs. Times are CPU seconds.

{sections.table(["Simulator", "Design", "Predicted", "Measured", "Ratio"], rows, left=2)}"""
