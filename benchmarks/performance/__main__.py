"""Regenerates reports/performance.md: python -m benchmarks.performance [PART ...]

It needs Verilator on the PATH, ISOLET in the folder that ARCHSIM_DATA names, and for `training`, in
ARCHSIM_PEER_PYTHON, the interpreter of another environment that has torch-hd.
"""

import argparse
import contextlib
import gc
import os
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest import mock

from threadpoolctl import threadpool_limits

import archsim
from archsim.plugin.hyperdimensional import Hyperdimensional
from archsim.run import functional
from archsim.run.config import resolve
from archsim.schema.units import si
from archsim.studies.explore import trial_job
from archsim.targets.circuit.rtl.verilog import verilog
from archsim.targets.circuit.timing import forward
from archsim.targets.cosim import tools, verilator
from archsim.targets.cosim.case import case
from archsim.targets.fpga.stages import model_of
from archsim.targets.search.fpga.selection import select
from benchmarks import sections
from benchmarks.performance import commands, fresh_process
from benchmarks.performance.commands import timed
from benchmarks.performance.peer import OURS, PEER, child, equal_accuracy, training

REPORT = "performance.md"
HEAVY = ("numpy", "scipy", "pandas", "sklearn", "matplotlib", "optuna", "simpy", "amaranth", "pydantic", "dask")
STUDIES = (("quick", 32), ("manihd", 12), ("manihd", 80))
"""Each study with the number of trials to run."""
FEW_ROWS = 3000
RUNS = 5


def cold(work):
    """Time `work` as `timed` does, after clearing the caches of designs."""
    forward._run_steps.cache_clear()
    model_of.cache_clear()
    gc.collect()  # Otherwise an earlier part's garbage may be collected, and timed, within a short run.
    return timed(work)


def trained(algorithm):
    config = resolve(workload="isolet", algorithm=algorithm)
    return config, functional.run(config.workload, config.algorithm)


def rtl():
    config, run = trained("lookhd-paper")
    whole_s, design = cold(lambda: select(config, "inference", run.trace))
    model_s, result = cold(replace(design).result)
    queries = case(design, run, run.trace.queries)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        verilator.build(queries, verilog(design.pipeline), folder)
        # The bench runs without a log, which would slow it. It fails by itself on a wrong result or cycle count.
        rtl_s, _ = timed(lambda: tools.call([folder / "obj_dir" / "Vbench"], folder))
    times = {"The cycle model": model_s, "The cycle model and the hardware search": whole_s + model_s}
    rows = [[name, si(s, "s"), f"{rtl_s / s:,.0f}"] for name, s in times.items()]
    return "The cycle model against Verilator", [
        f"""The design is `lookhd-paper` on `kc705`, with {result.resources.lut:,} LUTs and {result.resources.dsp} DSPs.
It takes {result.cycles:,} cycles for ISOLET's {result.items:,} test rows, both in the model and in the RTL. Verilator's
time includes loading the memories, but not compiling the design.""",
        sections.table(["", "CPU time", "Speed-up"], [["Verilator", si(rtl_s, "s"), ""], *rows]),
    ]


def fast_forward():
    config, run = trained("lookhd")
    design = select(config, "retrain", run.trace)
    (fast_s, fast), (slow_s, slow) = cold(replace(design).result), cold(lambda: replace(design).result(fast=False))
    assert fast == slow, "the fast-forward changed the result"
    keys = ", ".join(f"`{key}={value}`" for key, value in design.point.items())
    rows = [
        ["Every event", si(slow_s, "s"), f"{slow.cycles:,}", ""],
        ["Fast-forward", si(fast_s, "s"), f"{fast.cycles:,}", f"{slow_s / fast_s:,.0f}"],
    ]
    return "Fast-forwarding", [
        f"""When a pipeline's schedule repeats, the cycle model skips ahead instead of simulating every event. Both
methods give the same result in every field, including each stage's stalls. The test is ten retraining epochs of ISOLET
({fast.items:,} rows), on the design that archsim chooses for `lookhd` on `kc705`:
{keys}.""",
        sections.table(["", "CPU time", "Cycles", "Speed-up"], rows),
    ]


