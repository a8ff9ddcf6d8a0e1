"""Whole commands, timed at two commits side by side."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.releases.checkout import environment, python

_SMALL = "--set algorithm.dim=64 --set hardware.window=4 --set hardware.chunk_lanes=1"
COMMANDS = {
    "--help": 30,
    "simulate": 7,
    "simulate -w isolet": 7,
    "simulate -a auto -p cortex-a53": 5,
    "predict run rows.npy": 7,
    "report run --format html -o run.html": 5,
    "explore -o out": 3,
    "sweep --set algorithm.dim=[256,512,1024] -o out": 7,
    "compare -a lookhd -a linear -p kc705 -p cortex-a53": 2,
    f"verify {_SMALL} --phase inference --queries 2 --simulator amaranth": 5,
    f"rtl {_SMALL} --phase inference -o out": 7,
    "build -a linear -p stm32l4r5 -o out": 7,
    "drift -w gas_drift --set algorithm.dim=256": 5,
    "reproduce --quick": 2,
}
"""Each with the number of pairs of runs that are timed."""
_PREPARE = "import archsim, numpy; archsim.simulate(out='run'); numpy.save('rows.npy', numpy.ones((100, 64)))"


def _pair(sources, command):
    """The CPU seconds at each commit. They share one core at the same time, so the machine's drift slows both alike."""
    words = shlex.split(command)
    with tempfile.TemporaryDirectory() as name:
        folders = [Path(name, str(place)) for place in range(len(sources))]
        for source, folder in zip(sources, folders, strict=True):
            folder.mkdir()
            if "run" in words:
                python(source, ["-c", _PREPARE], folder)
        processes = [_started(source, words, folder) for source, folder in zip(sources, folders, strict=True)]
        return [_cpu_seconds(process) for process in processes]


def _started(source, words, folder):
    return subprocess.Popen(
        [sys.executable, "-m", "archsim", *words],
        cwd=folder,
        env=environment(source),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def _cpu_seconds(process):
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{process.args} failed")
    return usage.ru_utime + usage.ru_stime


def timings(before, after):
    """For each command, its median CPU seconds at both commits, and the ratio within each pair of runs.

    A first pair compiles, and is not counted.
    """
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    for command, runs in COMMANDS.items():
        pairs = [_pair((before, after), command) for _ in range(runs + 1)][1:]
        old_s, new_s = map(median, zip(*pairs, strict=True))
        yield command, old_s, new_s, [new / old for old, new in pairs]
