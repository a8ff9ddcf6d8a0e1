"""Regenerate reports/fronts.md: python -m benchmarks.fronts [WORKLOAD ...] [--work DIR]

It needs Verilator on the PATH, and ISOLET and UCI HAR in the folder that ARCHSIM_DATA names.
"""

import argparse
import hashlib
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from matplotlib.ticker import EngFormatter, PercentFormatter
from threadpoolctl import threadpool_limits

import archsim
from archsim import files
from archsim.reporting import colours
from archsim.reporting.figures import figure, render
from archsim.run.config import resolve, to_toml
from archsim.schema.units import si, two_digits
from benchmarks import sections
from benchmarks.fronts import linked
from benchmarks.fronts.entries import by_seed, entry
from benchmarks.keys import LEAST_ENERGY

REPORT = "fronts.md"
WORKLOADS = {"isolet": ("ISOLET", 0.955), "ucihar": ("UCI HAR", 0.97)}
"""Each data set's title and target test accuracy."""
PAPERS = {
    "lookhd-parallel": {},
    "lookhd-paper": {"hardware.table_memory": "bram"},
    "manihd-paper": {"hardware.matrix_memory": "bram"},
}
TRIALS = 60
HDC = ("lookhd", "manihd", "lookhd-trained", "manihd-trained")
DENSE = ("linear", "mlp", "linear-trained", "mlp-trained")
DENSE_WIDTHS = {"algorithm.model_bits": [2, 3, 4, 8], "seeds": 1}
"""The dense baselines get the same narrow weights as the HDC designs, and as many trials."""
KINDS = ("folded LookHD", "factored ManiHD", "fused ManiHD", "trained folded LookHD", "trained ManiHD")
PRESETS = ("lookhd", "lookhd-trained", "manihd-trained", "linear")
SHOWN_FROM = 0.8
"""Designs that are less accurate than this are left off the plots and the front's table."""


class Side:
    """The merged searches of HDC, or of the dense baselines.

    It searches the two plain algorithms, the two trained ones, and all four. A last search looks for the cheapest
    design of the algorithm `alone` that reaches the accuracy `floor`. Each search finds designs that the others miss.
    """

    def __init__(self, algorithms, workload, overrides, work, alone, floor):
        options = {"workload": workload, "overrides": LEAST_ENERGY | overrides}
        searches = [
            archsim.explore("frontier", algorithm=pair, trials=TRIALS, out=work / pair[0], **options)
            for pair in (algorithms[:2], algorithms[2:])
        ]
        searches.append(archsim.explore("frontier", algorithm=algorithms, out=work / f"all-{algorithms[0]}", **options))
        options["overrides"] |= {"constraints.min_validation_accuracy": floor}
        searches.append(
            archsim.explore("frontier", algorithm=alone, trials=TRIALS, out=work / "useful" / alone, **options)
        )
        self.trials = sum(each.trials for each in searches)
        self.study_of = {name: each.study for each in searches for name in each.study.algorithms}
        self.tried = [each for found in searches for each in found.designs if each.status in ("front", "dominated")]
        known = list(linked.designs(workload, self.study_of))
        self.tried += known
        self.front = []
        points = [*(point for found in searches for point in found.front), *known]
        for point in sorted(points, key=lambda point: (point.energy_per_query_j, -point.validation_accuracy)):
            if not self.front or point.validation_accuracy > self.front[-1].validation_accuracy:
                self.front.append(point)


def kind(design):
    if design.algorithm == "manihd":
        return KINDS[1] if design.settings["algorithm.factored"] else KINDS[2]
    return {"lookhd": KINDS[0], "lookhd-trained": KINDS[3], "manihd-trained": KINDS[4]}.get(
        design.algorithm, design.algorithm
    )


def keys(design):
    return ", ".join(f"{key.partition('.')[2]}={str(value).lower()}" for key, value in design.settings.items())


