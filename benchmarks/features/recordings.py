"""Raw recordings, judged on subjects that training has not seen."""

import os
import sys
from pathlib import Path

import numpy as np

import archsim
from archsim.run.config import resolve
from archsim.run.configuration import evaluate
from archsim.schema.units import si
from archsim.studies.auto.choice import chosen
from benchmarks import sections
from benchmarks.keys import LEAST_ENERGY

SETS = {"watch": (100, 0.85), "emg": (50, 0.82)}
"""Each with its window, and the accuracy that is aimed at."""
PRESETS = ("lookhd", "manihd", "linear")


def options(name, algorithm, **keys):
    path = Path(os.environ["ARCHSIM_DATA"]) / "sensors" / f"{name}.csv.gz"
    workload = {"window": SETS[name][0], "recording": "recording", "group": "subject"} | keys.pop("workload", {})
    overrides = LEAST_ENERGY | {"workload": workload, "algorithm": keys}
    return {"workload": path, "algorithm": algorithm, "overrides": overrides}


def statistics():
    rows = []
    for name in SETS:
        for kind in ("changes", "basic", "bands", "raw"):
            cells = []
            for preset in PRESETS:
                config = resolve(**options(name, preset, statistics=kind, workload={"folds": 5}))
                result = evaluate(config, ("inference",))
                inference = result.phases["inference"]
                cells.append(f"{100 * result.accuracy.test:.1f}, {si(inference.energy_j / inference.items, 'J')}")
            rows.append([f"`{name}`", f"`{kind}`", len(result.data.used or ()) or result.data.features, *cells])
            print(*rows[-1], file=sys.stderr)
    table = sections.table(["Set", "Statistics", "Features", *(f"`{name}`" for name in PRESETS)], rows, left=2)
    text = "Each cell is the accuracy in percent over five folds of whole subjects, and the energy of a query."
    sections.replace("features.md", "Sets of statistics", f"{text}\n\n{table}")


def new_subjects(name):
    result = evaluate(chosen(resolve(**options(name, "auto", workload={"folds": "groups"}))), ("inference",))
    accuracy, inference, (window, aim) = result.accuracy, result.phases["inference"], SETS[name]
    print(name, accuracy.test, *result.notes, sep="\n", file=sys.stderr)
    subjects = 100 * np.array(list(accuracy.by_group.values()))
    check = archsim.verify(**options(name, "auto"), phases=["inference"], queries=200, simulator="verilator")
    phase = check.phases["inference"]
    joules, missed = inference.energy_j / inference.items, abs(phase.rtl_cycles - phase.model_cycles)
    text = f"""With windows of {window} samples, and each of the {len(subjects)} subjects left out in turn,
`auto` scores **{accuracy.test:.1%}**. That {"meets" if accuracy.test >= aim else "misses"} the aim of {aim:.0%}.
Balanced accuracy is {accuracy.balanced:.1%}. Single subjects score from {subjects.min():.0f}% to {subjects.max():.0f}%.

The design of one ordinary split takes {si(joules, "J")} a query. It {"passes" if check.ok else "**fails**"} `verify`
in Verilator, on 200 windows from raw samples to class: {phase.rtl_cycles:,} cycles, and {missed} of difference."""
    sections.replace("features.md", f"New subjects of {name}", text)
