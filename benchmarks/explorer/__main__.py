"""Regenerates reports/explorer.md: python -m benchmarks.explorer [front] [jobs]

It needs isolet.npz and ucihar.npz in the folder that ARCHSIM_DATA names.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from matplotlib.ticker import PercentFormatter
from threadpoolctl import threadpool_limits

from archsim import files
from archsim.export.figures import PALETTE, figure, render
from benchmarks import sections
from benchmarks.explorer.rivals import SEARCHES
from benchmarks.explorer.truth import SPACE, truth

REPORT = "explorer.md"
WORKLOADS = ("isolet", "ucihar")
SEEDS = range(10)
BUDGET_SHARE = 0.2
TIMED_TRIALS = 30


def front(cache):
    drawing, rows, facts = figure(10, 4.2), {name: [name] for name in SEARCHES}, []
    for workload, panel in zip(WORKLOADS, drawing.subplots(1, len(WORKLOADS), sharey=True), strict=True):
        known = truth(workload, cache)
        budget, ends = round(BUDGET_SHARE * len(known.error)), known.front()[[0, -1]]
        (least, most), (worst, best) = np.exp(ends[:, 0]) * 1e6, 1 - ends[:, 1]
        facts.append(
            f"- `{workload}`: the true front has {len(known.front())} designs, from {worst:.1%} at {least:.3g} µJ "
            f"to {best:.1%} at {most:.3g} µJ a query."
        )
        for (name, search), colour in zip(SEARCHES.items(), PALETTE, strict=False):
            curves = np.array([_curve(known, search(known, budget, seed), budget) for seed in SEEDS])
            halfway, last = curves[:, budget // 2 - 1], curves[:, -1]
            rows[name] += [f"{np.median(halfway):.1%}", f"**{np.median(last):.2%}**", f"{last.min():.1%}"]
            panel.plot(range(1, budget + 1), np.median(curves, axis=0), color=colour, label=name)
        panel.set(title=workload, xlabel="Trainings", ylim=(0.4, 1.01), ylabel="Share of the true hypervolume")
        panel.yaxis.set_major_formatter(PercentFormatter(1))
        panel.grid(alpha=0.25)
        panel.label_outer()
    drawing.legend(*panel.get_legend_handles_labels(), loc="outside lower center", ncols=len(SEARCHES), frameon=False)
    files.write(sections.REPORTS / "explorer.png", render(drawing, "png"))
    kinds = (f"after {budget // 2}", f"after {budget}", "worst seed")
    columns = ["Search", *(f"{workload}, {kind}" for workload in WORKLOADS for kind in kinds)]
    space = "; ".join(f"`{key.partition('.')[2]}` {', '.join(map(str, values))}" for key, values in SPACE.items())
    lead = (
        f"Share of the true hypervolume, as the median of {len(SEEDS)} seeds, by the number of trainings. The space is "
        f"`lookhd` on `kc705` with {len(known.error)} settings ({space}), so {budget} trainings are {BUDGET_SHARE:.0%}."
    )
    parts = [lead, sections.table(columns, rows.values()), "![Hypervolume by training](explorer.png)", "\n".join(facts)]
    sections.replace(REPORT, "Finding the front", "\n\n".join(parts))


def _curve(known, found, budget):
    return [known.share([point for points in found[:count] for point in points]) for count in range(1, budget + 1)]


def jobs(_cache):
    command = ["explore", "-w", "isolet", "--trials", str(TIMED_TRIALS)]
    load_before, seconds, fronts = os.getloadavg()[0], [], []
    for count in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            whole = [sys.executable, "-m", "archsim", *command, "--jobs", str(count), "-o", folder, "--json"]
            start = time.perf_counter()
            printed = subprocess.run(whole, check=True, stdout=subprocess.PIPE).stdout
            seconds.append(time.perf_counter() - start)
        fronts.append([point | {"config_file": None} for point in json.loads(printed)["front"]])
    text = (
        f"`archsim {' '.join(command)}`, from start to exit, takes {seconds[0]:.0f} s with one job and "
        f"{seconds[1]:.0f} s with two: **{seconds[0] / seconds[1]:.2f} times** as fast. The two fronts are "
        f"{'identical' if fronts[0] == fronts[1] else 'DIFFERENT'}. The machine has {os.cpu_count()} cores; its load "
        f"average beforehand was {load_before:.1f}."
    )
    sections.replace(REPORT, "Two jobs against one", text)


PARTS = {"front": front, "jobs": jobs}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument(
        "--cache", type=Path, default=Path.home() / ".cache/archsim/benchmarks", help="of the ground truth"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"unknown part {unknown.pop()}")
    with threadpool_limits(1):
        for part in arguments.parts or PARTS:
            PARTS[part](arguments.cache)
