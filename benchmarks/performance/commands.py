"""Whole commands, timed as users run them: against a baseline release, and a sweep against its runs one by one."""

import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from archsim import files
from benchmarks import sections
from benchmarks.checkout import BASELINE, BASELINE_COMMIT, ROOT, checked_out, environment

TIMED = {"simulate": 11, "explore -o out": 5, "explore -o out --jobs 1": 3, "--help": 11}
"""Each command with the number of its runs."""
DIMS, WORKLOADS, ALGORITHMS, SEEDS = [256 * 2**n for n in range(6)], ("digits", "ucihar"), ("lookhd", "manihd"), 3


def timed(work):
    """Return the CPU seconds of `work`, including the tools that it calls, and its result."""

    def now():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start, outcome = now(), work()
    return now() - start, outcome


def _started(words, folder, source):
    command = [sys.executable, "-m", "archsim", *map(str, words)]
    return subprocess.Popen(
        command, cwd=folder, env=environment(source), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )


def run(*words, source=ROOT, folder=None):
    """Run one command, by default in an empty folder. Return its CPU seconds and its output."""

    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as empty:
        before, process = used(), _started(words, folder or empty, source)
        printed = process.communicate()[0]
    assert process.returncode == 0, words
    return used() - before, printed


def release():
    rows = []
    with checked_out(BASELINE_COMMIT) as old:
        for command, runs in TIMED.items():
            # The first pair is discarded, as it compiles. The two sides take turns, as the machine's speed drifts.
            pairs = [[_clocked(command.split(), source) for source in (old, ROOT)] for _ in range(runs + 1)][1:]
            (before_s, before_cpu), (now_s, now_cpu) = np.median(pairs, axis=0)
            times = f"{before_s:.2f} s", f"{now_s:.2f} s"
            rows.append(
                [f"`archsim {command}`", runs, *times, f"{now_s / before_s:.2f}", f"{now_cpu / before_cpu:.2f}"]
            )
    text = f"""These are the median wall-clock times of whole commands on `digits`, on {os.cpu_count()} idle cores. The
baseline is release {BASELINE} (commit `{BASELINE_COMMIT}`), and a ratio below 1 means that archsim is faster than the
baseline.

The two `explore` commands do different work. The baseline runs 24 trials on one core. archsim runs 32 trials with a job
on each core, trains tables by gradient descent, and repeats the trainings on which its recommendation depends."""
    columns = ["Command", "Runs", "Baseline", "archsim", "Ratio", "Ratio of CPU time"]
    return "Whole commands", [text, sections.table(columns, rows)]


def _clocked(words, source):
    """Return the command's wall-clock seconds and CPU seconds."""
    start = time.perf_counter()
    cpu_s, _ = run(*words, source=source)
    return time.perf_counter() - start, cpu_s


def sweep():
    names = [word for flag, own in (("-w", WORKLOADS), ("-a", ALGORITHMS)) for name in own for word in (flag, name)]
    words = ["sweep", *names, "--set", f"algorithm.dim={DIMS}".replace(" ", ""), "--seeds", SEEDS]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        sweep_s, printed = run(*words, "--json", "-o", "whole", folder=folder)
        files.write(sections.REPORTS / "performance-sweep.png", (folder / "whole" / "sweep.png").read_bytes())
        kept = _killed(words, folder)
        run(*words, "-o", "killed", folder=folder)
        same = (folder / "killed" / "sweep.csv").read_bytes() == (folder / "whole" / "sweep.csv").read_bytes()
    rows, alone_s, equal = json.loads(printed)["rows"], 0, 0
    for row in rows:
        keys = row["settings"] | {"algorithm.seed": row["seed"]}
        settings = itertools.chain(*(("--set", f"{key}={value}") for key, value in keys.items()))
        seconds, printed = run("simulate", "-w", row["workload"], "-a", row["algorithm"], *settings, "--json")
        result = json.loads(printed)
        inference, alone_s = result["phases"]["inference"], alone_s + seconds
        figures = result["accuracy"]["test"], inference["energy_j"] / inference["items"]
        equal += figures == (row["test_accuracy"], row["energy_per_query_j"])
    shown = " ".join(f"'{word}'" if "[" in str(word) else str(word) for word in words)
    return "A sweep against separate commands", [
        f"```text\narchsim {shown}\n```",
        f"""The sweep takes {sweep_s:.0f} s, and its {len(rows)} runs take {alone_s:.0f} s as separate `simulate`
commands, which is a ratio of {sweep_s / alone_s:.2f}. Part of the saving is that a sweep estimates only inference.

In {equal} of the rows, the accuracy and the energy are exactly those of the separate command. A sweep that is killed
after {kept} runs and then resumed gives {"the same" if same else "**a different**"} table.""",
        "![Accuracy and energy against the dimension](performance-sweep.png)",
    ]


def _killed(words, folder):
    """Kill a sweep halfway through, and return the number of runs that it had saved."""
    process, total = _started([*words, "-o", "killed"], folder, ROOT), len(DIMS) * SEEDS * 4
    while (kept := len(list(folder.glob("killed/.sweep/*.json")))) < total // 2:
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    return kept
