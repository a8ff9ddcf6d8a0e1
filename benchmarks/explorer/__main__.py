"""Regenerates reports/explorer.md: python -m benchmarks.explorer [steadiness] [front] [jobs]

It needs isolet.npz, ucihar.npz, gas_drift.npz and more/ in the folder that ARCHSIM_DATA names. `front` also needs
PyTorch, and `steadiness` the repository's history.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import optuna
from threadpoolctl import threadpool_limits

from benchmarks import sections
from benchmarks.explorer import front, steadiness

REPORT = "explorer.md"
TIMED_STUDIES = (("quick", 32), ("lookhd", 120))
"""Each with its trials."""
TWO_JOBS_TARGET = 1.6


def jobs(_cache):
    load_before, rows = os.getloadavg()[0], []
    for study, trials in TIMED_STUDIES:
        command = ["explore", study, "-w", "isolet", "--trials", str(trials)]
        (one_s, first), (two_s, second) = (_timed(command, count) for count in (1, 2))
        figures = f"{one_s:.0f} s", f"{two_s:.0f} s", f"{one_s / two_s:.2f}", "yes" if first == second else "NO"
        rows.append([f"`archsim {' '.join(command)}`", *figures])
    lead = (
        f"The target is a speed-up of {TWO_JOBS_TARGET}. Times are from start to exit, so they include the imports, "
        "the recommended design's run and the plots, which a second job does not shorten. "
        f"The host has {os.cpu_count()} cores; its load average beforehand was {load_before:.1f}."
    )
    table = sections.table(["Command", "One job", "Two jobs", "Speed-up", "The same front"], rows)
    return "Two jobs against one", [lead, table]


def _timed(command, jobs):
    with tempfile.TemporaryDirectory() as folder:
        whole = [sys.executable, "-m", "archsim", *command, "--jobs", str(jobs), "-o", folder, "--json"]
        start = time.perf_counter()
        printed = subprocess.run(whole, check=True, stdout=subprocess.PIPE).stdout
        seconds = time.perf_counter() - start
    return seconds, [point | {"config_file": None} for point in json.loads(printed)["front"]]


PARTS = {"steadiness": steadiness.report, "front": front.report, "jobs": jobs}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument(
        "--cache", type=Path, default=Path.home() / ".cache/archsim/benchmarks", help="of the ground truth"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"unknown part {unknown.pop()}")
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with threadpool_limits(1):
        for part in arguments.parts or PARTS:
            heading, paragraphs = PARTS[part](arguments.cache)
            sections.replace(REPORT, heading, "\n\n".join(paragraphs))