def differences(study, design):
    """Return the `algorithm` keys that the study set for this design."""
    preset = resolve(algorithm=design.algorithm).algorithm
    space = study.study_of[design.algorithm].space | study.study_of[design.algorithm].space_of.get(design.algorithm, {})
    fixed = {key: values[0] for key, values in space.items() if len(values) == 1}
    named = {key.partition(".")[2]: value for key, value in (fixed | design.settings).items()}
    own = {key: value for key, value in named.items() if hasattr(preset, key)}
    idle = preset.model_copy(update=own).idle_keys()
    return {key: value for key, value in own.items() if key not in idle}


def saved(study, design, workload, name):
    """Write a short config file for the design, and return its path and its entry."""
    algorithm = {"name": design.algorithm} | differences(study, design)
    tables = {"workload": workload, "platform": "kc705", "algorithm": algorithm}
    path = files.make_folder(sections.REPORTS / "fronts") / f"{name}-{design.algorithm}-{design.trial}.toml"
    files.write(path, to_toml(tables | {"hardware": {"inference": design.hardware}}))
    return path, entry(resolve(path))


def verified(path, work):
    """Return the verdict of `archsim verify`. It is cached in `work`, as Verilator takes minutes on a large design."""
    kept = work / f"verify-{hashlib.sha256(path.read_bytes()).hexdigest()[:16]}.json"
    if not kept.exists():
        command = ["verify", path, "--phase", "inference", "--simulator", "verilator", "--json"]
        files.write(kept, subprocess.run([sys.executable, "-m", "archsim", *command], stdout=subprocess.PIPE).stdout)
    outcome = json.loads(kept.read_bytes())
    check = outcome["phases"]["inference"]
    return f"{'passes' if outcome['ok'] else '**FAILS**'}, {check['transfers']:,} transfers"


def cheapest(study, designs, floor, workload):
    """Return the lowest-energy design that reaches `floor` on validation rows, or else the most accurate.

    A search ranks designs by one seed, which can be lucky, so the mean of three seeds must reach `floor` too.
    """
    by_energy = sorted(designs, key=lambda design: (design.energy_per_query_j, -design.validation_accuracy))
    for design in by_energy:
        if design.validation_accuracy >= floor:
            own = {f"algorithm.{key}": value for key, value in differences(study, design).items()}
            accuracies = by_seed(resolve(workload=workload, algorithm=design.algorithm, overrides=own))
            if statistics.mean(each.validation for each in accuracies) >= floor:
                return design
    return max(by_energy, key=lambda design: design.validation_accuracy)


def against_baselines(study, dense, presets, floor, workload, work):
    """Return the table of the lowest-energy designs that are as accurate as every preset without trained tables."""
    factored = [design for design in study.tried if kind(design) == KINDS[1]]
    picks = {
        "Best HDC": (study, study.tried, workload),
        "Best with trained tables": (study, [each for each in study.tried if kind(each) in KINDS[3:]], workload),
        "Best that can retrain": (study, factored, workload),
        "Best dense": (dense, dense.tried, workload),
    }
    rows, least = [], None
    for role, (own, designs, name) in picks.items():
        if not designs:
            continue
        design = cheapest(own, designs, floor, workload)
        path, found = saved(own, design, workload, name)
        least, link = least or found.joules, f"[{kind(design)}](fronts/{path.name})"
        checked = [found.host, verified(path, work)]
        rows.append([role, link, keys(design), *found.cells, two_digits(found.joules / least), *checked])
    for name, preset in presets.items():
        rows.append(["Preset", f"`{name}`", "", *preset.cells, two_digits(preset.joules / least), "", ""])
    columns = [
        "Role",
        "Design",
        "Keys",
        "Energy",
        "Validation, 3 seeds",
        "Test, seed 0",
        "Test, 3 seeds",
        "Relative energy",
    ]
    return sections.table([*columns, "Folding, once", "`verify`"], rows, left=3)


