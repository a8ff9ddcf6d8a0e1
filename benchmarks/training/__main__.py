"""Regenerate the tables of reports/training.md: python -m benchmarks.training [accuracy] [narrow] [time] [exact]

It needs Verilator, a C compiler, and ISOLET, UCI HAR and more/letter.csv in the folder that ARCHSIM_DATA names.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from archsim.datasets.load import load
from archsim.run import functional
from archsim.run.config import parse_settings, resolve
from archsim.run.configuration import evaluate
from archsim.schema.units import si
from benchmarks import sections
from benchmarks.keys import LEAST_ENERGY
from benchmarks.training import random_designs

REPORT = "training.md"
SEEDS = (0, 1, 2)
SETS = {"ISOLET": "isolet", "UCI HAR": "ucihar", "Letter": Path(os.environ.get("ARCHSIM_DATA", ""), "more/letter.csv")}
ROWS = [
    ("lookhd", "class_keys=random quantizer=equalized"),
    ("lookhd", "quantizer=equalized"),
    ("lookhd", ""),
    ("lookhd-trained", ""),
    ("lookhd-trained", "dim=64"),
    ("manihd", ""),
    ("manihd-trained", ""),
    ("manihd-trained", "dim=32"),
    ("manihd-trained", "dim=256"),
    ("linear", ""),
    ("linear-trained", ""),
    ("mlp", ""),
    ("mlp-trained", ""),
]
TRAINED = ("lookhd-trained", "manihd-trained", "linear-trained", "mlp-trained")
DESIGNS, VERILATOR_EVERY = 60, 5


def _config(workload, preset, keys, seed=0):
    overrides = {"algorithm": parse_settings(keys.split()) | {"seed": seed}, "usage.learning": "host"}
    return resolve(workload=workload, algorithm=preset, overrides=LEAST_ENERGY | overrides)


def _tested(workload, preset, keys):
    configs = (_config(workload, preset, keys, seed) for seed in SEEDS)
    tests = [100 * functional.run(each.workload, each.algorithm).accuracy.test for each in configs]
    return f"{fmean(tests):.2f} ± {stdev(tests):.1f}"


def accuracy():
    rows = []
    for preset, keys in ROWS:
        result = evaluate(_config("isolet", preset, keys), ("inference",))
        inference, listed = result.phases["inference"], ", ".join(f"`{key}`" for key in keys.split())
        costs = [f"{1e9 * inference.energy_j / inference.items:,.0f}", f"{result.model_bytes:,}"]
        scores = [_tested(workload, preset, keys) for workload in SETS.values()]
        rows.append([f"`{preset}`", listed, result.config["algorithm"].get("dim", ""), *scores, *costs])
        print(rows[-1], flush=True)
    columns = ["Preset", "Keys", "D", *SETS, "nJ per query", "Model bytes"]
    sections.replace(REPORT, "Accuracy and energy", sections.table(columns, rows, left=2))


def narrow():
    rows = []
    for family in ("linear", "mlp"):
        for bits in (2, 3):
            keys = f"model_bits={bits} input_bits=4"
            ways = (family, f"{keys} retraining=steady"), (f"{family}-trained", keys)
            rows.append([f"`{family}`", bits, *(_tested(workload, *way) for workload in SETS.values() for way in ways)])
            print(rows[-1], flush=True)
    columns = ["Family", "Weight bits", *(f"{name}, {way}" for name in SETS for way in ("rounded", "trained"))]
    sections.replace(REPORT, "Narrow dense models", sections.table(columns, rows))


_WITH_STATUS = """
import atexit, os, shutil, sys
atexit.register(shutil.copyfile, "/proc/self/status", os.path.join(sys.argv.pop(1), str(os.getpid())))
from archsim.cli import run
run()
"""
"""Runs a command, and saves its status in a folder. A child's `ru_maxrss` would start from its parent's memory."""


def _started(preset, workload, folder):
    words = [sys.executable, "-c", _WITH_STATUS, folder, "simulate", "-a", preset, "-w", workload]
    return subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid


def _side_by_side(preset, larger):
    """Return the CPU seconds and the peak bytes of a whole `simulate`, on ISOLET and on the `larger` data set.

    ISOLET runs repeatedly on the same core as the larger set, so changes in the machine's speed affect both alike.
    """
    folder, found = larger.parent, defaultdict(list)
    running = {_started(preset, workload, folder): workload for workload in ("isolet", larger)}
    while running:
        pid, status, usage = os.wait4(-1, 0)
        assert status == 0, preset
        peak_kib = int(re.search(r"VmHWM:\s*(\d+)", (folder / str(pid)).read_text(encoding="utf-8"))[1])
        found[running.pop(pid)].append((usage.ru_utime + usage.ru_stime, peak_kib * 1024))
        if larger not in found:
            running[_started(preset, "isolet", folder)] = "isolet"
    return np.mean(found["isolet"], axis=0), found[larger][0]


def timing():
    """Time ISOLET, and its training rows repeated ten times. Added noise keeps those from being duplicate rows."""
    dataset, rng, rows = load(resolve(workload="isolet").workload, 0), np.random.default_rng(0), []
    x = np.concatenate([dataset.train.x, dataset.validation.x]).astype(np.float32)
    y = np.concatenate([dataset.train.y, dataset.validation.y])
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tenfold.npz")
        many = np.concatenate([x + 0.1 * rng.standard_normal(x.shape, np.float32) for _ in range(10)])
        np.savez(path, x_train=many, y_train=np.tile(y, 10), x_test=dataset.test.x, y_test=dataset.test.y)
        del many
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
        for preset in TRAINED:
            (once, peak), (tenfold, most) = _side_by_side(preset, path)
            rows.append([f"`{preset}`", f"{once:.1f}", si(peak, "B"), f"{tenfold / once:.1f}", si(most, "B")])
            print(rows[-1], flush=True)
    columns = [
        "Preset",
        "CPU seconds",
        "Peak memory",
        "Time factor, 10 times the rows",
        "Peak memory, 10 times the rows",
    ]
    sections.replace(REPORT, "Time and memory", sections.table(columns, rows))


def exact():
    totals = defaultdict(Counter)
    for seed in range(DESIGNS):
        result = random_designs.trained(seed)
        rtl = random_designs.rtl_checks(result, "amaranth" if seed % VERILATOR_EVERY else "verilator")
        c = random_designs.c_checks(result) + random_designs.c_checks(result, "stm32l4r5")
        totals[result.config["algorithm"]["name"]].update(
            {
                "Designs": 1,
                "Cycles": sum(check.model_cycles for check in rtl),
                "Mistimed transfers": sum(check.cycle_mismatches for check in rtl),
                "RTL values": sum(check.values for check in rtl),
                "Wrong in RTL": sum(check.value_mismatches for check in rtl),
                "C values": sum(check.values for check in c),
                "Wrong in C": sum(check.value_mismatches for check in c),
            }
        )
    rows = [[f"`{name}`", *(f"{count:,}" for count in total.values())] for name, total in totals.items()]
    sections.replace(REPORT, "RTL and C", sections.table(["Preset", *next(iter(totals.values()))], rows))


if __name__ == "__main__":
    parts = {"accuracy": accuracy, "narrow": narrow, "time": timing, "exact": exact}
    for part in sys.argv[1:] or parts:
        parts[part]()
