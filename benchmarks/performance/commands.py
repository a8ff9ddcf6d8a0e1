"""Whole commands, timed as users run them: against the first release, and a sweep against its runs one by one."""

import io
import itertools
import json
import os
import resource
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import median

from archsim import files
from benchmarks import sections

RELEASE = "7f04f8a"
ROOT = Path(__file__).parent.parent.parent
THREADS = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
DIMS, WORKLOADS, ALGORITHMS, SEEDS = [256 * 2**n for n in range(6)], ("digits", "ucihar"), ("lookhd", "manihd"), 3


def judged(figure, met):
    return f"**{figure}**" + ("" if met else " (missed)")


def _started(words, folder, source):
    environment = os.environ | THREADS | {"PYTHONPATH": str(source)}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "archsim", *map(str, words)]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


def run(*words, source=ROOT, folder=None):
    """The CPU seconds of one command in a folder of its own, and what it printed."""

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
    with tempfile.TemporaryDirectory() as old:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as packed:
            packed.extractall(old, filter="data")
        for words, runs, target in ((["simulate"], 7, 2.5), (["explore", "-o", "out"], 5, 1.5)):
            # The first pair compiles. The two sides take turns, as the machine's speed drifts.
            pairs = [[run(*words, source=source)[0] for source in (old, ROOT)] for _ in range(runs + 1)][1:]
            before, now = map(median, zip(*pairs, strict=True))
            ratio = judged(f"{before / now:.2f}", before / now >= target)
            rows.append([f"`archsim {' '.join(words)}`", runs, f"{before:.1f} s", f"{now:.1f} s", ratio, target])
    return "Against the first release", [
        f"Whole processes on `digits`, with warm caches. The release is commit `{RELEASE}`.",
        sections.table(["Command", "Runs", "Release", "Now", "Speed-up", "Target"], rows),
    ]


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
        f"The sweep takes {sweep_s:.0f} s on one core. Its {len(rows)} runs take {alone_s:.0f} s as separate "
        f"commands. That is a share of {judged(f'{sweep_s / alone_s:.2f}', sweep_s <= alone_s / 3)}, and the target "
        "is a third. Part of the saving is that a sweep costs inference alone, and trains no uncompressed model. "
        f"{equal} of the rows have exactly the accuracy and energy of their `simulate`. Killed after {kept} runs and "
        f"resumed, the sweep gives {'the same' if same else '**another**'} table.",
        "![Accuracy and energy against the dimension](performance-sweep.png)",
    ]


def _killed(words, folder):
    """Gives how many runs were kept. It is late, so that little is left to do again."""
    process, total = _started([*words, "-o", "killed"], folder, ROOT), len(DIMS) * SEEDS * 4
    while (kept := len(list(folder.glob("killed/.sweep/*.json")))) < total // 2:
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    return kept
