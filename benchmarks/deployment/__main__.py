"""Regenerates reports/deployment.md: python -m benchmarks.deployment [PART ...]

The parts are mlperf, rates and sensor. The last two need sensors/watch.csv.gz in the folder that ARCHSIM_DATA names.
"""

import itertools
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import archsim
from archsim import files
from archsim.reporting import pareto, power_plot
from archsim.reporting.figures import render
from archsim.reporting.study import accuracy_columns, describe, quantity
from archsim.run.config import resolve
from archsim.run.configuration import evaluate
from archsim.schema.units import duration, si
from archsim.schema.workload import Workload
from benchmarks import sections
from benchmarks.keys import LEAST_ENERGY

REPORT = "deployment.md"
WINDOWS = {"workload": {"window": 100, "recording": "recording", "group": "subject"}}
PLATFORMS = ("nrf52840", "stm32l4r5", "icebreaker", "ulx3s-25f", "arty-a7-35", "kc705", "cortex-a53", "gtx1080")


def watch():
    return Path(os.environ["ARCHSIM_DATA"]) / "sensors" / "watch.csv.gz"


def mlperf():
    runs = pd.read_csv(Path(__file__).parent.parent / "measured" / "mlperf_tiny_l4r5.csv", comment="#")
    dense, others = runs[runs.model == "ad"], runs[runs.model != "ad"]
    keys = {"algorithm.hidden": [128] * 4 + [8] + [128] * 4, "usage.input": "none"}
    shape = Workload(name="ad", features=640, classes=640, train_rows=6400, test_rows=1)
    config = replace(resolve(algorithm="mlp", platform="stm32l4r5", overrides=keys), workload=shape)
    ours = evaluate(config, ("inference",)).phases["inference"]
    metered = dense.dropna().sort_values("ms")
    nearest = metered.iloc[(metered.ms - 1e3 * ours.latency_s).abs().argmin()]
    rows = [
        [
            "archsim",
            f"{1e3 * ours.latency_s:.2f}",
            f"{1e6 * ours.energy_j:.0f}",
            f"{1e3 * ours.energy_j / ours.time_s:.1f}",
        ]
    ]
    rows += [[f"{r.submitter}, {r.round}", f"{r.ms:.2f}", f"{r.uj:.0f}", f"{r.mw:.1f}"] for r in metered.itertuples()]
    error = 1e6 * ours.energy_j / nearest.uj - 1
    text = f"""The model has 264,192 multiply-adds in ten dense layers. Its input is neither timed nor charged.
The measured runs take {dense.ms.min():.2f} to {dense.ms.max():.2f} ms, and archsim gives **{rows[0][1]} ms**.
Its energy is **{error:+.0%}** from that of the metered run that is nearest in time.

The platform's power is the median, {others.mw.median():.1f} mW, of the {len(others)} runs of the three other models
(`ic`, `kws` and `vww`) at 1.8 V. No run of this model set a coefficient, and no timing set the processor's rates.
This checks one network on one part at full speed. Sleep, waking and the links are unchecked."""
    sections.replace(REPORT, "Against MLPerf Tiny", f"{text}\n\n{sections.table(['At 1.8 V', 'ms', 'µJ', 'mW'], rows)}")


def rates():
    keys = WINDOWS | {"usage.learning": "host", "simulation.energy_boundary": "chip", "algorithm.fold_bits": 8}
    keys |= LEAST_ENERGY | {"algorithm.features": 8, "algorithm.dim": 250}
    found = archsim.compare(workload=watch(), algorithms=("lookhd", "manihd"), platforms=PLATFORMS, overrides=keys)
    files.write(sections.REPORTS / "deployment-rates.png", render(power_plot.plot(found), "png"))
    rows = []
    for algorithm, rate in itertools.product(("lookhd", "manihd"), 10.0 ** np.arange(0, 7, 2)):
        curves = {
            row.platform: np.log(row.power_curve).T for row in found.rows if row.algorithm == algorithm and row.fits
        }
        watts = {name: np.exp(np.interp(np.log(rate), *curve, right=np.inf)) for name, curve in curves.items()}
        cells = [si(watts[name], "W") if np.isfinite(watts.get(name, np.inf)) else "-" for name in PLATFORMS]
        least = min(watts, key=watts.get)
        cells = [
            f"**{cell}**" if name == least and cell != "-" else cell
            for name, cell in zip(PLATFORMS, cells, strict=True)
        ]
        rows.append([f"`{algorithm}`", f"{rate:,.0f}", *cells])
    parts = (
        "`watch`, in windows of 100 samples, with 8 features, D=250 and `lookhd` folded. Power is at the chip "
        "boundary, and each platform has its own default link. A dash is a design that does not fit or cannot keep up.",
        "![Average power against the rate of queries](deployment-rates.png)",
        sections.table(["Algorithm", "Queries a second", *(f"`{name}`" for name in PLATFORMS)], rows),
    )
    sections.replace(REPORT, "Which device at which rate", "\n\n".join(parts))


def sensor():
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        study = archsim.explore("sensor", workload=watch(), overrides=LEAST_ENERGY | WINDOWS, out=folder)
    seconds, best = time.perf_counter() - start, getattr(study, study.recommended)
    files.write(sections.REPORTS / "deployment-sensor.png", render(pareto.front(study), "png"))
    columns = {"design": [describe(point) for point in study.front]}
    for name, label in (("average_power_w", "average power"), ("battery_life_s", "life")):
        columns[label] = [quantity(name, getattr(point, name)) for point in study.front]
    columns |= accuracy_columns(study, study.front)
    least = {
        name: min(d.average_power_w for d in study.designs if d.platform == name and d.average_power_w)
        for name in study.study.platforms
    }
    life = duration(best.battery_life_s)
    text = f"""`archsim explore sensor` on `watch`, in windows of 100 samples, took {seconds:.0f} s on one core.
Energy is estimated {study.conditions()}.
Accuracy is on unseen subjects; ± is the standard deviation of {study.repeats}.

It recommends **{describe(best)}**: {si(best.average_power_w, "W")}, {life} on {study.battery},
and {best.test_accuracy:.1%} on test subjects. The sensor's own power is not included.
The least on each platform is {", ".join(f"{si(watts, 'W')} on `{name}`" for name, watts in least.items())}."""
    table = sections.table(list(columns), zip(*columns.values(), strict=True))
    sections.replace(REPORT, "The study `sensor`", f"{text}\n\n![The front](deployment-sensor.png)\n\n{table}")


PARTS = {"mlperf": mlperf, "rates": rates, "sensor": sensor}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