def front_table(points):
    def row(point):
        accuracies = (f"{100 * share:.1f}" for share in (point.validation_accuracy, point.test_accuracy))
        return [kind(point), keys(point), si(point.energy_per_query_j, "J"), *accuracies, f"{point.lut:,}"]

    shown = [row(point) for point in points if point.validation_accuracy >= SHOWN_FROM]
    return sections.table(["Design", "Keys", "Energy", "Validation", "Test", "LUTs"], shown, left=2)


def aim(study, goal):
    best = max(study.front, key=lambda point: point.validation_accuracy)
    mean = statistics.mean(best.test_by_seed)
    return (
        f"**With seed 0, the HDC front {'reaches' if best.test_accuracy >= goal else 'does not reach'} {goal:.1%}.** "
        f"Its most accurate design on validation rows, the last in the\n"
        f"table below, has a mean test accuracy of {mean:.1%} over {len(best.test_by_seed)} seeds."
    )


def plot(study, dense, presets, title):
    drawing = figure(11, 5.6)
    panels = drawing.subplots(1, 2, sharex=True, sharey=True)
    for panel, rows in zip(panels, ("validation", "test"), strict=True):

        def places(designs, rows=rows):
            return [d.energy_per_query_j for d in designs], [getattr(d, f"{rows}_accuracy") for d in designs]

        if rows == "validation":
            panel.plot(*places(study.tried), ".", color="#c4c4c4", markersize=4, label="other HDC designs")
            panel.plot(*places(study.front), drawstyle="steps-post", color="#999999", linewidth=1)
        for name, marker in zip((*KINDS, *DENSE), "osDPX^v<>", strict=True):
            if points := [point for point in (*study.front, *dense.front) if kind(point) == name]:
                label = f"{name}, searched" if name in DENSE else name
                panel.plot(*places(points), marker, color=colours.of_algorithm(points[0].algorithm), label=label)
        for name, preset in presets.items():
            place = preset.joules, preset.validations[0] if rows == "validation" else preset.tests[0]
            panel.plot(*place, "*", color=colours.of_algorithm(name), markersize=13, label=f"preset {name}")
        panel.set(
            xscale="log",
            ylim=(SHOWN_FROM, 1),
            xlabel="Estimated energy per query, back to back over PCIe",
            title=f"On {rows} rows",
        )
        panel.xaxis.set_major_formatter(EngFormatter("J"))
        panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=1))
        panel.grid(alpha=0.25)
        panel.margins(x=0.1)
    panels[0].set_ylabel("Accuracy")
    drawing.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    drawing.suptitle(f"{title} on the KC705: the fronts that {study.trials} HDC and {dense.trials} dense trials found")
    return drawing


def report(workload, work):
    title, goal = WORKLOADS[workload]
    fixed = PAPERS | {name: {} for name in PRESETS}
    presets = {
        name: entry(resolve(workload=workload, algorithm=name, overrides=LEAST_ENERGY | own))
        for name, own in fixed.items()
    }
    floor = max(statistics.mean(presets[name].validations) for name in presets if not name.endswith("-trained"))
    study = Side(HDC, workload, {}, work, "lookhd", floor)
    dense = Side(DENSE, workload, DENSE_WIDTHS, work, "linear-trained", floor)
    files.write(sections.REPORTS / f"fronts-{workload}.png", render(plot(study, dense, presets, title), "png"))
    for stale in sections.REPORTS.glob(f"fronts/{workload}-*.toml"):
        stale.unlink()
    parts = [
        f"![The Pareto front of {title}](fronts-{workload}.png)",
        against_baselines(study, dense, presets, floor, workload, work),
        aim(study, goal),
        "### The Pareto front of HDC",
        front_table(study.front),
        "### The Pareto front of `linear` and `mlp`",
        front_table(dense.front),
    ]
    sections.replace(REPORT, title, "\n\n".join(parts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(WORKLOADS)} (default: both)")
    parser.add_argument("--work", type=Path, help="keeps the studies and Verilator's verdicts, to resume from")
    arguments = parser.parse_args()
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        for name in arguments.workloads or WORKLOADS:
            report(name, (arguments.work or Path(scratch)) / name)
