"""Training and testing on ISOLET, beside Torchhd's OnlineHD."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from archsim.datasets.load import load
from archsim.run.config import resolve
from benchmarks import sections
from benchmarks.performance import commands, fresh_process
from benchmarks.performance.commands import judged, timed
from benchmarks.releases.checkout import THREADS

PEER = "ARCHSIM_PEER_PYTHON"
OURS = ("lookhd", "manihd")
PEER_BATCHES = (32, 256)
RUNS = 5
TARGET = 8
SMALLER = list(itertools.product((500, 1000, 2000), (2, 5, 10)))
"""The dimensions and epochs among which each side's quickest is chosen."""


def child(python, *arguments):
    # -P keeps this folder, whose modules may have a library's name, off the path.
    command = [python, "-P", fresh_process.__file__, *map(str, arguments)]
    environment = os.environ | THREADS | {"TQDM_DISABLE": "1", "PYTHONWARNINGS": "ignore"}
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


@contextlib.contextmanager
def _rows():
    """Two files for `fresh_process`: all rows to train on with the test rows, and the training and validation rows."""
    rows = load(resolve(workload="isolet").workload, 0)
    with tempfile.TemporaryDirectory() as folder:
        tested, validated = Path(folder) / "test.npz", Path(folder) / "validation.npz"
        x, y = (np.concatenate([getattr(rows.train, key), getattr(rows.validation, key)]) for key in "xy")
        np.savez(tested, x, y, rows.test.x, rows.test.y)
        np.savez(validated, rows.train.x, rows.train.y, rows.validation.x, rows.validation.y)
        yield tested, validated


def _command(name, **keys):
    """The seconds of a whole `simulate` after its start-up, and its accuracies."""
    importing = [sys.executable, "-c", "import archsim.cli; from archsim import simulate"]
    start_s = timed(lambda: subprocess.run(importing, env=os.environ | THREADS, check=True))[0]
    settings = [word for key, value in keys.items() for word in ("--set", f"algorithm.{key}={value}")]
    seconds, printed = commands.run("simulate", "-w", "isolet", "-a", name, "-p", "cortex-a53", *settings, "--json")
    return seconds - start_s, json.loads(printed)["accuracy"]


def training():
    peer = os.environ[PEER]
    # This also lets the peer compile its byte code before it is timed.
    asked = "import torch, torchhd; print(f'Torchhd {torchhd.__version__} on PyTorch {torch.__version__}')"
    version = subprocess.run([peer, "-c", asked], stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    with _rows() as (path, _):
        turns = [_turn(peer, path) for _ in range(RUNS + 1)][1:]
    seconds = {name: median(turn[name][0] for turn in turns) for name in turns[0]}
    rivals = [name for name in seconds if name.startswith("OnlineHD")]
    table = [
        [name, f"{own:.2f} s", f"{turns[0][name][1]:.1%}"]
        + ["" if name in rivals else _speed_up(seconds[each] / own) for each in rivals]
        for name, own in seconds.items()
    ]
    return "Training and testing", [
        f"Target: {TARGET} times as fast as OnlineHD ({version}). Each trains on ISOLET at D=2000 for 10 epochs and "
        "tests, in a fresh process. A command's time is its whole CPU time less that of importing archsim, and "
        "OnlineHD's is that after its imports and after reading the rows. The command also reads the file, checks it "
        "for leaks, and costs a Cortex-A53. A warm estimator is the second fit of a process. archsim updates on "
        "batches of 32 rows.",
        sections.table(["", "Time", "Test accuracy", *(f"Speed-up over {name}" for name in rivals)], table),
    ]


def _speed_up(ratio):
    return judged(f"{ratio:.1f}", ratio >= TARGET)


def _turn(peer, path):
    """Each contestant's seconds and accuracy, once."""
    runs = {f"OnlineHD, batches of {batch}": child(peer, "training", batch, path, 1) for batch in PEER_BATCHES}
    found = {name: (run["seconds"], run["accuracy"]) for name, run in runs.items()}
    for name in OURS:
        seconds, accuracy = _command(name, dim=fresh_process.DIM, epochs=fresh_process.EPOCHS)
        found[f"`simulate -a {name}`"] = seconds, accuracy["test"]
        run = child(sys.executable, "training", name, path, 2)
        found[f"Warm estimator, `{name}`"] = run["seconds"], run["accuracy"]
    return found


def equal_accuracy():
    def theirs(path, dim, epochs):
        run = child(os.environ[PEER], "training", PEER_BATCHES[0], path, 1, dim, epochs)
        return run["seconds"], run["accuracy"]

    def ours(rows, dim, epochs):
        seconds, accuracy = _command("lookhd", dim=dim, epochs=epochs, classes_per_vector=1)
        return seconds, accuracy[rows]

    def quickest(tried):
        return min((keys for keys in tried if tried[keys][1] >= needed), key=lambda keys: tried[keys][0])

    with _rows() as (tested, validated):
        peers = {keys: theirs(validated, *keys) for keys in SMALLER}
        needed = peers[SMALLER[-1]][1]
        own, other = quickest({keys: ours("validation", *keys) for keys in SMALLER}), quickest(peers)
        chosen = {"OnlineHD": SMALLER[-1], "OnlineHD, the quickest": other, "`simulate -a lookhd`, the quickest": own}
        turns = [[theirs(tested, *SMALLER[-1]), theirs(tested, *other), ours("test", *own)] for _ in range(RUNS)]
    figures = np.median(turns, axis=0)
    rows = [
        [name, *keys, f"{seconds:.2f} s", f"{test:.1%}", "" if place == 2 else _speed_up(seconds / figures[2, 0])]
        for place, ((name, keys), (seconds, test)) in enumerate(zip(chosen.items(), figures, strict=True))
    ]
    return "At equal accuracy", [
        f"OnlineHD above scores {needed:.1%} on the validation rows. Each side takes the quickest of D = 500, 1000 or "
        "2000 and of 2, 5 or 10 epochs that scores as much on them. Both update on batches of 32 rows, and both keep "
        "one vector for each class (`algorithm.classes_per_vector=1`). Times are taken as above.",
        sections.table(["", "D", "Epochs", "Time", "Test accuracy", "archsim's speed-up over it"], rows),
    ]
