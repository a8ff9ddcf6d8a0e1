"""Whole commands, timed at two commits in turn."""

import resource
import shlex
import tempfile
from statistics import median

from benchmarks.releases.checkout import python

_SMALL = "--set algorithm.dim=64 --set hardware.window=4 --set hardware.chunk_lanes=1"
COMMANDS = {
    "--help": 40,
    "simulate": 14,
    "simulate -w isolet": 12,
    "simulate -a auto -p cortex-a53": 8,
    "predict run rows.npy": 12,
    "report run --format html -o run.html": 8,
    "explore -o out": 6,
    "sweep --set algorithm.dim=[256,512,1024] -o out": 12,
    "compare -a lookhd -a linear -p kc705 -p cortex-a53": 4,
    f"verify {_SMALL} --phase inference --queries 2 --simulator amaranth": 8,
    f"rtl {_SMALL} --phase inference -o out": 10,
    "build -a linear -p stm32l4r5 -o out": 10,
    "drift -w gas_drift --set algorithm.dim=256": 8,
    "reproduce --quick": 4,
}
"""Each with the number of pairs of runs that are timed."""
_PREPARE = "import archsim, numpy; archsim.simulate(out='run'); numpy.save('rows.npy', numpy.ones((100, 64)))"


def _cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _timed(source, command):
    words = shlex.split(command)
    with tempfile.TemporaryDirectory() as folder:
        if "run" in words:
            python(source, ["-c", _PREPARE], folder)
        start = _cpu_seconds()
        python(source, ["-m", "archsim", *words], folder)
        return _cpu_seconds() - start


def _pair(before, after, command, number):
    """The seconds at both commits, back to back. They take turns to go first."""
    order = (before, after) if number % 2 else (after, before)
    seconds = {source: _timed(source, command) for source in order}
    return seconds[before], seconds[after]


def timings(before, after):
    """For each command, its median CPU seconds at both commits, and the ratio within each pair of runs.

    A first pair compiles, and is not counted.
    """
    for command, runs in COMMANDS.items():
        pairs = [_pair(before, after, command, number) for number in range(runs + 1)][1:]
        old_s, new_s = map(median, zip(*pairs, strict=True))
        yield command, old_s, new_s, [new / old for old, new in pairs]