@contextlib.contextmanager
def clocked_trials():
    """Sum the CPU time that trials spend on training, and on checking and searching the hardware."""
    spent = Counter()

    def clocked(kind, function):
        def call(*arguments):
            seconds, outcome = timed(lambda: function(*arguments))
            spent[kind] += seconds
            return outcome

        return call

    hardware = {name: clocked("hardware", getattr(trial_job, name)) for name in ("misfit", "designs")}
    training = clocked("training", Hyperdimensional.train)
    with mock.patch.multiple(trial_job, **hardware), mock.patch.object(Hyperdimensional, "train", training):
        yield spent


def exploration():
    rows = []
    for study, trials in STUDIES:
        with clocked_trials() as spent:
            cold(lambda: archsim.explore(study, workload="isolet", trials=trials, overrides={"seeds": 1}))  # noqa: B023
        ratio = spent["hardware"] / spent["training"]
        seconds = (f"{spent[kind]:.1f} s" for kind in ("training", "hardware"))
        rows.append([f"`{study}`", trials, *seconds, f"{ratio:.2f}"])
    return "Hardware search against training", [
        """The table shows where `explore` spends its time when it minimizes the energy per query on ISOLET. The time
for hardware includes the checks, before and after training, that every phase fits the device.""",
        sections.table(["Study", "Trials", "Training", "Hardware", "Ratio"], rows),
    ]


def rows():
    table = []
    for name in OURS:
        classify, seconds = fresh_process.ours(name), []
        for count in (FEW_ROWS, FEW_ROWS, 10 * FEW_ROWS):
            x, y = fresh_process.clusters(count, 617, 26)
            seconds.append(timed(lambda: classify(x, y, x[: len(x) // 4]))[0])  # noqa: B023
        few, many = min(seconds[:2]), seconds[2]
        table.append([f"`{name}`", f"{few:.2f} s", f"{many:.2f} s", f"{many / few:.1f}"])
    return "Ten times the rows", [
        """These are the times to train and test on synthetic clusters of ISOLET's shape, at D=2000 and 10 epochs. The
hardware search is left out, because its fixed time would lower the ratio.""",
        sections.table(["", f"{FEW_ROWS:,} rows", f"{10 * FEW_ROWS:,} rows", "Ratio"], table),
    ]


def memory():
    runs = {name: child(sys.executable, "memory", name) for name in OURS}
    table = [[f"`{name}`", f"{run['rows']:,}", f"{run['peak_bytes'] / 1e9:.2f} GB"] for name, run in runs.items()]
    return "Memory", [
        """This is the peak resident memory of a whole `simulate` with 784 features at D=10,000, including the caller's
copy of the rows. The run retrains for one epoch, and each further epoch adds one byte per row.""",
        sections.table(["", "Training rows", "Peak"], table),
    ]


def start():
    command = [sys.executable, "-X", "importtime", "-m", "archsim", "--help"]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in listing.splitlines()}
    assert "archsim" in imported
    heavy = ", ".join(sorted(imported.intersection(HEAVY)))
    help_s, whole_s = (
        timed(lambda: subprocess.run([sys.executable, *words], capture_output=True, check=True))[0]  # noqa: B023
        for words in (command[3:], ["-c", "from archsim import simulate"])
    )
    return "Start-up", [
        f"""`archsim --help` takes {help_s:.2f} s, which is {help_s / whole_s:.2f} of the time to import
`archsim.simulate`. Of the large libraries ({", ".join(HEAVY)}), it imports {heavy or "none"}."""
    ]


PARTS = {
    part.__name__: part
    for part in (
        commands.release,
        commands.sweep,
        training,
        equal_accuracy,
        rtl,
        fast_forward,
        exploration,
        rows,
        memory,
        start,
    )
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - PARTS.keys():
        parser.error(f"unknown part {unknown.pop()}")
    if {"training", "equal_accuracy"} & set(parts) and PEER not in os.environ:
        parser.error(
            f"set {PEER} to the interpreter of an environment that has torch-hd; see docs/how-to/benchmarks.md"
        )
    with threadpool_limits(1):
        for part in parts:
            heading, paragraphs = PARTS[part]()
            sections.replace(REPORT, heading, "\n\n".join(paragraphs))
